"""Memory policies learned from reports alone: suffix predictors and hidden Markov filters.

Source 0 is the anchor. All that is assumed of it is that it is right more often than wrong.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from truegain.core.checks import check_whole
from truegain.memory.hmm import Floats, HiddenMarkovModel, fit_hmm
from truegain.memory.reports import Reports

MAX_PATTERN_BITS = 20
_ANCHOR_TILT = np.array([[0.7, 0.3], [0.3, 0.7]])


@dataclass(frozen=True)
class SuffixPredictor:
    """The chance that the next anchor report is 1, for each pattern of the last `length` snapshots."""

    length: int
    chance: Floats

    def belief(self, reports: Reports) -> Floats:
        chance = self.chance[_suffix_patterns(reports, self.length)]
        return np.column_stack([1 - chance, chance])


@dataclass(frozen=True)
class HiddenMarkovFilter:
    """A two-state model whose sources are independent given the state, or with `joint` free to depend."""

    joint: bool
    model: HiddenMarkovModel

    def belief(self, reports: Reports) -> Floats:
        return self.model.filter(_observations(reports, self.joint)).belief[:, -1]


def fit_suffix(reports: Reports, next_anchor: ArrayLike, *, length: int, smoothing: float) -> SuffixPredictor:
    """Count next anchors by suffix, adding `smoothing` imagined records that follow the shorter suffix."""
    labels = np.asarray(next_anchor)
    if labels.shape != (len(reports),) or not np.isin(labels, (0, 1)).all():
        raise ValueError("next_anchor must be one 0 or 1 for each history")
    if not 0 < smoothing < np.inf:
        raise ValueError(f"smoothing must be positive, got {smoothing}")
    length = check_whole(length, "length", least=1)
    longest = _suffix_patterns(reports, length)
    chance = np.array([0.5])
    for _ in range(length):
        # The oldest snapshot holds the highest bits, so tiling lines up each pattern with its shorter suffix.
        shorter = np.tile(chance, 2**reports.sources)
        patterns = longest % len(shorter)
        ones, seen = (np.bincount(patterns, weights, len(shorter)) for weights in (labels, None))
        chance = (ones + smoothing * shorter) / (seen + smoothing)
    return SuffixPredictor(length, chance)


def fit_filter(
    reports: Reports,
    *,
    joint: bool,
    iterations: int,
    restarts: int,
    pseudocount: float,
    rng: np.random.Generator,
) -> HiddenMarkovFilter:
    """The likeliest of `restarts` EM fits, with its states named so that the anchor tends to agree."""
    observations = _observations(reports, joint)
    shape = (1, 2, 2**reports.sources) if joint else (reports.sources, 2, 2)
    starts = [_start(shape, rng) for _ in range(check_whole(restarts, "restarts", least=1))]
    fits = [fit_hmm(observations, start, iterations=iterations, pseudocount=pseudocount) for start in starts]
    best = max(fits, key=lambda model: model.filter(observations).log_likelihood.sum())
    anchor_says_one = best.emission[0, :, 1::2].sum(axis=1)
    order = np.argsort(anchor_says_one, kind="stable")
    named = HiddenMarkovModel(
        best.initial[order], best.transition[np.ix_(order, order)], best.emission[:, order]
    )
    return HiddenMarkovFilter(joint, named)


def _start(shape: tuple[int, int, int], rng: np.random.Generator) -> HiddenMarkovModel:
    """A random persistent chain that leans towards the anchor, which is the lowest bit of channel 0."""
    emission = rng.uniform(0.5, 1.5, shape)
    emission[0] *= np.tile(_ANCHOR_TILT, shape[2] // 2)
    stay = rng.uniform(0.6, 0.95)
    transition = np.array([[stay, 1 - stay], [1 - stay, stay]])
    return HiddenMarkovModel(np.full(2, 0.5), transition, emission / emission.sum(axis=2, keepdims=True))


def _observations(reports: Reports, joint: bool) -> NDArray[np.integer]:
    return _as_number(reports.values)[:, :, None] if joint else reports.values


def _suffix_patterns(reports: Reports, length: int) -> NDArray[np.int64]:
    if length > reports.snapshots:
        raise ValueError(f"length must be at most the {reports.snapshots} snapshots, got {length}")
    newest_first = reports.values[:, ::-1][:, :length]
    return _as_number(newest_first.reshape(len(reports), length * reports.sources))


def _as_number(bits: NDArray[np.int8]) -> NDArray[np.int64]:
    if bits.shape[-1] > MAX_PATTERN_BITS:
        raise ValueError(f"reports: patterns of more than {MAX_PATTERN_BITS} reports are too many to count")
    return bits @ 2 ** np.arange(bits.shape[-1], dtype=np.int64)
