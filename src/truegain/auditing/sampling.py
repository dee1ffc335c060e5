"""Which items people check. The choice rests on the judges' scores and the seed, never on an answer.

Arrays are indexed (run, item), with items in the audit's order: a real audit is one run, a simulation many.
Whatever is computed for an item uses that item and earlier ones only, as the proof requires.
"""

import hashlib
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from truegain.auditing.portable import shuffled, uniforms
from truegain.auditing.strategy import Strategy

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]
Bounds = tuple[float, float]
Budgets = int | Indices  # one for all runs, or one for each

_WEIGHT_STEPS = 16  # weights are multiples of 1/16, so their sums are exact in any order
_PARTS = 96
_REVIEWS = (0, 1, 2, *range(4, 93, 4), 94, 96)  # the rate is reset after so many 96ths of the items


@dataclass(frozen=True)
class Opinions:
    """What the judges say of each item, on a common scale.

    Attributes:
        signal: Shaped (judge, run, item). The candidate's score minus the incumbent's, less its running mean.
        weight: The relative chance of a check; 0 where the two answers are identical.
        share: The share of items so far whose answers differ.
    """

    signal: Floats
    weight: Floats
    share: Floats


@dataclass(frozen=True)
class Schedule:
    """The checks that one budget buys.

    Attributes:
        rate: The chance of a check for an item of weight 1.
        chance: The chance with which the item is checked.
        asked: Whether it is.
        left: The number of checks still expected, counted before this item.
        closes: Whether a round ends here. Bets change, and verdicts are read, only between rounds.
    """

    rate: Floats
    chance: Floats
    asked: Flags
    left: Floats
    closes: Flags


def audit_order(rows: int, clusters: Indices | None, seed: int, key: str = "") -> Indices:
    """Return the rows in random order or, given the number of each row's cluster, one random row of each."""
    if clusters is None:
        return shuffled(seed, f"order{key}", rows)
    # The clusters get a shuffle of their own, or large ones would tend to come first.
    mixed = shuffled(seed, f"rows{key}", rows)
    chosen = mixed[np.unique(clusters[mixed], return_index=True)[1]]
    return chosen[shuffled(seed, f"order{key}", len(chosen))]


def key_of(scores: list[Floats]) -> str:
    """Return a hash of where scores shaped (judge, item) rise and fall.

    The level is an average over the random draws. From the seed alone, every audit that kept the default seed
    would share one lucky or unlucky set. This key differs from one data set to the next, but not with the
    scores' units. It leaves out earlier grades, so that the choice of them cannot reroll a verdict.
    """
    steps = np.diff(np.concatenate(scores), axis=1)
    pattern = np.packbits([steps > 0, steps < 0, np.isnan(steps)])
    return f"/{hashlib.sha256(pattern.tobytes()).hexdigest()}"


def check_draws(scores: list[Floats], seed: int) -> Floats:
    """Return the uniform draws that decide which items are checked, given scores shaped (judge, item)."""
    return uniforms(seed, f"checks{key_of(scores)}", scores[0].shape[1])


def read_opinions(incumbent: Floats, candidate: Floats, differs: Flags, strategy: Strategy) -> Opinions:
    """Summarise scores shaped (judge, run, item), each judge scaled by the range it has used so far."""
    top = np.fmax.accumulate(np.fmax(incumbent, candidate), axis=-1)
    bottom = np.fmin.accumulate(np.fmin(incumbent, candidate), axis=-1)
    difference = (candidate - incumbent) / np.where(top > bottom, top - bottom, 1.0)
    missing = np.isnan(difference)
    difference[missing | ~differs] = 0.0
    differing = np.cumsum(differs, axis=-1)
    # The 1 added to the count shrinks the mean of the first few items towards zero.
    signal = (difference - np.cumsum(difference, axis=-1) / (differing + 1)) * (differs & ~missing)
    extra = strategy.steering * sum(np.abs(difference) + missing) / len(difference)
    weight = (1 + np.rint(extra * _WEIGHT_STEPS) / _WEIGHT_STEPS) * differs
    return Opinions(signal, weight, (differing + 1) / np.arange(2, differs.shape[-1] + 2))


