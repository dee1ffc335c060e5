"""The stored runs of chapters, and hashes of what a product depends on. File times are never trusted."""

import ast
import json
import shutil
import sys
from collections.abc import Iterable
from hashlib import sha256
from importlib import metadata
from pathlib import Path

import truegain
from truegain.core.files import write_atomically
from truegain.experiments.fingerprint import Sources
from truegain.experiments.imports import SourceTree
from truegain.publishing.pipeline.chapter import Chapter, Run
from truegain.publishing.pipeline.execution import execute_all
from truegain.publishing.pipeline.project import Project

# How a chapter is run and how its outputs are stored. So no run in an older format is ever read.
_RUNNER = ("__init__.py", "cache.py", "chapter.py", "execution.py", "runner.py")


def current_runs(
    project: Project, chapters: list[Chapter], rerun: str | None, workers: int
) -> dict[str, Run]:
    """Each chapter's run. It is executed if none is stored under its fingerprint, or if it is `rerun`."""
    folder, ledger, tree = project.cache / "runs", project.cache / "side-outputs.json", SourceTree()
    remembered = json.loads(ledger.read_bytes()) if ledger.exists() else {}
    if changed := remembered.items() - _side_outputs(project).items():
        # Any chapter may be its writer.
        print(f"{min(changed)[0]} is missing or altered, so every chapter runs again.")
        shutil.rmtree(folder, ignore_errors=True)
    files = {one.name: folder / one.name / f"{_fingerprint(one, tree)}.json" for one in chapters}
    stale = [chapter for chapter in chapters if chapter.name == rerun or not files[chapter.name].exists()]
    print(f"Chapters: {len(stale)} to execute, {len(chapters) - len(stale)} up to date", flush=True)
    # A run that fails may already have replaced the side outputs of the stored one.
    for chapter in stale:
        shutil.rmtree(folder / chapter.name, ignore_errors=True)
    try:
        for name, run in execute_all(stale, project.root, workers):
            files[name].parent.mkdir(parents=True)
            write_atomically(files[name], json.dumps(run._asdict()))
    finally:
        write_atomically(ledger, json.dumps(_side_outputs(project)))
    return {name: Run(**json.loads(file.read_bytes())) for name, file in files.items()}


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()


def file_digests(paths: Iterable[Path], base: Path) -> dict[str, str]:
    """By name, so that a file added, renamed or removed counts as a change."""
    files = sorted(path for path in paths if path.is_file() and "__pycache__" not in path.parts)
    inside = f"{base.as_posix()}/"
    return {path.as_posix().removeprefix(inside): sha256(path.read_bytes()).hexdigest() for path in files}


def folder_digest(folder: Path) -> str:
    return digest(file_digests(folder.rglob("*"), folder))


def software_digest() -> str:
    """The library's files, Python's version, and the version of every installed package."""
    packages = sorted({f"{package.name} {package.version}" for package in metadata.distributions()})
    return digest(folder_digest(Path(truegain.__file__).parent), sys.version, packages)


def _side_outputs(project: Project) -> dict[str, str]:
    """The files that chapters write besides their pages."""
    return file_digests([*project.output.glob("*.csv"), *project.studies.glob("[!.]*/*")], project.root)


def _fingerprint(chapter: Chapter, tree: SourceTree) -> str:
    """Covers the chapter's cells, what they import by the rules that studies follow, and how they are run."""
    cells = [cell.source for cell in chapter.code_cells]
    plain = [cell for cell in cells if _is_python(cell)]
    # A magic or a shell escape might run anything.
    unknown = [] if plain == cells else ["truegain.*"]
    sources = Sources.reached(tree, ["ipykernel", *unknown, *tree.used_by_script("\n".join(plain))])
    return digest(
        cells, sources.describe(), [Path(__file__).with_name(name).read_bytes() for name in _RUNNER]
    )


def _is_python(cell: str) -> bool:
    try:
        ast.parse(cell)
    except SyntaxError:
        return False
    return True
