"""Joining the systems' runs by id, and checking that an id means the same item everywhere."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.core.codes import number_ids
from truegain.core.settings import setting
from truegain.core.spelling import tidy
from truegain.core.wording import counted, listed, quoted
from truegain.reading.request import Request
from truegain.reading.runs import MOST_SPARE_VALUES, Cells, Remarks, Runs, among

Codes = NDArray[np.intp]

_SUMMARY_WORDS = ("total", "totals", "grand total", "sum", "mean", "average", "avg", "overall")
_SUMMARY_IDS = frozenset(
    spell(word) + mark
    for word in _SUMMARY_WORDS
    for spell in (str, str.upper, str.title, str.capitalize)
    for mark in ("", ":")
)
# Public test sets often hold a few questions twice. Many repeats are reruns under new ids.
_TOLERATED_SHARE_OF_REPEATS = 0.05


def join_ids(systems: Sequence[Runs], remarks: Remarks) -> tuple[Cells, list[Codes]]:
    """Every id, in order of appearance, and the position among them of each system's runs."""
    first = systems[0].ids
    if all(runs.ids is first or np.array_equal(runs.ids, first) for runs in systems[1:]):
        numbers, firsts = number_ids(first)
        ids, codes = first[firsts], [numbers] * len(systems)
    else:
        everything = np.concatenate([runs.ids for runs in systems])
        numbers, firsts = number_ids(everything)
        codes = np.split(numbers, np.cumsum([len(runs.ids) for runs in systems])[:-1])
        ids, codes = _match_respellings(everything[firsts], codes, remarks)
    for code in np.flatnonzero(among(ids, _SUMMARY_IDS)):
        file = next(runs.file for runs, items in zip(systems, codes, strict=True) if code in items)
        remarks.notes.append(
            f"{file}: {ids[code]!r} was read as an item's id. If that row is a summary, delete it."
        )
    return ids, codes


def _match_respellings(ids: Cells, codes: list[Codes], remarks: Remarks) -> tuple[Cells, list[Codes]]:
    """Pair "7" in one file with " 7.0" in another. Two ids of one file are never merged."""
    present = np.array([np.bincount(items, minlength=len(ids)) > 0 for items in codes])
    spellings = defaultdict(list)
    for code in np.flatnonzero(~present.all(axis=0)).tolist():
        spellings[tidy(ids[code])].append(code)
    alike = [same for same in spellings.values() if len(same) > 1 and present[:, same].sum(axis=1).max() == 1]
    if not alike:
        return ids, codes
    remarks.notes.append(
        f"Matched {counted(len(alike), 'id')} that the files spell differently, such as "
        f"{listed(ids[alike[0]])}."
    )
    target = np.arange(len(ids))
    for same in alike:
        target[same] = same[0]
    kept, renumbered = np.unique(target, return_inverse=True)
    return ids[kept], [renumbered[items] for items in codes]


def per_item(size: int, codes: Sequence[Codes], columns: Sequence[Any], nothing: Any = "") -> Any:
    """Each item's value in the first of these columns that gives one."""
    values = np.full(size, nothing, object if nothing == "" else np.int64)
    for items, column in reversed(list(zip(codes, columns, strict=True))):
        if column is not None:
            given = np.flatnonzero(column != nothing)[::-1]
            values[items[given]] = column[given]
    return values


