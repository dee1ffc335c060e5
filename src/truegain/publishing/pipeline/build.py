"""One build of the book, from the notebooks to the published pages."""

from filelock import FileLock
from nbformat.v4 import writes

from truegain.publishing.pipeline.cache import current_runs
from truegain.publishing.pipeline.chapter import BuildError
from truegain.publishing.pipeline.colophon import colophon
from truegain.publishing.pipeline.glue_check import check_glued_names
from truegain.publishing.pipeline.parameters import default_parameters, parse_settings, with_parameters
from truegain.publishing.pipeline.project import COLOPHON, Project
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
    if rerun in chapters:
        chapters[rerun] = with_parameters(chapters[rerun], parse_settings(chapters[rerun], settings))
    elif rerun is not None:
        problem = f"There is no chapter {rerun!r}" if rerun else "Name a chapter with NAME="
        raise BuildError(f"{problem}. The chapters are: {', '.join(chapters)}.")
    project.cache.mkdir(parents=True, exist_ok=True)
    with FileLock(project.cache / "lock"), jupyter_book() as renderer:
        runs = current_runs(project, list(chapters.values()), rerun, workers)
        pages = {name: chapters[name].page(run) for name, run in runs.items()}
        check_glued_names(chapters, {name: glued_values(page) for name, page in pages.items()})
        files = {f"{name}.ipynb": writes(page) for name, page in pages.items()}
        _write_pages(project, {**files, f"{COLOPHON}.md": colophon(runs, project.root)})
        render_html(project, renderer)
        if pdf:
            render_pdf(project)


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
