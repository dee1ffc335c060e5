"""Handing an audit's items to labellers and taking their answers, from any number of processes."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any, Self

from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import named
from truegain.evidence.audit_file import AuditFile
from truegain.evidence.audit_state import SHEET_SEAT, AuditState, Task
from truegain.labelling.blinding import Picks, grades_from, task_key

UNDO_SECONDS = 60
# How long an item stays with someone who has gone quiet: normally, and when others have nothing left to do.
PAGE_HOLD_SECONDS = 180
IDLE_HOLD_SECONDS = 30
SHEET_HOLD_SECONDS = 24 * 3600


class Desk:
    """An open audit. A *seat* is one browser; all sheets share `SHEET_SEAT`.

    Whatever changes the audit is called inside `with desk.turn():`.
    """

    def __init__(self, path: Path, clock: Callable[[], float] = time.time) -> None:
        self.file, self.settings = (file := AuditFile(path)), file.settings
        self._clock, self._lock = clock, RLock()
        self._tasks: dict[str, Task] = {}
        self._unsaved = False
        try:
            self.state = AuditState(file)
        except ValueError:
            file.close()
            raise

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Act on the latest state, with every other thread and process kept out. All is saved, or nothing."""
        with self._lock:
            with self.file.writing():
                if self._unsaved:  # The last turn failed, and the state ran ahead of the file.
                    self.state, self._unsaved = AuditState(self.file), False
                self.state.catch_up()
                self._end_undo()
                yield
            self._unsaved = False

    def settle_overdue(self) -> None:
        """Make final the answers that can no longer be undone, if there are any and the file allows it."""
        if self.state.pending and self.file.writable:
            with self.turn():
                pass

    def task_of(self, key: str) -> Task | None:
        """The task that was handed out under `key`."""
        if key not in self._tasks:
            known = set(self._tasks.values())
            self._tasks |= {task_key(self.file, t): t for t in self.state.handed_out if t not in known}
        return self._tasks.get(key)

    def deal(self, seat: str, who: str) -> Task | None:
        """The task for a browser to show: the one it has, or else the first that nobody is working on."""
        state = self.state
        tasks = [task for task, hold in state.holds.items() if hold.seat == seat and state.wants(task)]
        tasks = [task for task in tasks if not self.gave_first(task, who, seat)]
        for page, sheet in ((PAGE_HOLD_SECONDS, SHEET_HOLD_SECONDS), (IDLE_HOLD_SECONDS, 0)):
            if not tasks:
                taken = self._taken(page=page, sheet=sheet)
                again = (task for task in state.wanted_again() if task not in taken)
                tasks = [t for t in again if not self.gave_first(t, who, seat)] or state.wanted(1, skip=taken)
        self._add_about(tasks[:1], who, "held", seat=seat)
        return tasks[0] if tasks else None

    def deal_sheet(self, n: int, *, second: bool = False) -> list[Task]:
        """Up to `n` tasks for a sheet. Those on other sheets are dealt again only when no others are left."""
        taken = self._taken(page=PAGE_HOLD_SECONDS, sheet=SHEET_HOLD_SECONDS)
        if second:
            again = self.state.wanted_again()
            tasks = ([task for task in again if task not in taken] or again)[:n]
        else:
            tasks = self.state.wanted(n, skip=taken) or self.state.wanted(n)
        self._add_about(tasks, "", "held", seat=SHEET_SEAT)
        return tasks

    def lend(self, seat: str, n: int) -> list[Task]:
        """Up to `n` tasks for a program, which is given the same ones until it answers them."""
        holds = self.state.holds
        taken = self._taken(page=IDLE_HOLD_SECONDS, sheet=0)
        tasks = self.state.wanted(n, skip=[t for t in taken if holds[t].seat != seat]) or self.state.wanted(n)
        self._add_about(tasks, "", "held", seat=seat)
        return tasks

    def gave_first(self, task: Task, who: str, seat: str = SHEET_SEAT) -> bool:
        """Whether `task` is a second grading, and this person or browser gave the first."""
        first = self.state.final.get(task._replace(second=False)) if task.second else None
        return first is not None and (
            canonical(first.who) == canonical(who) or first.seat == seat != SHEET_SEAT
        )

    def on_sheets(self) -> list[Task]:
        """The wanted tasks that are out on a sheet."""
        holds = self.state.holds.items()
        return [task for task, hold in holds if hold.seat == SHEET_SEAT and self.state.wants(task)]

    def release(self, tasks: Sequence[Task]) -> None:
        """Let others have these tasks. An answer from the sheet that they were on is still taken."""
        self._add_about(tasks, "", "released")

    def keep(self, seat: str, who: str, task: Task) -> None:
        """Note that a labeller is still reading an item, unless it has been handed on."""
        if (hold := self.state.holds.get(task)) and hold.seat == seat:
            self._add_about([task], who, "held", seat=seat)

    def answer(self, seat: str, who: str, task: Task, picks: Picks) -> bool:
        """Store a browser's answer, and make its previous one final. False if the task had another answer."""
        grades = grades_from(self.file, task, picks)
        if earlier := self.state.answer_to(task):
            return (earlier.seat, earlier.picks) == (seat, list(picks))  # A request may be sent twice.
        if self.gave_first(task, who, seat):
            return False
        self.settle(seat)
        self._add_about([task], who, "answered", seat=seat, picks=picks, grades=grades)
        self._end_undo()
        return True

    def answer_sheet(self, answers: Mapping[Task, tuple[str, Picks]]) -> None:
        """Store who picked what for tasks with no answer yet. These are final at once."""
        for task, (who, picks) in answers.items():
            if self.gave_first(task, who):
                raise ValueError(
                    f"{named(who)} gave the first grade of an item here, so someone else must give the "
                    f"second. Say who did with {setting('who', 'NAME')}. Nothing was loaded"
                )
            if not self.state.answer_to(task):
                grades = grades_from(self.file, task, picks)
                self._add_about([task], who, "answered", seat=SHEET_SEAT, picks=picks, grades=grades)
                self.settle(SHEET_SEAT)

    def undoable(self, seat: str) -> Task | None:
        """The task whose answer this seat can still take back."""
        return next(iter(self._pending(seat)), None)

    def undo_seconds(self, seat: str) -> float:
        """How much longer this seat's last answer can be undone."""
        task = self.undoable(seat)
        return 0 if task is None else max(UNDO_SECONDS - self._age(self.state.pending[task].at), 0.001)

    def undo(self, seat: str, who: str, task: Task) -> bool:
        """Take back this seat's answer and give it the task again. False if the answer stands.

        Asking again gives the same reply, so a page that lost the first one can learn what happened.
        """
        if task == self.undoable(seat):
            self._add_about([task], who, "undone")
            self._add_about([task], who, "held", seat=seat)
        return (seat, task) in self.state.undone

    def settle(self, seat: str | None = None) -> None:
        """Make the pending answers of one seat final, or those of all."""
        self._add_about(self._pending(seat), "", "settled")

    def extend(self, budget: int) -> None:
        self.settle()
        self._add("", "extended", budget=budget)

    def go_on(self) -> None:
        """Keep labelling a fixed set after its verdict, to narrow the interval."""
        self.settle()
        self._add("", "extended", budget=None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self.file.close()

    def _add(self, who: str, kind: str, **details: Any) -> None:
        self._unsaved = True
        self.file.append(self._clock(), who, kind, details)
        self.state.catch_up()

    def _add_about(self, tasks: Sequence[Task], who: str, kind: str, **details: Any) -> None:
        if tasks:
            self._add(who, kind, tasks=tasks, **details)

    def _age(self, at: float) -> float:
        # A file from a machine whose clock is ahead must not hold things up.
        return abs(self._clock() - at)

    def _pending(self, seat: str | None) -> list[Task]:
        return [task for task, answer in self.state.pending.items() if seat in (None, answer.seat)]

    def _end_undo(self) -> None:
        pending = self.state.pending.items()
        self._add_about(
            [task for task, answer in pending if self._age(answer.at) >= UNDO_SECONDS], "", "settled"
        )
        if self.state.finished:  # A second grading changes no verdict, so it keeps its time.
            self._add_about([task for task in self.state.pending if not task.second], "", "settled")

    def _taken(self, *, page: float, sheet: float) -> set[Task]:
        return {
            task
            for task, hold in self.state.holds.items()
            if self._age(hold.at) < (sheet if hold.seat == SHEET_SEAT else page)
        }
