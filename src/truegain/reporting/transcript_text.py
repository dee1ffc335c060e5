"""Chats and agent runs as plain text, for cells of a table."""

from collections.abc import Iterator, Sequence

from truegain.core.transcript import Response, Turn

_HEADINGS = {"system": "System", "user": "User", "assistant": "Assistant", "tool": "Tool result"}
_IMAGE = "[image, shown only on the labelling page]"


def turns_text(turns: Sequence[Turn]) -> str:
    return "\n\n".join(block for turn in turns for block in _blocks(turn))


def response_text(response: Response) -> str:
    """The turns, the further columns, and then the final answer. A plain answer is just its text."""
    turns = response.turns
    if turns[-1:] == (Turn("assistant", response.text),):
        turns = turns[:-1]
    blocks = [block for turn in turns for block in _blocks(turn)]
    blocks += [_block(name, text) for name, text in response.shown]
    return "\n\n".join([*blocks, _block("Final answer", response.text)]) if blocks else response.text


def _blocks(turn: Turn) -> Iterator[str]:
    if turn.text or turn.images or not turn.calls:
        said = filter(None, [turn.text, *[_IMAGE] * len(turn.images)])
        yield _block(_HEADINGS.get(turn.role, turn.role), "\n".join(said))
    for call in turn.calls:
        yield _block("Tool call", f"{call.name} {call.arguments}")


def _block(heading: str, text: str) -> str:
    """Only headings stand at the margin, so a model cannot write a turn that never happened."""
    return "\n    ".join([f"{' '.join(heading.split())}:", *(text.splitlines() or ["(empty)"])])
