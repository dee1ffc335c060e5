"""Executing chapters with papermill, several at a time. The first failure stops them all."""

import asyncio
import json
import os
import re
import sys
import tempfile
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat

from truegain.publishing.pipeline.cache import Run
from truegain.publishing.pipeline.project import BuildError, Chapter
from truegain.publishing.pipeline.tools import DEAD_KERNEL_STATUS, LOG, RESULT, RUNNER, SOURCE

# Long chapters start first, so that no core idles at the end; the studies lead, since others wait for them.
_START_FIRST = (
    *("minigrid", "mutable_state", "audit_trials", "sharper", "audit", "real_noise", "scorecard"),
    *("fixed_set", "own_data", "certification", "witnesses"),
)

_ONE_CORE = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


@dataclass(frozen=True)
class Job:
    """A chapter with its parameters already in place."""

    chapter: Chapter
    fingerprint: str


def execute_all(jobs: list[Job], *, root: Path, workers: int, on_done: Callable[[str, Run], None]) -> None:
    rank = {name: position for position, name in enumerate(_START_FIRST)}
    ordered = sorted(jobs, key=lambda job: rank.get(job.chapter.name, len(rank)))
    try:
        asyncio.run(_execute_concurrently(ordered, root, workers, on_done))
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


async def _execute_concurrently(
    jobs: list[Job], root: Path, workers: int, on_done: Callable[[str, Run], None]
) -> None:
    waiting = iter(jobs)
    finished = 0

    async def work() -> None:
        nonlocal finished
        async with _runner(root) as runner:
            for job in waiting:
                print(f"        {job.chapter.name} started", flush=True)
                with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                    run = await _execute(job, runner, Path(scratch))
                on_done(job.chapter.name, run)
                finished += 1
                print(f"[{finished:2}/{len(jobs):2}] {job.chapter.name} took {run.seconds:.0f} s", flush=True)

    async with asyncio.TaskGroup() as group:
        for _ in range(min(workers, len(jobs))):
            group.create_task(work())


@asynccontextmanager
async def _runner(root: Path) -> AsyncIterator[Process]:
    runner = await asyncio.create_subprocess_exec(
        *RUNNER, cwd=root, env=_kernel_environment(), stdin=PIPE, stdout=PIPE
    )
    try:
        yield runner
    finally:
        # A kernel that is still at work notices that its parent has gone, and exits.
        with suppress(ProcessLookupError):
            runner.kill()
        await runner.wait()


async def _execute(job: Job, runner: Process, scratch: Path) -> Run:
    assert runner.stdin and runner.stdout
    nbformat.write(job.chapter.notebook, scratch / SOURCE)
    started = time.perf_counter()
    runner.stdin.write(f"{json.dumps(str(scratch))}\n".encode())
    if not (answer := await runner.stdout.readline()):
        raise BuildError(f"Chapter {job.chapter.name} could not be executed: the process that runs it ended.")
    status, processor_seconds = json.loads(answer)
    seconds = time.perf_counter() - started
    result, messages = scratch / RESULT, (scratch / LOG).read_text(errors="replace")
    if status == DEAD_KERNEL_STATUS and (reached := re.findall(r"Executing Cell (\d+)", messages)):
        place = job.chapter.place(int(reached[-1]) - 1)
        raise BuildError(f"{place}: the kernel died in this cell. It may have run out of memory.")
    cells = nbformat.read(result, as_version=4).cells if result.exists() else []
    # Papermill adds Markdown cells around a failure, so only the code cells line up with the source's.
    outputs = [cell.outputs for cell in cells if cell.cell_type == "code"]
    positions = [at for at, cell in enumerate(job.chapter.notebook.cells) if cell.cell_type == "code"]
    for position, cell_outputs in zip(positions, outputs, strict=False):
        _check_outputs(job.chapter, position, cell_outputs)
    if status:
        raise BuildError(f"Chapter {job.chapter.name} could not be executed:\n{messages[-2000:]}")
    return Run(job.fingerprint, outputs, seconds, processor_seconds)


def _check_outputs(chapter: Chapter, position: int, outputs: list[Any]) -> None:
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


def _kernel_environment() -> dict[str, str]:
    return {
        **os.environ,
        **dict.fromkeys(_ONE_CORE, "1"),
        # This environment's commands.
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        # A kernel would choose this backend itself, but Matplotlib is imported before there is one.
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "PYDEVD_DISABLE_FILE_VALIDATION": "1",
        "PYTHONHASHSEED": "0",
    }
