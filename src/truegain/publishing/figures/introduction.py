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
    heights = [0.62, 1] * len(_PARTS)
    figure, grid = style.subplots(len(heights), len(results), height=5.6, height_ratios=heights)
    reach = 108 * max(abs(end) for column in results.values() for one in column for end in one.interval)
    for row, (title, setting, colour) in enumerate(_PARTS):
        heading, panels = grid[2 * row : 2 * row + 2]
        heading[0].text(0, 0.58, title, size=_TEXT_SIZE + 1, weight="bold", in_layout=False)
        heading[0].text(0, 0.08, setting, size=_TEXT_SIZE, in_layout=False)
        for above, panel, name in zip(heading, panels, results, strict=True):
            above.set_axis_off()
            _draw_verdict(panel, results[name][row], gains[name], colour)
            panel.set(xlim=(-reach, reach), ylim=(-0.8, 1.6), yticks=[], facecolor="#F6F5F1")
            panel.tick_params(labelbottom=row == len(_PARTS) - 1, labelsize=10)
    for column, name in zip(grid.T, results, strict=True):
        column[0].set_title(f"A {name} candidate", loc="center", size=_TEXT_SIZE + 1, style="italic", pad=10)
        column[-1].set_xlabel("Gain in accuracy, points", size=_TEXT_SIZE - 1)
    return figure


def _draw_verdict(panel: Axes, result: Any, gain: float, colour: str) -> None:
    fooled = result.accepted and gain <= 0
    words = "wrongly certified" if fooled else "certified" if result.accepted else "not certified"
    if isinstance(result, AuditResult):
        words = f"{'shown worse' if result.verdict == 'worse' else words}, {counted(result.labels, 'check')}"
    panel.grid(False)
    panel.spines["left"].set_visible(False)
    panel.axvline(0, ymax=0.6, color=style.INK, lw=0.9)
    low, high = result.interval
    panel.hlines(0, 100 * low, 100 * high, color=style.PAPER if fooled else colour, lw=9)
    panel.plot(100 * gain, 0, "D", color=style.TRUTH, mec="white", ms=9)
    panel.text(0, 0.9, words, ha="center", size=_TEXT_SIZE, color=style.PAPER if fooled else style.INK)
