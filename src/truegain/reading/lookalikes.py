"""Columns and rows that pass for scores but may be something else, and would turn a verdict round."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from truegain.core.settings import setting
from truegain.core.wording import listed, quoted
from truegain.reading.grades import are_verdicts, numbers_in
from truegain.reading.names import TRUTHS, words_of
from truegain.reading.runs import Runs
from truegain.reading.scan import literal
from truegain.reading.source import Source
from truegain.reading.table import Table

_FEW_CLASSES = 10
_ENOUGH_ROWS = 5


def refuse_confidences(table: Table, score: int) -> None:
    """Beside true classes, a classifier's "score" is how sure it was, and not how right."""
    name, truths = table.source.names[score], table.present(TRUTHS)
    if table.request.texts or not truths or "score" not in words_of(name):
        return
    scores, *labels = _commonest(table.source, [score, *truths])
    if len(scores) >= 2 * _FEW_CLASSES and any(1 < len(each) <= _FEW_CLASSES for each in labels):
        raise ValueError(
            f"{table.file}: beside {listed(table.source.names[j] for j in truths)}, {quoted(name)} could be "
            "a grade or the model's own confidence. If it is a grade, say so with "
            f"{setting('score', 'score')}"
        )


def refuse_predictions(table: Table, systems: list[str]) -> None:
    """Beside a column of the same few values, those named only for the systems may be their answers."""
    request, source = table.request, table.source
    ids = table.role("id", only=True)
    others, positions = [j for j in table.spare if j != ids], list(map(source.position, systems))
    if not others:
        return
    values = _commonest(source, [*positions, *others])
    own = set().union(*values[: len(systems)])
    scores = numbers_in(own, request.range)
    for position, labels in zip(others, values[len(systems) :], strict=True):
        classes = numbers_in(labels, request.range)
        alike = len(classes) > 1 and (classes == {0, 1} or classes <= scores or scores <= classes)
        if not alike and len(labels) == len(own) == 2:  # Such as "spam" and "ham", beside 0 and 1.
            alike = position in table.present(TRUTHS) or any(
                _go_together(source, position, min(labels), j, min(own)) for j in positions
            )
        if alike and scores and (are_verdicts(labels) or not are_verdicts(own)):
            raise ValueError(
                f"{table.file}: {listed(systems)} could be scores, or answers to set against "
                f"{quoted(source.names[position])}. If they are answers, add "
                f"{setting('truth', source.names[position])}. If they are scores, say what they measure, as "
                f"in {setting('score', 'accuracy')}"
            )


def refuse_summary_row(runs: Runs, scores: NDArray[np.float64]) -> None:
    """A row at a table's end with a word for its id, and the mean of the others for a score that none has."""
    known = scores[~np.isnan(scores)]
    if len(known) < _ENOUGH_ROWS or runs.place is None:
        return
    mean, spread = known.mean(), np.ptp(known)
    for row in (0, len(scores) - 2, len(scores) - 1):
        is_mean = abs(scores[row] - mean) <= spread / 100 and (known == scores[row]).sum() == 1
        if is_mean and _is_words(runs.ids[row]):
            # Where all ids are words and the scores are many, an item may be average by chance.
            words = np.mean([_is_words(name) for name in runs.ids[:100]])
            if words < 1 / 2 or len(np.unique(known)) <= len(known) / _ENOUGH_ROWS + 1:
                raise ValueError(
                    f"{runs.file}: {runs.place(row)} holds the mean of the other rows. If it gives totals, "
                    "delete it. If it is an item, move it from the end of the table"
                )


def _is_words(name: str) -> bool:
    return name.replace(" ", "").rstrip(":").isalpha()


def _commonest(source: Source, positions: Sequence[int]) -> list[set[str]]:
    tops = ", ".join(f"approx_top_k(c{source.use(j)}, {2 * _FEW_CLASSES})" for j in positions)
    return [set(cells or ()) for cells in source.query(f"SELECT {tops} FROM filled").fetchall()[0]]


def _go_together(source: Source, first: int, cell: str, second: int, other: str) -> bool:
    """Whether one column holds `cell` mostly where another holds `other`, or mostly where it does not."""
    marks = f"(c{first} = {literal(cell)})::INT, (c{second} = {literal(other)})::INT"
    ((correlation, rows),) = source.query(f"SELECT corr({marks}), count(*) FROM filled").fetchall()
    return bool(abs(correlation or 0) > max(0.4, 4 / rows**0.5))
