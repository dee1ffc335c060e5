import html
import json
import re
import shutil
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

import truegain
from truegain import Interval, Names, Summary
from truegain.core.gate import Blocker, Gate
from truegain.core.slices import Slice, slice_table
from truegain.core.summary import Bar, Example, IntervalChart, ScoreChart, Table, option
from truegain.core.wording import between
from truegain.reporting.shells import command_lines

HOSTILE = [
    "<script>x</script>",
    "*a* _b_ `c` ~~d~~",
    "[a](b) ![c](d)",
    "a|b",
    "# a",
    "1. a",
    "- a",
    "&amp;",
    "a\\*",
]
COLUMNS = [0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1]
COUNTS = [345, 155, 105, 395]


def everywhere(text):
    return Summary(
        text, text, [(text, text)], notes=[text], assumptions=[text], next_step=text,
        gate=Gate(True, blockers=(Blocker("retried", text),)),
        examples=[Example(text, text, [(text, text)])],
        tables=[Table(text, [text], [[text]], text)],
        charts=[kind([Bar(text, Interval(0, 0.1), estimate=0.05)]) for kind in (IntervalChart, ScoreChart)],
        source=text,
    )  # fmt: skip


def tags(page):
    return re.findall(r"<(\w+)", page)


@pytest.mark.parametrize("text", HOSTILE)
def test_users_text_stays_text(text):
    to_html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render
    for page in (
        lambda s: s.render("html"),
        lambda s: s.render("card"),
        lambda s: to_html(s.render("markdown")),
    ):
        assert tags(page(everywhere(text))) == tags(page(everywhere("plain")))
        assert html.unescape(page(everywhere(text))).count(text) >= 12


@pytest.mark.parametrize("form", ["text", "markdown", "html", "card", "json"])
def test_every_form_holds_every_part_and_no_control_character(form):
    parts = ["HEAD", "statement", "fact", "warned", "note", "assumed", "step", "word", "cell"]
    summary = Summary(
        parts[0], "statement\x1b[2J", [("name", "fact")], notes=["note"], assumptions=["assumed"],
        next_step="step", command=["word"], tables=[Table("title", ["column"], [["cell"]])],
        gate=Gate(True, blockers=(Blocker("retried", "warned"),)),
    )  # fmt: skip
    rendered = summary.render(form)
    assert all(part in rendered for part in parts)
    assert "\x1b" not in rendered


def test_results_are_true_when_their_verdict_is_yes_and_render_in_every_form():
    yes, no = (
        truegain.certify(*COLUMNS, counts=COUNTS, epsilon=0),
        truegain.plan(disagreement=0.1, noise=0.3, win_rate=0.3),
    )
    assert (bool(yes), bool(no), bool(truegain.Monitor([0, 1]))) == (True, False, False)
    low, high = yes.interval
    assert yes.interval == Interval(low, high, 0.9)
    for result in (yes, no, truegain.certify_with_gold([], [], []), truegain.certify([], [], [])):
        headline = result.summary().headline
        assert json.loads(result.to_json())["summary"]["headline"] == headline
        assert all(
            headline in form for form in (result.to_html(), result.to_markdown(), result._repr_html_())
        )


@pytest.mark.skipif(shutil.which("sh") is None, reason="needs a POSIX shell")
@pytest.mark.parametrize(
    "word", ["my file.csv", "it's", "C:\\a b\\c.csv", "$HOME", 'a"b', "a&b;c", "*", "é", "a\\", "`x`"]
)
def test_a_command_pastes_into_a_posix_shell(word):
    lines = command_lines([sys.executable, "-S", "-c", "import sys; print(ascii(sys.argv[1:]))", word])
    printed = subprocess.check_output(["sh", "-c", next(iter(lines.values()))], text=True)
    assert printed.strip() == ascii([word])


def test_a_command_has_one_line_unless_the_shells_differ():
    assert command_lines(["run", "a b", "x,y", *option("--missing", "-"), *option("--no", None)]) == {
        "": 'run "a b" "x,y" --missing=-'
    }
    lines = command_lines(["run", "it's $5 & %x%", "dir\\"])
    assert lines["PowerShell"] == "run 'it''s $5 & %x%' 'dir\\'"
    assert lines["cmd"] == 'run ^"it\'s $5 ^& ^%x^%^" ^"dir\\\\^"'


def test_a_verdict_names_the_models_in_full():
    old, new = ("x" * 50 + middle + "y" * 50 for middle in "12")
    summary = truegain.certify_with_gold([0] * 20, [1] * 20, [1] * 20).summary(Names(old, new))
    assert old in summary.statement and new in summary.statement


@pytest.mark.parametrize("form", ["text", "markdown", "html", "card", "json"])
def test_only_a_page_holds_the_examples(form):
    summary = Summary("Head", "Statement", examples=[Example("Wins", "Item 1", [("Answer", "a secret")])])
    assert ("a secret" in summary.render(form)) == (form == "html")


def test_slices_that_show_nothing_take_one_sentence():
    quiet = [Slice(f"s{k}", 10, Interval(-0.5, 0.5, 0.9)) for k in range(30)]
    table = slice_table("By topic", quiet)
    assert not table.rows and table.caption.count(".") == 1
    assert "<table" not in Summary("Head", "Statement", tables=[table]).render("html")
    lost = Slice("law", 10, Interval(-0.5, -0.1, 0.9))
    assert [row[0] for row in slice_table("By topic", [*quiet, lost]).rows] == ["law"]


def test_columns_line_up_beside_wide_letters():
    text = Summary("Head", "Statement", tables=[Table("Title", ["name", "n"], [["日本語", "007"]])]).render(
        "text"
    )
    assert text.splitlines()[-2:] == ["  name    n", "  日本語  007"]


@pytest.mark.parametrize(
    ("low", "high", "words"),
    [
        (0.17812, 0.40133, "+0.18 to +0.40"),
        (0.020012, 0.020387, "+0.02001 to +0.02039"),
        (0.0004, 0.3, "+0.0004 to +0.30"),
        (-0.0, 12.34, "+0.0 to +12.3"),
    ],
)
def test_an_interval_has_the_digits_that_its_width_supports_and_keeps_its_signs(low, high, words):
    assert between(low, high) == words
