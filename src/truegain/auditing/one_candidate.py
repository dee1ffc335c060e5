"""The audit of one candidate: the judge steers, and people decide."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from truegain.auditing.arguments import Seed
from truegain.auditing.design import Scope
from truegain.auditing.family import Columns, Comparisons, Preference
from truegain.auditing.grades import Grade
from truegain.auditing.result import AuditResult

_NAME = "candidate"

Pair = tuple[ArrayLike | None, ArrayLike | None]


class Audit(Comparisons):
    """Decide whether a candidate beats the incumbent, from a judge's scores and a few human checks.

    The judge steers which items people check, and its errors are corrected by their answers. If the candidate
    is no better, the chance of ever certifying it is at most ``alpha``: for any judge, at any sample size,
    however often the result is read and however far the budget is extended.

    Args:
        incumbent: The judges' scores of the incumbent's answers, shaped (items,) or (items, judges), on any
            scale, with NaN for missing. For a pairwise judge whose score p favours the candidate, give 1 - p.
            A single number is a bar, which the candidate's mean grade must beat.
        candidate: Their scores of the candidate's answers; p for a pairwise judge.
        budget: A cap on the items checked. Without one, it goes on until it knows or the items run out.
        scope: ``"population"`` asks about items like these. ``"set"`` asks what people would say if they
            graded all of these items, which holds even for a candidate that was tuned on them.
        human: Grades that exist, as (the incumbent's, the candidate's), with NaN where there is none; against
            a bar, the candidate's alone will do. However they were chosen, they save labels and bias nothing.
        human_is_random: Whether those items are a random sample, of a size fixed in advance. It then decides
            at once. A sample that the scores show to be picked is the blocker ``not-random``.
        alpha: The chance of a false "better", and separately that of a false "worse".
        margin: A loss that is tolerated, in the units of the grades. "Better" then means a gain above
            -margin.
        tolerance: On a set, stop once the two are shown to differ by no more than this.
        score_range: The lowest and highest grade that a person can give.
        higher_is_better: False if grades and scores count something bad, such as unsafe answers. A bar is
            then a ceiling.
        identical: True where the two answers are the same. Those items are never asked.
        missing: True where a system gave no answer, as (the incumbent's, the candidate's). Such an answer
            counts as "cannot tell".
        clusters: An id for each row, if rows depend on one another, as do questions on one passage or
            repeated runs of one item. For a population, one random row of each cluster is used, so each
            cluster counts equally. On a set every row counts once.
        by: Named columns to slice by. A slice shown worse blocks acceptance.
        allow: The codes of blockers that you have settled.
        rng: The seed. The same scores, seed and answers give the same audit on any platform. By default it
            is 0; but on a set with no judge it is drawn afresh, or each new model would get the same order.
        strategy: The name and version of the rule that chooses items and bets; by default the newest.

    Notes:
        For a population, the items must be independent draws from it. Which items are asked does not depend
        on the answers, so neither batches nor the order of answering can change the verdict.

        Items are named by position, or by id if the scores have a pandas index of their own.

    See Also:
        `AuditFamily` for several candidates, and `plan_audit` for the labels to expect.

    References:
        Csillag, Struchiner and Goedert (2025), "Prediction-powered e-values", arXiv:2502.04294.
        Voráček and Orabona (2025), "STaR-Bets", arXiv:2505.22422.

    Examples:
        >>> import numpy as np
        >>> from truegain import Audit
        >>> rng = np.random.default_rng(0)
        >>> old, new = rng.random(2000) < 0.6, rng.random(2000) < 0.8  # what people would say
        >>> audit = Audit(old ^ (rng.random(2000) < 0.1), new ^ (rng.random(2000) < 0.1))
        >>> while len(items := audit.next_items(10)):
        ...     for item in items:
        ...         audit.record(item, incumbent=old[item], candidate=new[item])
        ...
        >>> audit.result().verdict
        'better'

        Three unsafe answers in a random sample of 450, against a ceiling of 2%:

        >>> unsafe = np.arange(450) < 3
        >>> bool(Audit(0.02, np.zeros(450), human=unsafe, human_is_random=True, higher_is_better=False))
        True
    """

    def __init__(
        self,
        incumbent: ArrayLike,
        candidate: ArrayLike,
        *,
        budget: int | None = None,
        scope: Scope = "population",
        human: Pair | ArrayLike | None = None,
        human_is_random: bool = False,
        alpha: float = 0.05,
        margin: float = 0.0,
        tolerance: float = 0.0,
        score_range: tuple[float, float] = (0, 1),
        higher_is_better: bool = True,
        identical: ArrayLike | None = None,
        missing: Pair | ArrayLike | None = None,
        clusters: ArrayLike | None = None,
        by: Mapping[Hashable, ArrayLike] | None = None,
        allow: str | Iterable[str] = (),
        rng: Seed | Literal["auto"] = "auto",
        strategy: str | None = None,
    ):
        super().__init__(
            incumbent,
            {_NAME: candidate},
            budget=budget,
            scope=scope,
            human=_as_columns(human, "human", isinstance(incumbent, Real)),
            human_is_random=human_is_random,
            alpha=alpha,
            margin=margin,
            tolerance=tolerance,
            score_range=score_range,
            higher_is_better=higher_is_better,
            identical={_NAME: identical},
            missing=_as_columns(missing, "missing", isinstance(incumbent, Real)),
            clusters=clusters,
            by=by,
            allow=allow,
            rng=rng,
            strategy=strategy,
        )

    def wanted(self, item: Any) -> tuple[str, ...]:
        """Return which of ``"incumbent"`` and ``"candidate"`` still need a grade on an item."""
        return tuple(("incumbent", _NAME)[system] for system in self.ungraded(item))

    def record(
        self,
        item: Any,
        *,
        incumbent: Grade | None = None,
        candidate: Grade | None = None,
        preference: Preference | None = None,
    ) -> None:
        """Record a person's answer: grades, or a preference. Items may be answered in any order.

        Args:
            item: One that `next_items` gave.
            incumbent: The grade of the incumbent's answer, or ``"cannot tell"``, which counts against
                whichever verdict is claimed. A grade that is known may be left out.
            candidate: The grade of the candidate's, likewise.
            preference: ``"candidate"``, ``"incumbent"``, ``"tie"`` or ``"cannot tell"``. A win counts as the
                whole width of ``score_range``, so an audit takes grades or preferences, never both.

        Raises:
            ValueError: If a grade is out of range, the item was not asked, or it already has a different
                answer. The audit is then unchanged.
        """
        self._record(item, self._contests[0], incumbent, candidate, preference)

    def result(self) -> AuditResult:
        """Return the verdict so far, the interval for the gain, and what was learned about the judges."""
        return self._result(self._contests[0])


def _as_columns(columns: Any, name: str, against_a_bar: bool) -> Columns | None:
    if columns is None:
        return None
    is_pair = isinstance(columns, tuple | list | np.ndarray) and len(columns) == 2
    if is_pair and (not against_a_bar or any(map(np.ndim, columns))):
        return columns[0], {_NAME: columns[1]}
    if against_a_bar:
        return None, {_NAME: columns}
    raise ValueError(
        f"{name} must be a pair of columns, the incumbent's and the candidate's; either may be None"
    )
