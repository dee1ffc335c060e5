"""The page that says how this copy of the book was built."""

import platform
import shutil
import subprocess
from importlib import metadata
from pathlib import Path

from truegain.publishing.pipeline.chapter import Run

_PACKAGES = (
    *("truegain", "numpy", "scipy", "pandas", "duckdb", "matplotlib", "gymnasium", "minigrid", "nous-state"),
    *("ppi-python", "jupyter-book", "papermill"),
)

# Kept out of the search index, so that this is the only page in which two clean builds differ.
_PAGE = """\
---
nosearch: true
---

(ch-build)=
# How this copy was built

Every computed number, table and figure in this book comes from executing its chapters. This copy was built
from {origin}, with Python {python} on {system}.

:::{{table}} The time that each page took to execute. A study that several pages use runs once, and is \
charged to the first page that needs it.
:name: tab-build-times

| Page | Notebook | Seconds |
| :--- | :--- | ---: |
{times}
| All pages | | {total:,.0f} |
:::

:::{{table}} The versions of the main packages. The file `constraints.txt` pins these and all the others.
:name: tab-build-versions

| Package | Version |
| :--- | :--- |
{versions}
:::

To rebuild the book, run `make book` in a clone of the project. To rerun one chapter with other parameters,
name it and them:

```bash
make chapter NAME=certification PARAMS="alpha=0.01"
```
"""


def colophon(runs: dict[str, Run], root: Path) -> str:
    return _PAGE.format(
        origin=_origin(root),
        python=platform.python_version(),
        system=f"{platform.system()} ({platform.machine()})",
        times="\n".join(f"| {{doc}}`{name}` | `{name}` | {run.seconds:.0f} |" for name, run in runs.items()),
        total=sum(run.seconds for run in runs.values()),
        versions="\n".join(f"| {package} | {metadata.version(package)} |" for package in _PACKAGES),
    )


def _origin(root: Path) -> str:
    describe = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    if not (root / ".git").exists() or not shutil.which("git"):
        return "sources outside version control"
    described = subprocess.run(describe, cwd=root, capture_output=True, text=True).stdout.strip()
    commit, dirty, _ = described.partition("-dirty")
    if not commit:
        return "sources that have not been committed"
    return f"commit `{commit}`" + (" and uncommitted changes" if dirty else "")
