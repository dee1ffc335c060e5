"""Turning the executed pages into the web site and the PDF. Only a finished product replaces the last one."""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen, run

from truegain.publishing.pipeline.cache import digest, file_digests, folder_digest, software_digest
from truegain.publishing.pipeline.chapter import BuildError
from truegain.publishing.pipeline.project import Project
from truegain.publishing.repository import repository_url, site_url

# It does its imports, and then waits for its arguments, as JSON on its input.
_JUPYTER_BOOK = """
from truegain.publishing.pipeline import tune_interpreter
tune_interpreter()
import json, jupyter_book.sphinx, myst_nb.sphinx_ext, sphinx_book_theme, sphinxcontrib.bibtex
import truegain.publishing.extension
from truegain import *
from jupyter_book.cli.main import main
if arguments := open(0).read():
    main(json.loads(arguments))
"""


@contextmanager
def jupyter_book() -> Iterator[Popen[str]]:
    """A process for one run of Jupyter Book. It starts up while the chapters execute."""
    environment = {**os.environ, "PYTHONHASHSEED": "0", "PYTHONIOENCODING": "utf-8"}
    command = [sys.executable, "-c", _JUPYTER_BOOK]
    with Popen(
        command, stdin=PIPE, stdout=DEVNULL, stderr=PIPE, env=environment, encoding="utf-8"
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def render_html(project: Project, renderer: Popen[str]) -> None:
    frame_files = [path for path in (project.root / "book").rglob("*") if project.pages not in path.parents]
    settings = [project.root / "_config.yml", project.root / "_toc.yml"]
    frame = digest(software_digest(), _addresses(), file_digests([*frame_files, *settings], project.root))
    sources = digest(frame, folder_digest(project.pages))
    stamp = project.cache / "html.sha256"
    if stamp.exists() and stamp.read_text() == digest(sources, _products_digest(project)):
        return

    # Sphinx may keep the pages that it has parsed only if all around them is the same and its last run
    # succeeded: it would not repeat the warnings of a page that it skips.
    workspace = project.cache / "web"
    reusable = workspace / frame
    if reusable.exists():
        reusable.unlink()
    else:
        shutil.rmtree(workspace, ignore_errors=True)
    print("Rendering the web pages", flush=True)
    site = _run_jupyter_book(renderer, project, workspace, "html")
    (site / ".buildinfo").unlink()
    if project.html.exists():
        project.html.rename(workspace / "previous")
    site.rename(project.html)
    shutil.rmtree(workspace / "previous", ignore_errors=True)
    reusable.touch()
    stamp.write_text(digest(sources, _products_digest(project)))


def render_pdf(project: Project) -> None:
    workspace = project.cache / "print"
    shutil.rmtree(workspace, ignore_errors=True)
    print("Typesetting the PDF", flush=True)
    with jupyter_book() as renderer:
        folder = _run_jupyter_book(renderer, project, workspace, "latex")
    latexmk = ["latexmk", "-pdf", "-interaction=nonstopmode", "-halt-on-error", "truegain.tex"]
    # A fixed date makes the PDF the same from one build to the next.
    environment = {"SOURCE_DATE_EPOCH": "0", **os.environ}
    result = run(latexmk, cwd=folder, env=environment, capture_output=True)
    log = folder / "truegain.log"
    text = log.read_text(errors="replace") if log.exists() else result.stderr.decode(errors="replace")
    errors = re.findall(r"^! .*(?:\n.*){0,5}", text, flags=re.M)
    problems = errors or re.findall(r"^LaTeX Warning: .*[Rr]eference .*\n.*", text, flags=re.M)
    if result.returncode or problems:
        raise BuildError("\n".join([f"LaTeX failed; its log is {log}.", *(problems or [text[-2000:]])]))
    (folder / "truegain.pdf").replace(project.pdf)


def require_latex() -> None:
    if missing := [program for program in ("xelatex", "latexmk") if not shutil.which(program)]:
        raise BuildError(f"The PDF needs {' and '.join(missing)}; .ci/apt-packages.txt lists the packages.")


def _addresses() -> tuple[str | None, str | None]:
    try:
        return repository_url(), site_url()
    except ValueError as error:
        raise BuildError(f"{error}.") from None


def _products_digest(project: Project) -> str:
    return digest(folder_digest(project.html), folder_digest(project.linked_notebooks))


def _run_jupyter_book(renderer: Popen[str], project: Project, workspace: Path, builder: str) -> Path:
    options = ["--builder", builder, "--path-output", str(workspace), "--warningiserror", "--keep-going"]
    _, stderr = renderer.communicate(json.dumps(["build", str(project.root), "-q", *options]))
    if renderer.returncode:
        # Sphinx's messages, pointing to the chapters' sources, without the traceback that Jupyter Book adds.
        messages = re.sub(r"\x1b\[[0-9;]*m", "", stderr).partition("Traceback (most recent call last)")[0]
        messages = re.sub(r"^.*?book.chapters.(\w+)\.ipynb", r"notebooks/\1.md", messages, flags=re.M).strip()
        raise BuildError(f"Jupyter Book failed, with warnings counted as errors:\n{messages or stderr}")
    return workspace / "_build" / builder
