"""A chapter as it is read from its source, and as it is published with the outputs of a run."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import yaml
from jupytext.myst import MystMetadataParsingError, myst_to_notebook
from nbformat import NotebookNode, from_dict

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


class BuildError(Exception):
    """A failure that its message explains in full, so that no traceback is needed."""


class Run(NamedTuple):
    """One execution of a chapter: the outputs of each code cell, and the time taken."""

    outputs: list[list[dict[str, Any]]]
    seconds: float
    processor_seconds: float


@dataclass(frozen=True)
class Chapter:
    name: str
    notebook: NotebookNode
    text: str
    # Where each cell's content begins in the text, counting from 1.
    first_lines: Sequence[int]

    @property
    def code_cells(self) -> list[NotebookNode]:
        return [cell for cell in self.notebook.cells if cell.cell_type == "code"]

    def place(self, position: int, line: int = 1) -> str:
        """A line of the cell at this position, as file:line of the source."""
        return f"notebooks/{self.name}.md:{self.first_lines[position] + line - 1}"

    def page(self, run: Run) -> NotebookNode:
        """The present text with the run's outputs, free of times, machine paths and random ids."""
        page = copy.deepcopy(self)
        # With this map, MyST-NB's warnings give the lines of the source. It adds two to each entry.
        page.notebook.metadata = from_dict({**_METADATA, "source_map": [at - 2 for at in self.first_lines]})
        for position, cell in enumerate(page.notebook.cells):
            cell.id = f"cell-{position}"
        for count, (cell, outputs) in enumerate(zip(page.code_cells, run.outputs, strict=True), start=1):
            cell.execution_count = count
            for output in from_dict(outputs):
                # Where a kernel splits printed text depends on timing.
                if cell.outputs and output.output_type == cell.outputs[-1].output_type == "stream":
                    cell.outputs[-1].text += output.text
                else:
                    cell.outputs.append(output)
        return page.notebook


def read_chapter(name: str, text: str) -> Chapter:
    try:
        notebook = myst_to_notebook(text, add_source_map=True)
    except (yaml.YAMLError, MystMetadataParsingError) as error:
        raise BuildError(f"notebooks/{name}.md has bad front matter or cell options:\n{error}") from None
    lines = text.splitlines()
    # Jupytext's map points before a cell's options and blank lines.
    first_lines = [
        next((at for at in range(start, len(lines)) if lines[at] == cell.source.split("\n")[0]), start) + 1
        for start, cell in zip(notebook.metadata.pop("source_map"), notebook.cells, strict=True)
    ]
    return Chapter(name, notebook, text, first_lines)
