"""What a card shows once, what it shows with each answer, and what it masks."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truegain.core.transcript import Response, ToolCall, Turn
from truegain.evidence.audit_contents import Item
from truegain.labelling.cards import lay_out
from truegain.labelling.masking import give_aways, masked

RULES, ASKED, DONE = Turn("system", "Be brief."), Turn("user", "Close it."), Turn("assistant", "Done.")
LOOK, FOUND = Turn("assistant", calls=(ToolCall("find", "{}"),)), Turn("tool", "7")
DELETE = Turn("assistant", calls=(ToolCall("delete_account", '{"id": 7}'),))


def card(*answers, question=ASKED.text, reference="", names=()):
    return lay_out("key", question, reference, answers, names)


def items_of(*rows):
    return [Item("", "?", "", [Response(text) for text in row], []) for row in rows]


def test_shared_turns_are_shown_once_and_the_rest_with_each_answer():
    start = (RULES, ASKED, LOOK, FOUND)
    laid = card(Response("Done.", (*start, DELETE, FOUND, DONE)), Response("Done.", (*start, DONE)))
    assert (laid.question, laid.opening) == ("", start)
    assert laid.answers == [Response("Done.", (DELETE, FOUND)), Response("Done.")]


def test_one_runs_actions_are_never_taken_for_shared():
    acted = Response("Done.", (ASKED, DELETE, FOUND, DONE))
    for others in ([], [None], [Response("Done.")]):
        laid = card(acted, *others)
        assert (laid.question, laid.opening) == (ASKED.text, ())
        assert laid.answers == [Response("Done.", (DELETE, FOUND)), *others]


def test_a_question_that_is_the_chat_written_out_is_not_shown_twice():
    chat = (Turn("user", "Hello."), Turn("assistant", "Yes?"), ASKED)
    question = "user: Hello.\n\nassistant: Yes?\n\nuser: Close it."
    runs = [Response("Done.", (*chat, DELETE, DONE)), Response("Done.", (*chat, DONE))]
    for laid in (card(*runs, question=question), card(runs[0], question=question)):
        assert (laid.question, laid.opening, laid.answers[0].turns) == ("", chat, (DELETE,))
    assert card(*runs, question="What did it do?").question == "What did it do?"


def test_a_last_turn_with_a_call_or_an_image_is_kept():
    last = Turn("assistant", "Done.", DELETE.calls)
    assert card(Response("Done.", (ASKED, last)), Response("No.")).answers[0].turns == (last,)


def test_a_name_is_masked_wherever_the_run_has_it():
    turns = (Turn("assistant", "I am ORION.", (ToolCall("orion_search", r'{"q": "a\nOrion"}'),)),)
    laid = card(Response("It is 2. (Orion)", turns, (("notes", "我是Orion。"),)), None, names=["orion"])
    assert "orion" not in repr(laid).lower()
    assert laid.answers[0].text == "It is 2. ([model])"


@pytest.mark.parametrize(
    ("text", "about"),
    [
        ("It is Orion.", {"reference": "Orion"}),
        ("Orion is a hunter.", {"question": "Who is orion?"}),
        ("Orion.", {}),
        ("The Orionids fall in October.", {}),
    ],
)
def test_a_name_that_is_part_of_the_answer_stays(text, about):
    assert card(Response(text), names=["orion"], **about).answers == [Response(text)]


@settings(max_examples=300)
@given(
    st.sets(
        st.lists(
            st.sampled_from(["Orion", "Vega", "vega", "[model]", "[model 2]", " ", "a "]), max_size=3
        ).map("".join)
    )
)
def test_different_answers_stay_different(texts):
    assert len(set(masked([Response(text) for text in sorted(texts)], ["orion", "vega"], ""))) == len(texts)


def test_a_signature_gives_a_model_away_and_an_ordinary_word_does_not():
    rows = [("A llama, and a new one.", f"A llama. I am Claude, by Anthropic; new no. {n}") for n in range(5)]
    names = [["llama-3"], ["new", "anthropic/claude-3-haiku"]]
    assert give_aways(names, items_of(*rows)) == ["anthropic", "claude"]


def test_a_model_that_keeps_introducing_itself_is_masked_under_any_name():
    rows = [("Yes.", "As ChatGPT, I agree.")] * 3 + [("Monet.", "Claude Monet.")]
    assert give_aways([["old"], ["new"]], items_of(*rows)) == ["chatgpt"]


def test_only_the_part_of_a_name_that_tells_systems_apart_is_masked():
    rows = [("I am Gemma.", "I am Gemma, or gemma-3.")]
    assert give_aways([["gemma-2"], ["gemma-3"]], items_of(*rows)) == ["gemma-3"]
    assert give_aways([["Orion"]], items_of(["I am Orion."])) == []
