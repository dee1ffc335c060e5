"""Figures, tables and quoted numbers for the chapter on learning, certifying and calibrating."""

from collections.abc import Mapping, Sequence
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, Context
from fractions import Fraction

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from truegain.experiments.separation.decisions import agreement, anchor_policy, parity_policy
from truegain.experiments.separation.measurement import ELLS, TASKS, Curve
from truegain.publishing import style
from truegain.separation import divergence
from truegain.separation.divergence import CALIBRATION_HARD, DECISION_HARD, SCALE, fewest_records
from truegain.separation.procedures import binomial_records, moment_learner, source_estimator
from truegain.separation.worlds import SCALES, Number, orientation_pair, scale_pair

_CALIBRATE = "#8E4585"
_MAGNITUDES = {1e3: "thousand", 1e6: "million", 1e9: "billion", 1e12: "trillion"}


def one_record() -> Figure:
    """The hidden chain and what a record shows of it."""
    figure, axes = style.chart("", height=2.3, xlim=(-1.0, 2.55), ylim=(-0.62, 1.5))
    axes.set_axis_off()
    arrow = {"arrowstyle": "-|>", "color": style.INK, "lw": 0.9}
    ring = {"boxstyle": "circle,pad=0.45", "fc": "white", "ec": style.TRUTH}
    seen = ("$X_0$\nthree sources", "$X_1$\nthree sources", "$Y$\nthe anchor alone")
    for time, (label, when) in enumerate(zip(seen, ("before", "now", "next"), strict=True)):
        state = ring | {"lw": 2.6 if when == "now" else 1}
        box = {"boxstyle": "round,pad=0.45", "fc": style.REPORT if time == 2 else style.FAINT, "ec": "none"}
        axes.text(time, 1, f"$Z_{time}$", ha="center", va="center", size=11, bbox=state)
        axes.text(time, 0, label, ha="center", va="center", bbox=box)
        axes.text(time, 1.38, when, ha="center", color=style.MUTED)
        axes.annotate("", (time, 0.27), (time, 0.75), arrowprops=arrow)
        axes.text(time + 0.04, 0.5, "scale $c$", va="center")
    for time in (0, 1):
        axes.annotate("", (time + 0.86, 1), (time + 0.14, 1), arrowprops=arrow)
        axes.text(time + 0.5, 1.07, r"$\lambda = \ell/c^2$", ha="center")
    axes.text(-1, 1, "Hidden", va="center", weight="bold")
    axes.text(-1, 0, "Recorded", va="center", weight="bold")
    axes.plot([-0.3, -0.3, 1.3, 1.3], [-0.3, -0.36, -0.36, -0.3], color=style.MUTED, lw=0.8)
    axes.text(0.5, -0.56, "history $H$", ha="center")
    axes.text(2, -0.56, "report", ha="center")
    return figure


def look_alike_worlds(ell: Number) -> Figure:
    """Two scales that give the anchor the same one-step correlation, and different two-step ones."""
    figure, (plane, lags) = style.subplots(1, 2, height=2.8)
    pair = scale_pair(ell)
    one_step = float(pair[0].correlation * pair[0].informativeness ** 2)
    informativeness = np.linspace(0.2, 0.5, 100)
    plane.plot(informativeness, one_step / informativeness**2, color=style.MUTED, lw=1.2)
    plane.note(r"same $\lambda a^2$", (0.21, one_step / 0.21**2), (8, 0))
    for world, scale, colour, shift in zip(pair, SCALES, (_CALIBRATE, style.INK), (-0.17, 0.17), strict=True):
        point = float(world.informativeness), float(world.correlation)
        plane.plot(*point, "o", color=colour, ms=7)
        plane.note(f"$c = {scale}$", point, (8, 5))
        correlations = [point[0] ** 2 * point[1] ** lag for lag in (1, 2)]
        lags.bar([1 + shift, 2 + shift], correlations, 0.3, color=colour, label=f"$c = {scale}$")
    plane.set(xlabel="Informativeness $a$", ylabel=r"Chain correlation $\lambda$", ylim=(0, None))
    plane.set_title("Better source, weaker chain")
    lags.set(xlabel="Steps apart", ylabel="Anchor correlation", xticks=[1, 2])
    lags.set_title("Two steps tell them apart")
    lags.grid(axis="x", visible=False)
    return style.with_legend(figure, "best")


