"""HMM fitting against hmmlearn's "scaling" implementation: 4,000 four-step sequences, 25 EM iterations.

Target: at least 20 times faster, with the same likelihood from the same start.
"""

import sys
import time

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from truegain.memory.hmm import fit_hmm, random_model
from truegain.memory.reports import Sources

SEQUENCES, STEPS, ITERATIONS, REPEATS, TARGET = 4000, 4, 25, 3, 20


def fastest(fit):
    seconds = []
    for _ in range(REPEATS):
        began = time.process_time()
        model = fit()
        seconds.append(time.process_time() - began)
    return min(seconds), model


def fit_with_hmmlearn(symbols, start):
    model = CategoricalHMM(
        2, n_features=32, n_iter=ITERATIONS, tol=-np.inf, init_params="", implementation="scaling"
    )
    model.startprob_, model.transmat_, model.emissionprob_ = (
        start.initial,
        start.transition,
        start.emission[0],
    )
    return model.fit(symbols.reshape(-1, 1), [STEPS] * SEQUENCES)


def main():
    rng = np.random.default_rng(0)
    states = np.cumsum(rng.random((SEQUENCES, STEPS)) < [0.5, 0.12, 0.12, 0.12], axis=1) % 2
    reports = Sources(accuracies=(0.80, 0.68, 0.75, 0.80, 0.75)).draw(states, rng)
    symbols = (reports.values @ 2 ** np.arange(5))[:, :, None]
    start = random_model(states=2, channels=1, symbols=32, rng=rng)

    our_seconds, ours = fastest(lambda: fit_hmm(symbols, start, iterations=ITERATIONS))
    their_seconds, theirs = fastest(lambda: fit_with_hmmlearn(symbols, start))
    our_score = ours.filter(symbols).log_likelihood.sum()
    their_score = theirs.score(symbols.reshape(-1, 1), [STEPS] * SEQUENCES)

    print(f"truegain  {our_seconds:7.3f} CPU s   log-likelihood {our_score:.6f}")
    print(f"hmmlearn  {their_seconds:7.3f} CPU s   log-likelihood {their_score:.6f}")
    print(f"{their_seconds / our_seconds:.0f} times faster (target: at least {TARGET})")
    return 0 if their_seconds >= TARGET * our_seconds and abs(our_score - their_score) < 1e-6 else 1


if __name__ == "__main__":
    sys.exit(main())
