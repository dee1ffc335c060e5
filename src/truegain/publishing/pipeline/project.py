"""Where the book's sources and products are, and which chapters it has."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml
from jupytext.myst import MystMetadataParsingError, myst_to_notebook
from nbformat import NotebookNode
from sphinx_external_toc.parsing import parse_toc_yaml

CHAPTER_PREFIX = "book/chapters/"
DOWNLOADS = f"_sources/{CHAPTER_PREFIX}"
COLOPHON = "build"


class BuildError(Exception):
    """A failure that its message explains in full, so that no traceback is needed."""


@dataclass(frozen=True)
class Chapter:
    name: str
    notebook: NotebookNode
    text: str = ""
    # Where each cell's content begins in the text, counting from 1.
    first_lines: Sequence[int] = ()

    @property
    def code_cells(self) -> list[NotebookNode]:
        return [cell for cell in self.notebook.cells if cell.cell_type == "code"]

    @property
    def source(self) -> str:
        return f"notebooks/{self.name}.md"

    def place(self, position: int, line: int = 1) -> str:
        """A line of the cell at this position, as file:line of the source."""
        return f"{self.source}:{self.first_lines[position] + line - 1}"


@dataclass(frozen=True)
class Project:
    root: Path

    @property
    def output(self) -> Path:
        return self.root / "_build"

    @property
    def html(self) -> Path:
        return self.output / "html"

    @property
    def pdf(self) -> Path:
        return self.output / "truegain.pdf"

    @property
    def cache(self) -> Path:
        return self.output / "cache"

    @property
    def pages(self) -> Path:
        return self.root / CHAPTER_PREFIX

    @property
    def downloads(self) -> Path:
        return self.html / DOWNLOADS

    @property
    def linked_notebooks(self) -> Path:
        """As the downloads, but with links to each other."""
        return self.cache / "notebooks"

    @property
    def lab(self) -> Path:
        return self.root / "lab"

    @property
    def studies(self) -> Path:
        return self.root / (os.environ.get("TRUEGAIN_STUDIES_DIR") or "_build/studies")

    def side_outputs(self) -> list[Path]:
        """The files that chapters write besides their pages."""
        return [*self.output.glob("*.csv"), *self.studies.glob("[!.]*/*")]

    def chapter_names(self) -> list[str]:
        """The executed pages, in reading order."""
        contents = self.root / "_toc.yml"
        if not contents.is_file():
            raise BuildError(f"There is no _toc.yml in {self.root}; run this from the top of the project.")
        pages = [page for page in parse_toc_yaml(contents) if page.startswith(CHAPTER_PREFIX)]
        return [name for page in pages if (name := page.removeprefix(CHAPTER_PREFIX)) != COLOPHON]

    def chapters(self) -> list[Chapter]:
        paths = [self.root / "notebooks" / f"{name}.md" for name in self.chapter_names()]
        if missing := [f"notebooks/{path.name}" for path in paths if not path.is_file()]:
            raise BuildError(f"_toc.yml lists chapters that do not exist: {', '.join(missing)}.")
        return [read_chapter(path.stem, path.read_text(encoding="utf-8")) for path in paths]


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
