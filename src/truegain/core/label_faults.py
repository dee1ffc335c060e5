"""Telling labels from things that only look like them.

A model whose answers can never equal the judge's loses unfairly, so one renamed class is enough to certify
a model against itself. What is surely a fault is refused; what may be one is a blocker or a note.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

import numpy as np

from truegain.core.spelling import as_number, canonical, in_order
from truegain.core.wording import counted, listed, named, quoted

Tally = Mapping[Hashable, int]

LOOKS_MISSING = frozenset({"na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "nil", "-", "?", "\\n"})
_PRINTED_NULLS = frozenset({"nan", "<na>", "#n/a", "null"})
_PLACEHOLDERS = frozenset({-1, -9, -99, -100, -999, -9999})
# Five rows that all go one way are the fewest that pass a sign test at the usual level.
DECISIVE_ROWS = 5
# People who labelled every one of so many rows would have differed from a judge somewhere.
TOO_MANY_TO_AGREE = 100
_ENOUGH_ROWS = 8
_COMMON_SHARE = 0.05
_MOST_FRACTIONS = 20
_MOST_CLOSED_CLASSES = 50


class LabelError(ValueError):
    """Labels that cannot be used. `values` are the cells at fault, in the column called `column`."""

    def __init__(self, message: str, column: str | None = None, values: Iterable[Hashable] = ()) -> None:
        super().__init__(message)
        self.column, self.values = column, tuple(values)


class Remark(NamedTuple):
    """A sentence on doubtful labels. `strays` are those labels, if only the incumbent gives them."""

    could_overturn: bool
    text: str
    strays: Collection[Hashable] = ()


@dataclass(frozen=True)
class Remedies:
    """How the caller's user declares classes, marks a cell as empty and compares scores."""

    classes: str = "declare them all in classes"
    missing: str = 'write "cannot tell" in a gold column, and give any other column a class for it'
    scores: str = "use truegain.compare"
    names_are_arguments: bool = False

    def column(self, name: str) -> str:
        return name if self.names_are_arguments else f"column {named(name)}"

    @property
    def override(self) -> str:
        return f"If these really are the labels, {self.classes}"


