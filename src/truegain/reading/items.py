"""From the files or frames of an evaluation to one table of item × system × judge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.core.codes import means_by
from truegain.core.gate import Blocker
from truegain.core.settings import setting
from truegain.core.transcript import Response
from truegain.reading import dependence, fairness
from truegain.reading.alignment import Joined, join
from truegain.reading.class_labels import score_classes
from truegain.reading.direction import check_human_direction, higher_is_better
from truegain.reading.files import several
from truegain.reading.gaps import Account, Graded, grade_runs, settle_gaps
from truegain.reading.human import human_grades
from truegain.reading.request import Request
from truegain.reading.runs import Cells, Codes, Doubt, LazyCells, Mask, Remarks, Runs
from truegain.reading.systems import open_systems, with_names


@dataclass(frozen=True)
class SystemRuns:
    """One system's runs: the position of each one's item in `Items.ids`, and all else that is known of it."""

    items: Codes
    scores: NDArray[np.float64]
    answers: Cells | None
    explanations: list[Cells | None]
    human: Cells | None

    @cached_property
    def _order(self) -> tuple[Codes, Codes]:
        rows = self.items.argsort(kind="stable")
        return rows, self.items[rows]

    def rows_of(self, item: int) -> Codes:
        rows, items = self._order
        start, stop = items.searchsorted([item, item + 1])
        return rows[start:stop]


@dataclass(frozen=True)
class Items:
    """S systems, the incumbent first, on the N items that any of them ran, with J judges' scores.

    Attributes:
        logged_names: What the files call the systems, which `names` may have replaced.
        lazy_ids: The same as `ids`, for code that may never need to read them.
        classes: The labels, if the answers are classes.
        higher_is_better: The direction of the scores, which are handed on as they were written.
        ran: Shaped (S, N). False where a system has no run of an item, or one that was dropped.
        clusters: Each item's cluster, if asked for. So too `slices`, by the name of their column.
        questions: Each item's text, if asked for and found. So too `references`.
        accounts: For each system, the runs that crashed, went ungraded or found no match.
        notes: Sentences on how the files were read.
        blockers: What could overturn a verdict.
        doubts: For those blockers that can be worked out both ways, the other way.
        exported: The rows of `audit export` among people's grades, which only an audit can match.
    """

    request: Request
    systems: tuple[str, ...]
    logged_names: tuple[str, ...]
    judges: tuple[str, ...]
    classes: tuple[str, ...]
    higher_is_better: bool
    lazy_ids: LazyCells
    runs: tuple[SystemRuns, ...]
    ran: Mask
    clusters: Cells | None
    slices: dict[str, Cells]
    questions: Cells | None
    references: Cells | None
    accounts: tuple[Account, ...]
    notes: list[str]
    blockers: list[Blocker]
    doubts: dict[Blocker, Doubt]
    exported: list[dict[str, str]]

    @property
    def ids(self) -> Cells:
        """The N ids, in order of appearance."""
        return np.asarray(self.lazy_ids)

    @property
    def kind(self) -> str:
        """One of "grades", "classes" and "preferences"."""
        return self.request.kind

    @property
    def score_range(self) -> tuple[float, float]:
        return self.request.range

    @cached_property
    def scores(self) -> NDArray[np.float64]:
        """Shaped (S, N, J): the mean over an item's runs, or NaN where none has a grade."""
        scores = np.empty((len(self.systems), len(self.ids), len(self.judges)))
        for s, j in np.ndindex(len(self.systems), len(self.judges)):
            scores[s, :, j] = means_by(self.runs[s].items, self.runs[s].scores[:, j], len(self.ids))
        return scores

    def answers(self, system: int, item: int) -> list[Response | None]:
        """What a system did in each run of an item. None is a crash that counts as wrong."""
        runs = self.runs[system]
        return [] if runs.answers is None else runs.answers[self._rows(system, item)].tolist()

    def explanations(self, system: int, item: int) -> list[list[str]]:
        """For each of those runs, the reason that each judge gave."""
        columns = self.runs[system].explanations
        return [["" if by is None else by[row] for by in columns] for row in self._rows(system, item)]

    def human(self, system: int, item: int) -> list[str]:
        """For each of those runs, the grade that a person gave, as it was written, or else ""."""
        grades = self.runs[system].human
        return ["" if grades is None else grades[row] for row in self._rows(system, item)]

    def _rows(self, system: int, item: int) -> list[int]:
        return self.runs[system].rows_of(item).tolist() if self.ran[system, item] else []


