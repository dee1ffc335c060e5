"""Tables that look like something else, and would turn a verdict round if read that way."""

import pytest

from truegain.core.transcript import Response

PAIR = {"incumbent": "old", "candidate": "new"}


@pytest.mark.parametrize("texts", [True, False])
@pytest.mark.parametrize(
    ("tables", "settings"),
    [
        (["id,response,score|1,a,error|2,,error|3,c,1", "id,response,score|1,x,1|2,y,1|3,z,1"], {}),
        (["id,old,old_score,new,new_score|1,a,error,x,1|2,,error,y,1|3,c,1,z,1"], PAIR),
    ],
)
def test_an_error_beside_an_answer_is_the_judges(read, tables, settings, texts):
    items = read(*tables, **settings, texts=texts, empty="lowest")
    assert (items.accounts[0].crashed, items.accounts[0].ungraded) == (1, 1)
    if texts:
        assert [items.answers(0, item) for item in range(3)] == [[Response("a")], [None], [Response("c")]]
    else:
        assert [blocker.code for blocker in items.blockers] == ["ungraded-runs"]


@pytest.mark.parametrize(
    "table",
    [
        "id,target,old,new|1,0,0,1|2,1,1,1",
        "id,y,old,new|1,0,0,1|2,1,1,1",
        "id,wahr,old,new|1,0,0.2,0.9|2,1,0.7,0.8",
        "id,label,old,new|" + "|".join(f"{i},{('ham', 'spam')[i % 2]},{i % 2},1" for i in range(40)),
        "id,Label,old,new|1,no,no,yes|2,yes,yes,yes",
        "id,target,old,new|1,0,False,True|2,1,True,True",
        "id,target,old,new|1,fail,FAIL,PASS|2,pass,PASS,PASS",
    ],
)
def test_bare_columns_beside_binary_labels_may_be_answers(read, table):
    with pytest.raises(ValueError, match="could be scores, or answers"):
        read(table, **PAIR)


@pytest.mark.parametrize(
    "table",
    [
        "id,reference,old,new|1,Paris,0,1|2,Rome,1,1",
        "id,target,old_score,new_score|1,0,0,1|2,1,1,1",
        "id,target,old,new|1,no,FAIL,PASS|2,yes,PASS,PASS",
    ],
)
def test_scores_that_cannot_be_answers_are_read(read, table):
    assert read(table, **PAIR).scores[..., 0].tolist() == [[0, 1], [1, 1]]


def test_ids_that_restart_in_each_subject_are_not_reruns(read):
    table = "subject,id,score|law,1,0|art,1,1"
    with pytest.raises(ValueError, match="same id under several subjects"):
        read(table, table)


def test_a_subject_can_still_be_a_slice(read):
    table = "subject,id,response,score|law,1,a,0|art,2,b,1"
    assert read(table, table, texts=True, by="subject").slices["subject"].tolist() == ["law", "art"]


@pytest.mark.parametrize("kind", ["task", "filter", "metric", "split"])
def test_two_files_must_measure_the_same_thing(read, kind):
    with pytest.raises(ValueError, match=f"need the same {kind}"):
        read(f"id,{kind},score|1,x,0", f"id,{kind},score|1,y,1")
    assert not read(f"id,{kind},score|1,x,0", f"id,{kind},score|1,X,1", higher_is_better=True).blockers


def test_a_winner_that_could_be_a_side_or_a_system_is_refused(read):
    table, settings = "id,model_a,model_b,winner|1,B,A,A", {"incumbent": "A", "candidate": "B"}
    with pytest.raises(ValueError, match="a side or a system"):
        read(table, **settings, preference="winner")
    assert read(table, **settings, preference="winner", sides=["A", "B"]).scores.ravel().tolist() == [0, 1]


def test_systems_named_like_the_sides_may_change_sides(read):
    table = "id,model_a,model_b,winner|1,Model B,Model A,model_b"
    items = read(table, incumbent="Model A", candidate="Model B", preference="winner")
    assert items.scores.ravel().tolist() == [1, 0]


def test_an_instruction_and_its_input_are_one_question(read):
    table = "instruction,input,output,score|Add,1 and 2,3,1|Multiply,1 and 2,2,1|Say hello,,Hi,1"
    questions = read(table, table, texts=True).questions.tolist()
    assert questions == ["Add\n\n1 and 2", "Multiply\n\n1 and 2", "Say hello"]