@dataclass(frozen=True)
class Inspection:
    """Rows per label for two models' columns and then any judges' or gold ones, with spellings merged."""

    tallies: Mapping[str, Tally]
    gold: str | None
    remedies: Remedies

    def refuse_faults(self) -> None:
        self._refuse_placeholders()
        self._refuse_mixed_types()
        self._refuse_twin_numbers()
        names = list(self.tallies)
        # Each judge faces the models by itself, so that two faulty columns cannot vouch for each other.
        for group in [[*names[:2], name] for name in names[2:]] or [names]:
            group = [name for name in group if self.tallies[name]]
            pairs = [
                (name, [self.tallies[other] for other in group if other != name])
                for name in sorted(group, key=lambda name: -len(self.tallies[name]))
            ]
            for refuse in (self._refuse_scores, self._refuse_strangers, self._refuse_renaming):
                for name, others in pairs if len(pairs) > 1 else ():
                    refuse(name, others)
        self._refuse_misspelt_gold()

    def remarks(self) -> Iterator[Remark]:
        doubtful = [label for label in self._labels if self._looks_missing(label)]
        for label in doubtful:
            cells = sum(tally.get(label, 0) for tally in self.tallies.values())
            yield Remark(
                canonical(str(label)) in _PRINTED_NULLS or label not in self._answers,
                f"{quoted(label)} ({counted(cells, 'cell')}) was read as a label. If it means no answer, "
                f"{self.remedies.missing}.",
            )
        if len(fractions := self._fractions(self._labels)) > _MOST_FRACTIONS:
            yield Remark(
                self._largest(fractions) <= 100,
                f"{len(fractions):,} fractions such as {listed(fractions[:3])} were read as labels, which "
                f"are equal or not. If they are scores, {self.remedies.scores}.",
            )
        for name, tally in self.tallies.items() if len(self.tallies) > 2 else ():
            others = [other for key, other in self.tallies.items() if key != name]
            if alone := [label for label in _alone(tally, others) if label not in doubtful]:
                rows = counted(sum(tally[label] for label in alone), "row")
                yield Remark(
                    self._strays_matter(name, alone),
                    f"Only {self.remedies.column(name)} holds {listed(alone, 4)} ({rows}), so no other "
                    f"column can agree with it there. Mend a misspelling; for a non-answer, "
                    f"{self.remedies.missing}. {self.remedies.override}.",
                    alone if name == next(iter(self.tallies)) else (),
                )

    def _strays_matter(self, name: str, alone: list[Hashable]) -> bool:
        """Many classes or numeric answers have strays by chance; a word that recurs is a habit."""
        incumbent, candidate, *judges = self.tallies
        tally, common = self.tallies[name], _COMMON_SHARE * sum(self.tallies[name].values())
        is_swap = name == self.gold and len(self._answers - tally.keys()) == len(alone) == 1
        words = [tally[label] for label in alone if self._numbers[label] is None or is_swap]
        few = len(self._labels) <= _MOST_CLOSED_CLASSES
        if name == incumbent and all(_is_closed(self.tallies[judge]) for judge in judges):
            # However many forms its unparsed answers take, each is a loss that may not be one.
            numbers = [label for label in alone if self._numbers[label] is not None]
            words += [tally[x] for x in numbers if self._numbers[x] in _PLACEHOLDERS or tally[x] >= common]
            few = True
        # The candidate's own can only count against it.
        least = max(DECISIVE_ROWS, common if name == candidate else 0)
        return (sum(words) if few else max(words, default=0)) >= least

    @cached_property
    def _labels(self) -> tuple[Hashable, ...]:
        return in_order(label for tally in self.tallies.values() for label in tally)

    @cached_property
    def _answers(self) -> set[Hashable]:
        return {label for tally in list(self.tallies.values())[:2] for label in tally}

    @cached_property
    def _numbers(self) -> dict[Hashable, Decimal | None]:
        return {label: as_number(label) for label in self._labels}

    def _fractions(self, labels: Iterable[Hashable]) -> list[Hashable]:
        return [label for label in labels if (self._numbers[label] or 0) % 1]

    def _largest(self, labels: Iterable[Hashable]) -> Decimal:
        return max(abs(self._numbers[label] or Decimal()) for label in labels)

    def _whole(self, tally: Tally) -> dict[int, int]:
        """Rows per whole number; nothing unless nearly all rows hold one."""
        numbers = ((self._numbers[label], rows) for label, rows in tally.items())
        whole = {int(number): rows for number, rows in numbers if number is not None and not number % 1}
        return whole if sum(whole.values()) >= 0.9 * sum(tally.values()) else {}

    def _looks_missing(self, label: Hashable) -> bool:
        if self._numbers[label] in _PLACEHOLDERS:
            return label not in self._answers and all((self._numbers[x] or 0) >= 0 for x in self._answers)
        return isinstance(label, str) and canonical(label) in LOOKS_MISSING

    def _error(self, name: str, fault: str, values: Iterable[Hashable]) -> LabelError:
        return LabelError(f"{self.remedies.column(name)} {fault}. {self.remedies.override}", name, values)

    def _refuse_placeholders(self) -> None:
        for name, tally in self.tallies.items():
            marks: list[Hashable] = [label for label in tally if isinstance(label, str) and not label.strip()]
            if name == self.gold:
                marks += [x for x in tally if x not in self._answers and self._looks_missing(x)]
            if marks:
                rows = counted(sum(tally[mark] for mark in marks), "row")
                what = listed(marks) if str(marks[0]).strip() else "empty text"
                fault = f"has {what} as a label ({rows}). If that means no label, {self.remedies.missing}"
                raise self._error(name, fault, marks)

    def _refuse_mixed_types(self) -> None:
        texts = {canonical(label): label for label in self._labels if isinstance(label, str)}
        if len(texts) in (0, len(self._labels)):
            return
        for name, tally in self.tallies.items():
            theirs = in_order(x for key, other in self.tallies.items() if key != name for x in other)
            if (
                tally
                and theirs
                and {isinstance(x, str) for x in tally}.isdisjoint(isinstance(x, str) for x in theirs)
            ):
                raise self._apart(name, theirs)
        for label in self._labels:
            spelled = label.decode(errors="replace") if isinstance(label, bytes) else str(label)
            if not isinstance(label, str) and (text := texts.get(canonical(spelled))) is not None:
                name = next(name for name, tally in self.tallies.items() if text in tally)
                fault = f"has {quoted(text)} where the other columns have {quoted(label)}, or mixes the two"
                raise self._error(name, f"{fault}. Use one type throughout", [text])

    def _apart(self, name: str, theirs: Iterable[Hashable]) -> LabelError:
        own = in_order(self.tallies[name])
        fault = (
            f"shares no labels with the other columns: it holds {listed(own)} and they hold {listed(theirs)}"
        )
        return self._error(name, f"{fault}. Use one spelling throughout", own)

    def _refuse_twin_numbers(self) -> None:
        spellings: dict[Decimal, Hashable] = {}
        twins = [
            (spellings[number], label)
            for label, number in self._numbers.items()
            if number is not None and spellings.setdefault(number, label) != label
        ]
        fractions = {float(number): label for number, label in spellings.items() if number % 1}
        for number, label in fractions.items():
            # A 32-bit 0.1 is not the 64-bit 0.1.
            if (narrow := float(np.float32(number))) != number and narrow in fractions:
                twins.append((label, fractions[narrow]))
        if twins:
            first, second = twins[0]
            raise LabelError(
                f"{quoted(first)} and {quoted(second)} may be one number or two labels. Use one spelling "
                f"and one precision throughout. {self.remedies.override}"
            )

    def _refuse_scores(self, name: str, others: list[Tally]) -> None:
        tally = self.tallies[name]
        fractions = self._fractions(tally)
        own = _alone({label: tally[label] for label in fractions}, others)
        unmatched = len(own) >= 3 and (
            len(own) == len(fractions) or 2 * sum(tally[label] for label in own) > sum(tally.values())
        )
        # Codes such as ICD-9's 250.1 are fractions too, but they are large and they recur across columns.
        if unmatched or (len(fractions) > _MOST_FRACTIONS and self._largest(fractions) <= 10):
            fault = f"looks like scores, not labels: it holds {listed(fractions, 3)}. Turn them into classes"
            raise self._error(name, f"{fault}, or {self.remedies.scores}", fractions)

    def _refuse_strangers(self, name: str, others: list[Tally]) -> None:
        tally = self.tallies[name]
        alone, rows = _alone(tally, others), sum(tally.values())
        if 2 * sum(tally[label] for label in alone) <= rows:
            return
        theirs = in_order(label for other in others for label in other)
        whole = self._whole(tally) if all(map(self._whole, others)) else {}
        if len(alone) >= 3 and rows >= _ENOUGH_ROWS:
            numbering = len(whole) == rows and max(whole) - min(whole) < rows
            # Wrong answers to sums are whole numbers that no other column holds.
            if len(alone) == len(tally) and whole:
                raise self._apart(name, theirs)
            if not whole or numbering or len(tally) > 10 * len(theirs):
                fault = (
                    "looks like ids, scores or free text, not labels: most of its rows hold values that the "
                    f"other columns never do, such as {listed(alone)}. They hold {listed(theirs)}"
                )
                raise self._error(name, fault, alone)
        # A model may give one answer throughout, and be wrong throughout.
        constant = len(tally) == 1 and (bool(whole) or len(others) == 1 or min(map(len, others)) == 1)
        if len(alone) == len(tally) and rows >= _ENOUGH_ROWS and not constant:
            raise self._apart(name, theirs)

    def _refuse_renaming(self, name: str, others: list[Tally]) -> None:
        """A column with a label of its own, and without one that all the others use, has renamed it."""
        tally = self.tallies[name]
        alone = [label for label in _alone(tally, others) if not self._looks_missing(label)]
        if not alone or len(tally) == 1:
            return
        if name == self.gold and min(map(len, others)) == 1 and self._whole(tally):
            return  # Against a constant baseline, a third class looks the same; `remarks` raises it.
        largest = max(others, key=lambda other: sum(other.values()))
        lacking = [label for label in largest if label not in tally and all(label in x for x in others)]
        own, theirs = _shares(tally, alone), _shares(largest, lacking)
        if own and theirs:
            mine, other = max(own.values()), max(theirs.values())
            if min(mine, other) >= _COMMON_SHARE or (len(lacking) <= 2 and 1 / 2 < mine / other < 2):
                fault = (
                    f"holds {listed(own)} and never {listed(theirs)}, and the other columns do the opposite"
                )
                raise self._error(name, f"{fault}. Use one spelling throughout", own)
        if sum(tally.values()) >= _ENOUGH_ROWS and _is_shifted(self._whole(tally), self._whole(largest)):
            fault = "seems to number the classes from a different start than the other columns"
            raise self._error(name, f"{fault}: only it holds {listed(alone)}. Use one numbering", alone)

    def _refuse_misspelt_gold(self) -> None:
        if self.gold is None or self.gold not in self.tallies or len(self._labels) > _MOST_CLOSED_CLASSES:
            return
        tally, others = self.tallies[self.gold], [x for key, x in self.tallies.items() if key != self.gold]
        words = {canonical(label): label for label in in_order(self._answers) if isinstance(label, str)}
        for label in _alone(tally, others):
            if isinstance(label, str) and not any(map(str.isdigit, label)):
                for word in get_close_matches(canonical(label), words, n=1, cutoff=0.75):
                    fault = (
                        f"holds {quoted(label)} ({counted(tally[label], 'row')}), which no other column does"
                    )
                    raise self._error(self.gold, f"{fault}, and is close to {quoted(words[word])}", [label])


