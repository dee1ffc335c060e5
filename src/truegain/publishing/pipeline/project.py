"""Where the book's sources and products are, and which chapters it has."""

import os
from pathlib import Path

from sphinx_external_toc.parsing import parse_toc_yaml

from truegain.publishing.pipeline.chapter import BuildError, Chapter, read_chapter

CHAPTER_PREFIX = "book/chapters/"
DOWNLOADS = f"_sources/{CHAPTER_PREFIX}"
COLOPHON = "build"


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.pages = root / CHAPTER_PREFIX
        self.lab = root / "lab"
        self.output = root / "_build"
        self.studies = root / (os.environ.get("TRUEGAIN_STUDIES_DIR") or "_build/studies")
        self.html = self.output / "html"
        self.pdf = self.output / "truegain.pdf"
        self.cache = self.output / "cache"
        self.downloads = self.html / DOWNLOADS
        # As the downloads, but with links to each other.
        self.linked_notebooks = self.cache / "notebooks"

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
