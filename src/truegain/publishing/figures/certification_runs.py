"""The simulations behind the figures and tables of the certification chapter."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from truegain.certification import examples
from truegain.certification.budgets import StrayWorld, record_law
from truegain.certification.comparators import paired_agreement
from truegain.certification.hoeffding import HoeffdingRule
from truegain.certification.law import RecordLaw
from truegain.certification.releases import release_level
from truegain.certification.table import CountTable, Floats
from truegain.identification.channel import Channel, Population
from truegain.identification.examples import alarm, alarm_population, help_desk
from truegain.planning.power_guarantee import with_trained_witnesses

_RECORDS = 10_000


def draw(law: RecordLaw, repetitions: int, rng: np.random.Generator) -> list[CountTable]:
    """Samples of ten thousand records."""
    return [law.sample(_RECORDS, rng) for _ in range(repetitions)]


def estimates_and_bounds(tables: Sequence[CountTable], alpha: float) -> tuple[Floats, Floats]:
    """Each sample's plug-in numerator, and its bound by the paper's certificate."""
    return np.array([*map(_plug_in, tables)]), np.array([_bound(table, alpha) for table in tables])


def acceptance_rates(
    verdicts: Callable[[CountTable], Mapping[str, bool]],
    useless: Sequence[CountTable],
    useful: Sequence[CountTable],
    rng: np.random.Generator,
) -> pd.DataFrame:
    """How often each rule accepts on the two alarms' samples, and on as many from two more worlds."""
    desk, world = help_desk(), alarm()
    mirrored = Population([0.5, 0.5], world.population.truth_law, [1, 0], [0, 1])
    both_ways = record_law(mirrored, world.channel, examples.OPPOSITE_BIT)
    contests = (
        ("Help desk", desk.true_gain, draw(record_law(desk.population, desk.channel), len(useful), rng)),
        ("Useless alarm", alarm_population(quiet=0.0, ringing=0.5).true_gain, useless),
        ("Alarm", world.true_gain, useful),
        ("Alarm, both ways", mirrored.true_gain, draw(both_ways, len(useful), rng)),
    )
    return pd.DataFrame(
        {"World": name, "True gain": gain, **pd.DataFrame(map(verdicts, tables)).mean()}
        for name, gain, tables in contests
    )


def bounds_by_witness(
    alpha: float, rng: np.random.Generator
) -> tuple[list[int], dict[str, list[float]], float]:
    """Sample sizes, the bound at each under three choices of witness, and the sharp numerator."""
    graded = examples.graded_alarm_law()
    everything = examples.graded_alarm_law(np.ones((4, 2), dtype=bool))
    sizes = [round(n) for n in np.geomspace(1e3, 1e8, 16)]
    laws: dict[str, Callable[[int], RecordLaw]] = {
        "Trained: the quietest level found": lambda n: with_trained_witnesses(graded, n, rng),
        "Default: the three lower levels": lambda _: graded,
        "All four levels": lambda _: everything,
    }
    bounds = {name: [_bound(law(n).sample(n, rng), alpha) for n in sizes] for name, law in laws.items()}
    return sizes, bounds, graded.sharp_numerator


def twin_worlds(*worlds: StrayWorld) -> pd.DataFrame:
    """Binary worlds whose judges depend on the history, with a row for each history."""
    return pd.DataFrame(
        {
            "True gain": world.true_gain,
            "Bit $h$": history,
            "$p_1(h)$": world.population.truth_law[history, 1],
            "Says 1 if $Z = 0$": world.channels[history, 0, 1],
            "Says 1 if $Z = 1$": world.channels[history, 1, 1],
            "$q_1(h)$": world.law.report_law[history, 1],
        }
        for world in worlds
        for history in (0, 1)
    )


def useless_releases(series: int, alpha: float, rng: np.random.Generator) -> tuple[Floats, list[float]]:
    """The p-values of twenty releases without a gain in each series, and the level of each release."""
    fair = record_law(alarm_population(ringing=0.5), Channel(0.8, [0.5, 0.5]))
    levels = [release_level(alpha, release) for release in range(1, 21)]
    p_values = [
        [paired_agreement(one).p_value for one in draw(fair, len(levels), rng)] for _ in range(series)
    ]
    return np.array(p_values), levels


def _bound(table: CountTable, alpha: float) -> float:
    return HoeffdingRule(table, alpha).bound(0)


def _plug_in(table: CountTable) -> float:
    sizes, hits = table.region_counts()
    return float(table.proxy_gain - np.maximum(table.mass_change, 0) @ (hits / sizes))
