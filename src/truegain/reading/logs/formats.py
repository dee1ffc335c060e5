"""Telling which tool wrote a file or folder, and reading it with that tool's reader."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from truegain.reading.headers import column_key
from truegain.reading.json_stream import faults_named, json_lines, stream
from truegain.reading.limits import LARGEST_RECORD_BYTES
from truegain.reading.logs import inspect_ai, lm_eval, promptfoo
from truegain.reading.logs.gathering import gather
from truegain.reading.logs.record import Record
from truegain.reading.request import Request
from truegain.reading.runs import Remarks, Runs, choose
from truegain.reading.transcripts import as_text

_HEAD_CHARACTERS = 4096


def read_log(path: Path, origin: Path, name: str, request: Request, remarks: Remarks) -> list[Runs]:
    """The runs of each system in a log, and none for any other file. `path` holds the bytes of `origin`."""
    records = _records(path, origin, name, remarks)
    return [] if records is None else _gather(records, name, request, remarks)


def read_folder(folder: Path, name: str, request: Request, remarks: Remarks) -> list[Runs]:
    """The runs in a folder of logs, for one task, or for all that match a pattern such as "mmlu_*"."""
    tasks = defaultdict(list)
    for pattern, reader in (("samples_*.jsonl", lm_eval), ("*.eval", inspect_ai)):
        for path in sorted(folder.rglob(pattern)):
            with faults_named(path):
                tasks[reader.task_of(path)].append(path)
    if not tasks:
        raise ValueError(f"{folder} is a folder with no Inspect .eval log or lm-evaluation-harness samples")
    pooled = [task for task in tasks if task != request.task and fnmatchcase(task, request.task or "")]
    chosen = pooled or [choose(str(folder), "task", list(tasks), request.task, "task")]
    for task in chosen:
        if len(tasks[task]) > 1:
            files = ", ".join(str(path) for path in tasks[task])
            raise ValueError(f"{folder} has several logs of the task {task!r}: {files}. Give one of them")

    def records() -> Iterator[Record]:
        for task in chosen:
            (path,) = tasks[task]
            for record in _records(path, path, str(name / path.relative_to(folder)), remarks) or ():
                yield replace(record, id=f"{task}/{record.id}") if pooled else record

    return _gather(records(), name, request, remarks)


def log_rows(path: Path, origin: Path, wanted: Sequence[str], remarks: Remarks) -> Iterator[Any] | None:
    """A log as the rows of a table, with its items' fields and any `wanted` ones. None for any other file."""
    if (records := _records(path, origin, origin.name, remarks)) is None:
        return None
    roots = {column_key(step) for name in wanted for step in name.split(".")[:2]}

    def rows() -> Iterator[dict[str, Any]]:
        runs = set()
        for record in records:
            runs.add((record.system, record.variant))
            if len(runs) > 1:
                raise ValueError(
                    f"{origin} holds several systems or filters. Use `truegain compare` or `audit`"
                )
            named = {key: value for key, value in record.whole.items() if column_key(key) in roots}
            answer = record.response and record.response().text
            texts = {"question": record.question, "reference": " | ".join(map(as_text, record.reference))}
            yield {**record.conditions, **record.fields, **named, "id": record.id, **texts, "answer": answer}

    return rows()


def _gather(records: Iterator[Record], name: str, request: Request, remarks: Remarks) -> list[Runs]:
    systems = gather(records, name, request, remarks)
    # promptfoo's prompt number is needed only to tell one provider's prompts apart.
    providers = [runs.system.rpartition(" #")[0] or runs.system for runs in systems]
    uses = Counter(providers)
    pairs = zip(systems, providers, strict=True)
    return [replace(runs, system=provider) if uses[provider] == 1 else runs for runs, provider in pairs]


def _records(path: Path, origin: Path, name: str, remarks: Remarks) -> Iterator[Record] | None:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        head = file.read(_HEAD_CHARACTERS)
    if origin.suffix.lower() == ".eval":
        records = inspect_ai.archive_records(path, name, remarks)
    elif inspect_ai.is_json_log(head):
        records = inspect_ai.json_records(path, name, remarks)
    elif promptfoo.is_json_results(head):
        records = promptfoo.records(value for key, value in stream(path, ["results"] * 2) if key is None)
    elif promptfoo.is_result(first := _first_line(path)):
        records = promptfoo.records(value for _, value in json_lines(path))
    elif lm_eval.is_sample(first):
        records = lm_eval.records(path, origin)
    elif origin.suffix.lower() == ".csv" and promptfoo.is_csv_export(head):
        raise ValueError(
            f"{origin} is promptfoo's CSV export, which does not tell a broken check from a wrong answer. "
            "Export it as JSON: `promptfoo eval -o results.json`"
        )
    else:
        return None

    def explained() -> Iterator[Record]:
        with faults_named(origin):
            yield from records

    return explained()


def _first_line(path: Path) -> dict[str, Any]:
    with suppress(ValueError, RecursionError, StopIteration):
        if isinstance(record := next(json_lines(path, LARGEST_RECORD_BYTES))[1], dict):
            return record
    return {}
