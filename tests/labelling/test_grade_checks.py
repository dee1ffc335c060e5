"""Existing grades that would be misread, or a random sample that lost items, start no audit."""

import pytest
from support.commands import write_csv

from truegain import start_audit

ROWS = range(60)


def model(name="m.csv", **columns):
    rows = [[n, f"Q{n}", "key", f"{name} {n}", *(cell(n) for cell in columns.values())] for n in ROWS]
    return write_csv(name, rows, ["id", "question", "reference", "answer", *columns])


def sample(source, **options):
    return start_audit(source, "a.audit", at_least=0.8, human="human", human_is_random=True, **options)


def test_grades_out_of_one_do_not_slip_under_a_margin_out_of_ten():
    files = [model("old.csv", human=lambda n: 1), model("new.csv", human=lambda n: n % 2)]
    options = {"human": "human", "range": (0, 10), "margin": 0.9, "scope": "set"}
    with pytest.raises(ValueError, match="different-scales"):
        start_audit(files, "a.audit", **options)
    assert not start_audit(files, "a.audit", **options | {"grades": [0, 1], "margin": 0.09})


@pytest.mark.parametrize(("bad", "undrawn"), [("timeout", "1"), ("N/A", "")])
def test_a_sample_cannot_drop_what_was_marked_as_ungraded(bad, undrawn):
    with pytest.raises(ValueError, match="drawn and not graded"):
        sample(model(human=lambda n: undrawn if n > 50 else "1" if n % 2 else bad))


def test_one_mark_for_all_that_was_not_drawn_is_fine():
    assert sample(model(human=lambda n: "1" if n % 2 else "NA"))


@pytest.mark.parametrize("lost", [lambda n: [n, f"m.csv {n}", ""], lambda n: [n, "cut short", 0]])
def test_a_samples_own_table_cannot_lose_rows(lost):
    rows = [[n, f"m.csv {n}", 1] if n % 2 else lost(n) for n in range(50)]
    with pytest.raises(ValueError, match="must keep every item"):
        sample(model(), human_file=write_csv("g.csv", rows, ["id", "answer", "human"]))


def test_a_grade_in_a_wide_table_follows_its_answer_and_reference():
    files = {"old": model("old.csv"), "new": model("new.csv")}
    rows = [[n, "key" if n else "another", f"old.csv {n}", "last week's", 0, 1] for n in ROWS]
    table = write_csv(
        "g.csv", rows, ["id", "reference", "old_answer", "new_answer", "old_grade", "new_grade"]
    )
    audit = start_audit(files, "a.audit", human="grade", human_file=table, scope="set")
    wanted = {id: set(audit.wanted(id)) for id in audit.next_items(60)}
    assert wanted == {str(n): {"new"} if n else {"old", "new"} for n in ROWS}
