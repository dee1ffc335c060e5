"""The front page's picture of the book's argument."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from truegain.auditing import AuditResult
from truegain.core.wording import counted
from truegain.publishing import style

_PARTS = (
    ("I. What noisy labels can prove", "The judge is right or guesses", style.BETTING),
    ("II. Where it holds, and where it breaks", "The judge often copies the candidate", style.BETTING),
    ("III. What a few human checks repair", "The same judge, and people check a few items", style.GOLD),
)
# Larger than in other figures, so that the first picture can be read on a phone.
_TEXT_SIZE = 11.5


def arc(results: Mapping[str, Sequence[Any]], gains: Mapping[str, float]) -> Figure:
    """One row for each part of the book, and one column for each candidate, with its three results."""
    figure, axes = style.subplots(
        2 * len(_PARTS), len(results), height=5.6, height_ratios=[0.62, 1] * len(_PARTS)
    )
    ends = [end for column in results.values() for result in column for end in _ends(result)]
    reach = 1.08 * max(map(abs, ends))
    for row, (title, setting, colour) in enumerate(_PARTS):
        _write_heading(axes[2 * row], title, setting)
        for panel, name in zip(axes[2 * row + 1], results, strict=True):
            _draw_verdict(panel, results[name][row], gains[name], colour)
            panel.set(xlim=(-reach, reach), ylim=(-0.8, 1.6), yticks=[])
            panel.tick_params(labelbottom=row == len(_PARTS) - 1, labelsize=10)
    for panel in axes[-1]:
        panel.set_xlabel("Gain in accuracy, points", size=_TEXT_SIZE - 1)
    for panel, name in zip(axes[0], results, strict=True):
        panel.set_title(f"A {name} candidate", loc="center", size=_TEXT_SIZE + 1, style="italic", pad=10)
    return figure


def _ends(result: Any) -> tuple[float, float]:
    return 100 * result.interval.low, 100 * result.interval.high


def _write_heading(row: Sequence[Axes], title: str, setting: str) -> None:
    for panel in row:
        panel.set_axis_off()
    row[0].text(0, 0.58, title, size=_TEXT_SIZE + 1, weight="bold", in_layout=False)
    row[0].text(0, 0.08, setting, size=_TEXT_SIZE, in_layout=False)


def _draw_verdict(panel: Axes, result: Any, gain: float, colour: str) -> None:
    fooled = result.accepted and gain <= 0
    colour = style.PAPER if fooled else colour
    words = "wrongly certified" if fooled else "certified" if result.accepted else "not certified"
    if isinstance(result, AuditResult):
        words = f"{'shown worse' if result.verdict == 'worse' else words}, {counted(result.labels, 'check')}"
    panel.set_facecolor("#F6F5F1")
    panel.grid(False)
    panel.spines["left"].set_visible(False)
    panel.axvline(0, ymax=0.6, color=style.INK, linewidth=0.9)
    panel.plot(_ends(result), [0, 0], color=colour, linewidth=9, solid_capstyle="butt")
    panel.plot(100 * gain, 0, "D", color=style.TRUTH, markeredgecolor="white", markersize=9)
    panel.text(0, 0.9, words, ha="center", size=_TEXT_SIZE, color=style.PAPER if fooled else style.INK)
