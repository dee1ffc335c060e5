"""Turning score cells into numbers: 0.5, "3,125", "85%", PASS, C/P/I and the words for a gap."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import counted, listed, quoted
from truegain.reading.request import Request
from truegain.reading.runs import Cells, Mask, Runs, is_in

_WORDS = {
    **dict.fromkeys(("true", "pass", "passed", "yes", "correct", "right", "success"), 1.0),
    **dict.fromkeys(("partial", "partially correct"), 0.5),
    **dict.fromkeys(("false", "fail", "failed", "no", "incorrect", "wrong", "failure"), 0.0),
}
# P is "partly" beside C and I, and "pass" beside F. So a judge's letters must all come from one scale.
_LETTER_SCALES = (
    {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0},
    {"p": 1.0, "f": 0.0},
    {"y": 1.0, "n": 0.0},
    {"t": 1.0, "f": 0.0},
)
# "True" and "yes" are not among them, since they may answer "did it refuse?".
VERDICTS = {*_WORDS, "c", "p", "i"} - {"true", "false", "yes", "no"}
CANNOT_TELL = ("cannot tell", "can't tell", "?")
NO_ERROR = frozenset({"", "na", "n/a", "nan", "none", "null", "false", "0"})
CRASHES = frozenset({"error", "crash", "crashed", "timeout"})
GAPS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-"}) | CRASHES
_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?) ?(%?)")
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class Grades(NamedTuple):
    """A judge's scores with NaN for a gap, the cells that report a crash, and those declared missing."""

    scores: NDArray[np.float64]
    crashed: Mask
    declared: Mask


def read_grades(systems: Sequence[Runs], judge: str, request: Request) -> list[Grades]:
    columns, (low, high) = [runs.scores[judge] for runs in systems], request.range
    plain = [_plain_numbers(column) for column in columns]
    written = {cell for column, read in zip(columns, plain, strict=True) if read is None for cell in column}
    codes, words = _interpret(set(request.missing), request.range)[0], set(map(canonical, request.missing))
    failed = {cell for cell in written if canonical(str(cell)) in words}
    meaning, crashes = _interpret(written - failed, request.range)
    meaning |= dict.fromkeys(failed, math.nan)
    grades = []
    for runs, column, scores in zip(systems, columns, plain, strict=True):
        if scores is None:
            if unclear := set(column) - meaning.keys():
                remedy = (
                    "write numbers like 1234.5, or grades such as PASS and FAIL, with one set of letters "
                    f"for all. Answers that are class labels need {setting('truth', 'COL')} or "
                    f"{setting('report', 'COL')}"
                )
                _refuse(runs, judge, is_in(column, unclear), "with no clear number or grade", remedy)
            scores = np.fromiter(map(meaning.__getitem__, column), float, len(column))
        declared = np.isin(scores, list(codes.values())) | is_in(column, failed)
        scores[declared] = np.nan
        if (outside := (scores < low) | (scores > high)).any():
            remedy = f"give the lowest and highest possible score with {setting('range', 'LOW', 'HIGH')}"
            _refuse(runs, judge, outside, f"outside {low:g} to {high:g}", remedy)
        grades.append(Grades(scores, is_in(column, crashes), declared))
    return grades


def numbers_in(written: set[str], score_range: tuple[float, float]) -> set[float]:
    """The scores that these cells stand for; none unless every cell is a score in the range or a gap."""
    meaning, (low, high) = _interpret(written, score_range)[0], score_range
    scores = {score for score in meaning.values() if not math.isnan(score)}
    return scores if len(meaning) == len(written) and all(low <= x <= high for x in scores) else set()


def are_verdicts(written: Cells | set[str]) -> bool:
    """Whether the cells are words such as PASS, which say by themselves which end is good."""
    if isinstance(written, np.ndarray) and written.dtype.kind == "f":
        return False
    words = {canonical(str(cell)) for cell in set(written)} - GAPS
    return bool(words & VERDICTS) and words <= VERDICTS | {"n", "f"}


def grade_meaning(cell: str) -> float | str:
    """Equal for two spellings of one grade, such as "1.0" and "PASS"."""
    return _interpret({cell}, (0, 1))[0].get(cell, canonical(cell))


def grade_value(cell: str, choices: Sequence[str], values: Sequence[float]) -> float | str | None:
    """A person's grade on a scale whose `choices` stand for `values`; or "cannot tell"; or None for none."""
    text, ends = canonical(cell), (min(values), max(values))
    if text in (names := list(map(canonical, choices))):
        return values[names.index(text)]
    if text in GAPS or text in CANNOT_TELL:
        return None if text in GAPS else CANNOT_TELL[0]
    # A word such as PASS is the best grade, wherever the scale puts that.
    if are_verdicts({cell}) and (share := numbers_in({cell}, (0, 1))):
        return values[0] + share.pop() * (values[-1] - values[0])
    if (text not in _WORDS or ends == (0, 1)) and (number := numbers_in({cell}, ends)):
        return number.pop()
    raise ValueError(
        f"people's grade {quoted(cell)} is not on the audit's scale, which runs from {ends[0]:g} to "
        f"{ends[1]:g}{f' ({listed(choices, 12)})' if choices else ''}. Name the scale with "
        f"{setting('grades')}"
    )


def _plain_numbers(column: Cells) -> NDArray[np.float64] | None:
    with suppress(ValueError):
        return column.astype(float)
    with suppress(ValueError):
        return np.where(column == "", "nan", column).astype(float)
    return None


def _interpret(written: set[str], score_range: tuple[float, float]) -> tuple[dict[str, float], set[str]]:
    """The score of each cell that has a clear one, and the cells that report a crash."""
    meaning, texts = {}, {}
    for cell in written:
        try:
            meaning[cell] = float(cell)
        except ValueError:
            texts[cell] = canonical(cell).replace("−", "-")
    letters = {text for text in texts.values() if len(text) == 1 and text.isalpha()}
    words = _WORDS | next((scale for scale in _LETTER_SCALES if letters <= scale.keys()), {})
    for cell, text in texts.items():
        score = math.nan if text in GAPS else words.get(text, _number(text, *score_range))
        if score is not None:
            meaning[cell] = score
    return meaning, {cell for cell, text in texts.items() if text in CRASHES}


def _number(text: str, low: float, high: float) -> float | None:
    if not (match := _NUMBER.fullmatch(text)):
        return None
    value = float(match[1].replace(",", "."))
    if match[2]:
        return value / 100 if high <= 1 else value if high == 100 else None
    if _THOUSANDS_OR_DECIMALS.fullmatch(text) and low <= (whole := float(text.replace(",", ""))) <= high:
        return None if low <= value <= high else whole
    return value


def _refuse(runs: Runs, judge: str, rows: Mask, fault: str, remedy: str) -> None:
    found = list(dict.fromkeys(str(cell).removesuffix(".0") for cell in runs.scores[judge][rows]))
    mark = setting("missing", found[0] if len(found) == 1 else "TEXT")
    whose = "" if runs.system == runs.file else f" of {runs.system}"
    raise ValueError(
        f"{runs.file}: {quoted(judge)}{whose} has {counted(int(rows.sum()), 'cell')} {fault}, such as "
        f"{listed(found, 3)}, {runs.first(rows)}. Declare a mark for a failed grading with {mark}, and "
        f"delete a row of totals. Otherwise, {remedy}"
    )
