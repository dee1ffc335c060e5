"""Chat messages, as OpenAI, Anthropic and Inspect write them, turned into what labellers read.

Only what was said and done is kept. Call ids, model names and hidden reasoning would give the provider away.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from truegain.core.transcript import Response, ToolCall, Turn

_ROLES = {"developer": "system", "human": "user", "ai": "assistant", "model": "assistant", "function": "tool"}
_CONTENTS = {"content", "parts", "tool_calls", "function_call", "refusal"}
_REASONING = ("reasoning", "thinking", "redacted_thinking")
_CALLS = ("tool_use", "server_tool_use", "function_call")
_RESULTS = ("tool_result", "function_call_output")
_GIVE_AWAYS = ("id", "call_id", "tool_use_id", "internal", "cache_control", "model")
_MEDIA = ("image", "audio", "video", "document", "file")


def as_text(value: Any) -> str:
    """A JSON value as a table's cell would have it."""
    if not isinstance(value, str):
        value = "" if value is None else json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)
    # Half an emoji, left by a cut-off answer, cannot be stored or shown.
    return value if value.isascii() else value.encode(errors="replace").decode()


def read_chat(value: Any) -> tuple[Turn, ...] | None:
    """The turns of a list of messages, nested or as JSON text. None if `value` is anything else."""
    if isinstance(value, str) and re.match(r"\s*\[\s*\{", value):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if not (isinstance(value, list) and all(isinstance(message, Mapping) for message in value)):
        return None
    spoken = [message.get("role") for message in value]
    if not any(spoken) or not all(role or each.get("type") for role, each in zip(spoken, value, strict=True)):
        return None
    return tuple(turn for message in value for turn in _turns(message))


def chat_response(turns: Sequence[Turn], question: str = "", answer: str | None = None) -> Response:
    """A run from its turns. Without `answer`, that is what the model said last."""
    last = turns[-1] if turns and turns[-1].role == "assistant" else None
    if answer is None:
        answer = last.text if last else ""
    elif answer and not (last and last.text.strip() == answer.strip()):
        turns = [*turns, Turn("assistant", answer)]
    reply = Turn("assistant", answer)
    is_plain = list(turns) in ([reply], [Turn("user", question), reply])
    return Response(answer, () if is_plain else tuple(turns))


def chat_question(prompt: Sequence[Turn]) -> str:
    """A prompt as one text, less its system messages."""
    spoken = [turn for turn in prompt if turn.role != "system"]
    return "\n\n".join(f"{turn.role}: {turn.text}" if len(spoken) > 1 else turn.text for turn in spoken)


def first_question(turns: Sequence[Turn]) -> str:
    """What the user said first. Later turns may depend on the model's replies."""
    return next((turn.text for turn in turns if turn.role == "user"), "")


def without_own_prompts(responses: Sequence[Response | None], question: str) -> list[Response | None]:
    """The runs of one item, less the instructions that only some were given.

    Such a prompt is part of the system under test: it would give the system away, and part equal answers.
    """

    def is_prompt(turns: Sequence[Turn], place: int) -> bool:
        return turns[place].role == "system" or all(turn.role != "assistant" for turn in turns[: place + 1])

    chats = [set(response.turns) for response in responses if response is not None]
    shared = set.intersection(*chats) if chats else set()

    def blinded(response: Response) -> Response:
        turns = response.turns
        kept = [turn for place, turn in enumerate(turns) if turn in shared or not is_prompt(turns, place)]
        return replace(response, turns=chat_response(kept, question, response.text).turns)

    return [blinded(response) if response and response.turns else response for response in responses]


def _turns(message: Mapping[str, Any]) -> Iterator[Turn]:
    """Anthropic puts tools' results inside the user's message, so one message can be several turns."""
    role = str(message.get("role") or "assistant").lower()
    # In OpenAI's Responses format, a call or its result stands in the list with no role.
    parts = _parts(message.get("content") or message.get("parts")) if message.get("role") else [message]
    if message.get("role") and not message.keys() & _CONTENTS:  # An unknown form must not pass for silence.
        parts = [{key: value for key, value in message.items() if key != "role"}]
    calls = [*_parts(message.get("tool_calls")), *_parts(message.get("function_call"))]
    said = _parts(message.get("refusal"))
    for part in parts:
        if part.get("type") in _RESULTS:
            yield _turn("tool", _parts(part.get("content") or part.get("output")))
        elif part.get("type") in _CALLS and not part.get("result"):
            calls.append(part)
        elif part.get("type") not in _REASONING:
            said.append(part)
    if isinstance(error := message.get("error"), Mapping):
        said.append({"text": f"Error: {as_text(error.get('message'))}"})
    if said or calls or not parts:
        yield replace(_turn(_ROLES.get(role, role), said), calls=tuple(map(_call, calls)))


def _parts(content: Any) -> list[Mapping[str, Any]]:
    parts = content if isinstance(content, list) else [content] if content not in (None, "") else []
    return [part if isinstance(part, Mapping) else {"text": as_text(part)} for part in parts]


def _turn(role: str, parts: Sequence[Mapping[str, Any]]) -> Turn:
    texts, images = [], []
    for part in parts:
        # Parquet gives every part the fields of all the others, as nulls.
        fields = {key: value for key, value in part.items() if value is not None}
        kind = str(fields.get("type", "text")).removeprefix("input_").removeprefix("output_")
        medium = next((medium for medium in _MEDIA if kind.startswith(medium)), None)
        if kind == "text" and fields.keys() & {"text", "type"}:
            texts.append(as_text(fields.get("text")))
        elif medium is None:
            texts.append(as_text({key: value for key, value in fields.items() if key not in _GIVE_AWAYS}))
        elif (source := _source(fields, medium)).startswith("data:image/"):
            images.append(source)
        else:  # It cannot be shown, but two that differ must not pass for one.
            texts.append(f"[{medium} {hashlib.sha256(source.encode()).hexdigest()[:8]}, not shown]")
    return Turn(role, "\n".join(texts), images=tuple(images))


def _source(part: Mapping[str, Any], medium: str) -> str:
    source = part.get(medium) or part.get("image_url") or part.get("source") or part
    if isinstance(source, Mapping) and source.get("type") == "base64":
        return f"data:{source.get('media_type')};base64,{source.get('data')}"
    return as_text(source.get("url") or source if isinstance(source, Mapping) else source)


def _call(call: Mapping[str, Any]) -> ToolCall:
    if isinstance(call.get("function"), Mapping):
        call = call["function"]
    given = (call[key] for key in ("arguments", "input", "args") if call.get(key) is not None)
    unknown = {key: value for key, value in call.items() if key not in (*_GIVE_AWAYS, "type", "name")}
    arguments = next(given, {key: value for key, value in unknown.items() if value is not None})
    if isinstance(arguments, str):  # One layout for all, since spacing differs by provider.
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    return ToolCall(as_text(call.get("name") or call.get("function")), as_text(arguments))
