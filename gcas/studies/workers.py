"""Running jobs on other processes, in order, and outliving any that die."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from functools import partial
from itertools import islice
from typing import TypeVar

from loky import BrokenProcessPool, ProcessPoolExecutor, cpu_count

from gcas.core import registry
from gcas.core.errors import InputError
from gcas.core.processes import follow_parent

Job = TypeVar("Job")
Answer = TypeVar("Answer")

MAX_WORKERS = 512
CAUSE_OF_DEATH = "The worker process died each time it flew this case."
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_CHUNKS_PER_WORKER = 8
_LARGEST_CHUNK = 16
_LONE_ATTEMPTS = 3


class Workers:
    """Does the jobs in this process. Subclasses send them elsewhere."""

    def map(
        self, work: Callable[[Job], Answer], jobs: Iterable[Job], count: int, if_fatal: Callable[[Job], Answer]
    ) -> Iterator[Answer]:
        """The answers in order. `if_fatal` answers for a job that kills every worker that tries it."""
        return map(work, jobs)

    def close(self) -> None:
        pass


class RemoteWorkers(Workers):
    executor: Executor
    death: type[BaseException]

    def size(self) -> int:
        raise NotImplementedError

    def revive(self) -> None:
        """Called after a death."""

    def submit(self, work: Callable[[Job], Answer], chunk: list[Job]) -> Future[list[Answer]]:
        return self.executor.submit(_work_through, work, chunk)

    def map(
        self, work: Callable[[Job], Answer], jobs: Iterable[Job], count: int, if_fatal: Callable[[Job], Answer]
    ) -> Iterator[Answer]:
        waiting = iter(jobs)
        chunk_size = min(max(count // (self.size() * _CHUNKS_PER_WORKER), 1), _LARGEST_CHUNK)
        sent: deque[tuple[list[Job], Future[list[Answer]]]] = deque()
        while True:
            while len(sent) < self.size() * _CHUNKS_PER_WORKER and (chunk := list(islice(waiting, chunk_size))):
                sent.append((chunk, self.submit(work, chunk)))
            if not sent:
                return
            chunk, future = sent.popleft()
            try:
                yield from future.result()
            except CancelledError as error:
                raise ConnectionError("The workers were lost. The same command carries on from here.") from error
            except self.death:
                # Any job that was running may be to blame, so these are tried with nothing beside them.
                lost = [isinstance(later.exception(), self.death) for _, later in sent]
                self.revive()
                yield from (self._alone(work, job, if_fatal) for job in chunk)
                sent = deque(
                    (later, self.submit(work, later) if is_lost else future)
                    for (later, future), is_lost in zip(sent, lost, strict=True)
                )

    def _alone(self, work: Callable[[Job], Answer], job: Job, if_fatal: Callable[[Job], Answer]) -> Answer:
        for _ in range(_LONE_ATTEMPTS):
            try:
                return self.submit(work, [job]).result()[0]
            except self.death:
                self.revive()
        # If even an empty job kills a worker, the fault is not this job's.
        if error := self.submit(work, []).exception():
            raise ChildProcessError(f"The worker processes cannot start: {error}") from error
        return if_fatal(job)


class LocalWorkers(RemoteWorkers):
    death = BrokenProcessPool

    def __init__(self, count: int, parts: registry.Parts) -> None:
        self._count, self._parts = count, parts
        self._start()

    def _start(self) -> None:
        parent = (os.getpid(),)
        self.executor = ProcessPoolExecutor(self._count, initializer=follow_parent, initargs=parent, env=_ONE_THREAD)

    def size(self) -> int:
        return self._count

    def submit(self, work: Callable[[Job], Answer], chunk: list[Job]) -> Future[list[Answer]]:
        try:
            return super().submit(partial(_with_parts, self._parts, work), chunk)
        except BrokenProcessPool as error:
            failed: Future[list[Answer]] = Future()
            failed.set_exception(error)
            return failed

    def revive(self) -> None:
        self.close()
        self._start()

    def close(self) -> None:
        self.executor.shutdown(kill_workers=True)  # type: ignore[call-arg]


def local_workers(count: int | None, jobs: int, parts: registry.Parts) -> Workers:
    """One process a core by default. With 0 the jobs run in this process, where a debugger can follow them."""
    if count is not None and not 0 <= count <= MAX_WORKERS:
        raise InputError(f"workers: {count} is not between 1 and {MAX_WORKERS}.")
    return Workers() if count == 0 else LocalWorkers(max(min(count or cpu_count(), jobs), 1), parts)


def _work_through(work: Callable[[Job], Answer], chunk: list[Job]) -> list[Answer]:
    return [work(job) for job in chunk]


def _with_parts(parts: registry.Parts, work: Callable[[Job], Answer], job: Job) -> Answer:
    with registry.using(parts):
        return work(job)
