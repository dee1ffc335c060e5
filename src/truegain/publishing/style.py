"""The one figure style of the book, and the frames and marks that its figures share.

The colours are Okabe and Ito's, which stay distinct under the common colour-vision deficiencies. Each
idea keeps its colour in every chapter. Figures sit on a light card in the dark theme, so they need no
second palette.
"""

from collections.abc import Collection
from itertools import chain
from typing import Any, Literal

import matplotlib as mpl
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import Formatter, FuncFormatter

INCUMBENT = "#E69F00"
CANDIDATE = "#0072B2"
TRUTH = "#009E73"
PAPER = "#D55E00"
BETTING = "#0072B2"
GOLD = "#B8860B"
LIMIT = "#222222"
UNRESTRICTED = "#CC79A7"
REPORT = "#56B4E9"

INK = "#222222"
MUTED = "#767676"
FAINT = "#E4E4E4"

SERIES = (CANDIDATE, PAPER, TRUTH, UNRESTRICTED, INCUMBENT, REPORT, MUTED)
DIVERGING = "RdBu"

WIDTH_INCHES = 6.4
PERCENT = FuncFormatter(lambda share, _: f"{100 * share:z.3g}%")

_OUTSIDE: dict[str, Any] = {
    "above": "outside upper center",
    "below": "outside lower center",
    "beside": "outside right center",
}

_SETTINGS: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.grid": True,
    "axes.labelcolor": INK,
    "axes.labelsize": 9.5,
    "axes.linewidth": 0.7,
    "axes.prop_cycle": cycler(color=SERIES),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "figure.facecolor": "white",
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "legend.fontsize": 8.5,
    "legend.frameon": False,
    "lines.linewidth": 1.7,
    "lines.markersize": 4.5,
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
    # Without a salt, Matplotlib names the parts of an SVG at random.
    "svg.hashsalt": "truegain",
    "text.color": INK,
    "xtick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.color": MUTED,
    "ytick.labelcolor": INK,
}


def apply_style() -> None:
    """Make the book's style Matplotlib's default."""
    mpl.rcParams.update(_SETTINGS)


class Chart(Axes):
    """Axes with the book's recurring marks. As in Matplotlib, each `set_x` is also a keyword of `set`."""

    def set_xformat(self, template: str | Formatter) -> None:
        self.xaxis.set_major_formatter(template)

    def set_yformat(self, template: str | Formatter) -> None:
        self.yaxis.set_major_formatter(template)

    def set_xmarks(self, values: Collection[Any]) -> None:
        """Ticks at these values alone, written as they print, so that a fraction stays one."""
        self.set_xticks([*map(float, values)], map(str, values))
        self.set_xticks([], minor=True)

    def set_rows(self, names: Collection[str]) -> None:
        """Name the rows at heights 0, 1, 2 and so on, from the top down."""
        self.set_yticks(range(len(names)), names)
        self.set_ylim(len(names) - 0.5, -0.5)
        self.grid(axis="y", visible=False)

    def strip(self) -> None:
        """Leave nothing of the frame but its words."""
        self.grid(False)
        self.tick_params(length=0)
        self.spines[:].set_visible(False)

    def zero(self, axis: Literal["x", "y"] = "y") -> None:
        (self.axhline if axis == "y" else self.axvline)(0, color=INK, lw=0.8)

    def limit(self, height: float, label: str | None = None, dashes: str = "--") -> None:
        self.axhline(height, color=LIMIT, lw=1, ls=dashes, label=label)

    def band(self, across: Any, low: Any, high: Any, colour: str, label: str | None = None) -> None:
        self.fill_between(across, low, high, color=colour, alpha=0.22, lw=0, label=label)

    def note(self, text: str, point: Any, offset: tuple[float, float], **look: Any) -> None:
        """Write beside a point, at an offset in printer's points."""
        self.annotate(text, point, offset, textcoords="offset points", **look)


def subplots(rows: int = 1, columns: int = 1, *, height: float = 3.4, **options: Any) -> tuple[Figure, Any]:
    """A figure as wide as the text, and its axes. `options` go to `Figure.subplots`."""
    apply_style()
    figure = Figure(figsize=(WIDTH_INCHES, height), layout="constrained")
    return figure, figure.subplots(rows, columns, subplot_kw={"axes_class": Chart}, **options)


def chart(xlabel: str, ylabel: str = "", *, height: float, **settings: Any) -> tuple[Figure, Any]:
    """A figure of one chart. `settings` go to `Chart.set`."""
    figure, [axes] = panels([""], xlabel, ylabel, height=height, **settings)
    return figure, axes


def panels(
    titles: Collection[str], xlabel: str, ylabel: str = "", *, height: float, **settings: Any
) -> tuple[Figure, Any]:
    """A row of like charts, one for each title, on one vertical scale."""
    figure, [row] = subplots(1, len(titles), height=height, sharey=True, squeeze=False)
    for axes, title in zip(row, titles, strict=True):
        axes.set(title=title, xlabel=xlabel, **settings)
    row[0].set_ylabel(ylabel)
    return figure, row


def with_legend(figure: Figure, place: Any = "below", **options: Any) -> Figure:
    """Name each label once: above, below or beside the figure, or at a place inside its last chart."""
    marks = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in figure.axes)
    handles = {label: handle for handle, label in chain(*marks)}
    if place in _OUTSIDE:
        options.setdefault("ncols", 1 if place == "beside" else len(handles))
        figure.legend(handles.values(), handles, loc=_OUTSIDE[place], **options)
    else:
        figure.axes[-1].legend(handles.values(), handles, loc=place, **options)
    return figure
