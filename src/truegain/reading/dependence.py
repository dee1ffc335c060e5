"""Signs that the items are fewer than they look: repeated questions, a shared source, or retries."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from truegain.core.codes import means_by, number_ids, number_keys
from truegain.core.sampling_checks import runs_follow_scores
from truegain.core.settings import setting
from truegain.core.wording import counted, named, quoted
from truegain.reading.alignment import Joined
from truegain.reading.gaps import Graded
from truegain.reading.names import EPOCHS, may_name_a_source, names_a_source, own_name
from truegain.reading.request import Request
from truegain.reading.runs import Cells, Codes, Doubt, Remarks
from truegain.reading.scan import hashed, id_of
from truegain.reading.source import Source

MOST_SOURCES = 20
# An id such as "c3-t2" may begin with its source.
ID_STEM, STEM_PATTERN = "first part of their ids", r"^(.*\d)(?:\D+\d+\D*|\W?[a-z])$"
# An audit has no verdict yet to test a doubt on. Public test sets often hold a few questions twice.
_TOLERATED_SHARE_OF_REPEATS = 0.05


def source_cells(
    source: Source, titles: Mapping[int, str], ids: int | None, request: Request
) -> dict[str, str]:
    """SQL for the hashes of the columns that may name a source. A system's own, or other scores, cannot."""
    (low, high), cells = request.range, dict[str, str]()
    for j, name in sorted(titles.items(), key=lambda column: not names_a_source(column[1])):
        if len(cells) == MOST_SOURCES or not may_name_a_source(name):
            continue
        if names_a_source(name):
            cells[name] = hashed(id_of(source.use(j)))
        elif own_name(name, request.systems) is None:
            is_score = f"TRY_CAST(c{source.use(j)} AS DOUBLE) BETWEEN {low} AND {high}"
            cells[name] = hashed(f"if({is_score}, '', {id_of(j)})")
    if ids is not None:
        stem = f"regexp_extract({id_of(ids)}, '{STEM_PATTERN}', 1)"
        if any(found for (found,) in source.query(f"SELECT {stem} FROM filled LIMIT 1").fetchall()):
            cells[ID_STEM] = hashed(stem)
    return cells


def shared_source(
    name: str | None, hashes: Cells, units: tuple[Codes, Codes], gains: Sequence[Cells]
) -> Codes | None:
    """The items numbered by a column, if that shows them to be fewer than the user counted.

    Args:
        name: The column's, or None for the question.
        hashes: Each item's value there, or 0 for none.
        units: Each item's cluster, which without the user's is the item alone; and each one's first item.
        gains: Each item's gain for each candidate. Only they can give away a source under any other name.
    """
    of_items, firsts = units
    sources, distinct = number_keys(np.where(hashes == 0, of_items, hashes))
    # A column that varies inside a cluster may only number its rows.
    if len(distinct) >= len(firsts) or (sources[firsts][of_items] != sources).any():
        return None
    follow = (_go_together(sources[firsts], means_by(of_items, gain, len(firsts))) for gain in gains)
    return sources if name is None or names_a_source(name) or any(follow) else None


def dependence_message(name: str | None, items: int, sources: int, *, may_be_kind: bool = True) -> str:
    is_column = name not in (None, ID_STEM)
    what = f"column {named(name)}" if is_column else name or "question"
    message = (
        f"The {counted(items, 'item')} have only {counted(sources, 'distinct value')} of the {what}. Items "
        f"that share one may rise and fall together, so count them once with "
        f"{setting('cluster', str(name) if is_column else 'COL')}."
    )
    if name == ID_STEM:
        message += " That takes a column with that part."
    if may_be_kind and is_column and not names_a_source(str(name)):
        message += f" If it only sorts them into kinds, use {setting('by', str(name))}."
    return message


def check_independence(
    joined: Joined, graded: Sequence[Graded], given: Cells | None, request: Request, remarks: Remarks
) -> None:
    """`given` holds the clusters that the user named. Whole clusters may share a source in their turn."""
    size, columns = len(joined.ids), dict(_groupings(joined))
    units = (np.arange(size),) * 2 if given is None else number_ids(given)
    means = [
        means_by(items, part.scores[:, 0], size) if part.scores.size else np.zeros(size)
        for items, part in zip(joined.codes, graded, strict=True)
        if columns or request.texts
    ]
    gains = [own - means[0] for own in means[1:]] or means
    for name, hashes in columns.items():
        if (sources := shared_source(name, hashes, units, () if name in request.by else gains)) is not None:
            distinct = int(sources.max()) + 1
            message = dependence_message(name, size, distinct)
            if name is None:
                message += f" If an image or choices part them, name that with {setting('question', 'COL')}."
            if request.texts and distinct >= (1 - _TOLERATED_SHARE_OF_REPEATS) * len(units[1]):
                remarks.notes.append(message)
            else:
                remarks.block("dependent-items", message, Doubt(clusters=sources))
    for s, (runs, ran) in enumerate(zip(joined.systems, joined.present, strict=True)):
        for name in EPOCHS if given is None and runs.fingerprints is None else ():
            if len(set(runs.setup.get(name, ()))) > 1 and ran.sum() == len(runs.ids):
                remarks.block(
                    "dependent-items",
                    f"{quoted(name)} varies but no id repeats, so each row counts as a separate item. If the "
                    f"ids name runs, give the item's column with {setting('id')} or {setting('cluster')}.",
                )
        # A comparison looks for retries itself, since the library must too.
        if request.texts and runs_follow_scores(np.bincount(joined.codes[s], None, size)[ran], means[s][ran]):
            remarks.block(
                "retried",
                f"The number of runs of {named(runs.system)} on an item goes with its score there, as when "
                "failures are run again. Keep the first run of each item, or the same number of each.",
            )


def _groupings(joined: Joined) -> Iterator[tuple[str | None, Cells]]:
    """Each item's hash of its question (None), and of each spare column that describes the items."""
    systems = joined.systems
    if kind := next((runs.fingerprinted for runs in systems if runs.fingerprints is not None), None):
        hashes = [runs.fingerprints if runs.fingerprinted == kind else None for runs in systems]
        yield None, joined.per_item(hashes, 0)
    for name in dict.fromkeys(name for runs in systems for name in runs.groupings):
        values = joined.per_item(hashes := [runs.groupings.get(name) for runs in systems], 0)
        # A column that differs between an item's runs, or never differs at all, is about the runs.
        if (values != values[0]).any() and not any(
            each is not None and ((each != values[items]) & (each != 0)).any()
            for items, each in zip(joined.codes, hashes, strict=True)
        ):
            yield name, values


def _go_together(clusters: Codes, values: np.ndarray) -> bool:
    """Whether the groups' means differ far more than chance would have it, by an analysis of variance."""
    known = ~np.isnan(values)
    clusters, values = np.unique(clusters[known], return_inverse=True)[1], values[known]
    rows, groups = len(values), int(clusters.max(initial=0)) + 1
    if not 2 < groups < rows or np.ptp(values) < 1e-9:
        return False
    fitted = means_by(clusters, values, groups)[clusters]
    between = np.square(fitted - values.mean()).sum() / (groups - 1)
    within = np.square(values - fitted).sum() / (rows - groups)
    # Roughly the upper 1 in 10,000 of the F distribution.
    return bool(between > within * (1 + 5 * np.sqrt(2 / (groups - 1) + 2 / (rows - groups)) + 6 / groups))
