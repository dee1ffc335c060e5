"""What an audit reads: data frames, all that a model did, and the grades that people gave before."""

import pandas as pd
import polars as pl
import pytest
from support.items import identical

from truegain.core.transcript import Response
from truegain.reading import read_items
from truegain.reading.grades import grade_value
from truegain.reading.human import answer_key

PAIR = {"incumbent": "old", "candidate": "new", "texts": True}
WIDE = {"id": ["a", "b"], "question": ["Q1", "Q2"], "old": ["x", "same"], "new": ["y", "same"]}


def grades(items):
    return [[items.human(s, i) for i in range(len(items.ids))] for s in range(len(items.systems))]


def test_a_frames_ids_are_a_column_or_a_named_index_and_never_its_positions():
    frame = pd.DataFrame({"score": [0, 1, None]}, index=[7, 0, 1])
    with pytest.raises(ValueError, match="give the index a name"):
        read_items([frame, frame], empty="drop")
    named = frame.rename_axis("id")
    other = pl.DataFrame({"id": [1.0, 0.0, 7.0], "score": [0.25, 0.5, 0.75]})
    items = read_items({"base": named, "tuned": other}, empty="lowest")
    assert (items.systems, items.ids.tolist()) == (("base", "tuned"), ["7", "0", "1"])
    assert items.scores[..., 0].tolist() == [[0, 1, 0], [0.75, 0.5, 0.25]]
    with pytest.raises(ValueError, match="give the index a name"):
        read_items(pd.DataFrame({"old": [0], "new": [1]}), incumbent="old", candidate="new")


def chat(*calls):
    steps = [
        {"role": "assistant", "tool_calls": [{"function": {"name": call, "arguments": "{}"}}]}
        for call in calls
    ]
    return [{"role": "user", "content": "Tidy up"}, *steps, {"role": "assistant", "content": "Done."}]


def agents(**more):
    return {
        name: pd.DataFrame({"id": [1, 2], "messages": [chat(), chat(call)], **more})
        for name, call in (("old", "list_files"), ("new", "delete_account"))
    }


def test_answers_are_identical_only_if_all_that_was_done_and_shown_is():
    items = read_items(agents(), texts=True)
    assert (items.questions.tolist(), identical(items).tolist()) == (["Tidy up"] * 2, [[True, False]])
    assert items.answers(1, 1)[0].turns[1].calls[0].name == "delete_account"
    items = read_items(
        pd.DataFrame(WIDE | {"old_docs": ["p", "q"], "new_docs": ["p", "r"]}), **PAIR, show="docs"
    )
    assert items.answers(1, 1) == [Response("same", shown=(("docs", "r"),))]
    assert identical(items).tolist() == [[False, False]]


def test_messages_that_cannot_be_read_are_refused():
    with pytest.raises(ValueError, match=r"not a JSON list.*id '2'"):
        read_items(pd.DataFrame({"id": [1, 2], "messages": [chat(), "[{"]}), alone=True, texts=True)


def test_a_judges_reasons_are_kept(read):
    items = read("id,response,score,reason|1,x,0,Too short", alone=True, texts=True)
    assert items.explanations(0, 0) == [["Too short"]]


def test_grades_beside_the_scores_are_shared_by_equal_answers(read):
    items = read(
        "id,response,score,grade|a,x,1,0|b,same,1,",
        "id,response,score,grade|b,same,0,1|a,y,0,",
        human="grade",
        texts=True,
    )
    assert (items.judges, grades(items)) == (("score",), [[["0"], ["1"]], [[""], ["1"]]])
    frame = pd.DataFrame(WIDE | {"old_h": [0, "PASS"], "new_h": [None, 1]})
    assert grades(read_items(frame, **PAIR, human="h", higher_is_better=True)) == [
        [["0"], ["PASS"]],
        [[""], ["PASS"]],
    ]


@pytest.mark.parametrize(
    "table",
    [
        {"id": ["a", "b"], "system": ["new", "old"], "grade": [1, 0]},
        {"id": ["a", "b", "a"], "system": ["v1"] * 3, "answer": ["y", "same", "z"], "grade": [1, 0, 0]},
        {"id": ["a", "b", "b"], "answer": ["y", "same", "same"], "grade": [1, 0, 1], "counts": [1, 1, 0]},
        {
            "id": ["a", "b", "a"],
            "question": ["Q1", "Q2", "Other"],
            "answer": ["y", "same", "x"],
            "grade": [1, 0, 1],
        },
        {"id": ["a", "b"], "new_grade": [1, 0]},
    ],
)
def test_a_grade_in_another_table_follows_its_question_and_answer(table):
    assert grades(read_items(pd.DataFrame(WIDE), **PAIR, human=pd.DataFrame(table))) == [
        [[""], ["0"]],
        [["1"], ["0"]],
    ]


