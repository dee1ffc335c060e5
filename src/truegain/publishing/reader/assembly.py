"""Deriving the reader's notebook from an executed page."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from nbformat import NotebookNode, from_dict

from truegain import __version__
from truegain.publishing.reader.blocks import Block, Converter
from truegain.publishing.reader.filling import PLACEHOLDER, Output, Values, as_text, filled, glued_values
from truegain.publishing.reader.inline import References, anchor
from truegain.publishing.repository import pip_target, repository_url

_FOLDED_TAGS = {"hide-input", "remove-input", "hide-cell", "remove-cell"}
# The first is Jupyter's and VS Code's, the second Colab's.
_FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}
_FOLDED_SECTION = {"jp-MarkdownHeadingCollapsed": True}
_END_OF_FOLD = Block("#### End of the solution", "heading")
_NEEDS_A_RUN = "*Run the notebook to see this interactive part.*"
# The check comes first and stands alone, since another version may lack any other name.
_SET_UP = f"""\
# Set-up
import truegain

if truegain.__version__ != "{__version__}":
    print("This chapter needs truegain {__version__}, and may fail with your version,", truegain.__version__)

from truegain.publishing.reader import live

"""


class Surroundings(NamedTuple):
    """What a chapter takes from the rest of the book."""

    references: References
    sections: Mapping[str, str]
    bibliography: Mapping[str, str]
    values_elsewhere: Values


def readers_notebook(page: NotebookNode, book: Surroundings) -> NotebookNode:
    """The page with its outputs, in Markdown that needs no extension, and with each solution folded."""
    values = glued_values(page)
    cells = [*_cells(_with_folds_closed(_parts(page, book)), values, book.references)]
    after_title = next((at + 1 for at, cell in enumerate(cells) if re.search("^# ", cell.source, re.M)), 0)
    cells[after_title:after_title] = [_markdown_cell(_notice()), _setup(page, values, book.references)]
    if cited := _cited_works(cells, book):
        cells.append(_markdown_cell(f"## Works cited\n\n{cited}"))
    for position, cell in enumerate(cells):
        cell.id = f"cell-{position}"
    for count, cell in enumerate((cell for cell in cells if cell.cell_type == "code"), start=1):
        cell.execution_count = count
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
    metadata = {key: value for key, value in page.metadata.items() if key != "source_map"}
    return from_dict({**page, "cells": cells, "metadata": metadata})


# nbformat's own constructors validate each cell, which takes longer than all the rest.
def _markdown_cell(source: str, metadata: Mapping[str, Any] = {}) -> NotebookNode:
    return from_dict({"cell_type": "markdown", "source": source, "metadata": dict(metadata)})


def _code_cell(source: str, outputs: list[Any], metadata: Mapping[str, Any]) -> NotebookNode:
    return from_dict({"cell_type": "code", "source": source, "outputs": outputs, "metadata": dict(metadata)})


def _display(output: Output) -> dict[str, Any]:
    return {"output_type": "display_data", **output._asdict()}


def _parts(page: NotebookNode, book: Surroundings) -> Iterator[Block | NotebookNode]:
    def from_elsewhere(placeholder: re.Match[str]) -> str:
        value = book.values_elsewhere.get(placeholder["name"])
        return as_text(value, placeholder["format"] or "", book.references) if value else placeholder[0]

    for cell in page.cells:
        if cell.cell_type != "code":
            for block in Converter(book.references, book.sections).blocks(cell.source):
                yield Block(PLACEHOLDER.sub(from_elsewhere, block.text), block.kind)
        elif re.search(r"^[^#\n]", cell.source, flags=re.M):
            yield _code(cell)


def _with_folds_closed(parts: Iterator[Block | NotebookNode]) -> Iterator[Block | NotebookNode]:
    """A fold runs to the next heading, so one follows each solution. Run All unfolds a last cell's."""
    in_fold = False
    for part in parts:
        if isinstance(part, Block) and part.kind == "solution-end":
            in_fold = True
        elif in_fold and _is_shown(part):
            in_fold = False
            if not (isinstance(part, Block) and part.kind == "heading"):
                yield _END_OF_FOLD
        yield part
    if in_fold:
        yield _END_OF_FOLD


