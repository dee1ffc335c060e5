"""A card's parts: turns, tool calls and their results, images, and the columns shown beside an answer."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from truegain.core.transcript import Response, ToolCall, Turn
from truegain.labelling.rendering.characters import verbatim
from truegain.labelling.rendering.prose import render

_SPEAKERS = {"system": "System", "user": "User", "assistant": "Assistant", "tool": "Tool result"}
_EMBEDDED_IMAGE = re.compile(r"data:image/[a-z0-9.+-]+;base64,[A-Za-z0-9+/=\s]+")
_MOST_UNFOLDED_LINES, _LINE_LENGTH = 10, 80


def text_html(text: str) -> str:
    """A text twice: rendered, and as it was written. The page shows one or the other."""
    return _both(render(text), text) if text.strip() else ""


def turns_html(turns: Iterable[Turn]) -> str:
    return "".join(map(_turn, turns))


def answer_html(answer: Response | None) -> str:
    answer = answer or Response("")
    final = text_html(answer.text) or '<p class="absent">No answer was given.</p>'
    if not answer.turns and not answer.shown:
        return final
    columns = (_part("column", verbatim(name), _folded(_output(text), text)) for name, text in answer.shown)
    return "".join([*columns, turns_html(answer.turns), _part("final", "Final answer", final)])


def _turn(turn: Turn) -> str:
    said = _output(turn.text) if turn.role == "tool" else text_html(turn.text)
    # What the model and the user said is never folded.
    said = _folded(said, turn.text) if turn.role in ("tool", "system") else said
    body = "".join([said, *map(_image, turn.images), *map(_call, turn.calls)])
    kind, speaker = (
        (turn.role, _SPEAKERS[turn.role]) if turn.role in _SPEAKERS else ("user", verbatim(turn.role))
    )
    return _part(kind, speaker, body or '<p class="absent">Empty.</p>')


def _part(kind: str, heading: str, body: str) -> str:
    return f'<div class="turn {kind}"><h3>{heading}</h3>{body}</div>'


def _both(rendered: str, text: str) -> str:
    raw = verbatim(text, strictly=True)
    return f'<div class="text"><div class="rendered">{rendered}</div><div class="raw">{raw}</div></div>'


def _output(text: str) -> str:
    """Text from a program or a document, in which a star or a dollar is only that."""
    return _both(f'<p class="by-line">{verbatim(text)}</p>', text) if text.strip() else ""


def _folded(html: str, text: str) -> str:
    if sum(1 + len(line) // _LINE_LENGTH for line in text.split("\n")) <= _MOST_UNFOLDED_LINES:
        return html
    button = f'<button class="unfold" aria-expanded="false">all {len(text):,} characters</button>'
    return f'<div class="fold">{html}{button}</div>'


def _image(source: str) -> str:
    if not _EMBEDDED_IMAGE.fullmatch(source):
        return '<p class="absent">An image that cannot be shown.</p>'
    return f'<img src="{source}" alt="An image in the conversation">'


def _call(call: ToolCall) -> str:
    listed = call.arguments
    with suppress(ValueError, RecursionError):
        arguments = json.loads(call.arguments)
        # Parsing could drop a repeated name, or round a number.
        if isinstance(arguments, dict) and _json(arguments) == call.arguments:
            listed = "\n".join(f"{name}: {_argument(value)}" for name, value in arguments.items())
    body = _both(f"<pre>{verbatim(listed)}</pre>", call.arguments) if listed else ""
    return f'<div class="call">Calls <b>{verbatim(call.name)}</b>{body}</div>'


def _argument(value: Any) -> str:
    if isinstance(value, str) and "\n" in value:  # Most likely a program or a file.
        return "".join(f"\n  {line}" for line in value.split("\n"))
    return _json(value)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
