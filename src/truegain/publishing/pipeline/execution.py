"""Executing chapters, several at a time. The first failure stops them all."""

import multiprocessing
import os
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from pathlib import Path
from unittest.mock import patch

from truegain.publishing.pipeline import tune_interpreter
from truegain.publishing.pipeline.chapter import BuildError, Chapter, Run

# Long chapters start first, so that no core idles at the end; the studies lead, since others wait for them.
_START_FIRST = (
    *("minigrid", "mutable_state", "audit_trials", "sharper", "audit", "real_noise", "scorecard"),
    *("fixed_set", "own_data", "certification", "witnesses"),
)

_ENVIRONMENT = {
    **{f"{library}_THREADS": "1" for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")},
    # This environment's commands.
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
    # A kernel would choose this backend itself, but Matplotlib is imported before there is one.
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PYDEVD_DISABLE_FILE_VALIDATION": "1",
    "PYTHONHASHSEED": "0",
    "TRUEGAIN_BUILDING": "1",
}


def execute_all(chapters: list[Chapter], root: Path, workers: int) -> Iterator[tuple[str, Run]]:
    """Each chapter's name and run, as it finishes."""
    rank = {name: position for position, name in enumerate(_START_FIRST)}
    ordered = sorted(chapters, key=lambda chapter: rank.get(chapter.name, len(rank)))
    others = set(multiprocessing.active_children())
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), tune_interpreter) as pool,
    ):
        try:
            with patch.dict(os.environ, _ENVIRONMENT):
                names = {pool.submit(_execute, chapter, root, scratch): chapter.name for chapter in ordered}
            for finished, future in enumerate(as_completed(names), start=1):
                name, run = names[future], future.result()
                print(f"[{finished:2}/{len(names):2}] {name} took {run.seconds:.0f} s", flush=True)
                yield name, run
        except BrokenExecutor:
            raise BuildError("A process that executes chapters ended. Memory may have run out.") from None
        finally:
            # A kernel that is still at work notices that its parent has gone, and exits.
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()


def _execute(chapter: Chapter, root: Path, scratch: str) -> Run:
    print(f"        {chapter.name} started", flush=True)
    os.chdir(root)
    # Only the workers pay for the runner's imports.
    from truegain.publishing.pipeline.runner import run_in_new_kernel

    return run_in_new_kernel(chapter, tempfile.mkdtemp(dir=scratch))
