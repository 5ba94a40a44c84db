"""Timing work against bare JSBSim stepping, in this process and through the command line."""

import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import jsbsim
import numpy as np

STEPS_PER_S = 120
# A command would inherit the peak memory of this process, so a small one starts it.
_STARTER = """
import os, subprocess, sys, time
began_s = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - began_s, usage.ru_maxrss / 1024)
sys.exit(bool(status))
"""


class Cost(NamedTuple):
    time_s: float
    peak_mb: float
    """That of its largest process."""


def best_s(*works, rounds=7):
    """The least processor time of each, taking turns so that a busy moment spoils them alike."""
    times_s = np.empty((rounds + 1, len(works)))
    for row in times_s:
        for column, work in enumerate(works):
            began_s = time.process_time()
            work()
            row[column] = time.process_time() - began_s
    return times_s[1:].min(axis=0)


def processor_s(work):
    began_s = time.process_time()
    work()
    return time.process_time() - began_s


def elapsed_s(work):
    began_s = time.perf_counter()
    work()
    return time.perf_counter() - began_s


def command(*words):
    started = [sys.executable, "-c", _STARTER, Path(sys.executable).with_name("gcas"), *map(str, words)]
    done = subprocess.run(started, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"gcas {words[0]} failed: {done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def bare_stepping(steps):
    """A function that makes so many `run()` calls on JSBSim's stock F-16, in level flight."""
    jsbsim.set_logger(jsbsim.FGLogger())
    stock = jsbsim.FGFDMExec(None)
    stock.load_model("f16")
    stock["ic/h-sl-ft"], stock["ic/vc-kts"] = 10000, 450
    stock["gear/gear-cmd-norm"] = stock["gear/gear-pos-norm"] = 0
    stock.run_ic()
    stock["propulsion/set-running"], stock["propulsion/fuel_freeze"] = -1, 1
    stock.do_trim(1)
    run = stock.run

    def step():
        for _ in range(steps):
            run()

    return step
