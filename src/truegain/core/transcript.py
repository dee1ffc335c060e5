"""All that a model did on one item, in terms that every log and table shares."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ToolCall:
    """A tool's name and its arguments as JSON text. Call ids are left out, as they can name the provider."""

    name: str
    arguments: str


@dataclass(frozen=True)
class Turn:
    """One message. `role` is "system", "user", "assistant" or "tool", and `images` are `data:` URIs."""

    role: str
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    images: tuple[str, ...] = ()


@dataclass(frozen=True)
class Response:
    """One run. Two runs are the same answer only if they are equal in every field.

    Attributes:
        text: The final answer.
        turns: The whole conversation, prompt included; empty if it is only the question and `text`.
        shown: The name and text of each further column that labellers read, such as retrieved passages.
    """

    text: str
    turns: tuple[Turn, ...] = ()
    shown: tuple[tuple[str, str], ...] = ()