def read_items(paths: Any, **settings: Any) -> Items:
    """Read evaluation logs, tables or data frames of scores, the incumbent's first, and align them by id.

    Args:
        paths: A file, folder or frame for each system, as a list or by name; or one that holds them all.
        **settings: The attributes of `truegain.reading.request.Request`.

    Returns:
        The items, with an account of every run.

    Raises:
        ValueError: If a file cannot be read or could be read in more than one way. The message says why.
    """
    if isinstance(paths, Mapping):
        settings["names"], paths = settings.get("names") or list(paths), list(paths.values())
    request, remarks = Request(**settings), Remarks()
    request.check()
    # The files stay open, so that an error can name the line.
    with open_systems(several(paths), request, remarks) as found:
        systems = with_names(found, request)
        if request.labels:
            systems = score_classes(systems, request, remarks)
        joined = join(systems, request, remarks)
        return _items(joined, tuple(runs.system for runs in found), request, remarks)


def _items(joined: Joined, logged_names: tuple[str, ...], request: Request, remarks: Remarks) -> Items:
    systems, judges = joined.systems, tuple(joined.systems[0].scores)
    fairness.check_measured_alike(joined, request, remarks)
    fairness.check_questions(joined, remarks, refuse=True)
    groups = {name: joined.field(name, complete=name == request.cluster) for name in request.groups}
    graded = grade_runs(joined, request)
    rises = higher_is_better(systems, request, remarks)
    settle_gaps(joined, graded, request, remarks, rises)
    fairness.check_equal_answers(joined, graded, rises, remarks)
    dependence.check_independence(joined, graded, groups.get(request.cluster or ""), request, remarks)
    questions, references = (
        joined.texts([getattr(runs, name) for runs in systems]) for name in ("questions", "references")
    )
    answers = [_answers(runs, part, request) for runs, part in zip(systems, graded, strict=True)]
    human = human_grades(joined, answers, {"question": questions, "reference": references}, request, remarks)
    check_human_direction(human, request, rises, bool(judges))
    ran, runs, accounts = joined.present.copy(), [], []
    for s, (system, items, part) in enumerate(zip(systems, joined.codes, graded, strict=True)):
        ran[s, items[part.crashed & (request.empty != "lowest")]] = False
        explanations = [system.explanations.get(judge) if request.texts else None for judge in judges]
        runs.append(SystemRuns(items, part.scores, answers[s], explanations, human[s]))
        gaps = (part.crashed, part.ungraded, joined.present[s] & ~joined.present.all(axis=0))
        accounts.append(Account(system.system, system.file, len(items), *(int(gap.sum()) for gap in gaps)))
    return Items(
        request=request,
        systems=tuple(system.system for system in systems),
        logged_names=logged_names,
        judges=judges,
        classes=remarks.classes,
        higher_is_better=rises,
        lazy_ids=joined.ids,
        runs=tuple(runs),
        ran=ran,
        clusters=None if request.cluster is None else groups[request.cluster],
        slices={name: groups[name] for name in request.by},
        questions=questions,
        references=references,
        accounts=tuple(accounts),
        notes=remarks.notes,
        blockers=list(dict.fromkeys(remarks.blockers)),
        doubts=remarks.doubts,
        exported=remarks.exported,
    )


def _answers(runs: Runs, graded: Graded, request: Request) -> Cells | None:
    if not request.texts:
        return None
    if runs.answers is None:
        raise ValueError(f"{runs.file} has no answers to show. Name them with {setting('answer', 'COL')}")
    answers: Sequence[Any] = [
        None if crashed else Response(answer) if isinstance(answer, str) else answer
        for answer, crashed in zip(runs.answers, graded.crashed.tolist(), strict=True)
    ]
    return np.fromiter(answers, object)
