"""Hidden Markov models on many short sequences at once: inference, and fitting by expectation maximisation.

`observations[i, t, c]` is the symbol that sequence i showed on channel c at step t. Channels are independent
given the state, so a joint-emission model is one channel with a large alphabet. Inside, sequences go on the
last axis, so that every operation runs along one long contiguous row and only the steps are a Python loop.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from truegain.core.checks import check_law, check_whole

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Filtered:
    """`belief[i, t, z]` given steps 0 to t, and the log-likelihood of each sequence."""

    belief: Floats
    log_likelihood: Floats


@dataclass(frozen=True)
class HiddenMarkovModel:
    """`initial[z]`, `transition[z, w]` and `emission[channel, z, symbol]`."""

    initial: Floats
    transition: Floats
    emission: Floats

    def __post_init__(self) -> None:
        states, shapes = len(self.initial), [law.shape for law in vars(self).values()]
        if self.emission.ndim != 3 or {*shapes[1], self.emission.shape[1]} != {states}:
            raise ValueError(f"initial, transition and emission must share their states, got shapes {shapes}")
        for name, law in vars(self).items():
            check_law(law.reshape(-1, law.shape[-1]), name, ndim=2)

    def filter(self, observations: ArrayLike) -> Filtered:
        """What each sequence's state probably is, given what it has shown so far."""
        belief, evidence = self._forward(self._likelihood(self.symbols(observations)))
        return Filtered(belief.transpose(2, 0, 1), np.log(evidence).sum(axis=0))

    def smooth(self, symbols: NDArray[np.intp]) -> tuple[Floats, Floats]:
        """`belief[t, z, i]` given all steps, and `moves[z, w]`, the expected number of z-to-w moves."""
        steps = self._likelihood(symbols)
        belief, evidence = self._forward(steps)
        moves, future = np.zeros(self.transition.shape), np.ones(steps.shape[1:])
        for step in range(len(steps) - 1, 0, -1):
            ahead = future * steps[step] / evidence[step]
            moves += belief[step - 1] @ ahead.T
            future = self.transition @ ahead
            belief[step - 1] *= future
        return belief, moves * self.transition

    def symbols(self, observations: ArrayLike) -> NDArray[np.intp]:
        """The observations, checked, as `symbols[channel, t, i]`."""
        values, (channels, _, alphabet) = np.asarray(observations), self.emission.shape
        if values.ndim != 3 or values.shape[2] != channels:
            raise ValueError(
                f"observations must have shape (sequences, steps, {channels}), not {values.shape}"
            )
        if values.dtype.kind not in "iu" or ((values < 0) | (values >= alphabet)).any():
            raise ValueError(f"observations must be whole numbers from 0 to {alphabet - 1}")
        return np.ascontiguousarray(values.T, dtype=np.intp)

    def _likelihood(self, symbols: NDArray[np.intp]) -> Floats:
        """`likelihood[t, z, i]`: the probability of what sequence i showed at step t, were its state z."""
        product = math.prod(law.take(row, axis=1) for law, row in zip(self.emission, symbols, strict=True))
        return np.ascontiguousarray(np.swapaxes(product, 0, 1))

    def _forward(self, steps: Floats) -> tuple[Floats, Floats]:
        """Normalising at every step keeps long sequences from underflowing."""
        belief, evidence = np.empty_like(steps), np.empty((len(steps), steps.shape[2]))
        prediction = self.initial[:, None]
        for step, likelihood in enumerate(steps):
            joint = prediction * likelihood
            evidence[step] = joint.sum(axis=0)
            if not evidence[step].all():
                raise ValueError(f"sequence {evidence[step].argmin()} is impossible at step {step}")
            belief[step] = joint / evidence[step]
            prediction = self.transition.T @ belief[step]
        return belief, evidence


def random_model(*, states: int, channels: int, symbols: int, rng: np.random.Generator) -> HiddenMarkovModel:
    """A starting point with a uniform first state, and every other law drawn uniformly from its simplex."""
    return HiddenMarkovModel(
        np.full(states, 1 / states),
        rng.dirichlet(np.ones(states), size=states),
        rng.dirichlet(np.ones(symbols), size=(channels, states)),
    )


def fit_hmm(
    observations: ArrayLike, start: HiddenMarkovModel, *, iterations: int, pseudocount: float = 0.0
) -> HiddenMarkovModel:
    """Run exactly `iterations` steps of EM from `start`.

    `pseudocount` is added to every expected emission count, so that a symbol absent from training
    does not make a later sequence impossible.
    """
    if not 0 <= pseudocount < np.inf:
        raise ValueError(f"pseudocount must be finite and not negative, got {pseudocount}")
    model, symbols = start, start.symbols(observations)
    for _ in range(check_whole(iterations, "iterations")):
        belief, moves = model.smooth(symbols)
        masses, alphabet = belief.swapaxes(0, 1).reshape(len(moves), -1), model.emission.shape[2]
        shown = np.array([[np.bincount(row.ravel(), mass, alphabet) for mass in masses] for row in symbols])
        counts = belief[0].sum(axis=1), moves, shown + pseudocount
        model = HiddenMarkovModel(*map(_normalised, counts, vars(model).values()))
    return model


def _normalised(counts: Floats, previous: Floats) -> Floats:
    """A state that was never visited keeps its previous law."""
    totals = counts.sum(axis=-1, keepdims=True)
    return np.divide(counts, totals, out=previous.astype(float), where=totals > 0)