def records_against_persistence(curves: Mapping[str, Curve], *, success: float) -> Figure:
    """The records that each task needs, over the region in which calibration is provably impossible."""
    learn, certify, calibrate, oriented = (curves[task] for task in TASKS)
    fading = r"Persistence $\ell$ (the state's memory fades to the right)"
    figure, axes = style.chart(fading, f"Records $n$ needed for {success:.0%} success", height=4.5)
    ells, last = np.array(learn.ells, dtype=float), float(learn.ells[-1])
    floor = [fewest_records(SCALE.kl(ell), failure=1 - success) for ell in learn.ells]
    bottom, top = min(1e3, min(learn.records) / 4), calibrate.fitted(last)
    axes.fill_between(ells, bottom, floor, color=_CALIBRATE, alpha=0.09, lw=0)
    axes.plot(ells, floor, color=_CALIBRATE, lw=0.7, alpha=0.6)
    impossible = "In the shaded region no method\ncan calibrate the source"
    axes.note(impossible, (last, bottom), (-8, 10), ha="right", color=_CALIBRATE, style="italic")
    for curve, label, colour, marker in (
        (learn, "Learn the decision", style.TRUTH, "o"),
        (certify, "Certify its gain", style.PAPER, "s"),
        (calibrate, "Calibrate the source", _CALIBRATE, "D"),
    ):
        axes.plot(ells, curve.fitted(ells), color=colour, lw=2)
        axes.plot(ells, curve.records, marker, color=colour, ms=6.5, mec="white", mew=0.9)
        end = last, curve.fitted(last)
        axes.note(label, end, (10, 1), color=colour, weight="bold")
        axes.note(rf"$n \propto {_power_of_ell(curve.slope)}$", end, (10, -14), color=colour, size=10.5)
    axes.plot(ells, oriented.fitted(ells), color=_CALIBRATE, lw=1, ls=(0, (4, 2)))
    axes.plot(ells, oriented.records, "D", color=_CALIBRATE, ms=3.8, mfc="white", mew=0.9)
    axes.note(f"… if told $s$: ${_power_of_ell(oriented.slope)}$", (last, top), (10, -28), color=_CALIBRATE)

    fewer, more = certify.records[-1], calibrate.records[-1]
    arrow = {"arrowstyle": "<|-|>", "color": style.INK, "lw": 0.9, "shrinkA": 5, "shrinkB": 5}
    axes.annotate("", (last, more), (last, fewer), arrowprops=arrow)
    times = f"{float(f'{more / fewer:.2g}'):,.0f} times\nthe records"
    axes.note(times, (last, fewer**0.6 * more**0.4), (10, 0), va="center")

    axes.set(xscale="log", xmarks=learn.ells, xlim=(ells[0] * 1.12, last / 1.06), yscale="log")
    axes.set_yticks(list(_MAGNITUDES), [f"1 {name}" for name in _MAGNITUDES.values()])
    axes.set_yticks(10.0 ** np.arange(3, np.log10(4 * top)), [], minor=True)
    axes.set_ylim(bottom, 4 * top)
    axes.grid(axis="x", visible=False)
    return figure


def broad_class(ells: Sequence[Fraction], risks: Mapping[Fraction, Mapping[float, float]]) -> Figure:
    """The paper's Figure 2. `risks[ell][size]` is majority's mean excess risk at n = size / ℓ²."""
    figure, (left, right) = style.subplots(1, 2, height=3.1)
    positions = np.array(ells, dtype=float)
    for pair, colour, marker in ((DECISION_HARD, style.TRUTH, "o"), (CALIBRATION_HARD, _CALIBRATE, "D")):
        label = rf"{pair.name.capitalize()}, $\ell^{pair.order}$"
        left.loglog(positions, [pair.kl(ell) for ell in ells], marker=marker, color=colour, label=label)
        left.plot(positions, [float(pair.bound(ell)) for ell in ells], ":", color=colour, lw=1)
    left.plot([], [], ":", color=style.MUTED, lw=1, label="Proved bounds")
    left.set(xlabel=r"Persistence $\ell$", ylabel="KL divergence of one record", xmarks=ells)
    left.set(title="Evidence in one record", ylim=(CALIBRATION_HARD.kl(ells[-1]) / 50, None))
    left.invert_xaxis()
    left.legend(loc="lower left")
    for (ell, risk), marker in zip(risks.items(), "o+x", strict=False):
        look = {"marker": marker, "ms": 7, "mfc": "none", "lw": 0.8}
        right.semilogx(list(risk), list(risk.values()), label=rf"$\ell = {ell}$", **look)
    right.set(xlabel=r"Rescaled records $n\ell^2$", ylabel="Mean excess risk", title="Future-label majority")
    right.legend(loc="lower left")
    return figure


def _power_of_ell(exponent: float) -> str:
    # Braces keep Matplotlib from spacing the sign as if it were a subtraction.
    return rf"\ell^{{{exponent:.2f}}}".replace("-", "{-}")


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
