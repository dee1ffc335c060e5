"""Figures and tables of the certification chapter, and the simulations behind them."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from truegain.certification import examples
from truegain.certification.budgets import StrayWorld, record_law
from truegain.certification.certificate import Certificate
from truegain.certification.certify import bound_curve, certify_table
from truegain.certification.comparators import paired_agreement
from truegain.certification.hoeffding import HoeffdingRule
from truegain.certification.law import RecordLaw
from truegain.certification.releases import release_level
from truegain.certification.table import CountTable, Floats
from truegain.identification.channel import Channel, Population
from truegain.identification.examples import alarm, alarm_population, help_desk
from truegain.identification.worlds import World
from truegain.planning.exact_power import MOST_RECORDS_TO_SUM, acceptance_probability, negligible_for
from truegain.planning.power_guarantee import with_trained_witnesses
from truegain.publishing import style

_LINES = ((style.PAPER, "-"), (style.INK, "--"), (style.MUTED, ":"))


def witness_boxes(world: World, tables: Sequence[CountTable], alpha: float) -> Figure:
    """A binary world's compatible box, inside the witness boxes of samples of growing size."""
    titles = [f"{table.n:,} records" for table in tables]
    figure, panels = style.panels(titles, "$u_1$", "$u_0$", height=2.9, aspect="equal")
    law = world.observed
    # The classes' mass changes are opposite, so the gain is zero along a diagonal.
    crossing = law.proxy_gain / law.mass_change[1]
    for axes, table in zip(panels, tables, strict=True):
        axes.fill([crossing, 1, 1], [0, 0, 1 - crossing], color=style.FAINT, label="No gain")
        axes.fill(*_box(law.report_floor), color=style.REPORT, alpha=0.45, lw=0, label="Compatible box")
        witnessed = _box(HoeffdingRule(table, alpha).witness_bounds)
        axes.fill(*witnessed, fill=False, ec=style.PAPER, lw=1.6, zorder=3, label="Witness box")
        axes.plot(*world.channel.background_mass[::-1], "*", color=style.INK, ms=9, label="Actual channel")
        axes.set(xlim=(0, 1), ylim=(0, 1), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        axes.grid(False)
    return style.with_legend(figure)


def waterfall(certificate: Certificate, world: World) -> Figure:
    """The proxy gain, its two deductions, and what is left, beside the truth that it bounds."""
    proxy, bias, radius = (certificate.terms[name] for name in ("proxy_gain", "bias_allowance", "radius"))
    steps = {
        r"Proxy gain $\hat\Delta_Y$": (0, proxy, style.REPORT),
        "less the bias allowance": (proxy, -bias, style.MUTED),
        "less the radius": (proxy - bias, -radius, style.MUTED),
        "leaves the bound $L$": (0, certificate.bound, style.PAPER),
    }
    figure, axes = style.chart("Gain", height=2.7, rows=steps)
    for row, (start, length, colour) in enumerate(steps.values()):
        axes.barh(row, length, 0.62, left=start, color=colour)
        label = f"{length:+.3f}".replace("-", "−")
        ink = style.INK if colour == style.REPORT else "white"
        if abs(length) > 0.035:
            axes.text(start + length / 2, row, label, ha="center", va="center", color=ink, zorder=4)
        else:
            axes.text(max(start, start + length) + 0.003, row, label, va="center")
    axes.vlines(np.cumsum([proxy, -bias, -radius]), [0, 1, 2], [1, 2, 3], style.INK, lw=0.6, zorder=0.9)
    for value, name, dashes in (
        (world.channel.signal * world.true_gain, r"target $\rho\Delta$", "--"),
        (world.true_gain, r"true gain $\Delta$", "-"),
    ):
        axes.axvline(value, color=style.TRUTH, ls=dashes, lw=1.2, zorder=0.9)
        axes.text(value - 0.003, 3, name, color=style.TRUTH, ha="right", va="center")
    return figure


def bound_histograms(samples: Mapping[str, tuple[Sequence[CountTable], float]], alpha: float) -> Figure:
    """For each named world: its samples' plug-in numerators and bounds, and the gain that they aim at."""
    figure, panels = style.panels(samples, "Value in one sample", "Samples", height=2.7)
    for axes, (tables, target) in zip(panels, samples.values(), strict=True):
        bounds, estimates = [HoeffdingRule(one, alpha).bound(0) for one in tables], [*map(plug_in, tables)]
        edges = np.histogram_bin_edges([bounds, estimates], 45)
        axes.hist(bounds, edges, color=style.PAPER, label="The bound $L$")
        axes.hist(estimates, edges, color=style.REPORT, alpha=0.8, label="Plug-in numerator")
        axes.zero("x")
        axes.axvline(target, color=style.TRUTH, ls="--", label=r"Target $\rho\Delta$")
        axes.locator_params("x", nbins=4)
    return style.with_legend(figure)


def power_curve(law: RecordLaw, *, alpha: float, eta: float, enough: int | None, guaranteed: int) -> Figure:
    """The exact acceptance probability, against the size that Proposition 6 asks for.

    `enough` is None when the wanted power lies beyond the sizes that can be summed.
    """
    figure, axes = style.chart("Records $n$", "Probability of certifying", height=2.9, xscale="log")
    power = 1 - eta
    rise = np.append(np.geomspace(0.4, 1.3, 18), [1.6]) * (enough or MOST_RECORDS_TO_SUM)
    sizes = np.unique(np.minimum(rise, MOST_RECORDS_TO_SUM).astype(int)).tolist()
    chances = [acceptance_probability(law, n, alpha=alpha, negligible=negligible_for(power)) for n in sizes]
    axes.plot(sizes, chances, color=style.PAPER, label="Exact probability")
    if enough is not None:
        axes.plot(enough, power, "o", color=style.PAPER)
        axes.note(f"{enough:,} are\nenough", (enough, power), (7, -6), va="top")
    promised = ([guaranteed, guaranteed, 2.5 * guaranteed], [0, power, power])
    axes.plot(*promised, "--", color=style.INK, lw=1.3, label="The proposition's guarantee")
    axes.note(f"{guaranteed:,} are\nasked for", (guaranteed, power), (7, -6), va="top")
    axes.set(ylim=(-0.02, 1.03), xformat="{x:,.0f}")
    axes.xaxis.set(major_locator=LogLocator(subs=(1, 3)), minor_formatter="")
    return style.with_legend(figure)


def witness_race(alpha: float, rng: np.random.Generator) -> Figure:
    """The bound under three choices of witness, as the samples grow."""
    graded = examples.graded_alarm_law()
    everything = examples.graded_alarm_law(np.ones((4, 2), dtype=bool))
    sizes, sharp = [round(n) for n in np.geomspace(1e3, 1e8, 16)], graded.sharp_numerator
    laws: dict[str, Callable[[int], RecordLaw]] = {
        "Trained: the quietest level found": lambda n: with_trained_witnesses(graded, n, rng),
        "Default: the three lower levels": lambda _: graded,
        "All four levels": lambda _: everything,
    }
    figure, axes = style.chart("Records $n$", "The bound $L$", height=3.0, xscale="log")
    for (name, law), (colour, dashes) in zip(laws.items(), _LINES, strict=True):
        bounds = [HoeffdingRule(law(n).sample(n, rng), alpha).bound(0) for n in sizes]
        axes.plot(sizes, bounds, dashes, color=colour, marker="o", ms=3, label=name)
    axes.zero()
    axes.axhline(sharp, color=style.TRUTH, lw=1.1)
    axes.text(sizes[0], sharp + 0.003, "sharp numerator", color=style.TRUTH, va="bottom")
    axes.set_ylim(top=sharp + 0.03)
    return style.with_legend(figure, "lower right")


def sensitivity(tables: Mapping[str, CountTable], *, alpha: float, true_budget: float) -> Figure:
    """Each table's bound as the assumed budget grows. The last table's channel strays by `true_budget`."""
    figure, axes = style.chart(r"Assumed budget $\varepsilon$", r"The bound $L_\varepsilon$", height=3.1)
    budgets = np.linspace(0, 1.15 * true_budget, 30)
    for (name, table), (colour, dashes) in zip(tables.items(), _LINES, strict=False):
        bounds = bound_curve(table, budgets, alpha=alpha, method="hoeffding")
        axes.plot(budgets, bounds, dashes, color=colour, label=name)
        if (root := certify_table(table, alpha=alpha, method="hoeffding").epsilon_max) is not None:
            axes.plot(root, 0, "o", color=colour, mfc="white", ms=6, zorder=4)
    axes.zero()
    axes.axvline(true_budget, color=colour, lw=0.9)
    needed = "the budget that the\nuseless alarm's judge\nreally needs"
    axes.note(needed, (true_budget, axes.get_ylim()[1]), (-5, -7), ha="right", va="top", color=colour)
    axes.set(xlim=(0, budgets[-1]), xformat=style.PERCENT)
    return style.with_legend(figure, "lower left")


def error_spending(p_values: Floats, levels: Sequence[float], alpha: float) -> Figure:
    """The share of series that have accepted a useless release, from `p_values[series, release]`."""
    figure, axes = style.chart("Release $t$", "Chance of a false\nacceptance so far", height=2.8)
    releases = np.arange(1, len(levels) + 1)
    schedules = {r"Level $\alpha$ every time": [alpha] * len(levels), r"Level $\alpha / (t(t+1))$": levels}
    for (name, schedule), (colour, dashes) in zip(schedules.items(), _LINES, strict=False):
        fooled = np.logical_or.accumulate(p_values <= schedule, axis=1).mean(axis=0)
        axes.plot(releases, 1 - np.cumprod(np.subtract(1, schedule)), dashes, c=colour, lw=1.2, label=name)
        axes.plot(releases, fooled, "o", color=colour, ms=3.5)
    axes.limit(alpha, r"The allowance $\alpha$", ":")
    axes.set(ylim=(0, None), yformat=style.PERCENT)
    axes.locator_params("x", integer=True, steps=[1, 2, 5, 10])
    return style.with_legend(figure, "upper left")


def draw(law: RecordLaw, repetitions: int, rng: np.random.Generator) -> list[CountTable]:
    """Samples of ten thousand records."""
    return [law.sample(10_000, rng) for _ in range(repetitions)]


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


def plug_in(table: CountTable) -> float:
    """The numerator with each rate as seen, and no allowance for chance."""
    sizes, hits = table.region_counts()
    return float(table.proxy_gain - np.maximum(table.mass_change, 0) @ (hits / sizes))


def _box(caps: Floats) -> tuple[list[float], list[float]]:
    height, width = caps
    return [0, width, width, 0], [0, 0, height, height]
