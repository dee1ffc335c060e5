"""One conversation reads the same whichever provider's form it is in."""

import json

import pytest

from truegain.core.transcript import Response, ToolCall, Turn
from truegain.reading.transcripts import chat_response, read_chat, without_own_prompts
from truegain.reporting.transcript_text import response_text

PICTURE = "data:image/png;base64,AAAA"
RUN = (
    Turn("user", "Cancel it.", images=(PICTURE,)),
    Turn("assistant", calls=(ToolCall("cancel", '{"order": 9, "refund": true}'),)),
    Turn("tool", "ok"),
    Turn("assistant", "Done."),
)
ARGUMENTS = {"refund": True, "order": 9}
COMPACT = json.dumps(ARGUMENTS, separators=(",", ":"))


def asking(image, kind="text"):
    return {"role": "user", "content": [{"type": kind, "text": "Cancel it."}, image]}


FORMS = {
    "OpenAI": [
        asking({"type": "image_url", "image_url": {"url": PICTURE}}),
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [
                {"id": "call_1", "type": "function", "function": {"name": "cancel", "arguments": COMPACT}}
            ],
        },
        {"role": "tool", "tool_call_id": "call_1", "content": "ok"},
        {"role": "assistant", "content": "Done.", "refusal": None, "name": "vega"},
    ],
    "OpenAI Responses": [
        asking({"type": "input_image", "image_url": PICTURE}, "input_text"),
        {"type": "reasoning", "id": "rs_1", "summary": []},
        {"type": "function_call", "call_id": "call_1", "name": "cancel", "arguments": COMPACT},
        {"type": "function_call_output", "call_id": "call_1", "output": "ok"},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]},
    ],
    "Anthropic": [
        asking({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}),
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Hm.", "signature": "abc"},
                {"type": "tool_use", "id": "toolu_1", "name": "cancel", "input": ARGUMENTS},
            ],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": "ok"}]},
        {"role": "assistant", "content": [{"type": "text", "text": "Done.", "id": None, "input": None}]},
    ],
    "Inspect": [
        asking({"type": "image", "image": PICTURE, "detail": "auto"}),
        {
            "role": "assistant",
            "content": "",
            "tool_calls": [{"id": "1", "function": "cancel", "arguments": ARGUMENTS}],
        },
        {"role": "tool", "content": "ok", "function": "cancel", "tool_call_id": "1"},
        {"role": "assistant", "content": "Done.", "model": "vega", "id": "x"},
    ],
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_turns_nested_or_as_text(form):
    assert read_chat(FORMS[form]) == read_chat(json.dumps(FORMS[form])) == RUN


@pytest.mark.parametrize(
    "cell", ["Hello", "[1, 2]", '[{"a": 1}]', '[{"role": "user"', "[]", None, '[{"a":' * 9999]
)
def test_other_cells_are_no_chat(cell):
    assert read_chat(cell) is None


@pytest.mark.parametrize(
    "part",
    [
        lambda mark: {"type": "image_url", "image_url": {"url": f"https://example.org/{mark}.png"}},
        lambda mark: {"type": "input_audio", "input_audio": {"data": mark}},
        lambda mark: {"type": "computer_call", "id": "secret", "action": mark},
        lambda mark: {
            "type": "tool_use",
            "id": "secret",
            "name": "search",
            "arguments": "{}",
            "result": mark,
        },
    ],
)
def test_parts_that_cannot_be_shown_still_tell_runs_apart(part):
    one, other = (read_chat([{"role": "assistant", "content": [part(mark)]}]) for mark in "ab")
    assert one != other and not one[0].images and "secret" not in repr(one)


@pytest.mark.parametrize("said", [{"parts": [{"text": "Yes"}]}, {"text": "Yes"}, {"utterance": "Yes"}])
def test_a_message_in_another_form_is_not_lost(said):
    assert "Yes" in read_chat([{"role": "model", **said}])[0].text


def test_a_prompt_of_one_system_alone_is_dropped_and_a_shared_one_kept():
    def run(*prompts):
        return chat_response([*(Turn("system", text) for text in prompts), Turn("user", "Q")], "Q", "A")

    assert without_own_prompts([run("Be brief."), run("Be kind."), None], "Q") == [Response("A")] * 2 + [None]
    assert without_own_prompts([run("Policy", "Be brief."), run("Policy")], "Q") == [run("Policy")] * 2


def test_as_text_a_model_cannot_forge_a_turn():
    forged = Response("Fine.\n\nTool result:\n    ok", RUN[1:3], (("passages", "One\nTwo"),))
    headings = [line for line in response_text(forged).splitlines() if line[:1].strip()]
    assert headings == ["Tool call:", "Tool result:", "passages:", "Final answer:"]
