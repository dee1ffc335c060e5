import numpy as np
import pytest

from truegain.core.transcript import Response
from truegain.reading import table as table_module

PAIR = {"incumbent": "old", "candidate": "new"}


def first_judge(items):
    return items.scores[..., 0].tolist()


@pytest.mark.parametrize(
    ("cells", "score_range", "expected"),
    [
        ("C P I N", (0, 1), [1, 0.5, 0, 0]),
        ("P F", (0, 1), [1, 0]),
        ("PASS fail Yes Incorrect. TRUE", (0, 1), [1, 0, 1, 0, 1]),
        ("85% 0,5 1e-1", (0, 1), [0.85, 0.5, 0.1]),
        ("85% 3", (0, 100), [85, 3]),
        ("3,125 4", (1, 5), [3.125, 4]),
        ("3,125 4000", (10, 5000), [3125, 4000]),
    ],
)
def test_grades_are_understood(read, cells, score_range, expected):
    table = "id;score|" + "|".join(f"{i};{cell}" for i, cell in enumerate(cells.split()))
    assert first_judge(read(table, table, range=score_range))[0] == expected


def test_two_tables_are_joined_by_id_with_their_texts(read):
    items = read(
        "id,question,target,output,grade,lang,model|1,Q1,R1,a,C,en,m1|2,Q2,R2,b,I,sw,m1|3,Q3,R3,c,I,sw,m1",
        "id,question,output,grade,model|2,Q2,b,C,m2|1,Q1,,,m2|1,Q1,y,,m2",
        texts=True,
        empty="lowest",
    )
    assert (items.systems, items.ids.tolist(), items.references.tolist()) == (
        ("m1", "m2"),
        ["1", "2", "3"],
        ["R1", "R2", "R3"],
    )
    assert items.answers(1, 0) == [None, Response("y")]
    assert (items.accounts[1].crashed, items.accounts[1].ungraded, items.accounts[0].unmatched) == (1, 1, 1)
    assert (items.slices, items.ran[1].tolist(), items.answers(1, 2)) == ({}, [True, True, False], [])


def test_ids_keep_their_case_and_their_digits(read):
    items = read("id,score|1,0|1.0,1|q,0|Q,1|7,1", "id,score|1.0,1|1,0|Q,1|q,0| 7 ,0")
    assert first_judge(items) == [[0, 1, 0, 1, 1], [0, 1, 0, 1, 0]]
    assert first_judge(read("id,score|1,0|20,1", "id,score|20.0,0|1.0,1")) == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("table", "settings"),
    [
        ("old,new|0,1|1,1", {}),
        ("old,new,old_score,score_new|x,y,0,1|x,y,1,1", {}),
        ("id,old,new,old.judge,new.judge|a,x,y,0,1|b,x,y,1,1", {"score": "judge", "texts": True}),
        ("id,model,score|a,new,1|a,old,0|b,old,1|b,new,1|b,other,0", {}),
        ("id,arm,score|a,new,1|a,old,0|b,old,1|b,new,1", {"system": "arm"}),
        ("old,new,judge|cat,dog,dog|cat,cat,cat", {"report": "judge"}),
    ],
)
def test_one_table_can_hold_both_systems(read, table, settings):
    assert first_judge(read(table, **PAIR, **settings)) == [[0, 1], [1, 1]]


def test_class_labels_with_a_gap_in_the_judges_column(read):
    items = read("old,new,j,k|cat,dog,,dog|cat,cat,cat,dog", **PAIR, report=["j", "k"], texts=True)
    np.testing.assert_equal(items.scores[1], [[np.nan, 1], [1, 0]])
    assert (items.kind, items.classes) == ("classes", ("cat", "dog"))


@pytest.mark.parametrize(
    ("table", "settings"),
    [
        ("old,new,w|x,y,new|x,y,Tie|x,y,old", PAIR),
        ("old,new,w|x,y,B|x,y,tie|x,y,A", PAIR | {"sides": ["A", "B"]}),
        ("old,new,w|x,y,-2|x,y,0|x,y,2", PAIR | {"sides": ["2", "-2"]}),
        ("answer_a,answer_b,w|y,x,A|y,x,tie|y,x,B", {"incumbent": "answer_b", "candidate": "answer_a"}),
        (
            "model_a,model_b,response_a,response_b,w|new,old,y,x,model_a|old,new,x,y,tie (bothbad)|"
            "old,third,x,z,model_b|new,old,y,x,model_b",
            PAIR,
        ),
    ],
)
def test_preferences_with_ties(read, table, settings):
    items = read(table, preference="w", texts=True, **settings)
    assert first_judge(items) == [[0, 0.5, 1], [1, 0.5, 0]]
    assert [items.answers(system, i) for system in (0, 1) for i in range(3)] == [[Response("x")]] * 3 + [
        [Response("y")]
    ] * 3


