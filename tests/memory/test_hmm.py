from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truegain.memory.hmm import HiddenMarkovModel, random_model


def by_enumeration(initial, transition, likelihood):
    """Evidence, smoothed beliefs and expected moves of one sequence, summed over every hidden path."""
    steps, states = likelihood.shape
    belief, moves = np.zeros((steps, states)), np.zeros((states, states))
    for path in map(np.array, product(range(states), repeat=steps)):
        mass = (
            initial[path[0]] * transition[path[:-1], path[1:]].prod() * likelihood[range(steps), path].prod()
        )
        belief[range(steps), path] += mass
        np.add.at(moves, (path[:-1], path[1:]), mass)
    evidence = belief[0].sum()
    return evidence, belief / evidence, moves / evidence


@settings(max_examples=25)
@given(states=st.integers(1, 3), steps=st.integers(1, 4), seed=st.integers(0, 10**6))
def test_inference_agrees_with_summing_all_hidden_paths(states, steps, seed):
    rng = np.random.default_rng(seed)
    model = random_model(states=states, channels=2, symbols=3, rng=rng)
    initial, transition = rng.dirichlet(np.ones(states)), model.transition
    model, seen = HiddenMarkovModel(initial, transition, model.emission), rng.integers(3, size=(3, steps, 2))
    likelihood = model.emission[0].T[seen[..., 0]] * model.emission[1].T[seen[..., 1]]
    filtered, (smoothed, all_moves) = model.filter(seen), model.smooth(model.symbols(seen))
    evidence, belief, moves = zip(
        *(by_enumeration(initial, transition, row) for row in likelihood), strict=True
    )

    np.testing.assert_allclose(filtered.log_likelihood, np.log(evidence), atol=1e-12)
    np.testing.assert_allclose(smoothed.transpose(2, 0, 1), belief, atol=1e-12)
    np.testing.assert_allclose(all_moves, sum(moves), atol=1e-12)
    for step in range(steps):
        so_far = by_enumeration(initial, transition, likelihood[0, : step + 1])[1][-1]
        np.testing.assert_allclose(filtered.belief[0, step], so_far, atol=1e-12)


def test_a_long_sequence_does_not_underflow():
    model = HiddenMarkovModel(np.full(2, 0.5), np.eye(2), np.array([[[1e-5, 1 - 1e-5]] * 2]))
    seen = np.zeros((1, 500, 1), int)
    assert model.filter(seen).log_likelihood[0] == pytest.approx(500 * np.log(1e-5))
    np.testing.assert_allclose(model.smooth(model.symbols(seen))[0], 0.5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"initial": np.array([0.5, 0.6])}, "initial must sum to one"),
        ({"transition": np.eye(3)}, "must share their states"),
        ({"emission": np.eye(2)}, "must share their states"),
        ({"emission": np.full((1, 2, 2), np.nan)}, "emission has a missing"),
        ({}, "sequence 0 is impossible at step 1"),
    ],
)
def test_bad_input_is_named(changes, message):
    laws = {"initial": np.full(2, 0.5), "transition": np.eye(2), "emission": np.eye(2)[None]}
    with pytest.raises(ValueError, match=message):
        HiddenMarkovModel(**laws | changes).filter([[[0], [1]]])
