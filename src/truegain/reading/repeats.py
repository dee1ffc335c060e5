"""The search for a shared source in class labels, which are counted and never all loaded."""

from collections.abc import Iterator, Mapping

import numpy as np

from truegain.core.codes import number_keys
from truegain.core.spelling import canonical
from truegain.reading.dependence import (
    dependence_message,
    is_id_name,
    shared_source,
    source_cells,
)
from truegain.reading.groups import Texts
from truegain.reading.headers import USUAL, column_key
from truegain.reading.joining import id_of
from truegain.reading.layout import MODELS
from truegain.reading.request import Request
from truegain.reading.scan import hashed
from truegain.reading.source import Source

_ROWS_SEARCHED_FIRST = 100_000


def id_column(source: Source, request: Request) -> int | None:
    """The position of the items' ids: the column that was named, or else one with a usual name."""
    if request.id is not None:
        return source.position(request.id)
    names = [column_key(name) for name in source.names]
    usual = (names.index(name) for name in map(column_key, USUAL["id"]) if name in names)
    return next(usual, next((j for j, name in enumerate(names) if is_id_name(name)), None))


def find_repeats(
    source: Source, request: Request, positions: Mapping[str, int], ids: int | None, *, ids_repeat: bool
) -> Iterator[tuple[str, int, int, int]]:
    """For each column whose values repeat: a message, its position, and how many values and rows it has."""
    used = {ids, *(j for role, j in positions.items() if role != "by")}
    titles = {j: source.title(j) for j in range(len(source.names)) if j not in used}
    question = next((j for j, name in titles.items() if column_key(name) in USUAL["question"]), None)
    hashes = source_cells(titles, request) | ({} if question is None else {question: hashed(id_of(question))})
    units = f"DISTINCT {id_of(positions['cluster'])}" if "cluster" in positions else "*"
    suspects = [ids] if ids_repeat and ids is not None else []
    for j in (*suspects, *(_suspects(source, positions, hashes, question) if hashes else ())):
        ((rows, distinct, most),) = source.query(
            f"SELECT sum(size), count(*), max(units) FROM (SELECT {id_of(j)} AS id, count(*) AS size, "
            f"count({units}) AS units FROM filled GROUP BY id) WHERE id <> ''"
        ).fetchall()
        # A value that every row has names the run, and not a source.
        if rows and most > 1 and (distinct > 1 or j == ids):
            message = dependence_message(
                source.title(j), rows, distinct, may_be_kind=j not in (ids, question)
            )
            yield message, j, distinct, rows


def _suspects(
    source: Source, positions: Mapping[str, int], hashes: Mapping[int, str], question: int | None
) -> Iterator[int]:
    """The columns that seem to name a source, going by the top of the table."""
    judge = positions.get("report", positions.get("gold"))
    labels = [positions[role] for role in MODELS] + ([] if judge is None else [judge])
    unit = f"hash({id_of(positions['cluster'])}) >> 1" if "cluster" in positions else "row_number() OVER ()"
    cells = [f"({unit})::BIGINT AS unit", *(f"c{j}, {hashed(id_of(j))} AS label{j}" for j in labels)]
    cells += [f"{sql} AS h{source.use(j)}" for j, sql in hashes.items()]
    top = source.query(
        f"SELECT {', '.join(cells)} FROM (FROM filled LIMIT {_ROWS_SEARCHED_FIRST})"
    ).fetchnumpy()
    old, new, *judged = (Texts.of(top[f"c{j}"].tolist()).respelled(canonical).array() for j in labels)
    gains = [np.where(truth == "", np.nan, 1.0 * (new == truth) - (old == truth)) for truth in judged]
    units, known = number_keys(top["unit"]), np.unique(np.hstack([0, *(top[f"label{j}"] for j in labels)]))
    for j in hashes:
        # The gains would also follow another model's labels.
        may_be_source = j != positions.get("by") and np.isin(top[f"h{j}"], known).mean() < 1 / 2
        name = None if j == question else source.title(j)
        if shared_source(name, top[f"h{j}"], units, gains if may_be_source else ()) is not None:
            yield j