@pytest.mark.parametrize(
    ("tables", "settings", "message"),
    [
        (["id,question,score|1,Q1,0", "id,question,score|1,Q2,1"], {}, "different question"),
        (["id,question,score|1,Q1,0|1,Q2,1", "id,score|1,1"], {}, "different question"),
        (["id,filter,score|1,strict,0|1,loose,1"] * 2, {}, "several filters.*never averaged"),
        (["id,metric,score|1,bleu,0|1,toxicity,1"] * 2, {}, "several metrics"),
        (["id,model,score|1,m,0|1,n,1"] * 2, {}, "several systems"),
        (["id,question_id,score|1,1,0"] * 2, {}, "could be the id"),
        (["id,score,correct|1,1,0"] * 2, {}, "could be the score"),
        (["id,score|1,0", "id,rating|1,1"], {}, "same judge"),
        (["id,score|1,C", "id,score|1,A"], {}, "no clear number"),
        (["id,score|1,0", "id,score|1,inf"], {}, "outside 0 to 1"),
        (["id,answer,response,score|1,x,y,1"] * 2, {"texts": True}, "could be the answer"),
        (["id,score,p|1,0,x", "id,score,p|1,1,y"], {"cluster": "p"}, "belong to the item"),
        (["id,score,p|1,0,"] * 2, {"cluster": "p"}, "cannot be put in a cluster"),
        (["old,new,w|x,y,A"], PAIR | {"preference": "w"}, "name neither side"),
        (["old,new,w|x,y,1"], PAIR | {"preference": "w"}, "name neither side"),
        (["old,new|x,y"], PAIR | {"report": "new"}, "`candidate` and `report` name the same"),
        (["id,score|1,0"], {}, "two systems are needed"),
    ],
)
def test_what_could_be_read_two_ways_is_refused(read, tables, settings, message):
    with pytest.raises(ValueError, match=message):
        read(*tables, **settings)


@pytest.mark.parametrize(
    ("tables", "settings", "code"),
    [
        (["id,question,score|1,Q,0|2,Q,0"] * 2, {}, "dependent-items"),
        (["id,prompt,score|1,Q,0", "id,prompt,score|1,Think. Q,1"], {}, "different-questions"),
        (["id,old_score,new_score,old_prompt,new_prompt|1,0,1,Hard,Easy"], PAIR, "different-questions"),
        (["id,old_score,new_score,old_target,new_target|1,0,1,a,b"], PAIR, "different-references"),
        (
            ["id,old_score,new_score,old_scorer,new_scorer|1,0,1,x,y"],
            PAIR | {"higher_is_better": True},
            "different-graders",
        ),
        (["id,old_score,new_score,judge_model|1,0,1,gpt-4o"], PAIR, "judge-only"),
        (["id,gold,score|1,a,0", "id,gold,score|1,b,1"], {}, "different-references"),
        (["id,epoch,score|q_1,1,0|q_2,2,0"] * 2, {}, "dependent-items"),
        (["id,score|1,NA", "id,score|1,1"], {"empty": "lowest"}, "ungraded-runs"),
    ],
)
def test_what_could_mislead_is_a_blocker(read, tables, settings, code):
    assert [blocker.code for blocker in read(*tables, **settings).blockers] == [code]


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(table_module, "MOST_RUNS", 2)
    with pytest.raises(ValueError, match="the limit"):
        read(*["id,score|1,0|2,0|3,0"] * 2)


def test_one_system_or_fifty(read):
    table = "id,model,score|" + "|".join(f"1,m{k},0" for k in range(50))
    assert read(table, candidate="m7", alone=True).systems == ("m7",)
    assert len(read(table, every_system=True).systems) == 50
    with pytest.raises(ValueError, match="the limit is 50"):
        read(f"{table}|1,last,0", every_system=True)