def _is_closed(tally: Tally) -> bool:
    """Whether a column holds a few classes, each many times, and not open-ended answers."""
    return 1 < len(tally) <= min(_MOST_CLOSED_CLASSES, sum(tally.values()) / _ENOUGH_ROWS)


def _alone(tally: Tally, others: list[Tally]) -> list[Hashable]:
    return list(in_order(set(tally).difference(*others)))


def _shares(tally: Tally, labels: list[Hashable]) -> dict[Hashable, float]:
    """The share of the rows held by each of these labels, if it has enough rows to matter."""
    rows = sum(tally.values())
    return {label: tally[label] / rows for label in labels if tally[label] >= DECISIVE_ROWS}


def _is_shifted(ours: Mapping[int, int], theirs: Mapping[int, int]) -> bool:
    """Whether one column counts from 0 and the other from 1, and they agree better once that is undone."""
    if not (ours and theirs and {min(ours), min(theirs)} == {0, 1}):
        return False
    step, scale = min(ours) - min(theirs), sum(theirs.values()) / sum(ours.values())

    def overlap(shift: int) -> float:
        return sum(min(scale * rows, theirs.get(number - shift, 0)) for number, rows in ours.items())

    total = sum(theirs.values())
    return max(ours) - max(theirs) == step and total - overlap(step) < (total - overlap(0)) / 2