def read_lone_opinions(scores: Floats, strategy: Strategy) -> Opinions:
    """Summarise one model's scores, each against the mean so far, for grades scaled to [-1, 1]."""
    scored = ~np.isnan(scores)
    mean = np.cumsum(np.where(scored, scores, 0.0), axis=-1) / np.maximum(np.cumsum(scored, axis=-1), 1)
    opinions = read_opinions(
        np.where(scored, mean, np.nan), scores, np.ones(scores.shape[1:], bool), strategy
    )
    return replace(opinions, signal=2 * opinions.signal)


def draw_open_schedule(opinions: Opinions, draws: Floats, strategy: Strategy) -> Schedule:
    """Check few items at first, and every item later: an audit that lasts is one whose gain is small."""
    runs, items = draws.shape
    share = np.concatenate([np.ones((runs, 1)), opinions.share[:, :-1]], axis=1)
    ramp = strategy.ramp * np.maximum(items - strategy.small_pool / share, 1.0)
    progress = np.minimum(np.arange(1, items + 1) / ramp, 1.0)
    rate = np.minimum(strategy.first_rate + (1 - strategy.first_rate) * progress * progress, 1.0)
    skipped = (1 - strategy.first_rate) * ramp * (1 - progress) * (1 - progress) * (2 + progress) / 3
    chance = np.minimum(rate * opinions.weight, 1.0)
    asked = draws < chance
    closes = asked.copy()
    closes[:, [items * part // _PARTS - 1 for part in _REVIEWS]] = True
    return Schedule(rate, chance, asked, share * (np.arange(items, 0, -1) - skipped), closes)


def draw_stage(
    opinions: Opinions, draws: Floats, budget: Budgets | None, stage: int, strategy: Strategy
) -> Schedule:
    """Return the checks of one pass through the items, given the first budget."""
    if budget is None:
        return draw_open_schedule(opinions, draws, strategy)
    return draw_schedule(opinions, draws, budget << stage)


def draw_schedule(opinions: Opinions, draws: Floats, budget: Budgets) -> Schedule:
    """Check each item whose draw is below its chance, at a rate that spreads the budget over them all."""
    runs, items = draws.shape
    rate, chance, left = (np.empty((runs, items)) for _ in range(3))
    asked, closes = (np.empty((runs, items), dtype=bool) for _ in range(2))
    labels = np.zeros((runs, 1)) + np.asarray(budget, dtype=float).reshape(-1, 1)
    weight_so_far = np.ones((runs, 1))
    for start, stop in pairwise(sorted({items * part // _PARTS for part in _REVIEWS})):
        block = np.s_[:, start:stop]
        differing = (items - start) * (opinions.share[:, start - 1 : start] if start else 1.0)
        even_rate = np.maximum(labels, 1) * (start + 1) / ((items - start) * weight_so_far)
        rate[block] = np.where(labels >= differing, 1.0, np.minimum(even_rate, 1.0))
        chance[block] = np.minimum(rate[block] * opinions.weight[block], 1.0)
        hit = draws[block] < chance[block]
        earlier: NDArray[np.int_] = np.cumsum(hit, axis=1) - hit
        asked[block] = closes[block] = hit & (earlier < labels)
        left[block] = np.minimum(labels, differing) - earlier
        count = asked[block].sum(axis=1, keepdims=True)
        labels = labels - count
        closes[:, stop - 1 : stop] |= (labels > 0) & ((count == 0) | (stop == items))
        weight_so_far = weight_so_far + opinions.weight[block].sum(axis=1, keepdims=True)
    return Schedule(rate, chance, asked, left, closes)


def restrict(opinions: Opinions, schedule: Schedule, members: Flags) -> tuple[Opinions, Schedule]:
    """Keep some items of a single run, with the checks that fell on them."""
    share = members.sum() / len(members)
    asked = schedule.asked[:, members]
    return (
        Opinions(opinions.signal[..., members], opinions.weight[:, members], opinions.share[:, members]),
        Schedule(
            schedule.rate[:, members],
            schedule.chance[:, members],
            asked,
            schedule.left[:, members] * share,
            asked,
        ),
    )
