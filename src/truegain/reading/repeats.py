"""The search for a shared source in class labels, which are counted and never all loaded."""

from collections.abc import Iterator, Mapping

import numpy as np

from truegain.core.codes import number_keys
from truegain.core.spelling import canonical
from truegain.reading.dependence import dependence_message, shared_source, source_cells
from truegain.reading.groups import Texts
from truegain.reading.headers import column_key
from truegain.reading.layout import MODELS
from truegain.reading.names import USUAL
from truegain.reading.scan import hashed, id_of
from truegain.reading.table import Table

_ROWS_SEARCHED_FIRST = 100_000


def find_repeats(
    table: Table, positions: Mapping[str, int], ids: int | None, *, ids_repeat: bool
) -> Iterator[tuple[str, str, int, int]]:
    """For each source that repeats: a message, SQL for its hash, and how many values and rows it has."""
    source, used = table.source, {ids, *(j for role, j in positions.items() if role != "by")}
    titles = {j: name for j, name in table.spare.items() if j not in used}
    hashes: dict[str | None, str] = dict(source_cells(source, titles, ids, table.request).items())
    if questions := [j for j, name in titles.items() if column_key(name) in USUAL["question"]]:
        hashes.pop(titles[questions[0]], None)
        hashes[None] = hashed(id_of(source.use(questions[0])))
    suspects = {name: hashes[name] for name in (_suspects(table, positions, hashes) if hashes else ())}
    own = {source.title(ids): hashed(id_of(ids))} if ids_repeat and ids is not None else {}
    units = f"DISTINCT {id_of(positions['cluster'])}" if "cluster" in positions else "*"
    for name, sql in (own | suspects).items():
        ((rows, distinct, most),) = source.query(
            f"SELECT sum(size), count(*), max(units) FROM (SELECT {sql} AS id, count(*) AS size, "
            f"count({units}) AS units FROM filled GROUP BY id) WHERE id <> 0"
        ).fetchall()
        # A value that every row has names the run, and not a source.
        if rows and most > 1 and (distinct > 1 or name in own):
            yield dependence_message(name, rows, distinct, may_be_kind=name not in own), sql, distinct, rows


def _suspects(
    table: Table, positions: Mapping[str, int], hashes: Mapping[str | None, str]
) -> Iterator[str | None]:
    """The columns that seem to name a source, going by the top of the table."""
    judge = positions.get("report", positions.get("gold"))
    labels = [positions[role] for role in MODELS] + ([] if judge is None else [judge])
    unit = hashed(id_of(positions["cluster"])) if "cluster" in positions else "row_number() OVER ()"
    cells = [f"({unit})::BIGINT AS unit", *(f"c{j}, {hashed(id_of(j))} AS label{j}" for j in labels)]
    cells += [f"{sql} AS h{k}" for k, sql in enumerate(hashes.values())]
    top = table.source.query(
        f"SELECT {', '.join(cells)} FROM (FROM filled LIMIT {_ROWS_SEARCHED_FIRST})"
    ).fetchnumpy()
    old, new, *judged = (Texts.of(top[f"c{j}"].tolist()).respelled(canonical).array() for j in labels)
    gains = [np.where(truth == "", np.nan, 1.0 * (new == truth) - (old == truth)) for truth in judged]
    units, known = number_keys(top["unit"]), np.unique(np.hstack([0, *(top[f"label{j}"] for j in labels)]))
    slices = [table.source.title(positions["by"])] if "by" in positions else []
    for k, name in enumerate(hashes):
        # The gains would also follow another model's labels.
        may_be_source = name not in slices and np.isin(top[f"h{k}"], known).mean() < 1 / 2
        if shared_source(name, top[f"h{k}"], units, gains if may_be_source else ()) is not None:
            yield name
