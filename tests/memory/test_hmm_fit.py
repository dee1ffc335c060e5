import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

from truegain.memory.hmm import HiddenMarkovModel, fit_hmm, random_model

ACCURACIES = np.array([0.9, 0.7, 0.8])


def noisy_chain(sequences, rng):
    flips = rng.random((sequences, 4)) < [0.5, 0.15, 0.15, 0.15]
    states = np.cumsum(flips, axis=1) % 2
    return states[:, :, None] ^ (rng.random((sequences, 4, 3)) > ACCURACIES)


def test_every_parameter_matches_hmmlearn_from_the_same_start():
    rng = np.random.default_rng(1)
    symbols = (noisy_chain(150, rng) @ [1, 2, 4])[:, :, None]
    start = random_model(states=3, channels=1, symbols=8, rng=rng)
    reference = CategoricalHMM(
        3, n_features=8, n_iter=10, tol=-np.inf, init_params="", implementation="scaling"
    )
    reference.startprob_, reference.transmat_ = start.initial, start.transition
    reference.emissionprob_ = start.emission[0]
    reference.fit(symbols.reshape(-1, 1), [4] * 150)

    fitted = fit_hmm(symbols, start, iterations=10)

    np.testing.assert_allclose(fitted.initial, reference.startprob_, atol=1e-10)
    np.testing.assert_allclose(fitted.transition, reference.transmat_, atol=1e-10)
    np.testing.assert_allclose(fitted.emission[0], reference.emissionprob_, atol=1e-10)
    score = reference.score(symbols.reshape(-1, 1), [4] * 150)
    assert fitted.filter(symbols).log_likelihood.sum() == pytest.approx(score, rel=1e-12)


def test_independent_channels_climb_the_likelihood_and_recover_the_chain():
    rng = np.random.default_rng(2)
    observations = noisy_chain(3000, rng)
    model = random_model(states=2, channels=3, symbols=2, rng=rng)
    scores = []
    for _ in range(40):
        model = fit_hmm(observations, model, iterations=1)
        scores.append(model.filter(observations).log_likelihood.sum())
    assert np.diff(scores).min() > -1e-8
    np.testing.assert_allclose(model.emission.max(axis=2).mean(axis=1), ACCURACIES, atol=0.02)
    np.testing.assert_allclose(np.diag(model.transition), 0.85, atol=0.02)


def test_a_pseudocount_keeps_unseen_symbols_possible():
    start = random_model(states=2, channels=1, symbols=3, rng=np.random.default_rng(3))
    training, unseen = [[[0], [1]], [[1], [1]]], [[[2], [2]]]
    with pytest.raises(ValueError, match="impossible"):
        fit_hmm(training, start, iterations=2).filter(unseen)
    assert np.isfinite(fit_hmm(training, start, iterations=2, pseudocount=0.1).filter(unseen).log_likelihood)


def test_one_step_sequences_leave_the_transition_alone():
    start = random_model(states=2, channels=1, symbols=2, rng=np.random.default_rng(4))
    np.testing.assert_array_equal(fit_hmm([[[0]], [[1]]], start, iterations=3).transition, start.transition)


@pytest.mark.parametrize(
    ("observations", "options", "message"),
    [
        ([[0, 1]], {}, "observations must have shape"),
        ([[[2]]], {}, "from 0 to 1"),
        ([[[0.5]]], {}, "whole numbers"),
        ([[[0]]], {"iterations": -1}, "iterations"),
        ([[[0]]], {"pseudocount": -1}, "pseudocount"),
    ],
)
def test_bad_input_is_named(observations, options, message):
    start = HiddenMarkovModel(np.ones(1), np.ones((1, 1)), np.full((1, 1, 2), 0.5))
    with pytest.raises(ValueError, match=message):
        fit_hmm(observations, start, **{"iterations": 1} | options)
