"""Noticing that an item or a source has several rows, which would pass for independent records."""

from collections.abc import Collection

from truegain.core.gate import Blocker
from truegain.core.settings import setting
from truegain.core.wording import counted, quoted
from truegain.reading.dependence import is_id_name, may_name_a_source, names_a_source
from truegain.reading.headers import USUAL, column_key
from truegain.reading.joining import id_of
from truegain.reading.layout import Layout
from truegain.reading.source import Source

_ROWS_SEARCHED_FIRST = 100_000
_MOST_SEARCHED = 5


def id_column(source: Source, layout: Layout) -> int | None:
    """The position of the items' ids: the column that the layout names, or else one with a usual name."""
    if layout.id is not None:
        return source.position(layout.id)
    names = [column_key(name) for name in source.names]
    usual = (names.index(name) for name in map(column_key, USUAL["id"]) if name in names)
    return next(usual, next((j for j, name in enumerate(names) if is_id_name(name)), None))


def find_repeats(
    source: Source, ids: int | None, used: Collection[int], cluster: int | None, *, sure: bool
) -> tuple[Blocker, int, int, int] | None:
    """The blocker for the ids or questions that repeat the most, their position, their number and their rows.

    Unless it is `sure` that the items' `ids` repeat, only the top of a long table is searched.
    """
    titles = {j: source.title(j) for j in range(len(source.names)) if j not in used}
    others = [j for j, name in titles.items() if column_key(name) in USUAL["question"]][:1]
    others += [
        j for j, name in titles.items() if j != ids and names_a_source(name) and may_name_a_source(name)
    ]
    units = "count(*)" if cluster is None else f"count(DISTINCT {id_of(cluster)})"

    def counts(position: int, table: str) -> tuple[int, int, int, str]:
        return source.query(
            "SELECT sum(size), count(*), count_if(units > 1), min(id) FILTER (units > 1) FROM (SELECT "
            f"{id_of(source.use(position))} AS id, count(*) AS size, {units} AS units FROM {table} GROUP BY "
            "id) WHERE id <> ''"
        ).fetchall()[0]

    def holds_whole_clusters(position: int) -> bool:
        """A column that varies inside a cluster may only number its rows."""
        varies = f"GROUP BY {id_of(cluster or 0)} HAVING count(DISTINCT {id_of(position)}) > 1"
        return cluster is None or not source.query(f"SELECT 1 FROM {top} {varies} LIMIT 1").fetchall()

    top = f"(FROM filled LIMIT {_ROWS_SEARCHED_FIRST})"
    suspects = [j for j in others[:_MOST_SEARCHED] if counts(j, top)[2] and holds_whole_clusters(j)]
    found = {j: counts(j, "filled") for j in ([ids] if sure and ids is not None else []) + suspects}
    # An id that every row has names the run, and not a source.
    repeating = [
        j for j, (_, distinct, repeats, _) in found.items() if repeats and (distinct > 1 or j == ids)
    ]
    if not repeating:
        return None
    position = min(repeating, key=lambda j: found[j][1])
    (rows, distinct, _, example), name = found[position], source.title(position)
    fault = "repeats" if cluster is None else "has the same id in several clusters"
    message = (
        f"Column {quoted(name)} {fault}, as with {quoted(example)}: {counted(int(rows), 'row')} have "
        f"{counted(distinct, 'value')}. Rows that share one are not independent, so the evidence is weaker "
        f"than it looks. Pass {setting('cluster', name)} to count them once."
    )
    return Blocker("dependent-items", message), position, distinct, int(rows)
