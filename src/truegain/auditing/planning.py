"""The labels that an audit needs, found by simulating it on a model of how people will answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import ndtri, softmax

from truegain.auditing.arguments import ItemIds, Seed, number_within
from truegain.auditing.design import Design
from truegain.auditing.grades import Question
from truegain.auditing.sampling import Floats, audit_order
from truegain.auditing.simulation import Population, SimulatedAudits, simulate_audits, size_for_power
from truegain.core.checks import check_fraction, check_level
from truegain.core.gate import Gate
from truegain.core.results import Result
from truegain.core.summary import Summary
from truegain.core.wording import counted, percent

MOST_PLANNED = 5_000
_RUNS = 500
_MOST_ITEMS = 10_000  # an audit with no budget is simulated on no more than these
_ITEMS_PER_LABEL = 25  # beyond this, more judged items hardly lower the budget
_KINDS = 1_000  # items that stand for the judges' law
_LEVELS = np.linspace(-1, 1, 9)  # the judges' difference is rounded to these
_STEEPEST_TILT = 60.0


@dataclass(frozen=True)
class AuditPlan(Result):
    """The labels that an audit needs. It is a forecast: the audit's guarantee does not depend on it.

    Attributes:
        budget: The budget that gives the power wanted, or None if no budget up to ``most`` does.
        labels: The mean number of labels used, as most audits stop early.
        power: The simulated chance of certifying with that budget, or else with ``most``.
        gain: The true gain that was supposed.
        items: The number of independent items whose answers differ.
        most: The largest budget considered: all those items, or 5,000 if that is less.
        basis: What was assumed of the judge.
        power_without_budget: The simulated chance of certifying with no budget, on at most 10,000 items.
        labels_without_budget: The mean number of labels that this uses.
    """

    budget: int | None
    labels: float
    power: float
    gain: float
    items: int
    most: int
    basis: str
    power_without_budget: float
    labels_without_budget: float

    @property
    def gate(self) -> Gate:
        """Open if some budget gives the power wanted."""
        return Gate(self.budget is not None)

    def summary(self) -> Summary:
        """The plan in words."""
        chance = f"certifies a true gain of {self.gain:g} in about {self.power:.0%} of audits"
        if self.budget is not None:
            headline = f"Budget {counted(self.budget, 'label')}"
            statement = f"That budget {chance}, using {self.labels:,.0f} labels on average."
        elif self.most == self.items:
            headline = "These items are too few"
            statement = f"Checking all {counted(self.items, 'item')} whose answers differ {chance}."
        else:
            headline = f"More than {counted(self.most, 'label')} are needed"
            statement = f"That budget {chance}."
        statement += (
            f" With no budget, the chance is about {self.power_without_budget:.0%}, and the labels average "
            f"{self.labels_without_budget:,.0f}; but a tie then goes on until the items run out."
        )
        return Summary(headline, statement, assumptions=[self.basis])


def plan_audit(
    incumbent: ArrayLike,
    candidate: ArrayLike,
    *,
    gain: float,
    power: float = 0.8,
    alpha: float = 0.05,
    margin: float = 0.0,
    score_range: tuple[float, float] = (0, 1),
    identical: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    pilot: Mapping[Any, tuple[float, float]] | None = None,
    agreement: float = 0.8,
    rng: Seed = 0,
) -> AuditPlan:
    """Forecast the labels with which an audit of a population certifies a given gain, capped and not.

    Args:
        incumbent, candidate, alpha, margin, score_range, identical, clusters: As for `Audit`. For one of K
            candidates, give ``alpha / K``.
        gain: The true gain worth detecting, in the units of the grades.
        power: The chance wanted of certifying it.
        pilot: People's grades of some items, as ``{item: (incumbent's, candidate's)}``.
        agreement: The share of items on which people confirm the judge's difference. Elsewhere they are taken
            to differ from it by the whole range, which is pessimistic for fine grades. A pilot soon outweighs
            it.
        rng: The seed of the simulation.

    Returns:
        The budget, good to about a tenth if the model of the judge is right, or a finding that there is none.

    Notes:
        A budget chosen from a pilot depends on the pilot's items. For the guarantee to be exact, leave those
        items out of the audit.

    Examples:
        >>> import numpy as np
        >>> from truegain import plan_audit
        >>> old, new = np.random.default_rng(0).random((2, 100)) < 0.7  # the judge's scores
        >>> plan_audit(old, new, gain=0.02).summary().headline
        'These items are too few'
    """
    question = Question(alpha, score_range, margin)
    power, agreement = check_level(power, "power"), check_fraction(agreement, "agreement")
    gain = number_within(gain, "gain", -question.width, question.width)
    if gain <= -question.margin:
        raise ValueError(
            f"gain must exceed {0 - question.margin:g}, or there is nothing to certify; got {gain:g}"
        )
    if isinstance(incumbent, Real):
        raise ValueError(
            "incumbent must hold scores: there is no plan for a bar, and its audit needs no budget"
        )
    scores, none = {"incumbent": incumbent, "candidate": candidate}, dict.fromkeys(("old", "new"))
    design = Design(
        question,
        scores,
        human=none,
        missing=none,
        identical={"identical": identical},
        clusters=clusters,
        rng=rng,
    )
    (old, new), ids, same, seed = design.scores, design.ids, design.book.identical[1], design.seed
    order = audit_order(len(old), design.clusters, seed)
    rows = order[~same[order]]
    # Identical answers are left out, and the gain and margin are spread over the other items.
    scale = question.width * len(rows) / len(order)
    if abs(gain) >= scale:
        raise ValueError(
            f"a gain of {gain:g} is out of reach when {len(rows):,} of {len(order):,} answers differ"
        )

    seen = {row: x for row, x in _pilot_differences(pilot or {}, ids, question).items() if not same[row]}
    levels = _judged_levels(old, new, question)
    values, table = _answer_table(levels[list(seen)], np.array(list(seen.values())), agreement)
    kinds = rows[:_KINDS]
    chances = _tilt(table[levels[kinds]], values, gain / scale)
    kind, value = np.nonzero(chances)
    population = Population(
        old[kinds[kind]], new[kinds[kind]], values[value], chances[kind, value] / len(kinds)
    )
    generator = np.random.default_rng(seed)

    def simulate(budget: int | None) -> SimulatedAudits:
        return simulate_audits(
            population,
            items=min(len(rows), _MOST_ITEMS if budget is None else _ITEMS_PER_LABEL * budget),
            budget=budget,
            runs=_RUNS if (budget or len(rows)) < 1_000 else _RUNS // 2,
            alpha=question.alpha,
            margin=min(question.margin / scale, 0.99),
            rng=generator,
        )

    most = min(len(rows), MOST_PLANNED)
    start = 0.25 * ((ndtri(power) - ndtri(alpha)) * scale / (gain + question.margin)) ** 2
    budget = size_for_power(
        lambda size: simulate(size).better.mean(), start=start, most=most, power=power, alpha=alpha
    )
    # The search is noisy, and may end a little short.
    while (reached := float((audits := simulate(budget)).better.mean())) < power and budget < most:
        budget = min(budget + budget // 20 + 1, most)
    uncapped = simulate(None)
    basis = f"People confirm the judge's difference on about {percent(agreement)} of items."
    if seen:
        basis = f"People answer as they did on the pilot's {counted(len(seen), 'item')}."
    return AuditPlan(
        budget if reached >= power else None,
        float(audits.labels.mean()),
        reached,
        gain,
        len(rows),
        most,
        basis,
        float(uncapped.better.mean()),
        float(uncapped.labels.mean()),
    )


def _pilot_differences(
    pilot: Mapping[Any, tuple[float, float]], ids: ItemIds, question: Question
) -> dict[int, float]:
    if not isinstance(pilot, Mapping):
        raise ValueError("pilot must map each item to its two grades")
    differences: dict[int, float] = {}
    for item, grades in pilot.items():
        if np.shape(grades) != (2,):
            raise ValueError(f"pilot needs two grades for each item, got {item!r}: {grades!r}")
        old, new = (
            number_within(grade, f"a pilot grade for item {item}", question.low, question.high)
            for grade in grades
        )
        differences[ids.row(item)] = (new - old) / question.width
    return differences


def _judged_levels(old: Floats, new: Floats, question: Question) -> np.ndarray:
    """Return the index of the level nearest to the judges' mean difference on each row."""
    both = np.concatenate([old, new])
    top, bottom = np.fmax.reduce(both), np.fmin.reduce(both)
    widths = np.where((bottom < question.low) | (top > question.high), top - bottom, question.width)
    difference = np.nan_to_num((new - old) / np.where(widths > 0, widths, 1.0)).mean(axis=1)
    return np.rint((difference + 1) / 2 * (len(_LEVELS) - 1)).astype(np.intp)


