"""What a chapter calls to put its computed numbers, words, figures, tables and files into the text."""

import base64
import html
import io
import math
import os
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from fontTools import subset
from IPython.display import display
from matplotlib.figure import Figure

from truegain.publishing.style import apply_style

# MyST-NB's mark for an output that is stored for the text and not shown under its cell.
HIDDEN_PREFIX = "application/papermill.record/"

ColumnFormat = str | Callable[[Any], str]
Receiver = Callable[[str, dict[str, str]], None]

# Without dates, so that two builds give the same bytes.
_FIGURE_OPTIONS: dict[str, dict[str, Any]] = {
    "image/svg+xml": {"format": "svg", "metadata": {"Date": None}},
    "application/pdf": {"format": "pdf", "metadata": {"CreationDate": None}},
    "image/png": {"format": "png", "dpi": 150},
}

# A PDF places each glyph itself, so the fonts inside it need no layout tables. Trimming those to the
# glyphs in use takes longer than drawing the figure. Matplotlib has no option, so we change the default.
subset.Options._drop_tables_default += ["GDEF", "GPOS", "GSUB", "MATH", "kern"]

_receiver: Receiver | None = None


class ParameterError(ValueError):
    """A reader's parameter that the chapter cannot run with."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of a traceback."""
        return [
            f"This chapter cannot run: {self}.",
            "Change it in the parameters cell, and run all cells again.",
        ]


def require(holds: object, rule: str) -> None:
    """Refuse a parameter in the cell that follows the parameters, before any work is done."""
    if not holds:
        raise ParameterError(rule.removesuffix("."))


def glue(**values: object) -> None:
    """Store numbers or wording for the `glue:text` role; wording with maths is for `glue:md`."""
    for name, value in values.items():
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, Fraction):
            value = str(value)
        if not isinstance(value, int | float | str):
            raise ValueError(f"{name} must be a number or a string, not {type(value).__name__}")
        if isinstance(value, float) and math.isnan(value):
            raise ValueError(f"{name} is NaN, which has no place in a sentence")
        _store(name, {"text/plain": repr(value), "text/markdown": str(value)}, visible=False)


def glue_figure(name: str, figure: Figure) -> None:
    """Store a figure for the `glue:figure` directive: SVG for the web, PDF for print, PNG for notebooks."""
    apply_style()
    engine = figure.get_layout_engine()
    bundle = {}
    for kind in ["image/png"] if _receiver else _FIGURE_OPTIONS:
        file = io.BytesIO()
        figure.savefig(file, **_FIGURE_OPTIONS[kind])
        bundle[kind] = (
            file.getvalue() if kind.endswith("xml") else base64.b64encode(file.getvalue())
        ).decode()
        # Laying out costs more than drawing, and once is enough.
        figure.set_layout_engine(None)
    figure.set_layout_engine(engine)
    _store(name, bundle, visible=True)


def glue_table(name: str, frame: pd.DataFrame, formats: Mapping[str, ColumnFormat] | None = None) -> None:
    """Store a table for the `glue:table` directive. See `markdown_table` for the formats."""
    _store(name, {"text/markdown": markdown_table(frame, formats)}, visible=True)


def markdown_table(frame: pd.DataFrame, formats: Mapping[str, ColumnFormat] | None = None) -> str:
    """The frame's columns, without its index, as a Markdown table whose cells may hold maths.

    `formats` maps a column to a format specification or a function. Otherwise floats get three decimals,
    integers get separators, booleans read yes or no, and a missing value is a dash.
    """
    formats = formats or {}
    if unknown := [column for column in formats if column not in frame.columns]:
        raise ValueError(f"formats names {unknown}, but the columns are {list(frame.columns)}")
    columns = [
        [
            _escape_bars(str(heading)),
            "---:" if values.dtype.kind in "iuf" else ":---",
            *(_escape_bars(_format_cell(value, formats.get(str(heading)))) for value in values),
        ]
        for heading, values in frame.items()
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))


def offer_download(*paths: Path) -> None:
    """Show a link to each file as it is now.

    The link holds the file itself, so it works in a notebook too and cannot fall behind the page.
    """
    links = " ".join(map(_link, paths))
    names = " and ".join(f"`{path.name}`" for path in paths)
    on_paper = f"*Download {names} from this place in the web edition.*"
    display({"text/html": f'<div class="downloads">{links}</div>', "text/markdown": on_paper}, raw=True)


def send_glued_values_to(receiver: Receiver) -> None:
    """From now on, hand each glued value to `receiver` and put none among a cell's outputs."""
    global _receiver
    _receiver = receiver


def _link(path: Path) -> str:
    content, name = path.read_bytes(), html.escape(path.name)
    address = f"data:application/octet-stream;base64,{base64.b64encode(content).decode()}"
    kilobytes = max(1, round(len(content) / 1000))
    return f'<a download="{name}" href="{address}">Download {name} ({kilobytes:,} kB)</a>'


def _format_cell(value: Any, column_format: ColumnFormat | None) -> str:
    if pd.isna(value) is True:
        return "–"
    if callable(column_format):
        return column_format(value)
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, int | float | np.number):
        return str(value)
    text = format(value, column_format or (",d" if isinstance(value, int | np.integer) else ".3f"))
    rounds_to_zero = re.fullmatch(r"-[0.]+%?", text)
    return text[1:] if rounds_to_zero else text.replace("-", "−")


def _escape_bars(text: str) -> str:
    return text.replace("|", r"\|").replace("\n", " ")


def _store(name: str, bundle: dict[str, str], *, visible: bool) -> None:
    if _receiver:
        _receiver(name, bundle)
        return
    # Visible outputs are for a source run as it is. In the book, the text shows them with captions.
    prefix = "" if visible and "TRUEGAIN_BUILDING" not in os.environ else HIDDEN_PREFIX
    display(
        {prefix + kind: content for kind, content in bundle.items()},
        raw=True,
        metadata={"scrapbook": {"name": name, "mime_prefix": prefix}},
    )
