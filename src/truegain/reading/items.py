"""From the files of an evaluation to items that every system ran, aligned by id."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.core.codes import means_by
from truegain.core.settings import setting
from truegain.core.wording import counted, listed
from truegain.reading.accounting import Account, grade_runs
from truegain.reading.alignment import Codes, check_criteria, check_questions, item_fields, join_ids, per_item
from truegain.reading.files import local_file
from truegain.reading.logs.formats import read_folder, read_log
from truegain.reading.request import Request
from truegain.reading.runs import Cells, Remarks, Runs, choose
from truegain.reading.score_columns import ScoreTable, blank, open_score_table
from truegain.reading.score_tables import read_table
from truegain.reading.slips import swapped_systems


@dataclass(frozen=True)
class SystemRuns:
    """One system's runs: the position of each one's item in `Items.all_ids`, its scores and its answer."""

    items: Codes
    scores: NDArray[np.float64]
    answers: Cells | None
    usable: NDArray[np.bool_]

    @cached_property
    def _order(self) -> tuple[Codes, Codes]:
        rows = np.flatnonzero(self.usable)
        rows = rows[self.items[rows].argsort(kind="stable")]
        return rows, self.items[rows]

    def answers_to(self, item: int) -> list[str | None]:
        rows, items = self._order
        start, stop = items.searchsorted([item, item + 1])
        return [] if self.answers is None else self.answers[rows[start:stop]].tolist()


@dataclass(frozen=True)
class Items:
    """S systems, the incumbent first, on the N items that all of them ran, with J judges' scores.

    Attributes:
        kind: "grades", "classes" (the answers are labels among `classes`) or "preferences".
        all_ids: Every id in any file. `all_fields` and `runs` cover these.
        shared: The positions in `all_ids` of the N items.
        questions: The text of each of the N items, if asked for and found; so too `references`.
        accounts: For each system, the runs that crashed, went ungraded or found no match.
        notes: Sentences on how the files were read.
        warnings: Sentences on what could overturn a verdict.
    """

    kind: str
    systems: tuple[str, ...]
    judges: tuple[str, ...]
    classes: tuple[str, ...]
    request: Request
    all_ids: Cells
    all_fields: dict[str, Cells]
    runs: tuple[SystemRuns, ...]
    shared: Codes
    questions: Cells | None
    references: Cells | None
    accounts: tuple[Account, ...]
    notes: list[str]
    warnings: list[str]

    @property
    def score_range(self) -> tuple[float, float]:
        return self.request.range

    @cached_property
    def ids(self) -> Cells:
        return self.all_ids[self.shared]

    @cached_property
    def scores(self) -> NDArray[np.float64]:
        """Shaped (S, N, J): the mean over an item's runs, or NaN where none has a grade."""
        scores = np.empty((len(self.systems), len(self.shared), len(self.judges)))
        for s, j in np.ndindex(len(self.systems), len(self.judges)):
            runs = self.runs[s]
            scores[s, :, j] = means_by(runs.items, runs.scores[:, j], len(self.all_ids))[self.shared]
        return scores

    @cached_property
    def columns(self) -> dict[str, Cells]:
        """The fields asked for as clusters or slices and, with `texts`, the others that could be slices."""
        return {name: values[self.shared] for name, values in self.all_fields.items()}

    @property
    def clusters(self) -> Cells | None:
        return None if self.request.cluster is None else self.columns[self.request.cluster]

    @property
    def slices(self) -> dict[str, Cells]:
        return {name: self.columns[name] for name in self.request.by}

    @property
    def has_answers(self) -> bool:
        return all(runs.answers is not None for runs in self.runs)

    def answers(self, system: int, item: int) -> list[str | None]:
        """The answer of each run on an item. None is a crash that counts as wrong."""
        return self.runs[system].answers_to(self.shared[item])

    def identical(self) -> NDArray[np.bool_]:
        """Shaped (S - 1, N): whether every run of a candidate and the incumbent gave the very same answer."""
        same = np.zeros((len(self.systems) - 1, len(self.all_ids)), bool)
        for s, candidate in enumerate(self.runs[1:] if self.has_answers else ()):
            pair: list[Any] = [self.runs[0], candidate]
            items = np.concatenate([runs.items[runs.usable] for runs in pair])
            answers = np.concatenate([runs.answers[runs.usable] for runs in pair])
            one = np.empty(len(self.all_ids), object)
            one[items] = answers
            same[s] = np.bincount(items[answers != one[items]], minlength=len(self.all_ids)) == 0
        return same[:, self.shared]


