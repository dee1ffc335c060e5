"""What a worker of the build does: execute one chapter after another with papermill.

The worker imports the large libraries once. Every chapter gets a new kernel, forked from the worker, in which
no chapter's code ever runs.
"""

import functools
import gc
import importlib
import multiprocessing
import os
import re
import signal
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.process import BaseProcess
from typing import Any

import papermill
from ipykernel.kernelapp import IPKernelApp
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from truegain.experiments.fingerprint import providers
from truegain.publishing.pipeline.chapter import BuildError, Chapter, Run

# Nearly every chapter needs these, and importing them takes longer than most chapters' own work.
_SHARED = (
    "fontTools.subset",
    "ipykernel.debugger",
    "matplotlib.backends.backend_pdf",
    "matplotlib.backends.backend_svg",
    "matplotlib.figure",
    "pandas",
    "scipy.stats",
)
# Windows cannot fork, and macOS cannot safely. There each process imports for itself.
_PROCESSES: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
_SHUTDOWN_SECONDS = 5


class _StartedKernel(AsyncKernelManager):
    """Lets papermill use a kernel that we started."""

    process: BaseProcess
    has_kernel = True

    async def _async_is_alive(self) -> bool:
        return self.process.is_alive()


def run_in_new_kernel(chapter: Chapter, scratch: str) -> Run:
    started, used = time.perf_counter(), sum(os.times()[:4])
    _prepare_worker()
    # Papermill leaves threads and sockets behind, which the next kernel must not inherit.
    with ProcessPoolExecutor(1, _PROCESSES) as process:
        outputs = process.submit(_outputs, chapter, scratch).result()
    return Run(outputs, time.perf_counter() - started, sum(os.times()[:4]) - used)


@functools.cache
def _prepare_worker() -> None:
    # The build answers an interrupt, by ending this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _exit_with_parent()
    for module in _SHARED:
        importlib.import_module(module)
    providers()  # remembered, and every chapter that reads a study asks
    gc.freeze()


def _outputs(chapter: Chapter, scratch: str) -> list[Any]:
    # No kernel may touch the build's terminal, or read the user's IPython start-up files.
    for standard_stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), standard_stream)
    os.environ["IPYTHONDIR"] = scratch
    kernel = _StartedKernel(connection_file=f"{scratch}/kernel.json")
    kernel.write_connection_file()
    # Before any thread exists here, since a fork would copy its locks and not the thread.
    kernel.process = _PROCESSES.Process(target=_serve_kernel, args=(scratch,))
    kernel.process.start()
    _exit_with_parent()
    reached = [0]
    try:
        executed = papermill.execute_notebook(
            chapter.notebook,
            None,
            kernel_name="python3",
            km=kernel,
            progress_bar=False,
            on_cell_start=lambda cell_index, **_: reached.append(cell_index),
            on_cell_executed=lambda cell, cell_index, **_: _check(chapter, cell_index, cell.outputs),
        )
    except DeadKernelError:
        place = chapter.place(reached[-1])
        raise BuildError(f"{place}: the kernel died in this cell. It may have run out of memory.") from None
    finally:
        client = kernel.client()
        client.shutdown()
        kernel.process.join(_SHUTDOWN_SECONDS)
        kernel.process.kill()
    return [cell.outputs for cell in executed.cells if cell.cell_type == "code"]


def _check(chapter: Chapter, position: int, outputs: list[Any]) -> None:
    """Stop at an exception, or at a warning: anything on stderr."""
    for error in (output for output in outputs if output.output_type == "error"):
        if error.ename == "ParameterError":
            raise BuildError(f"Chapter {chapter.name} cannot run with these parameters: {error.evalue}.")
        traceback = re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(error.traceback))
        line = re.search(r"Cell In\[\d+\], line (\d+)", traceback)
        place = chapter.place(position, int(line[1]) if line else 1)
        raise BuildError(f"{place}: {error.ename}: {error.evalue}\n\n{traceback}")
    if warnings := "".join(output.text for output in outputs if output.get("name") == "stderr"):
        raise BuildError(
            f"{chapter.place(position)}: warnings count as errors, and this cell wrote to stderr:\n{warnings}"
        )


def _serve_kernel(scratch: str) -> None:
    _exit_with_parent()
    # Exit handlers may not run in this process, so temporary files go where the build will remove them.
    tempfile.tempdir = scratch
    IPKernelApp.launch_instance(["-f", f"{scratch}/kernel.json", "--HistoryManager.enabled=False"])


def _exit_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
