"""Tables and quoted numbers for the chapter on learning, certifying and calibrating."""

from collections.abc import Mapping
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, Context
from fractions import Fraction

import numpy as np
import pandas as pd

from truegain.experiments.separation.decisions import agreement, anchor_policy, parity_policy
from truegain.experiments.separation.measurement import ELLS, TASKS, Curve
from truegain.separation import divergence
from truegain.separation.procedures import binomial_records, moment_learner, source_estimator
from truegain.separation.worlds import SCALES, orientation_pair, scale_pair


def signals(ell: Fraction) -> pd.DataFrame:
    """The effect that each task must detect, at both scales."""
    effects = {
        f"At $c = {scale}$": [
            moment_learner().moment(world),
            agreement(world, parity_policy(1)) - agreement(world, anchor_policy()),
            source_estimator(ell).moment(world),
        ]
        for scale, world in zip(SCALES, scale_pair(ell), strict=True)
    }
    return pd.DataFrame(
        {
            "Task": ["Learn", "Certify", "Calibrate"],
            "Effect": [r"$\mathbb{E}[\chi(X_1) Y]$", r"$\Delta_Y$", r"$\mathbb{E}[X_{0,1} Y]$"],
            "Formula": [r"$3s\ell/32$", r"$\ell/64$", r"$\ell^2/(16c^2)$"],
            **effects,
            "Records": [r"$\Theta(\ell^{-2})$", r"$O(\ell^{-2})$", r"$\Theta(\ell^{-4})$"],
        }
    )


def records(curves: Mapping[str, Curve]) -> pd.DataFrame:
    """The records that each task needs at each persistence, and their slope."""
    names = dict(zip(TASKS, ("Learn", "Certify", "Calibrate", "Calibrate, told $s$"), strict=True))
    columns = {
        names[task]: [*map(_scientific, curve.records), rf"${curve.slope:.3f} \pm {curve.slope_error:.3f}$"]
        for task, curve in curves.items()
    }
    return pd.DataFrame({r"Persistence $\ell$": [*map(str, ELLS), "Slope"], **columns})


def divergences(ell: Fraction) -> pd.DataFrame:
    """Each hard pair's divergences beside their proved bound, in units of a power of the persistence."""
    return pd.DataFrame(
        {
            "Pair of worlds": hard.name.capitalize(),
            "Unit": rf"$\ell^{hard.order}$",
            r"$\operatorname{KL}$": hard.kl(ell) / float(ell) ** hard.order,
            r"$\chi^2$": float(divergence.chi_squared(*hard.worlds(ell)) / ell**hard.order),
            "Proved bound": float(hard.constant),
        }
        for hard in divergence.HARD_PAIRS
    )


def quoted(curves: Mapping[str, Curve], *, success: float) -> dict[str, object]:
    """What the chapter's text says of the curves."""
    learn, certify, calibrate, oriented = (curves[task] for task in TASKS)
    floor = divergence.fewest_records(divergence.SCALE.kl(ELLS[-1]), failure=1 - success)
    exact = [
        [binomial_records(moment_learner(), orientation_pair(ell), success=success) for ell in ELLS],
        [binomial_records(source_estimator(ell), scale_pair(ell), success=success) for ell in ELLS],
    ]
    return {
        **{f"slope_{task}": f"{curve.slope:.2f}".replace("-", "−") for task, curve in curves.items()},
        "first_ell": ELLS[0],
        "last_ell": ELLS[-1],
        "last_learn": _in_words(learn.records[-1]),
        "last_certify": _in_words(certify.records[-1]),
        "last_floor": _in_words(floor, ROUND_DOWN),
        "last_ratio": _in_words(calibrate.records[-1] / certify.records[-1]),
        "first_ratio": calibrate.records[0] / certify.records[0],
        "first_certify": _in_words(certify.records[0]),
        "first_oriented": _in_words(oriented.records[0]),
        "cheaper": "calibrating" if oriented.records[0] < certify.records[0] else "certifying",
        "crossing": certify.crossing(oriented),
        "certify_over_learn": _in_words(certify.records[0] / learn.records[0]),
        "binomial_gap": np.abs(np.divide([learn.records, calibrate.records], exact) - 1).max(),
    }


def _in_words(n: float, rounding: str = ROUND_HALF_EVEN) -> str:
    n = float(Context(prec=2, rounding=rounding).create_decimal(float(n)))
    for size, name in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
        if n >= size:
            return f"{n / size:g} {name}"
    return f"{n:,.0f}"


def _scientific(n: int) -> str:
    digits, power = f"{n:.2e}".split("e")
    return rf"${digits} \times 10^{{{int(power)}}}$"
