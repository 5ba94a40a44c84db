"""Running independent pieces of a training on every core, with a progress bar."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from typing import TypeVar

from loky import cpu_count, get_reusable_executor
from rich.console import Console
from rich.progress import track

from gcas.core.processes import follow_parent

Outcome = TypeVar("Outcome")

# Small networks gain little from threads, so the cores go to separate jobs. They may have to share one GPU.
_WORKER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "TF_NUM_INTRAOP_THREADS": "1",
    "TF_NUM_INTEROP_THREADS": "1",
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "TF_ENABLE_ONEDNN_OPTS": "0",
    # Importing TensorFlow is no leak.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "4e9",
}


def run_jobs(jobs: Sequence[Callable[[], Outcome]], description: str, workers: int | None = None) -> list[Outcome]:
    """The jobs' outcomes, in their order."""
    if not jobs:
        return []
    executor = get_reusable_executor(
        workers or cpu_count(), initializer=follow_parent, initargs=(os.getpid(),), env=_WORKER_ENVIRONMENT
    )
    futures = [executor.submit(job) for job in jobs]
    try:
        for future in track(as_completed(futures), description, total=len(futures), console=Console(stderr=True)):
            future.result()
    except BaseException:
        executor.shutdown(kill_workers=True)
        raise
    return [future.result() for future in futures]


def run_trainings(
    jobs: Sequence[Callable[[], Outcome]], workers: int | None, description: str = "Training"
) -> list[Outcome]:
    """One worker is this process, which then imports TensorFlow once however often it is called."""
    if workers != 1:
        return run_jobs(jobs, description, workers)
    return [job() for job in track(jobs, description, console=Console(stderr=True))]
