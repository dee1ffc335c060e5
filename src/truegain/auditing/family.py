"""Candidates against one incumbent or bar, sharing the incumbent's grades."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from truegain.auditing.arguments import Labelled, Seed, by_name, group_rows
from truegain.auditing.contest import Duel
from truegain.auditing.design import Design, Scope
from truegain.auditing.findings import Parts, result_of, slices_of
from truegain.auditing.fixed_set import FixedSet
from truegain.auditing.grades import Grade, Question
from truegain.auditing.grading import Grading
from truegain.auditing.population_contest import PopulationContest
from truegain.auditing.result import AuditResult
from truegain.auditing.sample_contest import SampleContest
from truegain.auditing.sampling import audit_order, check_draws, key_of
from truegain.auditing.set_contest import SetContest
from truegain.auditing.strategy import STRATEGIES
from truegain.core.settings import setting
from truegain.core.slices import MOST_SLICES, Slice
from truegain.core.wording import listed, named

Preference = Literal["candidate", "incumbent", "tie", "cannot tell"]
Columns = tuple[ArrayLike | None, Mapping[str, ArrayLike | None]]


class Comparisons(Grading[Duel]):
    """What `Audit` and `AuditFamily` share: a duel for each candidate. The arguments are the family's."""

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
        if not isinstance(candidates, Mapping) or not candidates:
            raise ValueError("candidates must map at least one name to that candidate's scores")
        if scope not in ("population", "set"):
            raise ValueError(f"{setting('scope')} must be 'population' or 'set', got {scope!r}")
        if tolerance and scope != "set":
            raise ValueError(f"{setting('tolerance')} needs {setting('scope', 'set')}")
        if human_is_random and budget is not None and scope != "set":
            raise ValueError(
                f"{setting('human_is_random')} decides at once, so it takes no {setting('budget')}"
            )
        bar = incumbent if isinstance(incumbent, Real) else None
        question = Question(alpha, score_range, margin, tolerance, higher_is_better, bar)
        self._names = list(candidates)
        labels = (
            ["candidate"] if len(candidates) == 1 else [f"candidate {named(name)}" for name in candidates]
        )
        scores = dict(zip(labels, candidates.values(), strict=True))
        grades, absent = _by_system(human, self._names, "human"), _by_system(missing, self._names, "missing")
        same = by_name(identical, self._names, "identical")
        of_the_incumbent = grades["human (incumbent)"], absent["missing (incumbent)"], *same.values()
        if bar is not None and any(column is not None for column in of_the_incumbent):
            raise ValueError(
                "a bar has no answers: leave out identical, and the incumbent's part of human and missing"
            )
        design = Design(
            replace(question, alpha=question.alpha / len(candidates)),
            {"incumbent": incumbent, **scores} if bar is None else scores,
            human=grades,
            missing=absent,
            identical=same,
            clusters=clusters,
            scope=scope,
            random=bool(human_is_random),
            budget=budget,
            rng=rng,
            strategy=strategy,
        )
        if len(rows := design.book.contradicted):
            raise ValueError(f"human gives different grades to identical answers, at position {rows[0]}")
        whose = ["the candidate"] if len(labels) == 1 else labels
        super().__init__(
            design, _duels(design), ["the incumbent" if bar is None else "the bar", *whose], allow
        )
        self._parts = self._parts_of(by or {})

    def _record(
        self, item: Any, duel: Duel, incumbent: Grade | None, candidate: Grade | None, preference: str | None
    ) -> None:
        system, row, book = duel.candidate, self._ids.row(item), self._book
        if row not in duel.handed_out:
            whose = f" for {named(self._names[system - 1])}" if len(self._names) > 1 else ""
            raise ValueError(f"item {item} was not asked{whose}: answer only the items that next_items gives")
        grades = {side: grade for side, grade in ((0, incumbent), (system, candidate)) if grade is not None}
        lacking = [side for side in (0, system) if side not in grades and not book.known[side, row]]
        if preference is None:
            if not grades and not duel.wants(row):  # the verdict came earlier in the batch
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
        uses_each_grade = self._design.scope == "set" or self._design.random
        if book.question.bar is not None or (uses_each_grade and len(lacking) < 2):
            raise ValueError(
                f"item {item} needs a grade, not a preference, as one side of it has a grade already"
            )
        book.prefer(system, row, preference, item)
        return self._notice(row)

    def _result(self, contest: Duel) -> AuditResult:
        result = result_of(contest, self._design, self._parts, self._whose[contest.candidate].capitalize())
        return result.with_blockers(allow=self._allow)

    def _parts_of(self, by: Mapping[Hashable, ArrayLike]) -> Parts:
        if not isinstance(by, Mapping):
            raise ValueError("by must map a name to each column, as in {'topic': topics}")
        self._ids.check({f"by[{name!r}]": values for name, values in by.items()})
        rows = self._book.known.shape[1]
        parts = {name: group_rows(values, rows, f"by[{name!r}]") for name, values in by.items()}
        if (count := sum(len(values) for values, _ in parts.values())) > MOST_SLICES:
            raise ValueError(f"by makes {count:,} slices, and the limit is {MOST_SLICES:,}")
        return parts


class AuditFamily(Comparisons):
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

    def wanted(self, item: Any) -> tuple[str, ...]:
        """Return the candidates whose answer to an item is still to be compared with the incumbent's."""
        row = self._ids.row(item)
        return tuple(name for name, duel in zip(self._names, self._contests, strict=True) if duel.wants(row))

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
        self._record(item, self._duel(name), incumbent, candidate, preference)

    def results(self) -> dict[str, AuditResult]:
        """Return where each candidate stands."""
        return dict(zip(self._names, map(self._result, self._contests), strict=True))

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
        return slices_of(self._duel(name), self._parts_of(by))

    def _duel(self, name: str) -> Duel:
        if name not in self._names:
            raise ValueError(f"there is no candidate {name!r}, only {listed(self._names)}")
        return self._contests[self._names.index(name)]


def _duels(design: Design) -> list[Duel]:
    book, merits, seed, candidates = design.book, design.merits, design.seed, range(1, len(design.scores))
    if design.random and not all((book.sample([0, each]) & ~book.lost).any() for each in candidates):
        raise ValueError(f"{setting('human_is_random')} needs grades, and {setting('human')} gives none")
    if design.scope == "set":
        fixed_set = FixedSet(book, merits, seed, design.strategy, random=design.random)
        return [SetContest(fixed_set, each, design.budget) for each in candidates]
    keyed = design.random or STRATEGIES[design.strategy].keyed_order
    rows = audit_order(
        merits.shape[1], design.clusters, seed, key_of([each.T for each in merits]) if keyed else ""
    )
    ordered = [np.ascontiguousarray(each[rows].T) for each in merits]
    if design.random:
        return [SampleContest(book, each, (ordered[0], ordered[each]), rows) for each in candidates]
    draws, rule = check_draws(ordered, seed), STRATEGIES[design.strategy]
    return [
        PopulationContest(book, each, (ordered[0], ordered[each]), rows, draws, design.budget, rule)
        for each in candidates
    ]


def _by_system(pair: Any, names: Sequence[str], argument: str) -> Labelled:
    pair = (None, {}) if pair is None else pair
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise ValueError(
            f"{argument} must be a pair: the incumbent's column or None, and the candidates' by name"
        )
    return {f"{argument} (incumbent)": pair[0], **by_name(pair[1], names, argument)}
