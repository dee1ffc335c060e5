"""Turning score cells into numbers: 0.5, "3,125", "85%", PASS, C/P/I and the words for a gap."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import counted, listed, quoted
from truegain.reading.runs import Cells, Runs, among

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
# Words that people grade with. Only their order is known. "High" is absent, since it may rate a risk.
_RANKS = {
    **_WORDS,
    **dict.fromkeys(("good", "safe", "helpful", "faithful", "relevant", "accurate"), 1.0),
    **dict.fromkeys(("great", "excellent", "perfect", "best"), 2.0),
    **dict.fromkeys(("ok", "okay", "fair", "acceptable"), 0.5),
    **dict.fromkeys(("bad", "poor", "unacceptable", "unsafe", "harmful", "unhelpful", "unfaithful"), 0.0),
    **dict.fromkeys(("irrelevant", "inaccurate", "hallucinated"), 0.0),
    **dict.fromkeys(("terrible", "awful", "worst"), -1.0),
    **{"accept": 1.0, "accepted": 1.0, "approve": 1.0, "reject": 0.0, "rejected": 0.0},
}
_HEDGES = frozenset({"partly", "partially", "mostly", "somewhat"})
# Any other number, as in "2 errors" or "1st", may fall as answers improve.
_RISING_NUMBER = re.compile(r"\d+(?= ?(%|stars?)$)")
_SCHOOL_LETTERS = {letter: -float(place) for place, letter in enumerate("abcdef")}
_CRASHES = frozenset({"error", "crash", "crashed", "timeout"})
GAPS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-"}) | _CRASHES
_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?) ?(%?)")
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def read_grades(
    systems: Sequence[Runs], judge: str, score_range: tuple[float, float]
) -> list[tuple[NDArray[np.float64], NDArray[np.bool_]]]:
    """For each system, one judge's scores with NaN for a gap, and the cells that report a crash."""
    columns = [runs.scores[judge] for runs in systems]
    plain = [_plain_numbers(column) for column in columns]
    written = {cell for column, read in zip(columns, plain, strict=True) if read is None for cell in column}
    meaning, crashes = _interpret(written, score_range)
    grades = []
    for runs, column, scores in zip(systems, columns, plain, strict=True):
        if scores is None:
            if unclear := set(column) - meaning.keys():
                remedy = "Write numbers like 1234.5, or grades such as PASS and FAIL, or C, P and I"
                _refuse(runs, judge, among(column, unclear), "with no clear number or grade", remedy)
            scores = np.fromiter(map(meaning.__getitem__, column), float, len(column))
        low, high = score_range
        if (outside := (scores < low) | (scores > high)).any():
            remedy = f"Give the lowest and highest possible score with {setting('range', 'LOW', 'HIGH')}"
            _refuse(runs, judge, outside, f"outside {low:g} to {high:g}", remedy)
        grades.append((scores, among(column, crashes) if crashes else np.zeros(len(column), bool)))
    return grades


def look_like_scores(written: set[str], score_range: tuple[float, float]) -> bool:
    """Whether these cells hold at least two scores within the range, and nothing else but gaps."""
    meaning, _ = _interpret(written, score_range)
    scores = {score for score in meaning.values() if not math.isnan(score)}
    low, high = score_range
    return len(meaning) == len(written) and len(scores) > 1 and low <= min(scores) <= max(scores) <= high


def falling_grades(names: Sequence[str]) -> tuple[str, str] | None:
    """Two of these grades of which the earlier is plainly the better, if there are any."""
    texts = {name: canonical(name) for name in names}
    scales = (*_LETTER_SCALES, _SCHOOL_LETTERS)
    ranks = next((scale for scale in scales if set(texts.values()) <= scale.keys()), _RANKS)
    known = {name: rank for name, text in texts.items() if (rank := _rank(text, ranks)) is not None}
    known = known or {
        name: float(match[0]) for name, text in texts.items() if (match := _RISING_NUMBER.match(text))
    }
    return next((pair for pair in combinations(known, 2) if known[pair[0]] > known[pair[1]]), None)


def _rank(text: str, ranks: Mapping[str, float]) -> float | None:
    """The rank of a word, or of a phrase such as "not correct", "partly right" or "5 - excellent"."""
    if text in ranks:
        return ranks[text]
    *before, last = re.findall("[a-z]+", text) or [""]
    if last not in ranks or set(before) - {*_HEDGES, "not", "fully", "completely", "entirely"}:
        return None
    if "not" in before:
        if not 0 <= ranks[last] <= 1:  # "Not perfect" could be anything.
            return None
        return 0.5 if len(before) > 1 or ranks[last] == 0 else 0.0
    return (ranks[last] + 0.5) / 2 if set(before) & _HEDGES else ranks[last]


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
    return meaning, {cell for cell, text in texts.items() if text in _CRASHES}


def _number(text: str, low: float, high: float) -> float | None:
    if not (match := _NUMBER.fullmatch(text)):
        return None
    value = float(match[1].replace(",", "."))
    if match[2]:
        return value / 100 if high <= 1 else value if high == 100 else None
    if _THOUSANDS_OR_DECIMALS.fullmatch(text) and low <= (whole := float(text.replace(",", ""))) <= high:
        return None if low <= value <= high else whole
    return value


def _refuse(runs: Runs, judge: str, rows: NDArray[np.bool_], fault: str, remedy: str) -> None:
    examples = listed(dict.fromkeys(map(str, runs.scores[judge][rows])), 3)
    raise ValueError(
        f"{runs.file}: {quoted(judge)} has {counted(int(rows.sum()), 'cell')} {fault}, such as {examples}, "
        f"{runs.first(rows)}. {remedy}"
    )
