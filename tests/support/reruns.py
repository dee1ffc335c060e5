"""A chapter's prose, with its values filled in, after a run with other parameters."""

import ast
import re
from dataclasses import dataclass
from unittest.mock import patch

from support.built_book import ROOT

from truegain.publishing import notebook
from truegain.publishing.pipeline.chapter import read_chapter

_ROLE = re.compile(r"\{glue:(?:text|md)\}`([^`:]*):?([^`]*)`")


@dataclass(frozen=True)
class Rerun:
    """`shown` holds each value in the prose, beside its text."""

    prose: str
    shown: list


def cells_of(name):
    return read_chapter(name, (ROOT / "notebooks" / f"{name}.md").read_text("utf-8")).notebook.cells


def is_parameters(cell):
    return "parameters" in cell.metadata.get("tags", [])


def run_cells(cells, parameters):
    """Run the code, and return what it glued."""
    glued, names = {}, {"__name__": "__main__"}
    with patch.object(notebook, "_receiver", glued.__setitem__):
        for cell in cells:
            if cell.cell_type == "code":
                exec(cell.source, names)
            if is_parameters(cell):
                assert parameters.keys() <= names.keys()
                names.update(parameters)
    return glued


def rerun(name, **parameters):
    cells, shown = cells_of(name), []
    glued = run_cells(cells, parameters)

    def fill(role):
        value = ast.literal_eval(glued[role[1]]["text/plain"])
        shown.append((value, format(value, role[2].removesuffix("myst"))))
        return shown[-1][1]

    prose = _ROLE.sub(fill, " ".join(cell.source for cell in cells if cell.cell_type == "markdown"))
    return Rerun(" ".join(prose.split()), shown)
