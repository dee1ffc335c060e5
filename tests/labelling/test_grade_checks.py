"""Existing grades that would be misread, or a random sample that lost items, start no audit."""

import pytest
from support.commands import write_csv

from truegain import start_audit

ROWS = range(60)


def model(name="m.csv", rows=ROWS, **columns):
    cells = [[n, f"Q{n}", "key", f"{name} {n}", *(cell(n) for cell in columns.values())] for n in rows]
    return write_csv(name, cells, ["id", "question", "reference", "answer", *columns])


def sample(source, **options):
    return start_audit(source, "a.audit", at_least=0.8, human="human", human_is_random=True, **options)


def test_grades_out_of_one_do_not_slip_under_a_margin_out_of_ten():
    files = [model("old.csv", human=lambda n: 1), model("new.csv", human=lambda n: n % 2)]
    options = {"human": "human", "range": (0, 10), "margin": 0.9, "scope": "set"}
    with pytest.raises(ValueError, match="different-scales"):
        start_audit(files, "a.audit", **options)
    assert not start_audit(files, "a.audit", **options | {"grades": [0, 1], "margin": 0.09})


@pytest.mark.parametrize("first", [0, "cannot tell"])
def test_grades_out_of_one_do_not_meet_new_ones_out_of_ten(first):
    old = model("old.csv", human=lambda n: n % 2 if n else first)
    files = [old, model("new.csv", human=lambda n: 8 if n < 9 else "")]
    with pytest.raises(ValueError, match="different-scales"):
        start_audit(files, "a.audit", human="human", range=(0, 10))


def test_a_copy_of_the_judges_scores_is_not_taken_for_peoples_grades():
    with pytest.raises(ValueError, match="judge-only"):
        sample(model(rows=range(100), score=lambda n: n > 2, human=lambda n: n > 2))
    assert sample(model(rows=range(100), score=lambda n: n > 2, human=lambda n: n > 3))


def test_an_answer_that_a_spreadsheet_took_for_a_formula_is_lost():
    rows = [[n, f"Q{n}", "#NAME?" if n < 3 else f"old {n}", 1] for n in ROWS]
    old = write_csv("old.csv", rows, ["id", "question", "answer", "score"])
    with pytest.raises(ValueError, match="lost-text"):
        start_audit([old, model("new.csv", score=lambda n: 1)], "a.audit")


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


def battles(name, sides, winner, question="Q", answers=None):
    rows = [[n, f"{question}{n}", *sides, *(answers or [f"{s} {n}" for s in sides]), winner] for n in ROWS]
    return write_csv(name, rows, ["id", "question", "model_a", "model_b", "answer_a", "answer_b", "winner"])


def with_preferences(*table, **options):
    judged = write_csv(
        "j.csv",
        [[n, f"Q{n}", "new", "old", f"new {n}", f"old {n}", "model_a"] for n in ROWS],
        ["id", "question", "model_a", "model_b", "answer_a", "answer_b", "judge"],
    )
    people = {"human": "winner", "human_file": battles("h.csv", *table, **options)}
    return start_audit(judged, "a.audit", incumbent="old", candidate="new", preference="judge", **people)


@pytest.mark.parametrize("table", [(("old", "new"), "old"), (("new", "old"), "model_b")])
def test_preferences_in_another_table_go_to_the_system_that_won(table):
    assert with_preferences(*table).result().verdict == "worse"


def test_a_side_is_not_read_by_another_tables_order():
    with pytest.raises(ValueError, match="other way round"):
        with_preferences(("old", "new"), "model_a")


@pytest.mark.parametrize(
    "other", [{"sides": ("x", "y")}, {"question": "Why "}, {"answers": ["Stale", "Old"]}]
)
def test_preferences_about_something_else_are_not_taken(other):
    with pytest.raises(ValueError, match="is about these"):
        with_preferences(**{"sides": ("new", "old"), "winner": "model_a"} | other)


def test_a_class_follows_its_text():
    rows = [[n, f"Text {n}", "cat", "dog", "cat"] for n in ROWS]
    table = write_csv("t.csv", rows, ["id", "text", "old", "new", "judge"])
    gold = write_csv("g.csv", [[n, "Another text", "dog"] for n in ROWS], ["id", "text", "grade"])
    with pytest.raises(ValueError, match="is about these"):
        start_audit(table, "a.audit", incumbent="old", candidate="new", report="judge", human=gold)


@pytest.mark.parametrize("grades", [("Right", "Wrong"), ("pass", "partial", "FAIL"), ("C", "P", "I")])
def test_a_scale_of_known_words_cannot_be_upside_down(grades):
    with pytest.raises(ValueError, match="worst to best"):
        start_audit(model(), "a.audit", at_least=0.5, grades=grades)
    start_audit(model(), "a.audit", at_least=0.5, grades=grades[::-1])
