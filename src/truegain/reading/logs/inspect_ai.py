"""Inspect's logs: a zip with a member for each run (.eval), or one JSON document (.json)."""

import json
import re
import sys
import zipfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from truegain.core.gate import Blocker
from truegain.core.wording import counted
from truegain.reading.json_stream import LARGEST_RECORD_BYTES, record_too_large, stream
from truegain.reading.limits import check_unpacked
from truegain.reading.logs.inspect_graders import as_used, declared_scorers
from truegain.reading.logs.inspect_samples import Sample
from truegain.reading.logs.record import Caveat, Record, Scorer
from truegain.reading.names import names_the_measurement
from truegain.reading.runs import Remarks
from truegain.reading.transcripts import as_text

if sys.version_info < (3, 14):
    import zipfile_zstd  # noqa: F401  (teaches zipfile the Zstandard members)

_LIMITS = (
    "time_limit",
    "working_limit",
    "token_limit",
    "message_limit",
    "turn_limit",
    "cost_limit",
    "max_tokens",
)


def is_json_log(head: str) -> bool:
    return bool(re.match(r'\s*\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval":\s*\{', head))


def task_of(path: Path) -> str:
    """The task of an .eval log."""
    with zipfile.ZipFile(path) as archive:
        return str(_header(archive)["eval"]["task"])


def archive_records(path: Path, name: str, remarks: Remarks) -> Iterator[Record]:
    with zipfile.ZipFile(path) as archive:
        check_unpacked("it", path.stat().st_size, sum(entry.file_size for entry in archive.infolist()))
        header = _header(archive)
        # A run that was logged again replaces the earlier member of the same name.
        runs = [
            member for member in dict.fromkeys(archive.namelist()) if re.match(r"samples/.+json$", member)
        ]
        read = _reader(header["eval"])
        for member in runs:
            yield read(_member(archive, member))
    remarks.blockers += _blockers(header, len(runs), name)


def json_records(path: Path, name: str, remarks: Remarks) -> Iterator[Record]:
    header: dict[str, Any] = {}
    reader = cache(lambda: _reader(header["eval"]))
    runs = 0
    for key, value in stream(path, ["samples"]):
        if key is None:
            runs += 1
            yield reader()(value)
        elif key == "reductions" and runs:
            break
        else:
            header[key] = value
    remarks.blockers += _blockers(header, runs, name)


def _header(archive: zipfile.ZipFile) -> Any:
    return _member(archive, "header.json" if "header.json" in archive.namelist() else "_journal/start.json")


def _member(archive: zipfile.ZipFile, name: str) -> Any:
    if archive.getinfo(name).file_size > LARGEST_RECORD_BYTES:
        raise record_too_large()
    try:
        content = archive.read(name)
    except Exception as error:  # Each decompressor has its own kind, and which is used depends on Python.
        raise ValueError(f"its member {name!r} is damaged ({error})") from None
    return json.loads(content)


def _blockers(header: dict[str, Any], runs: int, name: str) -> Iterator[Blocker]:
    status, planned = header.get("status", "started"), (header.get("results") or {}).get("total_samples", 0)
    if status != "success" or runs < planned:
        yield Blocker(
            "incomplete-log",
            f"{name} is incomplete: its status is {status!r} and it holds {counted(runs, 'run')}. The runs "
            "that finished may be the easier ones. Finish it with `inspect eval-retry`.",
        )
    config = header["eval"].get("config", {})
    reducers = config.get("epochs_reducer") or ["mean"]
    if "mean" not in reducers and config.get("epochs") != 1:
        yield Blocker(
            "epochs-averaged",
            f"{name} combines epochs by {', '.join(reducers)}, but here they are averaged. The verdict is "
            "about a single run, and may disagree with the log's own figures.",
        )


def _reader(evaluation: dict[str, Any]) -> Callable[[dict[str, Any]], Record]:
    """Reads a run, with what the header says of them all worked out once."""
    settings = (evaluation.get("model_generate_config") or {}) | evaluation.get("config", {})
    conditions = {name: settings.get(name) for name in _LIMITS}
    # A task's other arguments are what an experiment is meant to vary.
    arguments = (evaluation.get("task_args") or {}).items()
    conditions |= {name: as_text(value) for name, value in arguments if names_the_measurement(name)}
    return partial(_record, evaluation, declared_scorers(evaluation), conditions)


def _record(
    evaluation: dict[str, Any],
    declared: dict[str, Scorer],
    conditions: dict[str, Any],
    logged: dict[str, Any],
) -> Record:
    sample = Sample(logged)
    scores, scorers, explanations, caveats = {}, {}, {}, []
    for name, score in (logged.get("scores") or {}).items():
        value = score.get("value")
        parts = {f"{name}.{key}": part for key, part in value.items()} if isinstance(value, dict) else {}
        # A failed grading is NaN even where the scorer's values are dictionaries.
        for judge, part in (parts or ({name: value} if value == value else {})).items():
            scores[judge] = None if logged.get("invalidation") else part
            scorers[judge] = as_used(declared.get(name, Scorer()), name, part, logged)
            explanations[judge] = sample.resolved(score.get("explanation"))
        if (history := score.get("history")) and history[0]["value"] != value:
            caveats.append(Caveat(f"the score of {name!r} was edited afterwards", "edited-scores", name))
    if limit := logged.get("limit"):
        caveats.append(Caveat(f"the system was stopped at the {limit['type']} limit"))
    return Record(
        system=evaluation["model"],
        id=logged["id"],
        identity=sample.identity,
        question=sample.question,
        reference=sample.targets,
        response=None if _crashed(logged, evaluation, sample.completion) else sample.response,
        scores=scores,
        scorers=scorers,
        fields={"task": evaluation["task"], **(logged.get("metadata") or {})},
        whole=logged,
        task=evaluation["task"],
        explanations=explanations,
        criteria={"": sorted(sample.targets)},
        conditions=conditions,
        caveats=caveats,
        said=sample.only_reply,
    )


def _crashed(sample: dict[str, Any], evaluation: dict[str, Any], answer: Any) -> bool:
    if not sample.get("error"):
        return bool(sample.get("limit")) and not answer and not (sample.get("output") or {}).get("choices")
    scores = sample.get("scores") or {}
    # With score_on_error Inspect grades a crash too. If no scorer failed, the error was the system's.
    if evaluation.get("config", {}).get("score_on_error") and (
        not answer or len(scores) >= len(evaluation.get("scorers") or ())
    ):
        return True
    return not (scores or _reached_grading(sample))


def _reached_grading(sample: dict[str, Any]) -> bool:
    """Inspect logs a scorer's exception just as it logs the model's. Only the transcript tells which."""
    return any(event.get("type") in ("scorer", "scorers") for event in sample.get("events", ()))
