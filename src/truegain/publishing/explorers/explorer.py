"""An explorer: values tabulated for every position of its sliders, and the page fragment that shows them."""

import json
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from truegain.publishing import style

_LIVE = 'role="status" aria-live="polite" aria-atomic="true"'


class Slider(NamedTuple):
    """A number that the reader sets. `label` names it and `hint` says what it means."""

    label: str
    hint: str
    values: tuple[float, ...]
    start: float
    unit: Literal["share", "count", "points"] = "share"

    def position(self, value: float) -> int:
        """Where a value lies on the slider."""
        [matches] = np.nonzero(np.isclose(self.values, value))
        if not len(matches):
            raise ValueError(f"{self.label} must be one of {self.values}, got {value}")
        return int(matches[0])


class Series(NamedTuple):
    """One quantity, with an axis of `values` for each slider. A band has one more, for its two ends."""

    label: str
    colour: str
    mark: Literal["line", "dashed", "band"]
    values: np.ndarray


class Axis(NamedTuple):
    """An axis that runs from its first tick to its last. Values beyond them are drawn at the edge."""

    label: str
    ticks: tuple[float, ...]
    logarithmic: bool = False


@dataclass(frozen=True, eq=False)
class Explorer:
    """A chart against the first slider, with read-outs and a sentence for each position of all the sliders.

    A notebook shows it as one self-contained fragment of HTML. With `stops` it is a replay: the first slider
    is time, and the chart is drawn as far as it has gone, up to the stop for the other sliders' settings.
    """

    name: str
    title: str
    sliders: tuple[Slider, ...]
    series: tuple[Series, ...]
    messages: np.ndarray
    x: Axis
    y: Axis
    unit: Literal["points", "records"]
    stops: np.ndarray | None = None

    def at(self, *values: float) -> dict[str, Any]:
        """What each series reads with the sliders at these values."""
        return {series.label: series.values[self._positions(values)].tolist() for series in self.series}

    def still(self, *values: float) -> Figure:
        """The chart with the sliders at these values, for print."""
        along, *others = self._positions(values)
        across = self.sliders[0].values
        if self.stops is not None:
            along = min(along, self.stops[*others])
            across = across[: along + 1]
        figure, axes = style.chart(self.x.label, self.y.label, height=3.3)
        axes.axvline(across[along], color=style.MUTED, lw=0.8, ls=":")
        for series in self.series:
            shown = np.array([table[*others] for table in series.values[: len(across)]])
            if series.mark == "band":
                axes.band(across, *shown.T, series.colour, series.label)
                axes.vlines(across[along], *shown[along], color=series.colour, lw=3.5, zorder=1)
            else:
                dashes = "--" if series.mark == "dashed" else "-"
                axes.plot(across, shown, dashes, color=series.colour, label=series.label)
                axes.plot(across[along], shown[along], "o", color=series.colour, ms=7, mec="white")
        x, y = self.x, self.y
        axes.set(xscale="log" if x.logarithmic else "linear", yscale="log" if y.logarithmic else "linear")
        axes.set(xmarks=x.ticks, xformat=style.PERCENT if self.sliders[0].unit == "share" else "{x:g}")
        axes.set(yticks=y.ticks, xlim=(x.ticks[0], x.ticks[-1]), ylim=(y.ticks[0], y.ticks[-1]))
        if 0 in y.ticks:
            axes.zero()
        return style.with_legend(figure, "above")

    def html(self) -> str:
        """The markup, with its style, data and script inline."""
        assets = files(__package__)
        return (
            f"<style>{(assets / 'explorer.css').read_text('utf-8')}</style>"
            f'<form class="explorer" id="explorer-{escape(self.name)}" autocomplete="off" '
            f'aria-label="{escape(self.title)}" data-explorer="{escape(self._data())}">'
            f'<div class="explorer-title">{escape(self.title)}<button type="reset">Reset</button></div>'
            "<noscript>This explorer needs JavaScript.</noscript>"
            '<svg class="explorer-chart" role="img" '
            f'aria-label="{escape(f"{self.y.label} against {self.x.label.lower()}")}"></svg>'
            f'<div class="explorer-readouts" {_LIVE}>{"".join(map(_readout, self.series))}</div>'
            f"{''.join(map(self._control, range(len(self.sliders))))}"
            # Below the sliders, so that a longer sentence never moves one from under a finger.
            f'<div class="explorer-message" {_LIVE}></div></form>'
            f"<script>{(assets / 'explorer.js').read_text('utf-8')}</script>"
        )

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        # Print takes the Markdown, a comment that leaves no trace, and shows a captioned still instead.
        return {"text/html": self.html(), "text/markdown": f"<!-- {self.name} -->", "text/plain": self.title}

    def _positions(self, values: tuple[float, ...]) -> tuple[int, ...]:
        return tuple(slider.position(value) for slider, value in zip(self.sliders, values, strict=True))

    def _control(self, index: int) -> str:
        slider, key = self.sliders[index], escape(f"explorer-{self.name}-{index}")
        return (
            f'<div class="explorer-slider"><label for="{key}">{escape(slider.label)}</label>'
            '<span class="explorer-setting" aria-hidden="true"></span>'
            f'<input type="range" id="{key}" min="0" max="{len(slider.values) - 1}" '
            f'value="{slider.position(slider.start)}" aria-describedby="{key}-hint">'
            f'<small id="{key}-hint">{escape(slider.hint)}</small></div>'
        )

    def _data(self) -> str:
        sentences, choice = np.unique(self.messages, return_inverse=True)
        data = {
            "sliders": [slider.values for slider in self.sliders],
            "sliderUnits": [slider.unit for slider in self.sliders],
            "series": [series._replace(values=series.values.round(2))._asdict() for series in self.series],
            "sentences": sentences,
            "choice": choice.reshape(self.messages.shape),
            "x": self.x._asdict(),
            "y": self.y._asdict(),
            "unit": self.unit,
            "stops": self.stops,
        }
        return json.dumps(data, separators=(",", ":"), allow_nan=False, default=np.ndarray.tolist)


def _readout(series: Series) -> str:
    return (
        f'<div class="explorer-readout explorer-{series.mark}" style="--series: {escape(series.colour)}">'
        f"<span>{escape(series.label)}</span> <strong></strong> </div>"
    )