def read_items(paths: Sequence[str | os.PathLike[str]], **settings: Any) -> Items:
    """Read evaluation logs or tables of scores, the incumbent's first, and align them by id.

    Args:
        paths: A file or folder for each system, or one file that holds them all.
        **settings: The attributes of `truegain.reading.request.Request`.

    Returns:
        The items, with an account of every run.

    Raises:
        ValueError: If a file cannot be read or could be read in more than one way. The message says why.
    """
    request, remarks = Request(**settings), Remarks()
    # The files stay open, so that an error can name the line.
    with ExitStack() as stack:
        files = [_read(Path(path), request, remarks, stack, alone=len(paths) == 1) for path in paths]
        systems = [_with_ids(runs, request, remarks) for runs in _named(_select(files, request), request)]
        if not (request.names or request.systems):
            files_first = swapped_systems([runs.file for runs in systems])
            remarks.warnings += files_first or swapped_systems([runs.system for runs in systems])
        return _align(systems, request, remarks)


def _read(path: Path, request: Request, remarks: Remarks, stack: ExitStack, *, alone: bool) -> list[Runs]:
    if request.systems and not alone:
        raise ValueError(
            f"{setting('incumbent')} and {setting('candidate')} choose within one file. With several, the "
            f"first is the incumbent's, and {setting('names')} says what to call them"
        )
    if path.is_dir():
        systems = read_folder(path, request, remarks)
    else:
        file = stack.enter_context(local_file(path))
        if (logged := read_log(file.path, path, request, remarks)) is None:
            source = stack.enter_context(open_score_table(file, request))
            return read_table(ScoreTable(source, str(path), request), remarks, alone=alone)
        systems = logged
    if request.kind != "grades":
        raise ValueError(
            f"{path} is an evaluation log, so its judges are named with {setting('score', 'NAME')}"
        )
    return systems


def _select(files: list[list[Runs]], request: Request) -> list[Runs]:
    for systems in files:
        file, names = systems[0].file, [runs.system for runs in systems]
        if request.systems:
            return [systems[names.index(choose(file, "system", names, name, ""))] for name in request.systems]
        if len(systems) > 1:
            # The order inside a file does not say which system is in use.
            raise ValueError(
                f"{file} holds several systems: {', '.join(map(repr, names[:60]))}. Give that file alone, "
                f"with {setting('incumbent', 'NAME')} and {setting('candidate', 'NAME')}"
            )
    if len(files) < 2:
        raise ValueError(
            f"two systems are needed: give a file for each, or name their columns with "
            f"{setting('incumbent', 'NAME')} and {setting('candidate', 'NAME')}"
        )
    return [runs for (runs,) in files]


def _named(systems: list[Runs], request: Request) -> list[Runs]:
    if request.names and len(request.names) != len(systems):
        raise ValueError(
            f"{setting('names')} has {counted(len(request.names), 'name')} for {len(systems)} systems"
        )
    names = list(request.names or (runs.system for runs in systems))
    for marks in ([runs.file for runs in systems], range(1, len(systems) + 1)):
        uses = Counter(names)
        pairs = zip(names, marks, strict=True)
        names = [name if uses[name] == 1 or name == mark else f"{name} ({mark})" for name, mark in pairs]
    return [replace(runs, system=name) for runs, name in zip(systems, names, strict=True)]


