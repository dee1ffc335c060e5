"""Bounds on a mean from a random sample of a size fixed in advance, helped by judges' scores of the rest.

For each value m on a grid, a bettor starts with a capital of alpha and bets that the mean exceeds m. As the
last label is known in advance, it can pace itself to end with 1 or with nothing, and waste little of alpha.
"""

import numpy as np
from scipy.special import bdtrik, gammaln

from truegain.auditing.betting import Regression
from truegain.auditing.sampling import Flags, Floats, Indices

# These make the strategy "sample-1". They bear on the width of an interval, never on its validity.
_SLOPE, _SLOPE_DOUBT = 0.45, 0.25
_SPREAD, _SPREAD_WEIGHT = 0.55, 8.0  # the prior variance, as a share of the most that the mean allows
_PACE, _AIM, _LAST_STEP = 0.52, 1.08, 0.3
_BOLDEST = 0.95
_RARE = 12  # below this variance of a count, the exact test is worth more than the judge
_GRID = 2_000


def block_deviations(scores: Floats, spans: Floats, n: int) -> tuple[Floats, Indices]:
    """Deal the other items out among the first `n`, and compare each score with the mean of its block.

    Args:
        scores: Shaped (judge, item), with NaN for missing.
        spans: Shaped (2, judge, item): the least and the most that each judge gave on the item.
        n: The size of the sample, which comes first.

    Returns:
        The deviations, block after block and in units of the range used so far, and where each block starts.
        A block's first item is the sampled one.
    """
    items = np.argsort(np.arange(scores.shape[1]) % n, kind="stable")
    block, scores = items % n, scores[:, items]
    starts = np.searchsorted(block, np.arange(n))
    totals = np.add.reduceat(np.nan_to_num(scores), starts, axis=1)
    counts = np.add.reduceat(1.0 * ~np.isnan(scores), starts, axis=1)
    bottom = np.fmin.accumulate(np.fmin.reduceat(spans[0][:, items], starts, axis=1), axis=1)
    top = np.fmax.accumulate(np.fmax.reduceat(spans[1][:, items], starts, axis=1), axis=1)
    means, ranges = totals / np.maximum(counts, 1), np.where(top > bottom, top - bottom, np.inf)
    return np.nan_to_num((scores - means[:, block]) / ranges[:, block]), starts


def block_guesses(values: Floats, deviations: Floats, starts: Indices) -> Floats:
    """Return, for each block, the guess for its sampled item, and the lowest and highest guess in it.

    Guesses have mean zero within a block, and their slopes come from the earlier blocks alone.
    """
    regression, run = Regression(len(deviations), 1, _SLOPE, _SLOPE_DOUBT), np.zeros(1, dtype=np.intp)
    total, errors, found = 0.5, np.array([0.25]), np.zeros((3, len(values)))
    for t, block in enumerate(np.split(deviations, starts[1:], axis=1)):
        guesses = sum(regression.slopes * block, np.zeros(block.shape[1]))
        found[:, t] = guesses[0], guesses.min(), guesses.max()
        error = values[t] - total / (t + 1) - guesses[:1]
        total, errors = total + values[t] - guesses[0], errors + error * error
        regression.update(run, block[:, :1], error, errors / (t + 1 + _SPREAD_WEIGHT))
    return found


def final_capital(
    values: Floats, guesses: Floats, highest: Floats, nulls: Floats, rare: Flags, alpha: float
) -> Floats:
    """Bet on values in [0, 1] against each mean in `nulls`. A capital of 1 refutes that mean and any lower.

    While every value is 0 or 1 and the judge is not used, the stakes are those that end with 1 exactly when
    the binomial test rejects. Otherwise they copy a normal test. Both are fixed before the block is seen.
    A mean that is `rare` does without the judge for as long as the values allow.
    """
    n, spread = len(values), nulls * (1 - nulls)
    needed = np.ceil(bdtrik(1 - alpha, n, nulls))  # the count of ones that is one short of rejecting
    exact = np.ones(len(nulls), dtype=bool)
    capital, squares = np.full(len(nulls), alpha), _SPREAD * _SPREAD_WEIGHT * spread
    for t, (value, guess, most) in enumerate(zip(values, guesses, highest, strict=True)):
        share = np.minimum(capital / _AIM, 1.0)
        root = np.sqrt(4 * share * (1 - share))
        still_to_come = squares / (t + _SPREAD_WEIGHT) * (n - t - 1 + _LAST_STEP)
        stake = _PACE * root * np.sqrt(root * np.sqrt(root) / still_to_come)
        stake = np.minimum(stake, _BOLDEST * capital / nulls)
        # The guess is scaled down until no item of the block could cost the whole capital.
        room = np.maximum(_BOLDEST * capital - stake * nulls, 0.0)
        trust = np.minimum(room / np.maximum(stake * most, 1e-300), 1.0)
        playing = exact | (capital < 1)
        if exact.any():
            pivotal = _binomial_chance(needed[exact], n - t - 1, nulls[exact])
            stake[exact], trust[exact] = np.minimum(pivotal, (capital / nulls)[exact]), 0.0
            needed, exact = needed - value, exact & (rare | (most < 1e-12)) & (value in (0, 1))
        gain = value - trust * guess - nulls
        capital = np.maximum(capital + stake * gain * playing, 0.0)
        squares = squares + gain * gain
    return capital


def lower_bound(values: Floats, guesses: Floats, highest: Floats, threshold: float, alpha: float) -> float:
    """Return the highest mean that is refuted along with every lower one, on a grid just past `threshold`."""
    nulls = threshold + 1e-9 + np.arange(-_GRID, _GRID + 1) / _GRID
    # Stopping short can only lower the bound, and no useful one lies above the sample's mean.
    nulls = nulls[(nulls > 0) & (nulls < min(max(values.mean(), (values - guesses).mean()), 1.0))]
    rare = len(values) * np.minimum(nulls * (1 - nulls), threshold * (1 - threshold)) < _RARE
    capital = final_capital(values, guesses, highest, nulls, rare, alpha)
    refuted = np.logical_and.accumulate(capital >= 1).sum()
    return float(nulls[refuted - 1]) if refuted else 0.0


def sample_bounds(
    low: Floats, high: Floats, scores: Floats, spans: Floats, threshold: float, alpha: float
) -> tuple[float, float]:
    """Bound a mean in [0, 1], each end at level `alpha`, from bounds on the values of the first items."""
    if not len(low):
        return 0.0, 1.0
    guesses, lowest, highest = block_guesses((low + high) / 2, *block_deviations(scores, spans, len(low)))
    top = 1 - lower_bound(1 - high, -guesses, -lowest, 1 - threshold, alpha)
    return min(lower_bound(low, guesses, highest, threshold, alpha), top), top


def _binomial_chance(count: Floats, n: int, chance: Floats) -> Floats:
    inside = np.clip(count, 0, n)
    ways = gammaln(n + 1) - gammaln(inside + 1) - gammaln(n - inside + 1)
    return np.exp(ways + inside * np.log(chance) + (n - inside) * np.log1p(-chance)) * (inside == count)
