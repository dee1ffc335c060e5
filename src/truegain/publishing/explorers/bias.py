"""What a report's signal and bias do to the naive estimate and to the identified interval."""

from itertools import product

import numpy as np

from truegain.identification.channel import Channel, Population
from truegain.identification.interval import sharp_interval
from truegain.publishing import style
from truegain.publishing.explorers.explorer import Axis, Explorer, Series, Slider

DISAGREEMENT, AGREED_ACCURACY = 0.2, 0.95

BIAS = Slider(
    "Bias",
    "How often the judge says “spam” when it guesses. A fair judge has 50%.",
    tuple(k / 20 for k in range(21)),
    start=0.5,
)
SIGNAL = Slider(
    "Signal",
    "How often the judge reads the message and gets it right, instead of guessing.",
    tuple(k / 10 for k in range(1, 11)),
    start=0.8,
)
WIN_RATE = Slider(
    "Candidate right",
    "How many of the extra messages that the candidate flags really are spam.",
    tuple(k / 10 for k in range(1, 10)),
    start=0.8,
)


def inbox(win_rate: float) -> Population:
    """Messages that both filters pass, that only the candidate flags, and that both flag. Class 1 is spam."""
    agreed = (1 - DISAGREEMENT) / 2
    spam = np.array([1 - AGREED_ACCURACY, win_rate, AGREED_ACCURACY])
    return Population([agreed, DISAGREEMENT, agreed], np.column_stack([1 - spam, spam]), [0, 0, 1], [0, 1, 1])


def bias_explorer() -> Explorer:
    """The true gain, the naive estimate and the identified interval, in percentage points."""
    sliders, reach = (BIAS, SIGNAL, WIN_RATE), round(100 * DISAGREEMENT)
    judges = [Channel(signal, [1 - bias, bias]) for bias, signal in product(BIAS.values, SIGNAL.values)]
    rows = []
    for judge, population in product(judges, map(inbox, WIN_RATE.values)):
        observed = population.observe(judge)
        interval = sharp_interval(observed)
        rows.append((population.true_gain, observed.proxy_gain, interval.low, interval.high))
    # Rounding keeps an exact zero from taking a sign by accident.
    points = (100 * np.array(rows)).round(9)
    grid = points.reshape(*(len(slider.values) for slider in sliders), -1)
    return Explorer(
        name="bias",
        title="What the judge can tell you",
        sliders=sliders,
        series=(
            Series("True gain", style.TRUTH, "line", grid[..., 0]),
            Series("Naive estimate", style.PAPER, "dashed", grid[..., 1]),
            Series("Identified interval", style.CANDIDATE, "band", grid[..., 2:]),
        ),
        messages=np.reshape([_message(*row) for row in points], grid.shape[:-1]),
        x=Axis("Bias of the judge", (0, 0.25, 0.5, 0.75, 1)),
        y=Axis("Gain in accuracy (percentage points)", tuple(range(-reach, reach + 1, reach // 2))),
        unit="points",
    )


def _message(true_gain: float, naive: float, low: float, high: float) -> str:
    if low > 0:
        return "If the judge only ever reads or guesses, the gain is real and enough records can certify it."
    if high < 0:
        finding = "If the judge only ever reads or guesses, the reports show that the candidate is worse."
    else:
        finding = "A world with no gain fits the reports, so no number of records can certify the candidate."
    if naive > 0 >= true_gain:
        return f"{finding} The naive estimate approves it, wrongly."
    if true_gain > 0:
        return f"{finding} It is better all the same."
    return finding
