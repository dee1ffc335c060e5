"""The records that each certificate needs, against disagreement and noise."""

from functools import partial
from itertools import product

import numpy as np

from truegain.experiments import verdicts
from truegain.experiments.sharper.efficiency import TRIALS, records_needed
from truegain.planning.records import upgrade_law
from truegain.publishing import style
from truegain.publishing.explorers.explorer import Axis, Explorer, Series, Slider

DISAGREEMENT = Slider(
    "Disagreement",
    "The share of items on which the two policies differ.",
    (0.01, 0.015, 0.02, 0.03, 0.04, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4),
    start=0.05,
)
NOISE = Slider(
    "Noise",
    "The share of reports that are a coin toss. Half of those are right by luck.",
    tuple(k / 20 for k in range(17)),
    start=0.2,
)

# Simulating every slider position would be slow, so we simulate these and fit a surface through them.
SIMULATED = tuple(product((0.01, 0.03, 0.12, 0.4), (0.0, 0.4, 0.65, 0.8)))


def records_explorer(
    *, win_rate: float = 0.7, power: float = 0.8, alpha: float = 0.05, rng: np.random.Generator | int = 0
) -> Explorer:
    """The records that `truegain.plan` would ask for with each method, for two classes."""
    no_gain = ValueError(f"win_rate must be far enough above 1/2 to leave a gain to certify, got {win_rate}")
    if win_rate <= 0.5:
        raise no_gain
    needed = partial(records_needed, alpha=alpha, trials=TRIALS, rng=np.random.default_rng(rng), power=power)
    laws = [upgrade_law(*setting, win_rate=win_rate) for setting in SIMULATED]
    simulated = [[needed(law, rule) for law in laws] for rule in (verdicts.hoeffding, verdicts.betting)]
    if np.isnan(simulated).any():
        raise no_gain
    paper, betting = map(_surface, simulated)
    ratios = _two_figures(paper / betting)
    messages = np.char.mod("The paper’s certificate needs about %g times as many records.", ratios)
    decades = range(int(np.log10(min(betting.min(), paper.min()))), int(np.log10(paper.max())) + 2)
    return Explorer(
        name="records",
        title=f"Records for a chance of {power:.0%} of being certified",
        sliders=(DISAGREEMENT, NOISE),
        series=(
            Series("The paper’s certificate", style.PAPER, "dashed", paper),
            Series("The betting certificate", style.BETTING, "line", betting),
        ),
        messages=messages,
        x=Axis("Disagreement between the policies", (0.01, 0.02, 0.05, 0.1, 0.2, 0.4), logarithmic=True),
        y=Axis("Records needed", tuple(10**decade for decade in decades), logarithmic=True),
        unit="records",
    )


def _surface(records: list[float]) -> np.ndarray:
    """Fit log records by a quadratic in log disagreement and log signal, and read it at every position."""
    coefficients = np.linalg.lstsq(_quadratic_terms(np.array(SIMULATED)), np.log(records))[0]
    positions = np.array(list(product(DISAGREEMENT.values, NOISE.values)))
    fitted = np.exp(_quadratic_terms(positions) @ coefficients)
    return _two_figures(fitted.reshape(len(DISAGREEMENT.values), -1))


def _quadratic_terms(settings: np.ndarray) -> np.ndarray:
    x, y = np.log(settings[:, 0]), np.log1p(-settings[:, 1])
    return np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])


def _two_figures(values: np.ndarray) -> np.ndarray:
    return np.reshape([float(f"{value:.2g}") for value in values.flat], values.shape)
