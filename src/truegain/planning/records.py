"""How many records a certificate will need."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from truegain.certification.assumptions import list_assumptions
from truegain.certification.certificate import describe_test
from truegain.certification.certify import make_rule
from truegain.certification.diagnosis import round_up
from truegain.certification.law import RecordLaw
from truegain.certification.margin import estimate_margin
from truegain.certification.table import CountTable
from truegain.certification.tabulation import tabulate
from truegain.core.checks import check_fraction, check_level, check_whole
from truegain.core.gate import Gate
from truegain.core.results import Result
from truegain.core.settings import setting
from truegain.core.summary import Summary
from truegain.core.wording import percent
from truegain.planning.power import records_for_power

MAX_PLANNED_CLASSES = 50
_AGREED_ACCURACY = 0.95


@dataclass(frozen=True)
class Plan(Result):
    """An estimate, by simulation, of the records needed. It is false if no number would do.

    Attributes:
        records: The records needed for the wanted power; None if no number would do.
        clusters: For a clustered pilot, the clusters that hold about that many records.
        plausible_records: For a pilot, the answer with its margin one standard error higher and lower. The
            second is None if that margin is not positive.
        margin: The gain in agreement that is left after the worst bias that the witnesses allow.
        power: The wanted probability of certifying.
        alpha: The level planned for.
        epsilon: The budget planned for.
        method: The method planned for.
        assumptions: The conditions behind the estimate, as sentences.
        notes: What the check of a pilot's labels noticed.
    """

    records: int | None
    clusters: int | None
    plausible_records: tuple[int, int | None] | None
    margin: float
    power: float
    alpha: float
    epsilon: float
    method: str
    assumptions: tuple[str, ...]
    notes: tuple[str, ...] = ()

    @property
    def gate(self) -> Gate:
        """A plan ships nothing, so its gate asks only whether some number of records is expected to do."""
        return Gate(self.records is not None)

    def summary(self) -> Summary:
        """The plan in words."""
        if self.records is None:
            headline = "No number of noisy labels is expected to do"
            statement = "No number of records will do: no gain is left once the judge's bias is allowed for."
            next_step = "Gold labels on the disagreements can settle it."
        else:
            headline = f"About {self.records:,} records"
            clusters = "" if self.clusters is None else f", in {self.clusters:,} clusters,"
            statement = (
                f"That many records with noisy labels{clusters} give a chance of {percent(self.power)} to "
                "certify the candidate, under the assumptions below."
            )
            next_step = f"Collect that many fresh records, and test once, stating {setting('epsilon')}."
        facts = []
        if self.plausible_records is not None:
            fewest, most = self.plausible_records
            upper = "no number at all" if most is None else f"{most:,}"
            facts.append(("Range", f"{fewest:,} to {upper}, within one standard error of the pilot"))
        facts.append(("Test", describe_test(self.method, self.alpha, self.epsilon)))
        statement += " This is an estimate, not a guarantee."
        notes = [*self.notes, *(blocker.message for blocker in self.blockers)]
        return Summary(
            headline, statement, facts, notes=notes, assumptions=self.assumptions, next_step=next_step
        )


def upgrade_law(
    disagreement: float, noise: float, *, win_rate: float = 0.7, n_classes: int = 2, lean: float | None = None
) -> RecordLaw:
    """A model upgrade with balanced classes, whose changes run evenly between all pairs of classes.

    Where the policies agree they are right 95% of the time. Where they differ, the candidate is right with
    probability `win_rate` and the incumbent otherwise. A share `noise` of the reports comes from a background
    that puts `lean` on class 0 (by default, its even share).
    """
    disagreement, win_rate = (
        check_fraction(disagreement, "disagreement"),
        check_fraction(win_rate, "win_rate"),
    )
    noise, size = check_fraction(noise, "noise"), check_whole(n_classes, "n_classes", least=2)
    if size > MAX_PLANNED_CLASSES:
        raise ValueError(
            f"n_classes must be at most {MAX_PLANNED_CLASSES}, got {size}; plan from a pilot instead"
        )
    lean = 1 / size if lean is None else check_fraction(lean, "lean")
    incumbent, candidate = np.divmod(np.arange(size**2), size)
    agree, one_hot = incumbent == candidate, np.eye(size)
    agreed = _AGREED_ACCURACY * one_hot + (1 - _AGREED_ACCURACY) * (1 - one_hot) / (size - 1)
    contested = win_rate * one_hot[candidate] + (1 - win_rate) * one_hot[incumbent]
    truth_law = np.where(agree[:, None], agreed[candidate], contested)
    background = np.array([lean] + [(1 - lean) / (size - 1)] * (size - 1))
    history_mass = np.where(agree, (1 - disagreement) / size, disagreement / (size * (size - 1)))
    return RecordLaw(history_mass, (1 - noise) * truth_law + noise * background, incumbent, candidate)


def plan(
    *,
    disagreement: float,
    noise: float,
    win_rate: float = 0.7,
    n_classes: int = 2,
    power: float = 0.8,
    alpha: float = 0.05,
    epsilon: float = 0.0,
    method: str = "betting",
    rng: np.random.Generator | int = 0,
) -> Plan:
    """Estimate the records needed to certify an upgrade, from assumed disagreement and noise.

    Args:
        disagreement: The share of items on which the policies differ.
        noise: The share of reports that are drawn at random, whatever the truth. With two classes,
            half of these are right by luck, so reports that are wrong 15% of the time have a noise of 0.3.
        win_rate: How often the candidate is the right one where the policies differ.
        n_classes: The number of classes, at most 50.
        power: The wanted probability of certifying.
        alpha: The level, as in ``certify``.
        epsilon: The budget, as in ``certify``.
        method: The method, as in ``certify``.
        rng: A seed or generator for the simulation.

    Returns:
        A ``Plan``, which is false if no number of records would do.

    Notes:
        The test is run on simulated samples of growing size. The classes are taken to be balanced, and the
        changes to run evenly between them.

    See Also:
        ``plan_from_pilot``: The same from records like your own.

    Examples:
        >>> from truegain import plan
        >>> print(1_000 < plan(disagreement=0.05, noise=0.3).records < 5_000)
        True
    """
    law = upgrade_law(disagreement, noise, win_rate=win_rate, n_classes=n_classes)
    scenario = (
        f"The policies differ on {percent(disagreement)} of items, where the candidate is right "
        f"{percent(win_rate)} of the time and the incumbent otherwise. {percent(noise)} of reports are "
        f"random. The {n_classes} classes are balanced and the changes run evenly between them; changes in "
        "one direction need more records, so plan those from a pilot."
    )
    population = law.exact_table
    return _plan(population, law.sample, scenario, power, alpha, epsilon, method, rng, is_pilot=False)


def plan_from_pilot(
    incumbent: Any,
    candidate: Any,
    report: Any,
    *,
    witnesses: Mapping[Any, Any] | None = None,
    counts: Any = None,
    classes: Any = None,
    clusters: Any = None,
    power: float = 0.8,
    alpha: float = 0.05,
    epsilon: float = 0.0,
    method: str = "betting",
    rng: np.random.Generator | int = 0,
) -> Plan:
    """Estimate the size of a fresh sample that would certify the candidate, by resampling a pilot.

    Args:
        incumbent: The incumbent's prediction for each record of the pilot.
        candidate: The candidate's prediction for each record.
        report: The noisy label of each record.
        witnesses: The witness regions, as in ``certify``.
        counts: A whole-number frequency for each row.
        classes: The label set. By default it is the labels seen.
        clusters: A cluster for each row, as in ``certify``.
        power: The wanted probability of certifying.
        alpha: The level, as in ``certify``.
        epsilon: The budget, as in ``certify``.
        method: The method, as in ``certify``.
        rng: A seed or generator for the resampling.

    Returns:
        A ``Plan``, which is false if no number of records would do.

    Notes:
        The pilot is taken as the population, so a small one gives a rough answer: see the plan's
        ``plausible_records``. Leave the pilot out of the sample that you then test.

    See Also:
        ``plan``: The same without a pilot.

    References:
        Efron and Tibshirani (1993), *An Introduction to the Bootstrap*.

    Examples:
        >>> from truegain import plan_from_pilot
        >>> pilot = [0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1]
        >>> print(plan_from_pilot(*pilot, counts=[69, 31, 21, 79]).records > 200)
        True
    """
    pilot = tabulate(
        incumbent, candidate, report, witnesses=witnesses, counts=counts, classes=classes, clusters=clusters
    )

    def resample(units: int, generator: np.random.Generator) -> CountTable:
        return pilot.resampled(generator.multinomial(units, pilot.unit_counts / pilot.units))

    scenario = f"The new records are a fresh sample that resembles the pilot of {pilot.n:,}."
    return _plan(pilot, resample, scenario, power, alpha, epsilon, method, rng, is_pilot=True)


def _plan(
    population: CountTable,
    sample: Callable[[int, np.random.Generator], CountTable],
    scenario: str,
    power: float,
    alpha: float,
    epsilon: float,
    method: str,
    rng: np.random.Generator | int,
    *,
    is_pilot: bool,
) -> Plan:
    power, epsilon = check_level(power, "power"), check_fraction(epsilon)
    rule, estimate = make_rule(population, alpha, method), estimate_margin(population, epsilon)
    clustered = population.clusters is not None
    units = None
    if estimate.margin > 1e-12:
        units = records_for_power(
            lambda n, generator: rule.on(sample(n, generator)).evidence(epsilon) > 0,
            power=power,
            rng=rng,
            start=12 * (estimate.spread / estimate.margin) ** 2,
            trials=int(np.clip(2e7 / len(population.counts), 40, 2000)),
        )
    records = plausible = None
    if units is not None:
        records = round_up(units * population.n / population.units, 3)
        if is_pilot:
            error = estimate.spread / math.sqrt(population.units) / estimate.margin
            most = round_up(records / (1 - error) ** 2) if error < 1 else None
            plausible = (round_up(records / (1 + error) ** 2), most)
    return Plan(
        records=records,
        clusters=round_up(units, 3) if clustered and units is not None else None,
        plausible_records=plausible,
        margin=estimate.margin,
        power=power,
        alpha=rule.alpha,
        epsilon=epsilon,
        method=method,
        assumptions=(scenario, *list_assumptions(epsilon, clustered=clustered)),
        notes=population.notes,
        blockers=population.blockers,
    )
