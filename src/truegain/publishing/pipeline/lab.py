"""The reader's own copies of the chapters, in lab/, and JupyterLab to open them."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import nbformat

from truegain.publishing.pipeline.cache import digest
from truegain.publishing.pipeline.project import Project

# In a copy's metadata: its cells as they were handed over. Running it changes only the outputs.
_AS_COPIED = "truegain_cells_sha256"

_OPTIONS = (
    # In a container the only user is often root.
    "--allow-root",
    # By default cells are drawn in idle moments, and a link waits at the top of a chapter until they all are.
    f"--LabApp.app_settings_dir={Path(__file__).with_name('lab_settings')}",
)


def copy_notebooks(project: Project) -> None:
    """Bring the copies up to date with the built book. One that was edited is kept, and named."""
    project.lab.mkdir(exist_ok=True)
    for built in sorted(project.linked_notebooks.glob("*.ipynb")):
        copy, fresh = project.lab / built.name, nbformat.read(built, as_version=4)
        if copy.exists() and _was_edited(copy):
            print(f"Kept your changes in lab/{copy.name}. Rename or delete it to get the book's version.")
        else:
            fresh.metadata[_AS_COPIED] = _cells_digest(fresh)
            nbformat.write(fresh, copy)


def open_lab(project: Project) -> int:
    """Run JupyterLab until it is stopped. Its kernels use the book's study records."""
    environment = {
        **os.environ,
        "JUPYTER_PREFER_ENV_PATH": "1",
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        "TRUEGAIN_STUDIES_DIR": str(project.studies),
    }
    command = [sys.executable, "-m", "jupyterlab", *_OPTIONS, f"{project.chapter_names()[0]}.ipynb"]
    with subprocess.Popen(command, cwd=project.lab, env=environment) as server:
        while True:
            # Ctrl-C reaches the server too, which asks before it stops.
            with contextlib.suppress(KeyboardInterrupt):
                return server.wait()


def _cells_digest(notebook: nbformat.NotebookNode) -> str:
    # Running the last cell with Shift-Enter adds an empty one.
    return digest([cell.source for cell in notebook.cells if cell.source.strip()])


def _was_edited(copy: Path) -> bool:
    try:
        notebook = nbformat.read(copy, as_version=4)
    except (ValueError, nbformat.ValidationError):
        return True
    return notebook.metadata.get(_AS_COPIED) != _cells_digest(notebook)
