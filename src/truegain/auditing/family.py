"""Several candidates against one incumbent or bar, sharing the incumbent's grades."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import replace
from itertools import zip_longest
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from truegain.auditing.comparison import Comparison
from truegain.auditing.contest import Contest
from truegain.auditing.design import Design, Scope
from truegain.auditing.findings import result_of
from truegain.auditing.pool import Grade, Seed, group_rows
from truegain.auditing.result import AuditResult
from truegain.auditing.sampling import Flags
from truegain.auditing.set_contest import SetContest
from truegain.core.checks import check_whole
from truegain.core.gate import Gate, checked_codes
from truegain.core.interval import Interval
from truegain.core.settings import setting
from truegain.core.slices import MOST_SLICES, Slice, slice_blockers
from truegain.core.wording import listed, named

Preference = Literal["candidate", "incumbent", "tie", "cannot tell"]
Columns = tuple[ArrayLike | None, Mapping[str, ArrayLike | None]]


class AuditFamily:
    """An audit of several candidates. The chance of certifying any of them falsely is at most ``alpha``.

    Each of the K candidates is audited at level ``alpha / K``. They share one order and one set of random
    draws, so they mostly want the same items, and the incumbent's answer to an item is graded once. The
    family is true only if every candidate is accepted.

    Args:
        incumbent: The judges' scores of the incumbent, or a bar, as for `Audit`.
        candidates: Each candidate's name and scores.
        budget: The most items to check for each candidate.
        human, missing: The incumbent's column or None, and a mapping from candidates' names to theirs.
        identical: For any of the candidates, where its answer is the same as the incumbent's.
        scope, human_is_random, alpha, margin, tolerance, score_range, higher_is_better: As for `Audit`.
        clusters, by, allow, rng, strategy: As for `Audit`.
    """

    def __init__(
        self,
        incumbent: ArrayLike,
        candidates: Mapping[str, ArrayLike],
        *,
        budget: int | None = None,
        scope: Scope = "population",
        human: Columns | None = None,
        human_is_random: bool = False,
        alpha: float = 0.05,
        margin: float = 0.0,
        tolerance: float = 0.0,
        score_range: tuple[float, float] = (0, 1),
        higher_is_better: bool = True,
        identical: Mapping[str, ArrayLike | None] | None = None,
        missing: Columns | None = None,
        clusters: ArrayLike | None = None,
        by: Mapping[Hashable, ArrayLike] | None = None,
        allow: str | Iterable[str] = (),
        rng: Seed | Literal["auto"] = "auto",
        strategy: str | None = None,
    ):
        self._allow = checked_codes(allow)
        self._design = design = Design(
            incumbent,
            candidates,
            budget=budget,
            scope=scope,
            human=human,
            human_is_random=human_is_random,
            alpha=alpha,
            margin=margin,
            tolerance=tolerance,
            score_range=score_range,
            higher_is_better=higher_is_better,
            identical=identical,
            missing=missing,
            clusters=clusters,
            rng=rng,
            strategy=strategy,
        )
        self._ids, self._book, self._budget = design.ids, design.book, design.budget
        self._parts = self._parts_of(by or {})
        self._contests = dict(zip(candidates, design.contests(), strict=True))
        whose = (
            ["the candidate"] if len(candidates) == 1 else [f"candidate {named(name)}" for name in candidates]
        )
        self._whose = ["the incumbent" if self._book.bar is None else "the bar", *whose]
        self._handed_out: dict[str, dict[int, None]] = {name: {} for name in candidates}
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
        return all(contest.finished for contest in self._contests.values())

    @property
    def labels(self) -> int:
        """The number of items on which a new grade or preference was recorded."""
        return len(self._labelled)

    @property
    def outstanding(self) -> np.ndarray:
        """The items handed out whose answers are still wanted."""
        waiting = (filter(self._contests[name].wants, rows) for name, rows in self._handed_out.items())
        return self._ids.items(self._in_order(waiting))

    @property
    def gate(self) -> Gate:
        """What decides whether to ship them all."""
        gates = [result.gate for result in self.results().values()]
        blockers = tuple(blocker for gate in gates for blocker in gate.blockers)
        return Gate(all(gate.shown for gate in gates), all(gate.finished for gate in gates), blockers)

    def __bool__(self) -> bool:
        """Whether every candidate is accepted."""
        return self.gate.accepted

    def next_items(self, n: int = 1, *, skip: Collection[Any] = ()) -> np.ndarray:
        """Return the first `n` items that any candidate wants answered, apart from those in `skip`."""
        n, skipped = check_whole(n, "n", least=1), set(map(self._ids.row, skip))
        rows = self._in_order(contest.next_rows(n, skipped) for contest in self._contests.values())[:n]
        for name, contest in self._contests.items():
            self._handed_out[name].update(dict.fromkeys(filter(contest.wants, rows)))
        return self._ids.items(rows)

    def wanted(self, item: Any) -> tuple[str, ...]:
        """Return the candidates whose answer to an item is still to be compared with the incumbent's."""
        row = self._ids.row(item)
        return tuple(name for name, contest in self._contests.items() if contest.wants(row))

    def ungraded(self, item: Any) -> tuple[int, ...]:
        """Return the systems whose answer to an item needs a grade, with the incumbent as 0."""
        row = self._ids.row(item)
        wanting = [contest.candidate for contest in self._contests.values() if contest.wants(row)]
        return tuple(system for system in (0, *wanting) if wanting and not self._book.known[system, row])

    def incumbent_grade(self, item: Any) -> Grade | None:
        """Return the grade already given to the incumbent's answer, if there is one."""
        return self._book.grade(0, self._ids.row(item))

    def record(
        self,
        item: Any,
        name: str,
        *,
        incumbent: Grade | None = None,
        candidate: Grade | None = None,
        preference: Preference | None = None,
    ) -> None:
        """Record an answer for one candidate, as `Audit.record` does. A known grade may be left out."""
        system, row, book = self._contest(name).candidate, self._ids.row(item), self._book
        if row not in self._handed_out[name]:
            whose = f" for {named(name)}" if len(self._contests) > 1 else ""
            raise ValueError(f"item {item} was not asked{whose}: answer only the items that next_items gives")
        grades = {side: grade for side, grade in ((0, incumbent), (system, candidate)) if grade is not None}
        lacking = [side for side in (0, system) if side not in grades and not book.known[side, row]]
        if preference is None:
            if not grades and not self._contests[name].wants(row):  # the verdict came earlier in the batch
                return None
            if lacking == [system]:
                raise ValueError(f"item {item} needs the grade candidate=")
            if lacking:
                raise ValueError(
                    f"item {item} needs both grades, incumbent= and candidate=, or else a preference="
                )
            return self.record_grades(item, grades)
        if grades:
            raise ValueError(f"item {item} needs either two grades or a preference, not both")
        if book.bar is not None or (self._design.needs_grades and len(lacking) < 2):
            raise ValueError(
                f"item {item} needs a grade, not a preference, as one side of it has a grade already"
            )
        book.prefer(system, row, preference, item)
        return self._notice(row)

    def record_grades(self, item: Any, grades: Mapping[int, Grade]) -> None:
        """Record grades by the systems' numbers, for any item. They count once a draw falls on it."""
        row = self._ids.row(item)
        if not set(grades) <= set(range(len(self._whose))):
            raise ValueError(f"the systems are numbered 0 to {len(self._contests)}, got {listed(grades)}")
        self._book.record(row, grades, self._whose, item)
        self._notice(row)

    def extend(self, budget: int) -> None:
        """Raise the total budget of each undecided candidate, as `Audit.extend` does."""
        budget = check_whole(budget, "budget", least=1)
        on_a_set = self._design.scope == "set"
        contests = [each for each in self._contests.values() if on_a_set or each.verdict == "undecided"]
        if not contests:
            raise ValueError("the audit has its verdict, so there is nothing to extend")
        if self._budget is None:
            raise ValueError("the audit has no budget, so there is nothing to extend")
        if budget <= self._budget:
            raise ValueError(
                f"budget is the new total, and must exceed the present {self._budget:,}; got {budget:,}"
            )
        if not on_a_set and not any(contest.may_go_on for contest in contests):
            raise ValueError(
                "the budget already covered every item, so only an audit of new items can settle it"
            )
        self._budget = budget
        for contest in contests:
            contest.extend(budget)

    def go_on(self) -> None:
        """Keep labelling after the verdict, as `Audit.go_on` does."""
        for contest in self._contests.values():
            if not isinstance(contest, SetContest):
                raise ValueError(f"only an audit with {setting('scope', 'set')} can go on after its verdict")
            contest.go_on()

    def results(self) -> dict[str, AuditResult]:
        """Return where each candidate stands."""
        return {name: self._result(name) for name in self._contests}

    def slices(self, name: str, by: Mapping[Hashable, ArrayLike]) -> dict[Hashable, tuple[Slice, ...]]:
        """Bound a candidate's gain on each part of the items.

        Args:
            name: The candidate.
            by: Named columns, chosen before seeing labels, each with one value for every item.

        Returns:
            For each column, a slice for each value; its ``n`` counts labels. The intervals of all slices,
            columns and candidates hold together with chance ``1 - 2 * alpha``, apart from the verdict's own
            error.
        """
        return self._slices(self._contest(name), self._parts_of(by))

    def _parts_of(
        self, by: Mapping[Hashable, ArrayLike]
    ) -> dict[Hashable, tuple[list[Hashable], np.ndarray]]:
        if not isinstance(by, Mapping):
            raise ValueError("by must map a name to each column, as in {'topic': topics}")
        columns = {f"by[{name!r}]": values for name, values in by.items()}
        self._ids.check(columns)
        rows = self._book.known.shape[1]
        parts = {
            name: group_rows(values, rows, label)
            for name, (label, values) in zip(by, columns.items(), strict=True)
        }
        if (count := sum(len(values) for values, _ in parts.values())) > MOST_SLICES:
            raise ValueError(f"by makes {count:,} slices, and the limit is {MOST_SLICES:,}")
        return parts

    def _slices(
        self, contest: Contest, parts: dict[Hashable, tuple[list[Hashable], np.ndarray]]
    ) -> dict[Hashable, tuple[Slice, ...]]:
        question, labelled = self._book.question, contest.counted_rows()
        count = sum(len(values) for values, _ in parts.values())
        confidence = 1 - 2 * question.alpha * len(self._contests)

        def bound(value: Hashable, members: Flags) -> Slice:
            low, high = (
                end * question.width for end in contest.bounds_within(members, question.alpha / count)
            )
            return Slice(value, int(members[labelled].sum()), Interval(low, high, confidence))

        return {
            column: tuple(bound(value, codes == code) for code, value in enumerate(values))
            for column, (values, codes) in parts.items()
        }

    def _result(self, name: str) -> AuditResult:
        contest = self._contests[name]
        result = result_of(contest, self._design)
        slices = self._slices(contest, self._parts) if self._parts else {}
        doubts = [
            blocker
            for column, parts in slices.items()
            for blocker in slice_blockers(
                parts,
                part=str(column),
                candidate=self._whose[contest.candidate].capitalize(),
                margin=result.margin,
            )
            if result.verdict == "better"
        ]
        return replace(result, slices=slices).with_blockers(doubts, allow=self._allow)

    def _in_order(self, queues: Iterable[Iterable[int]]) -> list[int]:
        """Merge the candidates' queues, so that none waits for the whole of another's."""
        rows = list(dict.fromkeys(row for turn in zip_longest(*queues) for row in turn if row is not None))
        first = next(iter(self._contests.values()))
        return sorted(rows, key=first.places.__getitem__) if isinstance(first, Comparison) else rows

    def _notice(self, row: int) -> None:
        if self._book.new[:, row].any():
            self._labelled.add(row)
        for contest in self._contests.values():
            contest.notice(row)

    def _contest(self, name: str) -> Contest:
        if name not in self._contests:
            raise ValueError(f"there is no candidate {name!r}, only {listed(self._contests)}")
        return self._contests[name]
