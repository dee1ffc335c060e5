"""The state of an audit, worked out by replaying its file."""

import copy
import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from truegain.auditing import AuditFamily, Ranking
from truegain.evidence.audit_contents import CANNOT_TELL, Grade
from truegain.evidence.audit_design import Design
from truegain.evidence.audit_file import AuditFile, Event

SHEET_SEAT = "sheet"


class Task(NamedTuple):
    """The answers of `systems` to the item in `row`. A `second` grading only checks the first."""

    row: int
    systems: tuple[int, ...]
    second: bool = False


@dataclass(frozen=True)
class Hold:
    """A task is with the browser or sheet `seat`, last heard from at `at`."""

    seat: str
    at: float


@dataclass(frozen=True)
class Answer:
    """`picks` is what was chosen on the card, and `grades` what each system got by it, if anything.

    Version 1 wrote "cannot tell" as no `picks` at all, with grades that tie.
    """

    who: str
    seat: str
    at: float
    picks: list[int | None] | None
    grades: list[Grade | None]


@dataclass(frozen=True)
class Graded:
    """One grade of one answer. A grade that existed at the start has no `who` or `at`."""

    row: int
    system: int
    grade: Grade
    who: str = ""
    at: float | None = None
    second: bool = False


class Answers:
    """Who holds and who has answered what, as far as event number `until` if that is given.

    An answer is *pending* while it can be undone, and counts only once it is *final*. So neither the verdict
    nor the moment of stopping can depend on an answer that might yet change.
    """

    def __init__(self, file: AuditFile, until: int | None = None) -> None:
        self.file, self.settings = file, file.settings
        self.last: Event | None = None
        self.holds: dict[Task, Hold] = {}
        self.handed_out: dict[Task, None] = {}
        self.pending: dict[Task, Answer] = {}
        self.final: dict[Task, Answer] = {}
        self.undone: set[tuple[str, Task]] = set()
        self._final_by_row = defaultdict[int, list[Task]](list)
        self.catch_up(until)

    @property
    def answered(self) -> int:
        """The number of items with an answer."""
        return len(self._final_by_row.keys() | {task.row for task in self.pending})

    @property
    def tied(self) -> int:
        """The number of "cannot tell" answers that version 1 counted as ties."""
        return sum(answer.picks is None for answer in self.final.values())

    def answer_to(self, task: Task) -> Answer | None:
        """The answer, pending or final, that has graded any of what `task` asks about."""
        for other in chain(self._final_by_row.get(task.row, ()), self.pending):
            answer = self.final.get(other) or self.pending[other]
            if (other.row, other.second) == (task.row, task.second) and any(
                answer.grades[system] is not None for system in task.systems
            ):
                return answer
        return None

    def catch_up(self, until: int | None = None) -> None:
        """Apply the events added since the last call, by this process or another."""
        for event in self.file.events(after=self.last):
            if until is None or event.number <= until:
                self._apply(event)
                self.last = event

    def _apply(self, event: Event) -> None:
        details, tasks = event.details, self._tasks(event.details)
        match event.kind:
            case "held":
                if (seat := details["seat"]) != SHEET_SEAT:  # A browser shows one item at a time.
                    self.holds = {task: hold for task, hold in self.holds.items() if hold.seat != seat}
                self.holds |= dict.fromkeys(tasks, Hold(seat, event.at))
                self.handed_out |= dict.fromkeys(tasks)
            case "released":
                for task in tasks:
                    self.holds.pop(task, None)
            case "answered":
                self.holds.pop(tasks[0], None)
                self.undone.discard((details["seat"], tasks[0]))
                self.pending[tasks[0]] = Answer(
                    event.who, details["seat"], event.at, details["picks"], details["grades"]
                )
            case "undone":
                self.undone.add((self.pending.pop(tasks[0]).seat, tasks[0]))
            case "settled":
                for task in tasks:
                    self.final[task] = self.pending.pop(task)
                    self._final_by_row[task.row].append(task)
                    self._count(task)
            case "extended":
                self._extend(details["budget"])
            case "token":  # Version 1 kept the page's token here.
                pass
            case _:
                raise ValueError(f"{self.file.path}: event {event.number} needs a newer truegain")

    def _tasks(self, details: dict[str, Any]) -> list[Task]:
        if "tasks" in details:
            return [Task(row, tuple(systems), second) for row, systems, second in details["tasks"]]
        rows = [details["row"]] if "row" in details else details.get("rows", ())  # as version 1 wrote them
        return [Task(row, tuple(range(len(self.settings.systems)))) for row in rows]

    def _count(self, task: Task) -> None:
        """Called when an answer becomes final."""

    def _extend(self, budget: int | None) -> None:
        """Called when the budget is raised or, with None, when labelling goes on after the verdict."""


