"""An ordered map over joblib workers or a Dask cluster."""

import os
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

WORKERS_VARIABLE = "TRUEGAIN_WORKERS"
SCHEDULER_VARIABLE = "TRUEGAIN_DASK_SCHEDULER"

Outcome = TypeVar("Outcome")


def parallel_map(function: Callable[..., Outcome], *arguments: Iterable[Any]) -> list[Outcome]:
    """``list(map(function, *arguments))``, on a Dask cluster or on several processes.

    TRUEGAIN_DASK_SCHEDULER and TRUEGAIN_WORKERS decide, in that order; with neither set, the calls run in
    this process. Each call must be given its own seed.
    """
    calls = [delayed(_on_one_thread)(function, *task) for task in zip(*arguments, strict=True)]
    if not (scheduler := os.environ.get(SCHEDULER_VARIABLE)):
        workers = os.environ.get(WORKERS_VARIABLE) or "1"
        if not workers.isdecimal() or int(workers) < 1:
            raise ValueError(f"{WORKERS_VARIABLE} must be a positive whole number, got {workers!r}")
        return list(Parallel(n_jobs=int(workers))(calls))
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("scheduler needs Dask: install truegain[dask]") from None
    with Client(scheduler), parallel_config(backend="dask"):
        return list(Parallel(n_jobs=-1)(calls))


def _on_one_thread(function: Callable[..., Outcome], *task: Any) -> Outcome:
    # Threaded BLAS sums in an order that depends on the thread count, which would leak into the results.
    with threadpool_limits(limits=1):
        return function(*task)
