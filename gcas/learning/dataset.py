"""The flights of a training, flown in batches that are kept, so that an interrupted training resumes."""

from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from gcas.core.profile import Profile
from gcas.core.state import HISTORY_CYCLES
from gcas.core.storage import replacing
from gcas.learning.flights import Flights, fly_batch
from gcas.learning.jobs import run_jobs

Part = Literal["training", "hard", "edge", "aerobatic", "validation", "calibration", "test"]
_STREAMS: dict[Part, int] = {
    "training": 0,
    "edge": 1,
    "calibration": 2,
    "validation": 3,
    "hard": 6,
    "test": 7,
    "aerobatic": 8,
}
BATCH_FLIGHTS = 100


def flights_of(
    part: Part,
    count: int,
    profile: Profile,
    seed: int,
    folder: Path,
    workers: int | None = None,
    history_cycles: int = HISTORY_CYCLES,
) -> Flights:
    """Fly or read one part of the data set. No two parts share a seed."""
    paths = [folder / f"{part}-{seed}-{batch:04}.npz" for batch in range(-(-count // BATCH_FLIGHTS))]
    jobs = [
        partial(_fly_to, path, profile, (_STREAMS[part], seed, batch), part, history_cycles)
        for batch, path in enumerate(paths)
        if not path.exists()
    ]
    run_jobs(jobs, f"Flying {part} recoveries", workers)
    return Flights(*(np.concatenate(column)[:count] for column in zip(*map(_read, paths), strict=True)))


def _fly_to(
    path: Path, profile: Profile, seed: tuple[int, ...], part: Part, history_cycles: int = HISTORY_CYCLES
) -> None:
    flights = fly_batch(
        profile,
        seed,
        BATCH_FLIGHTS,
        focus=part,
        other_settings=part not in ("calibration", "test"),
        history_cycles=history_cycles,
    )
    with replacing(path) as scratch:
        np.savez(scratch, **flights._asdict())


def _read(path: Path) -> Flights:
    with np.load(path) as stored:
        return Flights(**stored)