def _with_ids(runs: Runs, request: Request, remarks: Remarks) -> Runs:
    if all(map(str.strip, runs.ids)):
        return runs
    nameless = blank(runs.ids)
    rows = counted(int(nameless.sum()), "row")
    if request.empty != "drop" or nameless.all():
        place = f", the first at {runs.place(int(nameless.argmax()))}" if runs.place else ""
        raise ValueError(
            f"{runs.file} has {rows} with no id{place}. Leave them out with {setting('empty', 'drop')}"
        )
    remarks.warnings.append(f"{runs.file}: dropped {rows} with no id.")
    return runs.only(~nameless)


def _align(systems: list[Runs], request: Request, remarks: Remarks) -> Items:
    ids, codes = join_ids(systems, remarks)
    present = np.array([np.bincount(items, minlength=len(ids)) > 0 for items in codes])
    for other, has in zip(systems[1:], present[1:], strict=True):
        if not (has & present[0]).any():
            raise ValueError(
                f"the files share no id: {systems[0].file} has {listed(ids[present[0]], 3)} and "
                f"{other.file} has {listed(ids[has], 3)}. Name a field that they share with "
                f"{setting('id', 'COL')}"
            )
    check_questions(ids, codes, systems, request, remarks)
    if not request.texts:
        check_criteria(codes, systems, remarks)
    fields = item_fields(ids, codes, systems, request)
    graded = grade_runs(systems, request, remarks)

    runs, accounts, everywhere = [], [], np.asarray(present.all(axis=0))
    complete = everywhere.copy()
    for system, items, part, has in zip(systems, codes, graded, present, strict=True):
        usable = ~part.crashed | (request.empty == "lowest")
        complete &= np.bincount(items[usable], minlength=len(ids)) > 0
        answers = None if system.answers is None else np.where(part.crashed, None, system.answers)  # type: ignore[call-overload]
        runs.append(SystemRuns(items, part.scores, answers, usable))
        counts = (int(rows.sum()) for rows in (part.crashed, part.ungraded, has & ~everywhere))
        accounts.append(Account(system.system, system.file, len(items), *counts))
    shared = np.flatnonzero(complete)

    def texts(columns: list[Cells | None]) -> Cells | None:
        values = per_item(len(ids), codes, columns)[shared] if request.texts else None
        return values if values is not None and (values != "").any() else None

    items_read = Items(
        kind=request.kind,
        systems=tuple(system.system for system in systems),
        judges=tuple(systems[0].scores),
        classes=remarks.classes,
        request=request,
        all_ids=ids,
        all_fields=fields,
        runs=tuple(runs),
        shared=shared,
        questions=texts([system.questions for system in systems]),
        references=texts([system.references for system in systems]),
        accounts=tuple(accounts),
        notes=remarks.notes,
        warnings=remarks.warnings,
    )
    if request.texts:
        _check_for_people(items_read, systems, everywhere)
    return items_read


def _check_for_people(items: Items, systems: list[Runs], everywhere: NDArray[np.bool_]) -> None:
    """People see only the shared items, and one reference for each."""
    if not items.has_answers:
        raise ValueError(
            f"{systems[0].file} has no answers to show. Name them with {setting('answer', 'COL')}"
        )
    if not len(items.shared):
        raise ValueError("no item has an answer from every system")
    if not everywhere.all():
        items.warnings.append(
            f"Left out {counted(int((~everywhere).sum()), 'item')} that not every system ran: "
            f"{listed(items.all_ids[~everywhere])}. The verdict does not cover them."
        )
    codes = [runs.items for runs in items.runs]
    expected = per_item(len(items.all_ids), codes, [system.references for system in systems])
    for system, positions in zip(systems, codes, strict=True):
        own = system.references
        if own is not None and (differs := (own != expected[positions]) & (own != "")).any():
            items.warnings.append(
                f"{system.file} has another reference for some ids, {system.first(differs)}. People will "
                "see only the first, which is unfair to that system if, say, its choices were shuffled."
            )