def _answer_table(levels: np.ndarray, answers: Floats, agreement: float) -> tuple[Floats, Floats]:
    """Return the possible answers, and their weights at each of the judges' levels."""
    values = np.union1d(_LEVELS, np.round(answers, 2))
    distance = np.abs(values - _LEVELS[:, None])
    misses = np.isin(values, (-1, 0, 1)) * (distance >= 0.5) / np.maximum(distance, 0.5) ** 2
    agreement = min(max(agreement, 0.001), 0.999)  # every gain must stay possible
    table = agreement * (distance == 0) + (1 - agreement) * misses / misses.sum(axis=1, keepdims=True)
    if len(answers):
        counts = np.zeros_like(table)
        np.add.at(counts, (levels, np.searchsorted(values, np.round(answers, 2))), 1)
        # A level that the pilot hardly met borrows one label's worth from the whole pilot.
        table = counts + counts.sum(axis=0) / len(answers) + table / 2
    return values, table


def _tilt(weights: Floats, values: Floats, gain: float) -> Floats:
    """Return the chances of each item's answers nearest to `weights` whose overall mean is `gain`."""
    logs = np.log(weights, out=np.full_like(weights, -np.inf), where=weights > 0)

    def excess(slope: float) -> float:
        return (softmax(logs + slope * values, axis=1) @ values).mean() - gain

    if excess(-_STEEPEST_TILT) * excess(_STEEPEST_TILT) > 0:
        raise ValueError("gain is too near the largest possible to plan for")
    return softmax(logs + brentq(excess, -_STEEPEST_TILT, _STEEPEST_TILT) * values, axis=1)
