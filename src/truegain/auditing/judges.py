"""What the labels say about the judges. These are estimates to learn from; no verdict rests on them."""

from dataclasses import dataclass

import numpy as np

from truegain.auditing.sampling import Flags, Floats, Indices

_FEWEST_LABELS = 10


@dataclass(frozen=True)
class JudgeSummary:
    """How one judge compares with people. A figure is None where the labels or scores cannot give it.

    Attributes:
        gain: The gain according to the judge alone, on all items. None if its scores leave ``score_range``.
        flattery: That gain minus the audit's estimate. Positive if the judge favours the candidate.
        agreement: Of the items whose answers differ, the share on which the judge and people order the two
            answers alike. A tie agrees only with a tie.
        correlation: The correlation of the judge's difference with people's, which is what saves labels.
    """

    gain: float | None
    flattery: float | None
    agreement: float | None
    correlation: float | None


def estimate_gain(
    signal: Floats, differs: Flags, places: Indices, seen: Floats, weights: Floats, margin: float, passed: int
) -> tuple[float | None, float | None]:
    """Return the regression estimate of the scaled gain, and the labels saved for each one used.

    Args:
        signal: The judges' differences, shaped (item, judge).
        differs: Whether each item's answers differ.
        places, seen, weights: The labelled items, their differences, and the inverses of their chances.
        margin: The loss that is tolerated.
        passed: The number of differing items that the labels were drawn from.
    """
    if not len(places):
        return (None if differs.any() else 0.0), None
    labels, weights = len(places), weights / weights.sum()
    mean = weights @ seen
    if labels < _FEWEST_LABELS + signal.shape[1]:
        return float(mean * differs.mean()), None
    centre = weights @ signal[places]
    centred = signal[places] - centre
    # A light ridge keeps a judge that hardly varied among the labels from being given a huge slope.
    gram = (centred.T * weights) @ centred + np.eye(len(centre)) * signal[differs].var(axis=0).mean() / labels
    slopes = np.linalg.lstsq(gram, centred.T @ (weights * (seen - mean)))[0]
    gain = mean + (signal[differs].mean(axis=0) - centre) @ slopes
    estimate = float(gain * differs.mean())

    # Even with a perfect judge a gain g needs about 2 / g labels, as if its variance were g / 2.
    least = max(abs(estimate + margin) / differs.mean() / 2, 1 / labels)
    alone = max(weights @ (seen - mean) ** 2, least)
    errors = labels**2 / (labels - len(slopes)) * (weights**2 @ (seen - mean - centred @ slopes) ** 2)
    checked = labels / max(passed, labels)
    helped = (1 - checked) * max(errors, least) + checked * alone
    return estimate, float(alone / helped - 1)


def summarise_judge(
    claimed: Floats, on_scale: bool, said: Floats, seen: Floats, weights: Floats, estimate: float | None
) -> JudgeSummary:
    """Compare a judge with people. It `claimed` a difference on every item, and `said` one on each label."""
    scored = claimed[~np.isnan(claimed)]
    gain = float(scored.mean()) if on_scale and len(scored) else None
    flattery = None if gain is None or estimate is None else gain - estimate
    said, seen, weights = (values[~np.isnan(said)] for values in (said, seen, weights))
    if len(said) < _FEWEST_LABELS:
        return JudgeSummary(gain, flattery, None, None)
    agreement = float(np.average(np.sign(said) == np.sign(seen), weights=weights))
    if np.ptp(said) == 0 or np.ptp(seen) == 0:
        return JudgeSummary(gain, flattery, agreement, None)
    covariance = np.cov(said, seen, aweights=weights)
    return JudgeSummary(
        gain, flattery, agreement, float(covariance[0, 1] / np.sqrt(covariance.diagonal().prod()))
    )