class AuditState(Answers):
    """The answers, and what the statistics make of them.

    With `untied`, a "cannot tell" that version 1 counted as a tie is counted as it is today.
    """

    def __init__(self, file: AuditFile, until: int | None = None, *, untied: bool = False) -> None:
        self.design = Design(file.settings, file.items())
        self.engine = self.design.begin(version=file.version)
        self.going_on, self._untied = False, untied
        self._trial: AuditFamily | Ranking | None = None
        self._seconds: dict[Task, None] = {}
        super().__init__(file, until)

    @property
    def finished(self) -> bool:
        """Whether the verdict needs no more grades. Second gradings may still be wanted."""
        return self.engine.finished

    @property
    def decided(self) -> bool:
        if isinstance(self.engine, AuditFamily):
            return all(result.verdict != "undecided" for result in self.engine.results().values())
        return self.engine.result().accepted

    @property
    def can_go_on(self) -> bool:
        """Whether a fixed set has its verdict, and items left that would narrow the interval."""
        if self.settings.scope != "set" or self.going_on or not self.finished:
            return False
        if self._trial is None:
            self._trial = copy.deepcopy(self.engine)
            self._trial.go_on()
        return not self._trial.finished

    @property
    def most_items(self) -> int:
        """The most items that people may be asked about."""
        items, budget = len(self.design.ids), self.engine.budget
        shares = 1 if self.settings.best else len(self.settings.candidates)
        return max(items if budget is None else min(items, budget * shares), self.answered)

    def wanted(self, n: int, *, skip: Collection[Task] = ()) -> list[Task]:
        """The first `n` tasks that the verdict needs, apart from those on the items of `skip`."""
        busy = [task.row for task in chain(skip, self.pending) if not task.second]
        return [self._task(row) for row in self.engine.next_items(n, skip=busy).tolist()]

    def wanted_again(self) -> list[Task]:
        """The tasks that a second person is still to grade."""
        return [task for task in self._seconds if task not in self.pending]

    def wants(self, task: Task) -> bool:
        if self.answer_to(task):
            return False
        return task in self._seconds if task.second else bool(self.engine.ungraded(task.row))

    def behind_a_gap(self) -> int:
        """How many final answers were handed out after the item that the verdict is waiting for."""
        order = [task for task in self.handed_out if not task.second]
        first = [task for task in self.wanted(1) if task in self.handed_out]
        return sum(task in self.final for task in order[order.index(first[0]) :]) if first else 0

    def grades(self) -> Iterator[Graded]:
        """Every grade: those that existed at the start, and then each final one."""
        for row, grades in self.design.earlier.items():
            yield from (Graded(row, s, grade) for s, grade in enumerate(grades) if grade is not None)
        for task, answer in self.final.items():
            for system, grade in enumerate(answer.grades):
                if grade is not None and (task.second or not self._known(task.row, system)):
                    given = CANNOT_TELL if answer.picks is None else grade
                    yield Graded(task.row, system, given, answer.who, answer.at, task.second)

    def _task(self, row: int) -> Task:
        if self.file.version == 1 or self.settings.ask != "grade":
            return Task(row, tuple(s for s, gone in enumerate(self.design.absent[:, row]) if not gone))
        return Task(row, tuple(system - self.design.shift for system in self.engine.ungraded(row)))

    def _known(self, row: int, system: int) -> bool:
        earlier = self.design.earlier.get(row)
        return bool(self.design.missing[system, row] or (earlier and earlier[system] is not None))

    def _count(self, task: Task) -> None:
        if task.second:
            self._seconds.pop(task, None)
            return
        answer = self.final[task]
        untie = self._untied and answer.picks is None
        grades = {
            system + self.design.shift: CANNOT_TELL if untie else grade
            for system, grade in enumerate(answer.grades)
            if grade is not None and not self._known(task.row, system)
        }
        self.engine.record_grades(task.row, grades)
        self._trial = None
        # Which items are graded twice is fixed at the start, whatever the first grade turns out to be.
        draw = hashlib.sha256(f"{self.settings.seed} overlap {task.row}".encode()).digest()[:6]
        if int.from_bytes(draw) < self.settings.overlap * 256**6:
            self._seconds[task._replace(second=True)] = None

    def _extend(self, budget: int | None) -> None:
        self._trial = None
        if budget is None:
            self.engine.go_on()
            self.going_on = True
        else:
            # Counted another way, the audit may have had its verdict by then, or no item left.
            with suppress(ValueError) if self._untied else nullcontext():
                self.engine.extend(budget)
