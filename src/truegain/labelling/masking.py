"""Keeping models' names from labellers, without hiding a word that is part of the answer."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import count

import numpy as np

from truegain.core.transcript import Response, ToolCall, Turn
from truegain.evidence.audit_contents import Item

# People call systems by these names, and no model signs with one.
_ROLE_WORDS = frozenset(
    {"old", "new", "base", "baseline", "tuned", "candidate", "incumbent", "before", "after", "current"}
    | {"main", "model", "system", "prompt", "agent", "run", "test", "control", "first", "second", "third"}
)
# Models introduce themselves by these, whatever their files are called.
_MAKERS = frozenset(
    {
        "chatgpt",
        "openai",
        "claude",
        "anthropic",
        "gemini",
        "gemma",
        "llama",
        "mistral",
        "qwen",
        "deepseek",
        "grok",
    }
)
_LEAST_INTRODUCTIONS = 3
# A signature is this many times more common in its owners' runs than in the others'.
_SIGNATURE_RATIO = 4


def give_aways(names: Sequence[Sequence[str]], items: Iterable[Item]) -> list[str]:
    """The words that would tell labellers whose answer they read. `names` has each system's names.

    A name that the other systems use about as often tells nothing, may be an ordinary word, and stays.
    """
    words = [{word for name in own for word in _words_of(name)} for own in names]
    known, uses = _MAKERS.union(*words), [Counter[str]() for _ in names]
    for item in items:
        for own, answer in zip(uses, item.answers, strict=True):
            if used := words_in("\n".join(texts_of(answer)), known):
                own.update(used - words_in(f"{item.question}\n{item.reference}", used))

    def is_signature(word: str) -> bool:
        counts = np.array([own[word] for own in uses])
        owners = np.array([word in own for own in words])
        if owners.all() or not owners.any():
            owners = counts >= max(counts.max() / 2, _LEAST_INTRODUCTIONS)
        telling = owners.any() and not owners.all()
        return bool(telling and counts[owners].mean() > _SIGNATURE_RATIO * counts[~owners].mean())

    return sorted(filter(is_signature, known))


def masked(answers: Sequence[Response | None], words: Collection[str], subject: str) -> list[Response | None]:
    """The answers with `words` replaced, except those in `subject`, which is what the item is about.

    Each spelling gets its own stand-in, which no answer holds already, so different answers stay different.
    """
    everything = "\n".join(text for answer in answers for text in texts_of(answer))
    hidden = words_in(everything, words) - words_in(subject, words)
    if not hidden:
        return list(answers)
    pattern, stand_ins = _pattern(hidden), dict[str, str]()
    numbered = (f"[model {number}]" if number > 1 else "[model]" for number in count(1))
    unused = (stand_in for stand_in in numbered if stand_in not in everything)

    def stand_in(found: re.Match[str]) -> str:
        if found[0] not in stand_ins:
            stand_ins[found[0]] = next(unused)
        return stand_ins[found[0]]

    def mask(text: str) -> str:
        # A name with nothing around it is the answer, not a signature.
        return pattern.sub(stand_in, text) if any(map(str.isalnum, pattern.sub("", text))) else text

    return [answer and _rewritten(answer, mask) for answer in answers]


def words_in(text: str, words: Collection[str]) -> set[str]:
    """Those of the lower-case `words` that stand in `text` as whole words, in any case."""
    lower = text.lower()
    return {word for word in words if word in lower and _pattern([word]).search(text)}


def texts_of(answer: Response | None) -> Iterator[str]:
    if answer is not None:
        yield answer.text
        for turn in answer.turns:
            yield turn.text
            for call in turn.calls:
                yield from (call.name, call.arguments)
        for _, text in answer.shown:
            yield text


def _words_of(name: str) -> set[str]:
    """From "anthropic/claude-3-haiku": that, "anthropic", "claude-3-haiku" and "claude"."""
    name = name.lower().partition(" (")[0]  # What follows tells two logs of one model apart.
    parts = [name, *name.split("/")]
    families = [found[0] for part in parts if (found := re.match(r"[^\W\d_]+", part))]
    return {word for word in (*parts, *families) if sum(map(str.isalpha, word)) >= 3} - _ROLE_WORDS


def _pattern(words: Iterable[str]) -> re.Pattern[str]:
    # Only Latin letters and digits join a word: Chinese has no spaces, and `orion_search` names Orion.
    longest_first = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return re.compile(rf"(?:(?<![a-z0-9à-ɏ])|(?<=\\n))(?:{longest_first})(?![a-z0-9à-ɏ])", re.IGNORECASE)


def _rewritten(answer: Response, change: Callable[[str], str]) -> Response:
    def turn(old: Turn) -> Turn:
        calls = tuple(ToolCall(change(call.name), change(call.arguments)) for call in old.calls)
        return Turn(old.role, change(old.text), calls, old.images)

    text, turns = change(answer.text), tuple(map(turn, answer.turns))
    return Response(text, turns, tuple((name, change(cell)) for name, cell in answer.shown))
