"""Replays of real audits, as the judge's quality and the true gain change."""

from itertools import product

import numpy as np

from truegain.auditing import Audit, AuditResult
from truegain.auditing.simulation import Population, SimulatedAudits, simulate_audits
from truegain.experiments.audit_trials.laws import from_rows
from truegain.publishing import style
from truegain.publishing.explorers.explorer import Axis, Explorer, Series, Slider

ITEMS, BUDGET, STEP = 2_000, 200, 5
TIES = 0.7
FLATTERY = {-1: 0.1, 0: 0.6, 1: 0.3}  # the judge's votes when it does not read the answers
REPEATS = 100

LABELS = Slider(
    "Labels", "Drag from zero to replay the audit.", tuple(range(0, BUDGET + 1, STEP)), BUDGET, "count"
)
QUALITY = Slider(
    "Judge’s quality",
    "How often it votes as a person would. Otherwise it guesses, and favours the candidate.",
    (0.0, 0.5, 0.75, 0.9, 1.0),
    start=0.75,
)
GAIN = Slider("True gain", "The candidate’s wins minus its losses, in points.", (-12, 0, 12), 12, "points")
POOL = Slider("Pool", "Another random set of items, to show the part that luck plays.", (1, 2), 1, "count")

_ENDINGS = {
    "better": "certified the candidate",
    "worse": "found the candidate worse",
    "undecided": "ended undecided",
}


def votes(quality: float, gain: float) -> Population:
    """Pairwise votes with a gain given in points, and a judge that copies the vote or else flatters."""
    people = {-1: (1 - TIES - gain / 100) / 2, 0: TIES, 1: (1 - TIES + gain / 100) / 2}
    # People's votes vary slowest, so one seed draws the same votes whatever the judge's quality.
    return from_rows(
        [
            (said < 0, said > 0, vote, share * (quality * (said == vote) + (1 - quality) * guessed))
            for (vote, share), (said, guessed) in product(people.items(), FLATTERY.items())
        ]
    )


def replay(law: Population, alpha: float, seed: int) -> list[AuditResult]:
    """Audit one pool, and read the result at each position of the first slider."""
    rows = law.draw(ITEMS, np.random.default_rng(seed))
    audit = Audit(law.incumbent[rows], law.candidate[rows], budget=BUDGET, alpha=alpha, rng=seed)
    results = [audit.result()]
    while len(items := audit.next_items()):
        difference = law.difference[rows[items[0]]]
        audit.record(items[0], incumbent=max(-difference, 0), candidate=max(difference, 0))
        if audit.finished or audit.labels % STEP == 0:
            results.append(audit.result())
    return results + results[-1:] * (len(LABELS.values) - len(results))


def many_audits(quality: float, gain: float, alpha: float, seed: int) -> SimulatedAudits:
    """The audits whose average the explorer quotes beside each replay."""
    law = votes(quality, gain)
    return simulate_audits(law, items=ITEMS, budget=BUDGET, runs=REPEATS, alpha=alpha, rng=seed)


def audit_explorer(*, alpha: float = 0.05, seed: int = 0) -> Explorer:
    """The audit's interval label by label, beside the true gain and the gain that the judge reports."""
    sliders = LABELS, QUALITY, GAIN, POOL
    shape = tuple(len(slider.values) for slider in sliders)
    truth, claim, band = np.empty(shape), np.empty(shape), np.empty((*shape, 2))
    messages, stops = np.empty(shape, dtype=object), np.empty(shape[1:], dtype=int)
    for (i, quality), (j, gain) in product(enumerate(QUALITY.values), enumerate(GAIN.values)):
        many = many_audits(quality, gain, alpha, seed)
        for k in range(len(POOL.values)):
            results = replay(votes(quality, gain), alpha, seed + k)
            truth[:, i, j, k], claim[:, i, j, k] = gain, 100 * (results[-1].judges[0].gain or 0.0)
            band[:, i, j, k] = [[100 * end for end in result.interval] for result in results]
            messages[:, i, j, k] = [_message(result, many) for result in results]
            stops[i, j, k] = [result.finished for result in results].index(True)
    return Explorer(
        name="audit",
        title="An audit, label by label",
        sliders=sliders,
        series=(
            Series("True gain", style.TRUTH, "line", truth),
            Series("The judge’s claim", style.PAPER, "dashed", claim),
            Series("The audit’s interval", style.BETTING, "band", band),
        ),
        messages=messages,
        x=Axis("Items checked by people", tuple(range(0, BUDGET + 1, 50))),
        y=Axis("Gain, in points", (-60, -40, -20, 0, 20, 40, 60)),
        unit="points",
        stops=stops,
    )


def _message(result: AuditResult, many: SimulatedAudits) -> str:
    ending = f"{_ENDINGS[result.verdict]} after {result.labels} labels"
    return (
        f"This audit {ending if result.finished else 'wants more labels'}. "
        f"Of {REPEATS} like it, {many.better.sum()} certified the candidate and "
        f"{many.worse.sum()} found it worse. They used {many.labels.mean():.0f} labels on average."
    )
