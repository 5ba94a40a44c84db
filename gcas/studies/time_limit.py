"""Giving up on a flight that hangs, as a user's part may make it do."""

import contextvars
import ctypes
import faulthandler
import multiprocessing
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import TypeVar

from gcas.scenario.schema import Scenario
from gcas.studies.schema import Study

Answer = TypeVar("Answer")

_START_S, _PER_SECOND_FLOWN_S = 120.0, 5.0
_caller = threading.local()


class _Flyer(threading.Thread):
    """It never ends: as a thread ends, JSBSim frees that thread's logger without Python's lock, and may crash."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self.start()

    def run(self) -> None:
        while True:
            with suppress(SystemExit):
                self.jobs.get()()


def within_limit(study: Study, scenario: Scenario, fly: Callable[[Scenario], Answer]) -> Answer:
    """The answer of `fly`, or TimeoutError. It has a thread of its own, since no signal reaches a Dask worker's."""
    limit_s = study.time_limit_s or _START_S + _PER_SECOND_FLOWN_S * scenario.duration_s
    answer: Future[Answer] = Future()

    def attempt() -> None:
        try:
            answer.set_result(fly(scenario))
        except BaseException as error:
            answer.set_exception(error)

    if not ((thread := getattr(_caller, "flyer", None)) and thread.is_alive()):
        thread = _caller.flyer = _Flyer()
    # Compiled code can hang without ever yielding to this thread. Then the worker ends itself, and is replaced.
    if in_worker := multiprocessing.parent_process() is not None:
        faulthandler.dump_traceback_later(_START_S + 2 * limit_s, exit=True, file=2)
    try:
        thread.jobs.put(partial(contextvars.copy_context().run, attempt))
        with suppress(TimeoutError):
            answer.exception(limit_s)
        if answer.done():
            return answer.result()
    finally:
        if in_worker:
            faulthandler.cancel_dump_traceback_later()
        if not answer.done() and thread.ident:  # An endless loop must not go on taking a core.
            _caller.flyer = None
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(SystemExit))
    message = f"The run had not ended after {limit_s:g} s. If it is only slow, raise the study's time_limit_s."
    print(message, file=sys.stderr)
    raise TimeoutError(message)
