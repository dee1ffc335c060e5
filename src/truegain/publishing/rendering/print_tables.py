"""Column widths for printed tables. Left to itself, LaTeX lets long tables run off the page."""

import re
from typing import Any, NamedTuple

from docutils import nodes
from sphinx import addnodes

# How much fits across the text block in the tables' font, and between two columns, in characters.
_LINE_CHARACTERS = 96
_GAP_CHARACTERS = 2
_UNBROKEN_LINES = 18


class Column(NamedTuple):
    """Widths in characters: the longest word, and the longest cell on one line."""

    narrowest: int
    widest: int
    right_aligned: bool


def column_specification(columns: list[Column]) -> str:
    """Natural widths if they fit. Otherwise each column keeps its longest word and shares what is left."""
    room = _LINE_CHARACTERS - _GAP_CHARACTERS * len(columns)
    if sum(column.widest for column in columns) <= room:
        return "".join("r" if column.right_aligned else "l" for column in columns)
    spare = max(room - sum(column.narrowest for column in columns), 0)
    # The power favours short columns, which one more word often saves from wrapping.
    wants = [(column.widest - column.narrowest) ** 0.7 for column in columns]
    widths = [
        round(10 * (column.narrowest + _GAP_CHARACTERS + spare * want / (sum(wants) or 1)))
        for column, want in zip(columns, wants, strict=True)
    ]
    alignments = [r"\raggedleft" if column.right_aligned else r"\raggedright" for column in columns]
    return "".join(
        rf">{{{alignment}\arraybackslash}}\X{{{width}}}{{{sum(widths)}}}"
        for alignment, width in zip(alignments, widths, strict=True)
    )


def fit_tables(document: nodes.document) -> None:
    for table in list(document.findall(nodes.table)):
        rows: list[Any] = list(table.findall(nodes.row))
        columns = [_measure(cells) for cells in zip(*(row.children for row in rows), strict=True)]
        if sum(1 + len(row.astext()) // _LINE_CHARACTERS for row in rows) > _UNBROKEN_LINES:
            table["classes"].append("longtable")
        specification = addnodes.tabular_col_spec(spec=column_specification(columns))
        table.parent.insert(table.parent.index(table), specification)


def _measure(cells: tuple[nodes.entry, ...]) -> Column:
    texts = [_as_printed(cell) for cell in cells]
    right_aligned = "text-right" in cells[-1]["classes"]
    unbreakable = [word for text in texts for word in text.split()] + (texts[1:] if right_aligned else [])
    return Column(max(map(len, unbreakable), default=0) + 1, max(map(len, texts)) + 1, right_aligned)


def _as_printed(cell: nodes.entry) -> str:
    """Text about as long as the cell will print: a TeX command counts as one character."""
    return "".join(
        re.sub(r"[{}^_ ]", "", re.sub(r"\\[a-zA-Z]+", "x", text))
        if isinstance(text.parent, nodes.math)
        else text
        for text in cell.findall(nodes.Text)
    )
