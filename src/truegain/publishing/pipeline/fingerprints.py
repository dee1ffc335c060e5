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
from truegain.publishing.pipeline.project import Chapter

# How a chapter is run and how its outputs are stored.
_RUNNER = ("cache.py", "execution.py", "runner.py", "tools.py")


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


def chapter_digest(chapter: Chapter, tree: SourceTree) -> str:
    """Covers the chapter's cells, what they import by the rules that studies follow, and how they are run."""
    cells = [cell.source for cell in chapter.code_cells]
    plain = [cell for cell in cells if _is_python(cell)]
    # A magic or a shell escape might run anything.
    unknown = [] if plain == cells else ["truegain.*"]
    sources = Sources.reached(tree, ["ipykernel", *unknown, *tree.used_by_script("\n".join(plain))])
    runner = [file_digest(Path(__file__).with_name(name)) for name in _RUNNER]
    return digest(cells, sources.describe(), runner)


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
