import os
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from support.commands import COLUMNS, HEADER, truegain, upgrade, write_csv

from truegain import certify
from truegain.workflows import judgement

SWAPPED = ("--incumbent", "new", "--candidate", "old", "--report", "judge")


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ((), {}),
        (("--epsilon", 0), {"epsilon": 0}),
        (("--method", "hoeffding", "--alpha", 0.2), {"method": "hoeffding", "alpha": 0.2}),
        (("--epsilon", 0.4), {"epsilon": 0.4}),
        (("--cluster", "page"), {"clusters": np.arange(600) // 3}),
        (("--witness", "CAT", "odd"), {"witnesses": {"cat": np.arange(600) % 2 == 1}}),
    ],
)
def test_json_is_the_librarys_certificate(words, options):
    rows = [[*row, i // 3, i % 2 == 1] for i, row in enumerate(upgrade())]
    run = truegain("certify", write_csv("t.csv", rows, [*HEADER, "page", "odd"]), *COLUMNS, *words, "--json")
    expected = certify(*list(zip(*rows, strict=True))[1:4], **options)
    assert run.fields.keys() >= expected.to_dict().keys()
    assert run.fields["bound"] == pytest.approx(expected.bound)
    assert (run.status, run.fields["accepted"], run.fields["n"]) == (
        expected.gate.status,
        expected.accepted,
        600,
    )


def test_a_noisy_verdict_comes_with_its_condition_and_a_next_step(table):
    run = truegain("certify", table, *COLUMNS)
    assert (run.status, "judge-only" in run.out) == (3, True)
    assert all(part in run.out for part in ("on a condition", "Assumptions", "truegain sample"))
    assert max(len(line) for line in run.out.splitlines() if "truegain sample" not in line) <= 80
    assert truegain("certify", table, *SWAPPED).status == 1
    assert truegain("certify", table, *COLUMNS, "--epsilon", 0).status == 0


def test_policies_that_never_differ_are_not_certified():
    table = write_csv("t.csv", [[name, old, old, judge, truth] for name, old, _, judge, truth in upgrade(40)])
    for gold in ((), ("--gold", "truth")):
        run = truegain("certify", table, *COLUMNS, *gold, "--html", "page.html")
        assert (run.status, "Check that the columns" in run.prose) == (1, True)


def test_a_report_copied_from_the_candidate_is_a_blocker():
    table = write_csv("t.csv", [[name, old, new, new, truth] for name, old, new, _, truth in upgrade(60)])
    assert truegain("certify", table, *COLUMNS, "--epsilon", 0, "--json").codes == ["judge-copies"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("nowhere.csv", *COLUMNS), "nowhere.csv does not exist"),
        ((".", *COLUMNS), "is a folder"),
        (("table.csv", *COLUMNS[:4]), "give --report"),
        (("table.csv", *COLUMNS[:2]), "required: --candidate"),
        (("table.csv", *COLUMNS[:5], "new"), "--candidate and --report name the same column"),
        (("table.csv", *COLUMNS, "--alpha", "5%"), "--alpha: must be a number strictly between"),
        (("table.csv", *COLUMNS, "--epsilon", "nan"), "--epsilon: must be"),
        (("table.csv", *COLUMNS, "--witness", "cat", "truth"), "must hold true or false"),
        (("table.csv", *COLUMNS, "--witness", "cow", "truth"), "--witness names 'cow'"),
        (("table.csv", *COLUMNS, "--witness", "cat", "judge"), "--report and --witness name the same"),
        (("table.csv", *COLUMNS, "--html", "./table.csv"), "is also an input"),
        (("table.csv", *COLUMNS, "--html", "x", "--receipt", "x"), "is also the path of --receipt"),
        (("table.csv", *COLUMNS, "--receipt", "no/folder.json"), "folder does not exist"),
    ],
)
def test_bad_input_exits_with_two_and_a_json_error(table, words, message):
    run = truegain("certify", *words, "--json")
    assert (run.status, list(run.fields)) == (2, ["error"])
    assert message in run.fields["error"]
    assert run.err == f"truegain: error: {run.fields['error']}\n"
    assert [path.name for path in Path().iterdir()] == [table]


def test_a_fault_of_ours_is_not_mistaken_for_a_verdict(table, monkeypatch):
    monkeypatch.setattr(judgement, "certify_table", None)
    run = truegain("certify", table, *COLUMNS)
    assert (run.status, run.out, "unexpected TypeError" in run.err) == (2, "", True)


def test_outputs_never_damage_a_file(table, monkeypatch):
    truegain("certify", table, *COLUMNS, "--html", "page.html")
    before = Path("page.html").read_bytes()

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    assert (
        "page.html cannot be written: No space"
        in truegain("certify", table, *COLUMNS, "--html", "page.html").err
    )
    assert Path("page.html").read_bytes() == before


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


def test_the_page_is_self_contained_and_users_text_stays_text():
    labels = ("<script>x()</script>", "<img src=x>", "a&amp;b\x1b[2J")
    table = write_csv("<b>.csv", upgrade(labels=labels), ["id", "old", "</title><i>", "judge", "truth"])
    run = truegain("certify", table, *COLUMNS[:3], "</title><i>", *COLUMNS[4:], "--html", "page.html")
    page = Page("page.html")
    assert (run.status, page.tags.count("svg"), "\x1b" in run.out) == (3, 2, False)
    assert not {"script", "img", "b", "i", "link"} & set(page.tags)
    assert not {"src", "href"} & page.attributes
    assert all(text in page.text for text in (*labels[:2], "a&amp;b", "</title><i>"))


def test_a_receipt_matches_its_records_in_any_order_and_no_others(table):
    truegain("certify", table, *COLUMNS, "--epsilon", 0.02, "--receipt", "r.json")
    rows = upgrade()
    assert truegain("verify", "r.json", write_csv("turned.tsv", rows[::-1], delimiter="\t")).status == 0
    rows[0][3] = "cat" if rows[0][3] != "cat" else "dog"
    run = truegain("verify", "r.json", write_csv("edited.csv", rows), "--json")
    assert (run.status, run.fields["mismatch"]) == (1, "data")


def test_help_loads_no_heavy_package():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "truegain", "--help"], capture_output=True, text=True
    )
    assert (run.returncode, "certify" in run.stdout) == (0, True)
    assert not any(name in run.stderr for name in ("numpy", "scipy", "duckdb"))


def test_a_bare_install_and_an_ascii_terminal_are_enough():
    table = write_csv("t.csv", upgrade(labels=("猫", "犬")))
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['pandas', 'polars', 'pyarrow', "
        "'matplotlib', 'nous']))\n"
        "from truegain.cli.main import main\n"
        "sys.exit(main(['sample', *sys.argv[1:], '--out', 's.csv']) or main(['certify', *sys.argv[1:], "
        "'--epsilon', '0', '--html', 'p']))"
    )
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    run = subprocess.run(
        [sys.executable, "-c", script, table, *COLUMNS], capture_output=True, env=environment
    )
    assert (run.returncode, run.stderr) == (0, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_result_that_cannot_be_printed_is_no_verdict(table):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "truegain", "certify", table, *COLUMNS, "--json"]
        run = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (run.returncode, run.stderr.count("\n"), "cannot be printed" in run.stderr) == (2, 1, True)
