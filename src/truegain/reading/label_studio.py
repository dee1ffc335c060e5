"""Label Studio's JSON export as a table of people's grades (https://labelstud.io/guide/task_format)."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from truegain.reading.json_stream import stream
from truegain.reading.transcripts import as_text

_VALUES = ("choices", "rating", "number", "selected", "text")
_JSON_MIN = {"id", "annotator", "annotation_id", "lead_time"}


def grade_rows(path: Path) -> list[dict[str, Any]] | None:
    """A row for each annotation: its task's data, each control by its name, and `labeller`.

    Skipped and rejected annotations, drafts and predictions are no grades. None for any other file.
    """
    tasks = (task for _, task in stream(path, []))
    try:
        first = next(tasks)
    except (StopIteration, ValueError, RecursionError):
        return None
    if not isinstance(first, dict):
        return None
    if first.keys() >= _JSON_MIN:
        # This format writes the task's number over the item's id, and would be joined to the wrong items.
        return [
            {"task_id" if key == "id" else key: cell for key, cell in task.items()}
            for task in (first, *tasks)
        ]
    if not (isinstance(first.get("data"), dict) and isinstance(first.get("annotations"), list)):
        return None
    marks = [
        (task["data"], _marks(annotation))
        for task in (first, *tasks)
        for annotation in task["annotations"]
        if not annotation.get("was_cancelled")
        and all(review.get("accepted") is not False for review in annotation.get("reviews") or ())
    ]
    if not marks:
        raise ValueError("this Label Studio export holds no finished annotation")
    # A field of the data must not pass for the control of the same name where that was left empty.
    controls = dict.fromkeys(name for _, given in marks for name in given)
    return [data | controls | given for data, given in marks]


def _marks(annotation: Mapping[str, Any]) -> dict[str, str]:
    marks = defaultdict[str, list[str]](list)
    for result in annotation["result"]:
        value = result.get("value") or {}
        if (given := next((value[key] for key in _VALUES if key in value), None)) is not None:
            marks[result["from_name"]] += map(as_text, given if isinstance(given, list) else [given])
    who = annotation.get("completed_by")
    labeller = who.get("email") or who.get("id") if isinstance(who, dict) else who
    return {"labeller": as_text(labeller)} | {name: " | ".join(given) for name, given in marks.items()}
