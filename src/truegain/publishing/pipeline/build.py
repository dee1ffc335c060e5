"""One build of the book, from the notebooks to the published pages."""

from typing import Any

from filelock import FileLock
from nbformat.v4 import writes

from truegain.experiments.imports import SourceTree
from truegain.publishing.pipeline.cache import Run, RunCache
from truegain.publishing.pipeline.colophon import colophon
from truegain.publishing.pipeline.execution import Job, execute_all
from truegain.publishing.pipeline.fingerprints import chapter_digest, software_digest
from truegain.publishing.pipeline.glue_check import check_glued_names
from truegain.publishing.pipeline.pages import executed_page, with_parameters
from truegain.publishing.pipeline.parameters import default_parameters, parse_settings
from truegain.publishing.pipeline.project import COLOPHON, BuildError, Chapter, Project
from truegain.publishing.pipeline.render import jupyter_book, render_html, render_pdf, require_latex
from truegain.publishing.reader.filling import glued_values


def build(
    project: Project, *, rerun: str | None = None, settings: str = "", pdf: bool = False, workers: int = 2
) -> None:
    """Bring the book up to date. The chapter named `rerun` is executed afresh, with `settings`."""
    if pdf:
        require_latex()
    chapters = {chapter.name: chapter for chapter in project.chapters()}
    for chapter in chapters.values():
        default_parameters(chapter)
    if rerun is not None:
        parameters = _checked_parameters(chapters, rerun, settings)
        chapters[rerun] = with_parameters(chapters[rerun], parameters)
    project.cache.mkdir(parents=True, exist_ok=True)
    with FileLock(project.cache / "lock"), jupyter_book() as renderer:
        runs = _current_runs(project, list(chapters.values()), rerun, workers)
        pages = {name: executed_page(chapters[name], run) for name, run in runs.items()}
        check_glued_names(chapters, {name: glued_values(page) for name, page in pages.items()})
        files = {f"{name}.ipynb": writes(page) for name, page in pages.items()}
        _write_pages(project, {**files, f"{COLOPHON}.md": colophon(runs, project.root)})
        render_html(project, software_digest(), renderer)
        if pdf:
            render_pdf(project)


def _checked_parameters(chapters: dict[str, Chapter], name: str, settings: str) -> dict[str, Any]:
    if name not in chapters:
        problem = f"There is no chapter {name!r}" if name else "Name a chapter with NAME="
        raise BuildError(f"{problem}. The chapters are: {', '.join(chapters)}.")
    return parse_settings(chapters[name], settings)


def _current_runs(
    project: Project, chapters: list[Chapter], rerun: str | None, workers: int
) -> dict[str, Run]:
    cache = RunCache(project)
    if changed := cache.forget_all_if_side_outputs_changed():
        print(f"{changed} is missing or altered, so every chapter runs again.")
    tree = SourceTree()
    jobs = [Job(chapter, chapter_digest(chapter, tree)) for chapter in chapters]
    runs = {
        job.chapter.name: run
        for job in jobs
        if job.chapter.name != rerun and (run := cache.load(job.chapter.name, job.fingerprint))
    }
    stale = [job for job in jobs if job.chapter.name not in runs]
    print(f"Chapters: {len(stale)} to execute, {len(runs)} up to date", flush=True)

    def keep(name: str, run: Run) -> None:
        cache.store(name, run)
        runs[name] = run

    # A run that fails may already have replaced the side outputs of the stored one.
    for job in stale:
        cache.forget(job.chapter.name)
    try:
        if stale:
            execute_all(stale, root=project.root, workers=workers, on_done=keep)
    finally:
        cache.remember_side_outputs()
    return {chapter.name: runs[chapter.name] for chapter in chapters}


def _write_pages(project: Project, pages: dict[str, str]) -> None:
    """Leave unchanged pages untouched, so that Sphinx need not parse them again."""
    project.pages.mkdir(parents=True, exist_ok=True)
    for path in project.pages.iterdir():
        if path.is_file() and path.name not in pages:
            path.unlink()
    for name, text in pages.items():
        path = project.pages / name
        if not path.exists() or path.read_bytes() != text.encode():
            path.write_bytes(text.encode())
