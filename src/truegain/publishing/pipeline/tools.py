"""Starting the book's tools quickly, each in a process of its own."""

import gc
import sys

# What the build and its runner agree on: the files of one execution, and the status for a kernel that died.
SOURCE, RESULT, LOG = "source.ipynb", "result.ipynb", "papermill.log"
DEAD_KERNEL_STATUS = 138


def tune_interpreter() -> None:
    """Call this before nbformat is imported."""
    # The default garbage collector spends longer on Sphinx's trees than Sphinx does, and slows kernels too.
    gc.set_threshold(500_000)
    # With rfc3987_syntax, jsonschema compiles grammars for international URLs, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def _command(*statements: str) -> tuple[str, ...]:
    tune = f"from {__name__} import tune_interpreter; tune_interpreter()"
    return sys.executable, "-c", "; ".join([tune, *statements])


RUNNER = _command("from truegain.publishing.pipeline.runner import main", "main()")
# It does its imports, and then waits for its arguments, as JSON on its input.
JUPYTER_BOOK = _command(
    "import json, jupyter_book.sphinx, myst_nb.sphinx_ext, sphinx_book_theme, sphinxcontrib.bibtex",
    "import truegain.publishing.extension",
    "from truegain import *",
    "from jupyter_book.cli.main import main",
    "arguments = open(0).read()",
    "arguments and main(json.loads(arguments))",
)
