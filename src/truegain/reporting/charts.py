"""The charts of a page, as inline SVG."""

import math
import textwrap
from collections.abc import Callable, Sequence

from markupsafe import Markup

from truegain.core.summary import IntervalChart, ScoreChart, SensitivityChart
from truegain.core.wording import between, points

_WIDTH = 560
_SIDE = 48
_ROW, _HALF_NAME = 22, 12
# Captions must fit at the larger size that phones use.
_LONGEST_LINE, _LETTER_WIDTH = 64, 8.5

Scale = Callable[[float], float]


def draw(chart: IntervalChart | ScoreChart | SensitivityChart) -> Markup:
    """The chart as an SVG element."""
    if isinstance(chart, ScoreChart):
        return _scores(chart)
    return _intervals(chart) if isinstance(chart, IntervalChart) else _sensitivity(chart)


def _intervals(chart: IntervalChart) -> Markup:
    ends = [chart.scale * end for bar in chart.bars for end in bar.interval]
    ticks = _ticks([0.0, chart.scale * chart.threshold, *ends])
    x, shapes, y = _scale(ticks, _SIDE + 8, _WIDTH - _SIDE - 8), [], 0
    for bar in chart.bars:
        left, right = (x(chart.scale * end) for end in bar.interval)
        for line in textwrap.wrap(bar.name, _LONGEST_LINE):
            y, half = y + 18, _LETTER_WIDTH * len(line) / 2
            shapes.append(_text(min(max((left + right) / 2, half), _WIDTH - half), y + 6, line, "name"))
        y += 22
        shapes.append(_line(left, y, max(right, left + 2), y, f"bar {bar.style}"))
        low, high = _minus(between(*bar.interval, scale=chart.scale)).split(" to ")
        shapes += [_text(left - 7, y + 5, low, "value end"), _text(right + 7, y + 5, high, "value start")]
        y += 14
    bottom = y + 8
    axes = [_line(x(tick), 6, x(tick), bottom, "grid" if tick else "zero") for tick in ticks]
    if chart.threshold:
        axes.append(_line(at := x(chart.scale * chart.threshold), 6, at, bottom, "mark"))
    axes += [_text(x(tick), bottom + 18, _signed(tick)) for tick in ticks]
    axes.append(_text(_WIDTH / 2, bottom + 40, chart.axis))
    spoken = "; ".join(f"{bar.name}: {between(*bar.interval, scale=chart.scale)}" for bar in chart.bars)
    return _svg(axes + shapes, bottom + 48, f"{chart.axis}. {spoken}")


def _scores(chart: ScoreChart) -> Markup:
    ticks = _ticks([chart.scale * end for bar in chart.bars for end in bar.interval])
    names = [_shortened(bar.name) for bar in chart.bars]
    start, bottom = _LETTER_WIDTH * max(map(len, names)) + 16, _ROW * len(names) + 10
    x = _scale(ticks, start, _WIDTH - 24)
    shapes = [_line(x(tick), 0, x(tick), bottom, "grid") for tick in ticks]
    for row, (name, bar) in enumerate(zip(names, chart.bars, strict=True)):
        y, (left, right) = _ROW * row + 16, (x(chart.scale * end) for end in bar.interval)
        shapes.append(_text(start - 12, y + 4, name, "name end"))
        shapes.append(_line(left, y, max(right, left + 2), y, f"bar thin {bar.style}"))
        if bar.estimate is not None and bar.estimate in bar.interval:
            shapes.append(_line(at := x(chart.scale * bar.estimate), y - 7, at, y + 7, "estimate"))
    shapes += [_text(x(tick), bottom + 18, _minus(f"{tick:g}")) for tick in ticks]
    shapes.append(_text((start + _WIDTH - 24) / 2, bottom + 40, chart.axis))
    spoken = "; ".join(
        f"{bar.name}: {between(*bar.interval, scale=chart.scale, signed=False)}" for bar in chart.bars
    )
    return _svg(shapes, bottom + 48, f"{chart.axis}. {spoken}")


def _shortened(name: str) -> str:
    """Both ends are kept, since models' names often differ only in the last."""
    return name if len(name) <= 2 * _HALF_NAME else f"{name[: _HALF_NAME - 1]}…{name[-_HALF_NAME:]}"


def _sensitivity(chart: SensitivityChart) -> Markup:
    budgets, floors, marks = chart.budgets, chart.floors, chart.marks
    top, bottom = 26 + 18 * len(marks), 216 + 18 * len(marks)
    x_ticks = [tick for tick in _ticks([0, 100 * budgets[-1]]) if tick <= 100 * budgets[-1] + 1e-9]
    y_ticks = _ticks([0.0, *(100 * floor for floor in floors)])
    x, y = _scale([0, 100 * budgets[-1]], _SIDE, _WIDTH - 24), _scale(y_ticks, bottom, top)
    shapes = [_text(0, 14, "Least true gain, percentage points", "start")]
    for tick in y_ticks:
        shapes.append(_line(_SIDE, y(tick), _WIDTH - 24, y(tick), "grid" if tick else "zero"))
        shapes.append(_text(_SIDE - 8, y(tick) + 4, _signed(tick), "end"))
    shapes += [_text(x(tick), bottom + 20, f"{tick:g}%") for tick in x_ticks]
    for position, (caption, style, budget) in enumerate(sorted(marks, key=lambda mark: mark[2])):
        at, level = x(100 * budget), 38 + 18 * position
        shapes.append(_line(at, level - 11, at, bottom, f"mark {style}"))
        leftwards = at > 0.68 * _WIDTH
        shapes.append(
            _text(at + (-6 if leftwards else 6), level, caption, "name " + ("end" if leftwards else "start"))
        )
    curve = " ".join(f"{x(100 * e):.1f},{y(100 * f):.1f}" for e, f in zip(budgets, floors, strict=True))
    shapes.append(Markup('<polyline class="curve noisy" points="{}"/>').format(curve))
    shapes.append(_text(_WIDTH / 2, bottom + 42, "Share of the judge's labels that may be biased"))
    spoken = f"As the budget grows, the least gain goes from {points(floors[0])} to {points(floors[-1])}"
    return _svg(shapes, bottom + 50, spoken)


def _ticks(values: Sequence[float]) -> list[float]:
    """Round numbers that span the values."""
    low, high = min(values), max(values)
    span = high - low or 1.0
    unit = 10.0 ** math.floor(math.log10(span / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if span <= 6 * unit * factor)
    first = math.floor(low / step)
    return [k * step for k in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _scale(ticks: Sequence[float], start: float, end: float) -> Scale:
    return lambda value: start + (end - start) * (value - ticks[0]) / (ticks[-1] - ticks[0])


def _signed(tick: float) -> str:
    return _minus(f"{tick:+g}") if tick else "0"


def _minus(number: str) -> str:
    return number.replace("-", "−")


def _line(x1: float, y1: float, x2: float, y2: float, style: str) -> Markup:
    shape = Markup('<line class="{}" x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}"/>')
    return shape.format(style, x1, y1, x2, y2)


def _text(x: float, y: float, words: str, style: str = "") -> Markup:
    return Markup('<text class="{}" x="{:.1f}" y="{:.1f}">{}</text>').format(style, x, y, words)


def _svg(shapes: Sequence[Markup], height: float, description: str) -> Markup:
    element = Markup('<svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>')
    return element.format(_WIDTH, height, description, Markup().join(shapes))