def test_an_agents_grade_does_not_follow_its_last_words():
    done = read_items(agents(), texts=True).answers(0, 1)[0]
    for whose in ({"system": "old"}, {"system": "new", "answer_key": answer_key(done)}):
        table = pd.DataFrame([{"id": 2, "answer": "Done.", "grade": 1, **whose}])
        assert grades(read_items(agents(), texts=True, human=table)) == [[[""], ["1"]], [[""], [""]]]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"id": ["b", "b"], "system": ["old", "new"], "grade": [0, 1]}, "two grades"),
        ({"id": ["a"], "grade": [1]}, "2 different answers"),
        ({"id": ["a"], "system": ["third"], "grade": [1]}, "none of the 1 grade"),
        ({"id": ["a"], "third_answer": ["z"], "grade": [1]}, "none of the 1 grade"),
        ({"id": ["a"], "mark": [1]}, "no column 'grade'"),
    ],
)
def test_grades_that_conflict_or_fit_nothing_are_refused(table, message):
    with pytest.raises(ValueError, match=message):
        read_items(pd.DataFrame(WIDE), **PAIR, human=pd.DataFrame(table))


def test_peoples_classes_and_preferences_become_grades(read):
    table = "id,old,new,judge,h|1,cat,dog,cat,dog|2,dog,cat,cat,|3,cat,dog,dog,?"
    expected = [[["0"], [""], ["?"]], [["1"], [""], ["?"]]]
    assert grades(read(table, **PAIR, report="judge", human="h")) == expected
    other = pd.DataFrame({"id": [3, 1], "true": ["?", "dog"]})
    assert grades(read(table, **PAIR, report="judge", human="true", human_file=other)) == expected
    items = read("id,old,new,w,h|1,x,y,old,new|2,x,y,new,tie", **PAIR, preference="w", human="h")
    assert (items.judges, grades(items)) == (("w",), [[["0"], ["0.5"]], [["1"], ["0.5"]]])


@pytest.mark.parametrize(
    ("cell", "value"), [("good", 1), ("0.5", 0.5), ("FAIL", 0), ("", None), ("Cannot tell", "cannot tell")]
)
def test_a_grade_is_put_on_the_scale(cell, value):
    assert grade_value(cell, ["Bad", "Good"], [0, 1]) == value


@pytest.mark.parametrize("cell", ["7", "true", "so-so"])
def test_a_grade_off_the_scale_is_refused(cell):
    with pytest.raises(ValueError, match="not on the audit's scale"):
        grade_value(cell, list("12345"), [1, 2, 3, 4, 5])


def test_peoples_numbers_must_run_the_way_of_the_scores(read):
    with pytest.raises(ValueError, match="a higher 'correct' is better"):
        read("id,response,correct|1,x,True", alone=True, texts=True, human="correct", lower_is_better=True)
    table = "id,old,new,old_unsafe,new_unsafe|1,x,y,0,1"
    with pytest.raises(ValueError, match="whether a higher 'unsafe' is better"):
        read(table, **PAIR, human="unsafe")
    assert grades(read(table, **PAIR, human="unsafe", lower_is_better=True)) == [[["0"]], [["1"]]]


def test_an_absolute_path_leaves_its_folders_out_of_names_and_notes(tmp_path):
    paths = [tmp_path / "customer" / run / "out.csv" for run in ("r1", "r2")]
    for path in paths:
        path.parent.mkdir(parents=True)
        path.write_text("id,score\n1,0\nid,score\n2,\n")
    items = read_items(paths, empty="drop")
    assert items.systems == ("r1/out.csv", "r2/out.csv")
    assert items.notes and "customer" not in repr((items.notes, items.accounts, items.logged_names))


def test_a_column_of_tool_calls_is_part_of_the_answer_unasked(read):
    items = read(*(f"id,answer,tool_calls|1,Done.,{call}" for call in ("cancel", "delete")), texts=True)
    assert items.answers(1, 0) == [Response("Done.", shown=(("tool_calls", "delete"),))]
