"""The one check of label columns, for the library and the command alike."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from truegain.core.gate import Blocker
from truegain.core.label_faults import DECISIVE_ROWS, Inspection, LabelError, Remedies, Tally
from truegain.core.spelling import canonical, in_order, label_spelling
from truegain.core.wording import counted, listed, quoted

__all__ = ["LabelError", "Labels", "Remedies", "check_labels"]

_REAL_SHARE = 0.1
_MERGES_SHOWN = 4
_PYTHON = Remedies(names_are_arguments=True)


@dataclass(frozen=True)
class Labels:
    """The classes of a table, and the class of each cell.

    Attributes:
        classes: The declared spelling of each class, or else its commonest one.
        class_of: The class of each cell, as it was written.
        merges: A sentence that lists the spellings that were merged, if any were.
        doubts: Other remarks.
        blockers: Those that could overturn a verdict.
        strays: For a blocker about labels that only the incumbent gives, the cells that hold them.
    """

    classes: tuple[Hashable, ...]
    class_of: Mapping[Hashable, Hashable]
    merges: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    blockers: tuple[Blocker, ...] = ()
    strays: Mapping[Blocker, Collection[Hashable]] = field(default_factory=dict)

    @property
    def notes(self) -> tuple[str, ...]:
        """Every remark that is not a blocker."""
        return self.merges + self.doubts

    @cached_property
    def keys(self) -> dict[Hashable, str]:
        """Text for each class that does not depend on which of its spellings is the commonest."""
        folded = {label: canonical(str(label)) for label in self.classes}
        uses = Counter(folded.values())
        return {label: key if uses[key] == 1 else str(label) for label, key in folded.items()}

    def find(self, cell: Hashable) -> Hashable | None:
        """The class that a cell spells; None if it spells none, or could spell several."""
        if cell in self._exact:
            return self._exact[cell]
        if isinstance(cell, str):
            for form in (("with case", label_spelling(cell)), ("canonical", canonical(cell))):
                if len(found := self._by_form.get(form, ())) == 1:
                    return found[0]
        return None

    @cached_property
    def _exact(self) -> dict[Hashable, Hashable]:
        return {label: label for label in self.classes}

    @cached_property
    def _by_form(self) -> Mapping[tuple[str, str], Sequence[str]]:
        forms = defaultdict(list)
        for label in self.classes:
            if isinstance(label, str):
                forms["with case", label_spelling(label)].append(label)
                forms["canonical", canonical(label)].append(label)
        return forms


def check_labels(
    tallies: Mapping[str, Tally],
    *,
    classes: Sequence[Hashable] | None = None,
    gold: str | None = None,
    exact: bool = False,
    remedies: Remedies = _PYTHON,
) -> Labels:
    """Find the classes, merge spellings of one class, and refuse columns that would give a wrong verdict.

    Args:
        tallies: For each column by name, the rows that hold each cell, leaving out empty ones. The incumbent
            and the candidate come first, and then any judges and the gold labels.
        classes: The declared classes. They are never merged, and they settle every doubt.
        gold: The name of the gold column.
        exact: Whether a cell must be spelled exactly as its declared class.
        remedies: How messages tell the user what to do.

    Raises:
        LabelError: If the columns cannot be used as they are.
    """
    if (
        classes is not None
        and len(known := set(classes)) == len(classes)
        and all(tally.keys() <= known for tally in tallies.values())
    ):
        return Labels(tuple(classes), dict(zip(classes, classes, strict=True)))
    cells: Counter[Hashable] = Counter()
    for tally in tallies.values():
        cells.update(tally)
    if classes is not None:
        labels = _declared(tallies, tuple(classes), exact, remedies)
        return replace(labels, merges=_report_merges(labels.class_of, cells))
    if all(type(cell) is int for cell in cells) and all(len(x) == len(cells) for x in tallies.values()):
        # The usual case in a simulation: every column holds the same whole numbers, so nothing can be amiss.
        return Labels(in_order(cells), {cell: cell for cell in cells})
    class_of = _merge_spellings(tallies, cells, remedies)
    inspection = Inspection(
        {name: _merged(tally, class_of) for name, tally in tallies.items()}, gold, remedies
    )
    try:
        inspection.refuse_faults()
    except LabelError as error:
        faulty = set(error.values)
        error.values = tuple(cell for cell in tallies.get(error.column or "", ()) if class_of[cell] in faulty)
        raise
    remarks = list(inspection.remarks())
    grave = {
        Blocker("doubtful-labels", each.text): set(each.strays) for each in remarks if each.could_overturn
    }
    return Labels(
        classes=in_order(class_of.values()),
        class_of=class_of,
        merges=_report_merges(class_of, cells),
        doubts=tuple(each.text for each in remarks if not each.could_overturn),
        blockers=tuple(grave),
        strays={
            each: {cell for cell in cells if class_of[cell] in own} for each, own in grave.items() if own
        },
    )


def _declared(
    tallies: Mapping[str, Tally], classes: tuple[Hashable, ...], exact: bool, remedies: Remedies
) -> Labels:
    if repeated := [label for label, uses in Counter(classes).items() if uses > 1]:
        raise LabelError(f"classes repeats a label: {listed(repeated)}")
    labels = Labels(classes, {})
    class_of: dict[Hashable, Hashable] = {}
    for name, tally in tallies.items():
        found = {cell: labels.find(cell) for cell in tally}
        if outside := [cell for cell, label in found.items() if label is None or (exact and label != cell)]:
            raise LabelError(
                f"{remedies.column(name)} has labels outside classes [{listed(classes)}]: "
                f"[{listed(outside)}] ({counted(sum(tally[cell] for cell in outside), 'row')}). "
                f"Mend the spelling; for a non-answer, {remedies.missing}. {remedies.override}",
                name,
                outside,
            )
        class_of |= found
    return Labels(classes, class_of)


def _merge_spellings(
    tallies: Mapping[str, Tally], cells: Tally, remedies: Remedies
) -> dict[Hashable, Hashable]:
    class_of = {cell: cell for cell in cells}
    groups = defaultdict(list)
    for cell in sorted(cell for cell in cells if isinstance(cell, str)):
        groups[canonical(cell)].append(cell)
    for spellings in groups.values():
        if len(spellings) == 1:
            continue
        if holders := _columns_that_distinguish(spellings, tallies):
            raise LabelError(
                f"the spellings {listed(spellings)} are ambiguous: they stand side by side in "
                f"{remedies.column(holders[0])}, so they may be different classes. If they are, "
                f"{remedies.classes}. "
                "If they are one class, use one spelling, or declare the classes with only one of them",
                holders[0],
                spellings,
            )
        commonest = max(spellings, key=lambda cell: (cell == cell.strip(), cells[cell]))
        class_of |= dict.fromkeys(spellings, commonest)
    return class_of


def _columns_that_distinguish(spellings: Iterable[Hashable], tallies: Mapping[str, Tally]) -> list[str]:
    """The columns that use two letter cases, if that is too regular to be a slip."""
    forms = {cell: label_spelling(str(cell)) for cell in spellings}
    rarer, is_habit = {}, False
    for name, tally in tallies.items():
        rows = sorted(_merged({cell: tally[cell] for cell in forms if cell in tally}, forms).values())
        if len(rows) > 1:
            rarer[name] = rows[-2]
            is_habit |= rows[-2] >= max(DECISIVE_ROWS, _REAL_SHARE * sum(rows))
    is_shared = len(rarer) > 1 and sum(rarer.values()) >= DECISIVE_ROWS
    return sorted(rarer, key=lambda name: -rarer[name]) if is_habit or is_shared else []


def _merged(tally: Tally, class_of: Mapping[Hashable, Hashable]) -> Tally:
    merged: Counter[Hashable] = Counter()
    for cell, rows in tally.items():
        merged[class_of[cell]] += rows
    return merged


def _report_merges(class_of: Mapping[Hashable, Hashable], cells: Tally) -> tuple[str, ...]:
    merged = in_order(cell for cell, label in class_of.items() if cell != label)
    if not merged:
        return ()
    shown = [
        f"{quoted(cell)} as {quoted(class_of[cell])} ({counted(cells[cell], 'cell')})"
        for cell in sorted(merged, key=lambda cell: -cells[cell])[:_MERGES_SHOWN]
    ]
    rest = f", and {len(merged) - len(shown):,} more" if len(merged) > len(shown) else ""
    return (f"Merged spellings: read {', '.join(shown)}{rest}.",)
