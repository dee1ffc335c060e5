import json
from pathlib import Path

import numpy as np
import pytest
from support.commands import truegain, write_csv

from truegain import compare

LOGS = Path(__file__).parents[1] / "reading" / "logs"


def scores(name, rows, header=("ID", "Score"), **dialect):
    return write_csv(name, rows, header, **dialect)


def test_it_gives_the_librarys_answer_whatever_the_spelling():
    a = np.random.default_rng(0).uniform(0, 0.7, 200).round(3)
    b = (a + 0.2).round(3)
    scores("a.csv", enumerate(a))
    scores("b.csv", [(f" {i}.0", str(x).replace(".", ",")) for i, x in enumerate(b)][::-1], delimiter=";")
    run, expected = truegain("compare", "a.csv", "b.csv", "--json"), compare(range(200), a, range(200), b)
    assert (run.status, run.fields["n"]) == (0, 200)
    assert (run.fields["low"], run.fields["task_shift"]) == pytest.approx((expected.low, expected.task_shift))
    run = truegain("compare", "b.csv", "a.csv")
    assert (run.status, "worse" in run.prose.lower()) == (1, True)


def test_dropped_crashes_are_unknown_and_counting_them_gives_a_verdict():
    scores("a.csv", ((i, score) for i in range(30) for score in (1, 1, 1, 0, 0)))
    scores("b.csv", ((i, score) for i in range(30) for score in (1, 1, "", "NA", "ERROR")))
    dropped, lowest = (
        truegain("compare", "a.csv", "b.csv", "--empty", how, "--json") for how in ("drop", "lowest")
    )
    account = dropped.fields["accounts"][1]
    assert (dropped.status, account["crashed"], account["ungraded"]) == (1, 30, 60)
    assert (lowest.status, lowest.fields["verdict"], lowest.fields["n"]) == (1, "worse", 30)
    assert (lowest.fields["mean_a"], lowest.fields["mean_b"]) == pytest.approx((0.6, 0.4))


def test_clusters_slices_margin_and_the_exact_test_reach_the_library():
    old, new = np.random.default_rng(1).random((2, 300)) < [[0.5], [0.7]]
    passage, lang = np.arange(300) // 5, np.array(["en", "sw"] * 150)
    for name, column in (("a.csv", old), ("b.csv", new)):
        scores(name, zip(range(300), column, passage, lang, strict=True), ["id", "score", "passage", "lang"])
    run = truegain(
        "compare", "a.csv", "b.csv", "--cluster", "passage", "--by", "lang", "--margin", 0.02, "--json"
    )
    expected = compare(range(300), old, range(300), new, clusters=passage, by=lang, margin=0.02).to_dict()
    assert (run.fields["low"], run.fields["by"]["lang"]) == (expected["low"], expected["by"]["slice"])
    assert (run.fields["n_clusters"], run.fields["margin"]) == (60, 0.02)
    run = truegain("compare", "a.csv", "b.csv", "--method", "exact", "--json")
    assert (run.fields["wins"], run.fields["losses"]) == ((new & ~old).sum(), (old & ~new).sum())


def test_two_inspect_logs_need_only_the_scorer():
    logs = LOGS / "inspect_old.eval", LOGS / "inspect_new.eval"
    assert "'includes', 'model_graded_qa'. Choose with --score" in truegain("compare", *logs).err
    run = truegain("compare", *logs, "--score", "includes", "--empty", "lowest", "--json")
    assert (run.fields["names"], run.fields["n"]) == (["mockllm/small", "mockllm/large"], 6)
    assert (run.fields["mean_a"], run.fields["mean_b"]) == pytest.approx((2 / 6, 4.5 / 6))


def test_a_nested_score_is_read_by_its_dotted_path():
    for name, score in (("a", 0), ("b", 1)):
        Path(f"{name}.jsonl").write_text(
            "\n".join(json.dumps({"id": i, "r": [{"v": score}]}) for i in range(20))
        )
    assert (
        truegain("compare", "a.jsonl", "b.jsonl", "--score", "r.0.v", "--higher-is-better", "--json").fields[
            "gain"
        ]
        == 1
    )


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ((1, "good"), (), "no clear number"),
        ((1, "1,234"), ("--range", 0, 2000), "no clear number"),
        ((1, 7), (), "--range"),
        ((2, 1), (), "share no id"),
        (("", 1), (), "no id"),
        ((1, 1), ("--margin", 2), "units of the scores"),
        ((1, 1), ("--score", "id", "--score", "score"), "one --score"),
        ((1, 1), ("--id", "score", "--score", "score"), "same column"),
        ((1, 1), ("--by", "lang"), "no column 'lang'"),
        ((1, 1), ("--filter", "strict"), "no filter"),
    ],
)
def test_it_refuses_what_it_cannot_read(row, options, message):
    run = truegain("compare", scores("a.csv", [(1, 0.5)]), scores("b.csv", [row]), *options)
    assert (run.status, message in run.err) == (2, True)


@pytest.mark.parametrize("name", ["Mean", "Gesamt", "Total:"])
def test_a_row_of_totals_is_refused(name):
    rows = [*((i, i % 2) for i in range(10)), (name, 0.5)]
    run = truegain("compare", scores("a.csv", rows), scores("b.csv", rows))
    assert (run.status, "line 12" in run.err) == (2, True)


def test_an_empty_score_is_placed_and_a_name_cannot_drive_the_terminal():
    header = ("id", "model", "score")
    files = (
        scores("a.csv", [(1, "m\x1b[2J", 1), (2, "m\x1b[2J", "")], header),
        scores("b.csv", [(1, 1), (2, 1)]),
    )
    assert (
        r"m\x1b[2J in a.csv, 1 got no grade, the first with id '2' (line 3)"
        in truegain("compare", *files).err
    )


def test_a_blocker_and_the_names_are_in_every_form():
    scores("new.csv", ((i, 0.5) for i in range(150)))
    scores("old.csv", ((i, 0.7) for i in range(150)))
    command = ("compare", "new.csv", "old.csv", "--names", "old", "<Birch>")
    forms = [
        truegain(*command, *form).prose for form in (["--html", "page.html"], ["--json"], ["--markdown"])
    ]
    for text in (*forms, page := Path("page.html").read_text("utf-8")):
        assert all(part in text for part in ("swapped", "Birch"))
    assert "<Birch>" not in page


def test_several_candidates_must_all_pass_unless_one_is_named():
    files = [
        scores(f"{name}.csv", ((i, x) for i in range(100)))
        for name, x in zip("abc", (0.5, 0.9, 0.1), strict=True)
    ]
    run = truegain("compare", *files, "--json")
    found = [(each["verdict"], each["alpha"]) for each in run.fields["candidates"].values()]
    assert (run.status, found) == (1, [("better", 0.025), ("worse", 0.025)])
    for option in ("--require", "--candidate"):
        assert [truegain("compare", *files, option, name).status for name in files] == [2, 0, 1]


def test_slices_are_one_however_they_are_spelled():
    names, header = ["histoire é", " histoire é ", "histoire e\u0301"], ("id", "score", "topic")
    files = [scores(f"{x}.csv", ((i, x, names[(i + x) % 3]) for i in range(30)), header) for x in (0, 1)]
    (only,) = truegain("compare", *files, "--by", "topic", "--json").fields["by"]["topic"]
    assert only["n"] == 30
