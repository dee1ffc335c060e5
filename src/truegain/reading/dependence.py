"""Signs that the items are fewer than they look: repeated questions, a shared source, or retries."""

from collections.abc import Iterator, Sequence

import numpy as np

from truegain.core.codes import means_by, number_ids, number_keys
from truegain.core.reruns import runs_follow_scores
from truegain.core.settings import setting
from truegain.core.wording import counted, named
from truegain.reading.accounting import Graded
from truegain.reading.alignment import Joined
from truegain.reading.headers import words_of
from truegain.reading.request import Request
from truegain.reading.runs import Cells, Codes, Doubt, Remarks

_ID_WORDS = frozenset({"id", "uid", "uuid", "qid", "guid"})
_SOURCES = words_of("patient user customer speaker author conversation session document doc passage article")
# These sort items into kinds, which a new sample would have too. Any other column may name a source.
_KINDS = words_of(
    "category subcategory subject topic domain task type kind language lang locale difficulty level split "
    "subset dataset benchmark slice tag class label answer target truth gold judge report turn epoch trial"
)
# An audit has no verdict yet to test a doubt on. Public test sets often hold a few questions twice.
_TOLERATED_SHARE_OF_REPEATS = 0.05


def is_id_name(name: str) -> bool:
    return bool(words_of(name) & _ID_WORDS)


def names_a_source(name: str) -> bool:
    """Whether the name alone shows that rows with one value belong together."""
    return is_id_name(name) or set() < words_of(name) - {"name", "no", "number"} <= _SOURCES


def may_name_a_source(name: str) -> bool:
    return not words_of(name) & _KINDS or (words_of(name) - _ID_WORDS == {"task"} and is_id_name(name))


def check_independence(
    joined: Joined, graded: Sequence[Graded], given: Cells | None, request: Request, remarks: Remarks
) -> None:
    """`given` holds the clusters that the user named. Whole clusters may share a source in their turn."""
    size = len(joined.ids)
    units, firsts = (np.arange(size),) * 2 if given is None else number_ids(given)

    def means(system: int) -> np.ndarray:
        scores = graded[system].scores
        return means_by(joined.codes[system], scores[:, 0], size) if scores.size else np.zeros(size)

    for name, clusters in _groupings(joined):
        groups, of_units = int(clusters.max()) + 1, clusters[firsts]
        if groups >= len(firsts) or (of_units[units] != clusters).any():
            continue
        remedy = "."
        if name is not None and not names_a_source(name):
            gains = [means(s) - means(0) for s in range(1, len(graded))] or [means(0)]
            if name in request.by or not any(
                _go_together(of_units, means_by(units, gain, len(firsts))) for gain in gains
            ):
                continue
            remedy = f". If it only sorts them into kinds, use {setting('by', name)}."
        what = "question" if name is None else f"value of {named(name)}"
        fact = (
            f"The {counted(size, 'item')} have only {groups:,} distinct {what.replace('value', 'values')}"
            f"{'s' * (name is None)}. Items with the same {what} may rise and fall together, so count them "
            f"once with {setting('cluster', name or 'COL')}{remedy}"
        )
        if request.texts and groups >= (1 - _TOLERATED_SHARE_OF_REPEATS) * len(firsts):
            remarks.notes.append(fact)
        else:
            remarks.block("dependent-items", fact, Doubt(clusters=clusters))
    # A comparison looks for retries itself, since the library must too.
    for s, runs in enumerate(joined.systems if request.texts else ()):
        ran = joined.present[s]
        if runs_follow_scores(np.bincount(joined.codes[s], minlength=size)[ran], means(s)[ran]):
            remarks.block(
                "retried",
                f"The number of runs of {named(runs.system)} on an item goes with its score there, as when "
                "failures are run again. Keep the first run of each item, or the same number of each.",
            )


def _groupings(joined: Joined) -> Iterator[tuple[str | None, Codes]]:
    """The items numbered by their question (None), and by each spare column, where some share a value."""
    systems, size = joined.systems, len(joined.ids)
    first = next((runs.fingerprinted for runs in systems if runs.fingerprints is not None), None)
    columns: dict[str | None, list[np.ndarray | None]] = {
        None: [runs.fingerprints if runs.fingerprinted == first else None for runs in systems]
    }
    for name in dict.fromkeys(name for runs in systems for name in runs.groupings if may_name_a_source(name)):
        columns[name] = [runs.groupings.get(name) for runs in systems]
    for title, hashes in columns.items():
        given = [(items, each) for items, each in zip(joined.codes, hashes, strict=True) if each is not None]
        if not given:
            continue
        values = joined.per_item(hashes, 0)
        # A column that differs between an item's runs, or never differs at all, is about the runs.
        if title is not None and (
            any(((each != values[items]) & (each != 0)).any() for items, each in given)
            or (values == values[0]).all()
        ):
            continue
        clusters, firsts = number_keys(np.where(values == 0, np.arange(size), values))
        if len(firsts) < size:
            yield title, clusters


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
