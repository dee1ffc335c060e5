"""From the notebooks to the book: execute what changed, then render and publish."""

import gc
import sys


def tune_interpreter() -> None:
    """Speed up a process of the build. Call this before nbformat is imported."""
    # The default garbage collector spends longer on Sphinx's trees than Sphinx does, and slows kernels too.
    gc.set_threshold(500_000)
    # With rfc3987_syntax, jsonschema compiles grammars for international URLs, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
