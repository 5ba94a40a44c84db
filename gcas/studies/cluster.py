"""Dask workers, which need share no disk with this process: the study's files and predictors are sent to them."""

import inspect
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import cloudpickle
from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from gcas.core import bundled, registry
from gcas.core.errors import InputError
from gcas.studies import cases, inputs
from gcas.studies.schema import Study
from gcas.studies.workers import RemoteWorkers

Job = TypeVar("Job")
Answer = TypeVar("Answer")

MOST_SENT_BYTES = 512 * 2**20
_DATA = bundled.AIRCRAFT.parent
_CONNECT_S = 10
_RECOUNT_S = 2.0
# A flight holds Python's global lock anyway, and each study needs its own predictors and paths in place.
_one_job_at_a_time = threading.Lock()


class Luggage(WorkerPlugin):  # type: ignore[misc]
    """The scheduler hands this to every worker, including those that join later."""

    def __init__(self, study: Study) -> None:
        self.name = f"gcas-{uuid4().hex}"
        self.contents: dict[str, bytes] = {}
        self.paths: list[str] = []
        # What is not sent must be there already: the files that come with gcas, and very large maps.
        self.expected: dict[str, str | None] = {}
        for name, files in inputs.files_by_path(cases.landmark_scenarios(study)).items():
            if not Path(name).is_absolute():
                self.expected |= {file.relative_to(_DATA).as_posix(): _stamp(file) for file in files}
            elif sum(file.stat().st_size for file in files) > MOST_SENT_BYTES:
                self.expected |= {str(file): _stamp(file) for file in files}
            else:
                self.paths.append(name)
                self.contents |= {_inside(file): file.read_bytes() for file in files}
        self.code, self.predictors = inputs.code_digest(), _pickled_predictors()
        self.registered: dict[str, predictors.PredictorFactory] | None = None

    def setup(self, worker: Any) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="gcas-", dir=worker.local_directory)
        root = Path(self._scratch.name)
        for name, content in self.contents.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        self.copied_paths = {name: str(root / _inside(Path(name))) for name in self.paths}
        self.contents = {}

    def teardown(self, worker: Any) -> None:
        self._scratch.cleanup()

    def unpack(self) -> None:
        """Check, once, that this worker would fly the same flights as the client."""
        if self.registered is None:
            lacking = [file for file, stamp in self.expected.items() if _stamp(_DATA / file) != stamp]
            if lacking or self.code != inputs.code_digest():
                what = lacking[0] if lacking else "release of gcas"
                raise InputError(f"--scheduler: a worker lacks this machine's {what}. Put the same on each.")
            self.registered = cloudpickle.loads(self.predictors)
        inputs.adopt_predictors(self.registered)
        cases.copied_paths = self.copied_paths


class ClusterWorkers(RemoteWorkers):
    death = KilledWorker

    def __init__(self, address: str, study: Study) -> None:
        self._luggage = Luggage(study)
        try:
            self._client = Client(address, timeout=_CONNECT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"--scheduler: no Dask scheduler answers at {address}. Start one with `dask scheduler`, "
                "and give the address that it prints."
            ) from error
        self._client.register_plugin(self._luggage)
        self.executor = self._client.get_executor(pure=False)
        self._size, self._counted_s = 0, -_RECOUNT_S
        if not self._client.nthreads():
            print(f"Waiting for workers. Start them with: dask worker {address}", file=sys.stderr)

    def size(self) -> int:
        if time.monotonic() - self._counted_s > _RECOUNT_S:
            self._size, self._counted_s = len(self._client.nthreads()), time.monotonic()
        return max(self._size, 1)

    def submit(self, work: Callable[[Job], Answer], chunk: list[Job]) -> Future[list[Answer]]:
        return super().submit(partial(_with_luggage, self._luggage.name, work), chunk)

    def close(self) -> None:
        if self._client.status == "running":
            self._client.unregister_worker_plugin(self._luggage.name)
        self._client.close()


def _with_luggage(name: str, work: Callable[[Job], Answer], job: Job) -> Answer:
    with _one_job_at_a_time:
        get_worker().plugins[name].unpack()
        return work(job)


def _inside(path: Path) -> str:
    return path.resolve().relative_to(path.resolve().anchor).as_posix()


def _stamp(file: Path) -> str | None:
    if not file.is_file():
        return None
    return inputs.digest([file]) if file.is_relative_to(bundled.AIRCRAFT) else str(file.stat().st_size)


def _pickled_predictors() -> bytes:
    """A predictor's module travels with it, unless it is an installed package."""
    modules = {inspect.getmodule(getattr(factory, "func", factory)) for factory in registry.registered.values()}
    own = [
        module
        for module in modules
        if module
        and not module.__name__.startswith("gcas.")
        and not (getattr(module, "__file__", None) or "").startswith(sysconfig.get_path("purelib"))
    ]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(dict(registry.registered)))
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
