"""`python -m truegain.publishing`: what `make book`, `make chapter`, `make lab` and `make pdf` run."""

import argparse
import sys
from pathlib import Path

from truegain.publishing.pipeline import tune_interpreter

if __name__ == "__main__":
    tune_interpreter()

from truegain.publishing.pipeline.build import build
from truegain.publishing.pipeline.chapter import BuildError
from truegain.publishing.pipeline.lab import copy_notebooks, open_lab
from truegain.publishing.pipeline.project import Project


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m truegain.publishing", description="Build the book.")
    parser.add_argument("--chapter", help="execute this chapter again, even if it is up to date")
    parser.add_argument("--parameters", default="", help="for that chapter, such as 'alpha=0.01 seed=3'")
    parser.add_argument("--pdf", action="store_true", help="also typeset the PDF")
    parser.add_argument("--notebooks", action="store_true", help="also copy the chapters' notebooks to lab/")
    parser.add_argument("--lab", action="store_true", help="copy the notebooks and open them in JupyterLab")
    parser.add_argument("--jobs", type=int, default=2, help="how many chapters run at once (default 2)")
    options = parser.parse_args(arguments)
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    if options.parameters and options.chapter is None:
        parser.error("--parameters needs --chapter")
    project = Project(Path.cwd())
    try:
        build(
            project, rerun=options.chapter, settings=options.parameters, pdf=options.pdf, workers=options.jobs
        )
    except BuildError as error:
        kept = "\nThe last good book is still in _build." if project.html.exists() else ""
        print(f"\n{error}{kept}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nInterrupted. The next build keeps the chapters that finished.", file=sys.stderr)
        return 130
    if options.notebooks or options.lab:
        copy_notebooks(project)
    if options.lab:
        return open_lab(project)
    page = f"book/chapters/{options.chapter}.html" if options.chapter else "index.html"
    print(f"Open {(project.pdf if options.pdf else project.html / page).relative_to(project.root)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
