"""Noticing that an item has several rows, which would pass for independent records."""

from truegain.core.settings import setting
from truegain.core.wording import counted, quoted
from truegain.reading.headers import loose
from truegain.reading.joining import id_of
from truegain.reading.layout import Layout
from truegain.reading.source import Source

_THINGS = ("item", "doc", "example", "sample", "question", "prompt", "task", "instance", "record", "ticket")
_ID_NAMES = ("id", *(f"{thing} id" for thing in _THINGS), "uid", "uuid", "qid", "item")


def id_column(source: Source, layout: Layout) -> int | None:
    """The position of the items' ids: the column that the layout names, or else one with a usual name."""
    if layout.id is not None:
        return source.position(layout.id)
    names = [loose(name) for name in source.names]
    return next((names.index(name) for name in _ID_NAMES if name in names), None)


def repeat_warnings(source: Source, position: int, cluster: int | None) -> list[str]:
    """A warning if an id is on several rows or, with clusters, in several clusters."""
    units = "count(*)" if cluster is None else f"count(DISTINCT {id_of(cluster)})"
    ((rows, items, repeated, example),) = source.query(
        "SELECT sum(size), count(*), count_if(units > 1), min(id) FILTER (units > 1) FROM "
        f"(SELECT {id_of(position)} AS id, count(*) AS size, {units} AS units FROM filled GROUP BY id) "
        "WHERE id <> ''"
    ).fetchall()
    if not repeated:
        return []
    name = source.title(position)
    fault = "repeats" if cluster is None else "has the same id in several clusters"
    return [
        f"Column {quoted(name)} {fault}, as with {quoted(example)}: {counted(int(rows), 'row')} have "
        f"{counted(items, 'id')}. Rows of one item are not independent, so the evidence is weaker than it "
        f"looks. Pass {setting('cluster', name)} to count each item once."
    ]
