"""Dask workers, which need share no disk with this process: the study's files and parts are sent to them."""

import asyncio
import inspect
import logging
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import cloudpickle
from distributed import Client, KilledWorker, Security, WorkerPlugin, connect, get_worker

from gcas.core import registry
from gcas.core.errors import InputError
from gcas.studies.cargo import Cargo, relocated
from gcas.studies.schema import Study
from gcas.studies.workers import Answer, Job, RemoteWorkers

_CONNECT_S = 10
_RECOUNT_S = 2.0
_LOST = "The Dask scheduler was lost. The same command carries on from here."
# A flight holds Python's global lock anyway, and its time limit must not count the time that others take.
_one_job_at_a_time = threading.Lock()


class StudyPlugin(WorkerPlugin):  # type: ignore[misc]
    """Brings a study's files and parts to every worker, including those that join later."""

    def __init__(self, study: Study, parts: registry.Parts) -> None:
        self.name = f"gcas-{uuid4().hex}"
        self._cargo, self._pickled_parts = Cargo(study), _pickled(parts)
        self._parts: registry.Parts | None = None

    def setup(self, worker: Any) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="gcas-", dir=worker.local_directory)
        self._copies = self._cargo.unload(Path(self._scratch.name).resolve())

    def teardown(self, worker: Any) -> None:
        self._scratch.cleanup()

    def do(self, work: Callable[[Job], Answer], job: Job) -> Answer:
        """The job reads the worker's copies, and its answer names the client's files."""
        if self._parts is None:
            try:
                parts = cloudpickle.loads(self._pickled_parts)
            except ImportError as error:
                raise InputError(f"--scheduler: a worker cannot load your own parts: {error}.") from error
            with registry.using(parts):
                self._cargo.check(self._copies)
            self._parts = parts
        with registry.using(self._parts):
            answer = relocated(work, self._copies)(job)
        restored: Answer = relocated(answer, {copy: name for name, copy in self._copies.items()})
        return restored


class ClusterWorkers(RemoteWorkers):
    death = KilledWorker

    def __init__(self, address: str, study: Study, parts: registry.Parts) -> None:
        self._plugin = StudyPlugin(study, parts)
        try:
            with _without_tracebacks(), ThreadPoolExecutor(1) as beside:  # A notebook's own thread has a loop already.
                beside.submit(asyncio.run, asyncio.wait_for(_greet(address), _CONNECT_S)).result()
                self._client = Client(address, timeout=_CONNECT_S, set_as_default=False)
        except Exception as error:  # Dask has no one error for an address that is wrong, silent or another service's.
            raise InputError(
                f"--scheduler: no Dask scheduler answers at {address}. Start one with `dask scheduler`, "
                "and give the address that it prints."
            ) from error
        self._size, self._counted_s = 0, -_RECOUNT_S
        with self._minding_the_scheduler():
            self._client.register_plugin(self._plugin)
            self.executor = self._client.get_executor(pure=False)
            if not self._client.nthreads():
                print(f"Waiting for workers. Start them with: dask worker {address}", file=sys.stderr)

    def size(self) -> int:
        if time.monotonic() - self._counted_s > _RECOUNT_S:
            self._size, self._counted_s = len(self._client.nthreads()), time.monotonic()
        return max(self._size, 1)

    def submit(self, work: Callable[[Job], Answer], chunk: list[Job]) -> Future[list[Answer]]:
        return super().submit(partial(_through_plugin, self._plugin.name, work), chunk)

    def map(
        self, work: Callable[[Job], Answer], jobs: Iterable[Job], count: int, if_fatal: Callable[[Job], Answer]
    ) -> Iterator[Answer]:
        with self._minding_the_scheduler():
            yield from super().map(work, jobs, count, if_fatal)

    def close(self) -> None:
        with _without_tracebacks():
            with suppress(Exception):  # A scheduler that has gone has nothing to forget.
                if self._client.status == "running":
                    self._client.unregister_worker_plugin(self._plugin.name)
            with suppress(OSError):
                self._client.close()

    @contextmanager
    def _minding_the_scheduler(self) -> Iterator[None]:
        try:
            with _without_tracebacks():
                yield
        except (Exception, CancelledError) as error:
            if self._client.status != "running":
                raise ConnectionError(_LOST) from error
            raise


async def _greet(address: str) -> None:
    """Dask's own time limit leaves out the handshake, so it would wait for ever on a scheduler that has frozen."""
    connection = await connect(address, **Security().get_connection_args("client"))
    await connection.close()


def _through_plugin(name: str, work: Callable[[Job], Answer], job: Job) -> Answer:
    plugin: StudyPlugin = get_worker().plugins[name]
    with _one_job_at_a_time:
        return plugin.do(work, job)


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    """Dask logs a traceback for each attempt to reach a scheduler, and the error that follows says enough."""

    def is_plain(record: logging.LogRecord) -> bool:
        return not record.exc_info

    loggers = [logging.getLogger(name) for name in ("distributed.client", "distributed.batched", "tornado.application")]
    for logger in loggers:
        logger.addFilter(is_plain)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(is_plain)


def _pickled(parts: registry.Parts) -> bytes:
    """A part's module travels with it, and so do the modules beside it, unless it is an installed package."""
    installed = tuple(sysconfig.get_path(name) for name in ("purelib", "platlib", "stdlib"))
    files = {
        module: Path(file)
        for name, module in list(sys.modules.items())
        if inspect.ismodule(module) and isinstance(file := vars(module).get("__file__"), str)
        if name == module.__name__ and name.partition(".")[0] != "gcas"
        if file.endswith(".py") and not file.startswith(installed)
    }
    homes = {inspect.getmodule(getattr(factory, "func", factory)) for factory in parts.values()}
    folders = {file.parent for module, file in files.items() if module in homes}
    own = [module for module, file in files.items() if file.parent in folders]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(dict(parts)))
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