def check_questions(
    ids: Cells, codes: Sequence[Codes], systems: Sequence[Runs], request: Request, remarks: Remarks
) -> None:
    """Refuse one id on two questions, and point out one question under many ids."""
    for kind in dict.fromkeys(runs.fingerprinted for runs in systems if runs.fingerprints is not None):
        columns = [runs.fingerprints if runs.fingerprinted == kind else None for runs in systems]
        expected = per_item(len(ids), codes, columns, 0)
        for runs, items, column in zip(systems, codes, columns, strict=True):
            if column is None or not (differs := (column != expected[items]) & (column != 0)).any():
                continue
            fault = f"{runs.file} has {counted(len(set(items[differs])), 'id')}"
            if kind != "prompt":
                raise ValueError(
                    f"{fault} already given to a different question, {runs.first(differs)}. Scores on "
                    "different questions cannot be paired. Name a field that identifies the item with "
                    f"{setting('id', 'COL')}; if only the wording changed, name one that did not with "
                    f"{setting('question', 'COL')}"
                )
            remarks.warnings.append(
                f"{fault} already given to a different prompt, {runs.first(differs)}. If the questions "
                f"differ, and not just their wording, the pairing is wrong. {setting('question', 'COL')} "
                "names the field to check."
            )
        known = np.sort(expected[expected != 0])
        if (repeats := int((known[1:] == known[:-1]).sum())) and request.cluster is None:
            many = repeats > _TOLERATED_SHARE_OF_REPEATS * len(known)
            (remarks.warnings if many else remarks.notes).append(
                f"{counted(repeats, 'id')} of {len(known):,} repeat the question of another id, yet count as "
                f"separate items. If they are reruns, name the question's field with {setting('id', 'COL')} "
                f"or {setting('cluster', 'COL')}."
            )


def check_criteria(codes: Sequence[Codes], systems: Sequence[Runs], remarks: Remarks) -> None:
    """Point out items on which a candidate was held to another reference or other checks."""
    first, ours = systems[0], systems[0].criteria
    for runs, items in zip(systems[1:], codes[1:], strict=True):
        theirs, alike = runs.criteria, (runs.fingerprinted == "record") == (first.fingerprinted == "record")
        if ours is None or theirs is None or not alike:
            continue
        if np.array_equal(ours, theirs) and np.array_equal(codes[0], items):
            continue
        # Adding the item's number to a hash makes a key for the pair. One item may have several criteria.
        old, new = ours + codes[0], theirs + items
        changed = np.union1d(
            codes[0][(ours != 0) & ~np.isin(old, new)], items[(theirs != 0) & ~np.isin(new, old)]
        )
        changed = np.intersect1d(changed, np.intersect1d(codes[0][ours != 0], items[theirs != 0]))
        if changed.size:
            remarks.warnings.append(
                f"{first.system} and {runs.system} were graded against different references or checks on "
                f"{counted(changed.size, 'item')}, {runs.first(np.isin(items, changed))}. A gain may come "
                "from the grading, not from the system."
            )


def item_fields(
    ids: Cells, codes: Sequence[Codes], systems: Sequence[Runs], request: Request
) -> dict[str, Cells]:
    """Each item's clusters and slices: those asked for, and any other field that could serve as a slice."""
    fields = {}
    for name in dict.fromkeys([*request.groups, *systems[0].fields]):
        columns = [runs.fields.get(name) for runs in systems]
        if all(column is None for column in columns):
            raise ValueError(f"{systems[0].file} has no column {quoted(name)} to group the items by")
        values = per_item(len(ids), codes, columns)
        conflict = _conflict(name, values, codes, systems)
        if name in request.groups and conflict:
            raise ValueError(conflict)
        if name == request.cluster and (lacking := values == "").any():
            raise ValueError(
                f"{counted(int(lacking.sum()), 'item')} with no {quoted(name)} cannot be put in a cluster: "
                f"{listed(ids[lacking], 3)}"
            )
        if name in request.groups or (not conflict and 2 <= len(set(values)) <= MOST_SPARE_VALUES):
            fields[name] = np.where(values == "", "(empty)", values)
    return fields


def _conflict(name: str, values: Cells, codes: Sequence[Codes], systems: Sequence[Runs]) -> str | None:
    for runs, items in zip(systems, codes, strict=True):
        if (column := runs.fields.get(name)) is None:
            continue
        for row in np.flatnonzero((column != values[items]) & (column != "")):
            if tidy(column[row]) != tidy(other := values[items[row]]):
                return (
                    f"{runs.file}: id {quoted(runs.ids[row])} has {quoted(column[row])} in {quoted(name)}, "
                    f"but {quoted(other)} elsewhere. A cluster or slice must belong to the item, not to one "
                    "run of it"
                )
    return None