def _is_shown(part: Block | NotebookNode) -> bool:
    return bool(part.text if isinstance(part, Block) else part.outputs or "jupyter" not in part.metadata)


def _cells(parts: Iterator[Any], values: Values, references: References) -> Iterator[NotebookNode]:
    """Neighbours share a cell if all or none hold computed values. Headings and labels start one."""
    groups: list[tuple[str, Any]] = []
    for part in parts:
        if not isinstance(part, Block):
            groups.append(("code", part))
        elif part.text:
            kind: str = "computed" if PLACEHOLDER.search(part.text) else part.kind
            if groups and groups[-1][0] == kind in ("text", "computed") and "<a id=" not in part.text:
                groups[-1] = (kind, f"{groups[-1][1]}\n\n{part.text}")
            else:
                groups.append((kind, part.text))
    for kind, content in groups:
        if kind == "computed":
            outputs = [_display(output) for output in filled(content, values, references)]
            yield _code_cell(f"%%prose\n{content}", outputs, _FOLDED)
        elif kind == "code":
            yield content
        else:
            yield _markdown_cell(content, _FOLDED_SECTION if kind == "solution-start" else {})


def _code(source: NotebookNode) -> NotebookNode:
    tags = {*source.metadata.get("tags", [])}
    metadata: dict[str, Any] = {**_FOLDED} if tags & _FOLDED_TAGS else {}
    if "parameters" in tags:
        metadata["tags"] = ["parameters"]
    outputs = [
        _shown_untrusted(output) for output in source.outputs if "scrapbook" not in output.get("metadata", {})
    ]
    return _code_cell(source.source, outputs, metadata)


def _shown_untrusted(output: NotebookNode) -> dict[str, Any]:
    """An editor strips scripts and embedded files from the outputs that it did not compute itself."""
    if re.search(r'<script|href="data:', output.get("data", {}).get("text/html", "")):
        return _display(Output({"text/markdown": _NEEDS_A_RUN}, {}))
    return output


def _notice() -> str:
    where = "" if repository_url() else " in a clone of the truegain project"
    return (
        "> **To run this chapter,** change a value in its first open code cell and choose *Run All Cells*. "
        "The text, tables and figures follow: each folded `%%prose` cell holds the passage under it.\n>\n"
        f"> It needs Python 3.11 or later and truegain {__version__}. Under `make lab` you have both. "
        f"Otherwise run `pip install {pip_target('lab')}`{where}, and open this file with `jupyter lab`."
    )


def _setup(page: NotebookNode, values: Values, references: References) -> NotebookNode:
    """The first cell. It carries the labels that computed wording may name, since no book is at hand then."""
    wording = [value.get("text/markdown", "") for value in values.values()]
    wording += [cell.source for cell in page.cells if cell.cell_type == "code"]
    targets = re.findall(
        r"\{(?:\w+:)?(?:ref|numref|eq|doc|[tp])\}+`([^`]+)`|\]\(#?([\w-]+)\)", "\n".join(wording)
    )
    words = {word for target in targets for word in re.findall(r"[\w-]+", " ".join(target))}
    named = sorted(label for label in references if label.removeprefix("cite:") in words)
    table = "".join(f"    {label!r}: {tuple(references[label])!r},\n" for label in named)
    source = _SET_UP + (f"live.start({{\n{table}}})" if table else "live.start()")
    return _code_cell(source, [], _FOLDED)


def _cited_works(cells: list[NotebookNode], book: Surroundings) -> str:
    text = "\n".join(cell.source for cell in cells)
    return "\n".join(
        f"- {anchor(f'cite-{key}')}{entry}"
        for key, entry in book.bibliography.items()
        if f"]({book.references[f'cite:{key}'].url})" in text
    )
