"""The samples that lm-evaluation-harness writes with --log_samples: a JSON line per item and filter."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from truegain.core.transcript import Turn
from truegain.reading.json_stream import json_lines, stream
from truegain.reading.logs.record import Record, Scorer
from truegain.reading.transcripts import as_text, chat_question, chat_response, read_chat

_FILE_NAME = re.compile(r"samples_(?P<task>.+)_(?P<time>\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl")
# The harness's own metrics, and whether higher is better. A run's summary overrules this.
_BUILT_IN = {
    **dict.fromkeys(("acc", "acc_norm", "acc_mutual_info", "acc_bytes", "exact_match", "f1", "mcc"), True),
    **dict.fromkeys(("perplexity", "word_perplexity", "byte_perplexity", "bits_per_byte"), False),
    **dict.fromkeys(("brier_score", "ter"), False),
}
# How the ChatML, Llama 3, Gemma and Zephyr chat templates open and close a turn.
_TURN_OPENS = re.compile(
    r"(?:<\|im_start\|>|<\|start_header_id\|>|<start_of_turn>|<\|)(system|user|assistant|model)"
    r"(?:<\|end_header_id\|>|\|>|\n)"
)
_TURN_CLOSES = re.compile(r"(?:<\|(?:im_end|eot_id|end)\|>|<end_of_turn>|</s>)\s*$")


def is_sample(record: dict[str, Any]) -> bool:
    return {"doc_id", "doc", "filtered_resps"} <= record.keys()


def task_of(path: Path) -> str:
    """The task that a samples file is named after, or "" if it was renamed."""
    match = _FILE_NAME.fullmatch(path.name)
    return match["task"] if match else ""


def records(path: Path, origin: Path) -> Iterator[Record]:
    """The records in `path`, which is `origin` itself or an unpacked copy of it."""
    task = task_of(origin)
    system = origin.resolve().parent.name if task else origin.stem
    summary = _summary(origin)
    shots, rises = summary.get("n-shot"), _BUILT_IN | (summary.get("higher_is_better") or {})
    lines_of: Counter[Any] = Counter()
    # Where the choices are numbers, only the whole file tells a target's position from its text.
    numbered = cache(lambda: all(_fits_position(sample) for _, sample in json_lines(path)))
    for _, sample in json_lines(path):
        requests = sample.get("arguments") or {}
        if isinstance(requests, dict):
            requests = [list(request.values()) for request in requests.values()]
        answer, reference, choices = _answer(sample, requests, numbered)
        turns = _prompt(requests[0][0] if requests else "", choices)
        question = chat_question(turns)
        lines_of[sample["doc_id"]] += 1
        # Older versions list no metrics; theirs are the numbers beside the id.
        numbers = (key for key, value in sample.items() if isinstance(value, int | float))
        metrics = sample.get("metrics") or [key for key in numbers if key not in ("doc_id", "target")]
        yield Record(
            system=system,
            id=sample["doc_id"],
            identity=sample.get("doc_hash") or as_text(sample["doc"]),
            question=question,
            reference=[reference],
            response=partial(chat_response, turns, question, answer),
            scores={metric: sample.get(metric) for metric in metrics},
            scorers={metric: Scorer(rises.get(metric)) for metric in metrics},
            fields={"task": task, **sample["doc"]},
            whole=sample,
            task=task,
            criteria={"": as_text(sample["target"])},
            conditions={} if shots is None else {"n-shot": shots},
            said=sample["resps"],
            # Up to 0.4.6 a line does not name its filter, and an item has a line for each, in order.
            variant=sample.get("filter", str(lines_of[sample["doc_id"]])),
        )


def _summary(origin: Path) -> dict[str, Any]:
    """What the summary beside the samples says of their task. Only the time in its name is fixed."""
    if (match := _FILE_NAME.fullmatch(origin.name)) is None:
        return {}
    return {
        key: value.get(match["task"])
        for path in sorted(origin.parent.glob(f"*_{match['time']}.json"))
        for key, value in stream(path, ["samples"])
        if key in ("n-shot", "higher_is_better") and value
    }


def _prompt(logged: Any, choices: list[str]) -> list[Turn]:
    """A chat is logged as JSON text in a list if it went to an API, and else through the model's template."""
    text = as_text(logged[0] if isinstance(logged, list) and len(logged) == 1 else logged)
    _, *marked = _TURN_OPENS.split(text)
    messages = [
        {"role": role, "content": _TURN_CLOSES.sub("", content).strip()}
        for role, content in zip(marked[::2], marked[1::2], strict=True)
        if content.strip()
    ]
    *turns, last = read_chat(text) or read_chat(messages) or [Turn("user", text)]
    listing = [f"- {choice}" for choice in choices]
    return [*turns, Turn(last.role, "\n".join([last.text, *listing]), last.calls, last.images)]


def _answer(
    sample: dict[str, Any], requests: list[Any], numbered: Callable[[], bool]
) -> tuple[str, Any, list[str]]:
    """The answer, the reference and the choices, if there were any."""
    target, repeats = sample["target"], sample["resps"][0]
    if not isinstance(repeats[0], list):
        # Of several repeats, the filter picks what is graded, as by a majority vote.
        return as_text(sample["filtered_resps"][0] if len(repeats) > 1 else repeats[0]), target, []
    picked, endings = _likeliest(sample), [as_text(request[1]) for request in requests]
    if len(requests) > 1 and len(set(endings)) == 1:
        # The context varies, as in Winogrande. The target is the shared ending, so only the score says
        # which choice was right.
        choices = [as_text(request[0]) + endings[0] for request in requests]
        reference = ""
        if sample.get("acc") == 1:
            reference = choices[picked]
        elif sample.get("acc") == 0 and len(choices) == 2:
            reference = choices[1 - picked]
        return choices[picked], reference, choices
    choices = [ending.strip() for ending in endings]
    if _is_position(sample) and (str(target) not in choices or numbered()):
        target = choices[int(target)]
    return choices[picked], target, choices


def _likeliest(sample: dict[str, Any]) -> int:
    likelihoods = [float(response[0]) for response in sample["filtered_resps"]]
    return likelihoods.index(max(likelihoods))


def _is_position(sample: dict[str, Any]) -> bool:
    return str(sample["target"]).isdecimal() and int(sample["target"]) < len(sample["resps"])


def _fits_position(sample: dict[str, Any]) -> bool:
    if not _is_position(sample):
        return False
    right = _likeliest(sample) == int(sample["target"])
    return bool(sample.get("acc", right) == right)
