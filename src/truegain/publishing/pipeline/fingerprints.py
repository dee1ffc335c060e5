"""Hashes of everything that a result depends on. File times are never trusted."""

import ast
import hashlib
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

import truegain
from truegain.experiments.fingerprint import Sources
from truegain.experiments.imports import SourceTree
from truegain.publishing.pipeline.project import Chapter, Project

# How a chapter is run and how its outputs are stored.
_RUNNER = ("cache.py", "execution.py", "runner.py", "tools.py")
_FIELD_DATA_FINDER = "truegain.experiments.field_data"


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def files_digest(paths: Iterable[Path], base: Path) -> str:
    """Covers the names and the contents, so that a file added, renamed or removed counts as a change."""
    files = sorted(path for path in paths if path.is_file() and "__pycache__" not in path.parts)
    return digest([(path.relative_to(base).as_posix(), file_digest(path)) for path in files])


def folder_digest(folder: Path) -> str:
    return files_digest(folder.rglob("*"), folder)


def chapter_sources(chapter: Chapter, tree: SourceTree) -> Sources:
    """What the chapter's cells import, by the rules that studies follow."""
    cells = [cell.source for cell in chapter.code_cells]
    plain = [cell for cell in cells if _is_python(cell)]
    # A magic or a shell escape might run anything.
    unknown = [] if plain == cells else ["truegain.*"]
    return Sources.reached(tree, ["ipykernel", *unknown, *tree.used_by_script("\n".join(plain))])


def chapter_digest(chapter: Chapter, project: Project, tree: SourceTree) -> str:
    """Covers everything that the chapter's outputs depend on."""
    sources = chapter_sources(chapter, tree)
    runner = [file_digest(Path(__file__).with_name(name)) for name in _RUNNER]
    parts: list[object] = [[cell.source for cell in chapter.code_cells], sources.describe(), runner]
    if _FIELD_DATA_FINDER in sources.modules:
        # A folder that was named but is empty is an error in the chapter, where an empty default is not.
        parts += [folder_digest(project.field_data), project.field_data == project.root / "data"]
    return digest(*parts)


def _is_python(cell: str) -> bool:
    try:
        ast.parse(cell)
    except SyntaxError:
        return False
    return True


def software_digest() -> str:
    """The library's files, Python's version, and the version of every installed package."""
    packages = sorted({f"{package.name} {package.version}" for package in metadata.distributions()})
    return digest(folder_digest(Path(truegain.__file__).parent), sys.version, packages)
