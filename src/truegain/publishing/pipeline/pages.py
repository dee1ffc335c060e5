"""A chapter as it is run and as it is published, free of times, machine paths and random ids."""

import copy
import re
from typing import Any

import nbformat
from nbformat import NotebookNode

from truegain.publishing.pipeline.cache import Run
from truegain.publishing.pipeline.project import Chapter

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def with_parameters(chapter: Chapter, parameters: dict[str, Any]) -> Chapter:
    """The chapter with these values set at the end of its parameters cell, and a banner that says so."""
    if not parameters:
        return chapter
    changed = copy.deepcopy(chapter)
    assignments = [f"{name} = {value!r}" for name, value in parameters.items()]
    cell = next(cell for cell in changed.code_cells if "parameters" in cell.metadata.get("tags", []))
    cell.source = "\n".join([cell.source, "", "# Changed for this build", *assignments])
    banner = (
        "\n\n:::{admonition} Built with other parameters\n:class: warning\n\n"
        f"This page was executed with {', '.join(f'`{line}`' for line in assignments)}. "
        "Run `make book` to restore the defaults.\n:::\n"
    )
    opening = next(cell for cell in changed.notebook.cells if cell.cell_type == "markdown")
    opening.source = re.sub(r"^# .*", lambda title: title[0] + banner, opening.source, count=1, flags=re.M)
    return changed


def executed_page(chapter: Chapter, run: Run) -> NotebookNode:
    """The chapter's present text with the run's outputs. An edit to the prose needs no new run."""
    page = copy.deepcopy(chapter)
    # With this map, MyST-NB's warnings give the lines of the source. It adds two to each entry.
    source_map = [line - 2 for line in chapter.first_lines]
    page.notebook.metadata = nbformat.from_dict({**_METADATA, "source_map": source_map})
    for position, cell in enumerate(page.notebook.cells):
        cell.id = f"cell-{position}"
    for count, (cell, outputs) in enumerate(zip(page.code_cells, run.outputs, strict=True), start=1):
        cell.execution_count = count
        cell.outputs = _join_streams(nbformat.from_dict(outputs))
    return page.notebook


def _join_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Where a kernel splits printed text depends on timing."""
    joined: list[NotebookNode] = []
    for output in outputs:
        if joined and output.output_type == joined[-1].output_type == "stream":
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined
