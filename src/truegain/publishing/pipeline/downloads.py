"""The notebooks for readers: the downloads, in place of the pages that Sphinx copied, and those for lab/."""

import re
import shutil
from pathlib import Path

from nbformat.v4 import reads, writes
from sphinx.application import Sphinx

from truegain.publishing.pipeline.labels import Labels
from truegain.publishing.pipeline.project import CHAPTER_PREFIX, DOWNLOADS, Project
from truegain.publishing.reader.assembly import Surroundings, glued_values, readers_notebook

# In Markdown, and in the set-up cell's table of labels.
_LINK_TO_NOTEBOOK = re.compile(r"\[([^\[\]]*)\]\(\w+\.ipynb[^()]*\)")
_ADDRESS_OF_NOTEBOOK = re.compile(r"(?<=\(')\w+\.ipynb[^']*")


def write_notebooks(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    project = Project(Path(app.srcdir))
    shutil.rmtree(project.linked_notebooks, ignore_errors=True)
    project.linked_notebooks.mkdir(parents=True)
    for file, text in _linked_notebooks(project, Labels(app.env)).items():
        (project.linked_notebooks / file).write_bytes(text.encode())
        # A download has no other chapter beside it, so it only names what it would link to.
        alone = _ADDRESS_OF_NOTEBOOK.sub("", _LINK_TO_NOTEBOOK.sub(r"\1", text))
        Path(app.outdir, DOWNLOADS, file).write_bytes(alone.encode())


def _linked_notebooks(project: Project, labels: Labels) -> dict[str, str]:
    pages = {path.stem: reads(path.read_text(encoding="utf-8")) for path in project.pages.glob("*.ipynb")}
    documents = {name: CHAPTER_PREFIX + name for name in pages}
    bibliography = labels.bibliography()
    values = {
        f"{name}.ipynb::{key}": value for name in pages for key, value in glued_values(pages[name]).items()
    }
    notebooks = {}
    for name, page in pages.items():
        references = labels.references(documents[name], documents.values())
        book = Surroundings(references, labels.sections(documents[name]), bibliography, values)
        notebooks[f"{name}.ipynb"] = readers_notebook(page, book)
    # JupyterLab follows a link into another notebook only as far as a cell.
    cells = {
        f"{file}#{label}": f"{file}#cell-id={cell.id}"
        for file, notebook in notebooks.items()
        for cell in notebook.cells
        for label in re.findall(r'<a id="([^"]+)">', cell.source)
    }
    address = re.compile(r"(?<=[('])\w+\.ipynb#[\w-]+")
    return {
        file: address.sub(lambda link: cells.get(link[0], link[0]), writes(notebook)) + "\n"
        for file, notebook in notebooks.items()
    }
