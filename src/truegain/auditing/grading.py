"""The loop that every audit shares: hand out items, take people's grades, and show them to the contests."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from truegain.auditing.contest import Contest
from truegain.auditing.design import Design
from truegain.auditing.grades import Grade
from truegain.core.checks import check_whole
from truegain.core.gate import Gate, checked_codes
from truegain.core.results import Result
from truegain.core.wording import listed

Kind = TypeVar("Kind", bound=Contest)


class Grading(ABC, Generic[Kind]):
    """The base of `Audit`, `AuditFamily` and `Ranking`. `whose` is what messages call each system."""

    def __init__(
        self, design: Design, contests: Sequence[Kind], whose: Sequence[str], allow: str | Iterable[str]
    ):
        self._design, self._ids, self._book, self._budget = design, design.ids, design.book, design.budget
        self._contests, self._whose, self._allow = contests, whose, checked_codes(allow)
        self._labelled: set[int] = set()

    @property
    def budget(self) -> int | None:
        """The most items to check for each candidate, if there is a limit."""
        return self._budget

    @property
    def seed(self) -> int:
        """The value of ``rng`` that replays this audit."""
        return self._design.seed

    @property
    def strategy(self) -> str:
        """The name and version of the rule that chooses items and bets."""
        return self._design.strategy

    @property
    def finished(self) -> bool:
        """Whether no more labels are wanted."""
        return all(contest.finished for contest in self._contests)

    @property
    def labels(self) -> int:
        """The number of items on which a new grade or preference was recorded."""
        return len(self._labelled)

    @property
    def outstanding(self) -> np.ndarray:
        """The items handed out whose answers are still wanted. The verdict waits for the first."""
        return self._ids.items(self._merged(filter(each.wants, each.handed_out) for each in self._contests))

    @property
    def gate(self) -> Gate:
        """What decides whether to ship. With several candidates, it needs them all."""
        gates = [self._result(contest).gate for contest in self._contests]
        blockers = tuple(blocker for gate in gates for blocker in gate.blockers)
        return Gate(all(gate.shown for gate in gates), all(gate.finished for gate in gates), blockers)

    def __bool__(self) -> bool:
        """Whether to ship, so that ``if audit:`` cannot pass a worse model."""
        return self.gate.accepted

    def next_items(self, n: int = 1, *, skip: Collection[Any] = ()) -> np.ndarray:
        """Return the next items to check.

        Args:
            n: The most to return. An item is returned again until it is answered.
            skip: Items to leave out for now, such as those that another labeller holds.

        Returns:
            Up to `n` items. With nothing skipped, there are none exactly when the audit is finished.
        """
        n, skipped = check_whole(n, "n", least=1), set(map(self._ids.row, skip))
        rows = self._merged(contest.next_rows(n, skipped) for contest in self._contests)[:n]
        for contest in self._contests:
            contest.handed_out.update(dict.fromkeys(filter(contest.wants, rows)))
        return self._ids.items(rows)

    def ungraded(self, item: Any) -> tuple[int, ...]:
        """Return the systems whose answers to an item need a grade, numbered from 0 in the order given."""
        row = self._ids.row(item)
        return self._book.ungraded(
            (s for each in self._contests if each.wants(row) for s in each.systems), row
        )

    def record_grades(self, item: Any, grades: Mapping[int, Grade]) -> None:
        """Record grades by the systems' numbers, for any item. They count once a draw falls on it."""
        row = self._ids.row(item)
        if not set(grades) <= set(range(len(self._whose))):
            raise ValueError(f"the systems are numbered 0 to {len(self._whose) - 1}, got {listed(grades)}")
        self._book.record(row, grades, self._whose, item)
        self._notice(row)

    def mark_crashes(self, crashed: ArrayLike) -> None:
        """Say which grades in ``human`` stand for crashes, by system and item. They show no earlier audit."""
        flags = np.asarray(crashed, bool)
        self._book.crashed[-len(flags) :] = flags

    def extend(self, budget: int) -> None:
        """Go on after "undecided" with a larger total budget, reusing the labels and within the same alpha.

        On a set this costs nothing. For a population, the audit starts over at twice the first budget, then
        four times, and so on, until `budget` is spent. A budget between two doublings cuts the last pass
        short, so prefer ``next_budget``. Each pass is stricter than the last, so it is better to set none.
        """
        budget = check_whole(budget, "budget", least=1)
        contests = [
            each for each in self._contests if self._design.scope == "set" or each.reason != "decided"
        ]
        if not contests:
            raise ValueError("the audit has its verdict, so there is nothing to extend")
        if self._budget is None:
            raise ValueError("the audit has no budget, so there is nothing to extend")
        if budget <= self._budget:
            raise ValueError(
                f"budget is the new total, and must exceed the present {self._budget:,}; got {budget:,}"
            )
        if not any(contest.may_go_on for contest in contests):
            raise ValueError(
                "the budget already covered every item, so only an audit of new items can settle it"
            )
        self._budget = budget
        for contest in contests:
            contest.extend(budget)

    def go_on(self) -> None:
        """On a set, keep asking for grades after the verdict. The intervals close on the exact values."""
        for contest in self._contests:
            contest.go_on()

    @abstractmethod
    def _result(self, contest: Kind) -> Result: ...

    def _merged(self, queues: Iterable[Iterable[int]]) -> list[int]:
        """Merge the contests' queues, so that none waits for the whole of another's."""
        rows = dict.fromkeys(row for turn in zip_longest(*queues) for row in turn if row is not None)
        return self._contests[0].in_order(list(rows))

    def _notice(self, row: int) -> None:
        if self._book.new[:, row].any():
            self._labelled.add(row)
        for contest in self._contests:
            contest.notice(row)