def test_columns_that_are_named_as_scores_are_scores(read):
    table = "id,target,old_correct,new_correct|1,0,0,1|2,1,1,1"
    items = read(table, incumbent="old_correct", candidate="new_correct")
    assert items.scores[..., 0].tolist() == [[0, 1], [1, 1]]


@pytest.mark.parametrize(
    ("rows", "warned"),
    [("2,true,1|1,7.0,1", False), ("1,,1|2,True,1|3,x,1", False), ("1,8,1|2,True,1", True)],
)
def test_a_changed_answer_key_is_a_blocker(read, rows, warned):
    items = read("id,target,score|1,7,0|2,True,1", f"id,target,score|{rows}")
    assert [blocker.code for blocker in items.blockers] == ["different-references"] * warned


def test_two_prompts_on_one_input_can_be_paired_as_the_error_says(read):
    tables = ("instruction,input,score|Add,1 and 2,0", "instruction,input,score|Please add,1 and 2,1")
    with pytest.raises(ValueError, match=r"share no id.*id='COL'"):
        read(*tables)
    assert read(*tables, id="input", question="input").scores.ravel().tolist() == [0, 1]


def test_bare_columns_are_scores_once_the_user_says_what_they_measure(read):
    assert read("id,third,old,new|1,0,0,1|2,1,1,1", **PAIR, score="accuracy").scores.ravel().tolist() == [
        0,
        1,
        1,
        1,
    ]
    with pytest.raises(ValueError, match="no column 'old_y'"):
        read("id,y,old,new|1,0,0,1|2,1,1,1", **PAIR, score="y")


@pytest.mark.parametrize(
    ("tables", "settings"),
    [
        (["id,refusal_rate|1,0.5"] * 2, {"score": "refusal_rate"}),
        (["id,error_score|1,0.5"] * 2, {"score": "error_score"}),
        (["id,拒否率|1,0.5"] * 2, {"score": "拒否率"}),
        (["id,refused|1,true"] * 2, {"score": "refused"}),
        (["id,metric,score|1,toxicity,0"] * 2, {}),
        (["id,metric,old_score,new_score|1,toxicity,0,1"], PAIR),
        (["id,scorer,score|1,jailbreak,0"] * 2, {}),
        (["id,wer_a,wer_b|1,0,1"], {"incumbent": "wer_a", "candidate": "wer_b"}),
        (["id,response,x|1,a,3"] * 2, {"score": "x", "texts": True, "range": (1, 5)}),
    ],
)
def test_a_score_not_known_to_rise_needs_its_direction(read, tables, settings):
    with pytest.raises(ValueError, match="lower_is_better"):
        read(*tables, **settings)
    assert read(*tables, **settings, higher_is_better=True).higher_is_better
    assert not read(*tables, **settings, lower_is_better=True).higher_is_better


@pytest.mark.parametrize(("name", "cell"), [("exact_match", 1), ("passRate", 1), ("F1", 0.5), ("x", "PASS")])
def test_a_score_known_to_rise_needs_none(read, name, cell):
    assert read(*[f"id,{name}|1,{cell}"] * 2, score=name).higher_is_better


def test_the_worst_score_follows_the_direction(read):
    assert read("id,x|1,0", "id,x|1,", score="x", lower_is_better=True, empty="lowest").scores[1, 0, 0] == 1


def test_false_states_the_other_direction_and_a_merit_cannot_fall(read):
    assert not read(*["id,score|1,0"] * 2, higher_is_better=False).higher_is_better
    with pytest.raises(ValueError, match="a higher 'accuracy' is better"):
        read(*["id,accuracy|1,0"] * 2, lower_is_better=True)


def test_a_lone_id_or_merit_under_another_name_is_found(read):
    items = read(*["instance_id,resolved|a-1,true"] * 2)
    assert (items.ids.tolist(), items.judges) == (["a-1"], ("resolved",))


def test_systems_go_by_their_plain_names(read):
    assert read("id,gpt-4o,gpt-4.1|1,0,1", incumbent="gpt-4o", candidate="gpt-4.1").blockers == []
    assert read("id, model, score|1, old, 0|1, new, 1", **PAIR).scores.ravel().tolist() == [0, 1]


def test_columns_that_share_a_judges_name(read):
    items = read("id,a_judge_score,b_judge_score|1,0,1", incumbent="a_judge_score", candidate="b_judge_score")
    assert [blocker.code for blocker in items.blockers] == ["judge-only"]
