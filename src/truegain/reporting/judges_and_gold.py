"""What a table's report adds to a verdict: the judges beside the gold labels, and the cost of their bias."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from truegain.certification.certificate import Certificate, judge_table
from truegain.certification.certify import make_rule
from truegain.certification.table import CountTable
from truegain.core.summary import Bar, IntervalChart, SensitivityChart, Summary
from truegain.core.wording import named, percent
from truegain.gold.certificate import GoldCertificate
from truegain.gold.channel import ChannelCheck
from truegain.planning.gold_power import gold_labels_needed

# Each point solves a certificate, which is slow on the many cells of a clustered table.
_CURVE_POINTS, _CURVE_POINTS_IF_LARGE, _LARGE_TABLE = 33, 7, 10_000


def beside_gold(
    summary: Summary,
    gold: GoldCertificate,
    judges: Mapping[str, Certificate],
    channels: Mapping[str, ChannelCheck],
) -> Summary:
    """A gold verdict's summary, with what each judge finds alone and whether the gold contradicts it."""
    if gold.verdict == "undecided" and gold.wins > gold.losses and not summary.next_step:
        summary = replace(summary, next_step=_how_to_settle(gold))
    if not judges:
        return summary
    bars = [Bar("From the gold labels", gold.interval)]
    for judge, one in judges.items():
        if channels[judge].contradicted:
            bars.append(Bar(f"From {named(judge)} alone, which gold contradicts", one.interval, "doubted"))
        else:
            bars.append(Bar(f"From {named(judge)} alone, if it is unbiased", one.interval, "noisy"))
    checks = [f"{named(judge)}: {check}" for judge, check in channels.items()]
    return replace(
        summary,
        notes=[*checks, *(note for note in summary.notes if note != str(gold.channel))],
        tables=[*summary.tables, judge_table(judges, "Without the gold labels (not used for the verdict)")],
        charts=[IntervalChart(bars)],
    )


def _how_to_settle(gold: GoldCertificate) -> str:
    size, decisive = "more disagreements", gold.wins + gold.losses
    needed = gold_labels_needed(gold.wins / decisive, alpha=gold.alpha)
    if needed is not None and gold.n_clusters is None:
        size = f"about {math.ceil(needed * gold.labelled / decisive):,} disagreements (an estimate)"
    # A size chosen from these labels is fixed beforehand only for records that do not include them.
    return (
        f"The labels lean towards the candidate. To settle it, collect fresh records, label {size} among "
        "them, and test those alone. Each further test adds its level to the chance of a false approval."
    )


def sensitivity(noisy: Certificate, table: CountTable, channel: ChannelCheck | None) -> SensitivityChart:
    """The least gain as the budget grows."""
    marks = []
    if noisy.epsilon_max is not None:
        marks.append(("A gain up to here", "noisy", noisy.epsilon_max))
    if noisy.epsilon:
        marks.append((f"Your budget, {percent(noisy.epsilon)}", "", noisy.epsilon))
    if channel is not None and channel.epsilon_min > 0:
        marks.append((f"Gold says at least {percent(channel.epsilon_min)}", "gold", channel.epsilon_min))
    marked = [budget for *_, budget in marks]
    widest = min(1.0, max([0.05, *(1.5 * budget for budget in marked)]))
    steps = _CURVE_POINTS if len(table.counts) < _LARGE_TABLE else _CURVE_POINTS_IF_LARGE
    budgets = np.union1d(np.linspace(0, widest, steps), marked).tolist()
    rule = make_rule(table, noisy.alpha, noisy.method)
    return SensitivityChart(budgets, [rule.gain_floor(budget) for budget in budgets], marks)
