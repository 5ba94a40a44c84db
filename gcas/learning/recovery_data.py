"""An aircraft's flown recoveries and what is fitted to them, each kept on disk as soon as it is made."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from gcas.core.errors import InputError
from gcas.core.profile import Profile
from gcas.core.state import HISTORY_CYCLES
from gcas.core.storage import read_json, replacing, write_json
from gcas.learning.dataset import Part, flights_of
from gcas.learning.flights import Flights
from gcas.learning.jobs import run_jobs
from gcas.learning.point_mass_fit import fit_point_mass
from gcas.learning.problem import Architecture, Problem, Recipe, Trained
from gcas.learning.samples import Case, Samples, make_samples, sense_flights
from gcas.system.prediction.kinematic import PointMass
from gcas.system.prediction.model import fingerprint
from gcas.system.prediction.point_mass import PATH_POINTS

IMPERFECT_SHARE = 0.35
LEARNT_FROM: tuple[Part, ...] = ("training", "hard", "edge", "aerobatic")
_DATA_SEED, _TEST_SEED = 1, 2
_AXIS_IMPORTANCE = (0.3, 0.5, 1.0)
# Flights in each part, for each flight that is learnt from.
_SHARES: dict[Part, float] = {
    "training": 22 / 50,
    "hard": 14 / 50,
    "edge": 9 / 50,
    "aerobatic": 5 / 50,
    "validation": 7 / 50,
    "calibration": 9 / 50,
    "test": 6 / 50,
}
_FEWEST_FLIGHTS = 30
_CONSTANTS_FILE = "point-mass.json"
MAX_FLIGHTS = 1_000_000
FEWEST_FOR_FULL_COVERAGE = 7200


def digest(*settings: object) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:12]


def _unless_usual(cycles: int) -> str:
    return "" if cycles == HISTORY_CYCLES else f"-{cycles}-cycles"


@dataclass(frozen=True)
class RecoveryData:
    """Pieces are filed under the settings that made them, so a changed training never picks up a stale one."""

    profile: Profile
    flights: int
    root: Path
    kept_cycles: int = HISTORY_CYCLES
    """How much history each flight keeps."""
    seen_cycles: int = HISTORY_CYCLES
    """How much of it the features are made from."""

    def __getstate__(self) -> dict[str, object]:
        # A worker reads the data from disk rather than be sent it.
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def identity(self) -> str:
        """The same for any two profiles that fly the same recoveries."""
        return digest(fingerprint(self.profile), self.profile.limits.model_dump(exclude_defaults=True))

    @property
    def _flights_folder(self) -> Path:
        return self.root / f"{self.identity}{_unless_usual(self.kept_cycles)}"

    @property
    def folder(self) -> Path:
        return self._flights_folder / f"from-{self.flights}"

    def count(self, part: Part) -> int:
        # The rarest condition needs about 2,400 flights in all to calibrate, which all but a trial training can spare.
        fewest = min(self.flights, FEWEST_FOR_FULL_COVERAGE) // 3 if part == "calibration" else 0
        return max(round(_SHARES[part] * self.flights), fewest, _FEWEST_FLIGHTS)

    def flown(self, part: Part, workers: int | None = None) -> Flights:
        seed = _TEST_SEED if part == "test" else _DATA_SEED
        return flights_of(part, self.count(part), self.profile, seed, self._flights_folder, workers, self.kept_cycles)

    def cases(self, part: Part, imperfect_share: float = IMPERFECT_SHARE) -> list[Case]:
        return sense_flights(self.flown(part), imperfect_share, list(_SHARES).index(part), self.seen_cycles)

    def sensed_twice(self, part: Part) -> list[Case]:
        """Every flight sensed exactly, and then every flight sensed imperfectly."""
        return self.cases(part, 0.0) + self.cases(part, 1.0)

    @cached_property
    def constants(self) -> dict[str, float]:
        path = self.folder / _CONSTANTS_FILE
        if not path.exists():
            write_json(path, fit_point_mass(self.cases("training", 0.0), self.profile))
        return dict(read_json(path))

    def samples_path(self, part: Part) -> Path:
        return self.folder / f"{part}{_unless_usual(self.seen_cycles)}.npz"

    def samples(self, part: Part) -> Samples:
        path = self.samples_path(part)
        if not path.exists():
            cases = self.sensed_twice(part)
            with replacing(path) as scratch:
                np.savez(scratch, **make_samples(cases, PointMass(self.profile, self.constants))._asdict())
        with np.load(path) as stored:
            return Samples(**stored)

    @cached_property
    def _order(self) -> NDArray[np.int64]:
        """The order in which the samples that are learnt from are shuffled."""
        return np.random.default_rng(_DATA_SEED).permutation(2 * sum(map(self.count, LEARNT_FROM)))

    @cached_property
    def _learnt(self) -> Samples:
        columns = zip(*map(self.samples, LEARNT_FROM), strict=True)
        return Samples(*(np.concatenate(column)[self._order] for column in columns))

    @cached_property
    def problem(self) -> Problem:
        importance = np.tile(np.array(_AXIS_IMPORTANCE, np.float32), PATH_POINTS - 1)
        learnt, valid = self._learnt, self.samples("validation")
        return Problem(learnt.features, learnt.corrections_m, valid.features, valid.corrections_m, importance)

    @cached_property
    def shaping_samples(self) -> Samples:
        """What a bound's shape is fitted to. Half were not learnt from, since those hide where a network is weak."""
        pairs: Iterator[tuple[Any, Any]] = zip(self._learnt, self.samples("validation"), strict=True)
        return Samples._make(np.concatenate([learnt[: len(valid)], valid]) for learnt, valid in pairs)

    def shaping_cases(self) -> list[Case]:
        """The cases of `shaping_samples`."""
        learnt, valid = (
            [case for part in LEARNT_FROM for case in self.sensed_twice(part)],
            self.sensed_twice("validation"),
        )
        return [learnt[row] for row in self._order[: len(valid)]] + valid

    def trained(self, name: str, recipe: Recipe, own: Architecture | None = None) -> Trained:
        """A user's own architecture is fitted anew each time, since nothing here can tell whether it has changed."""
        path = self.folder / f"{name}-{digest(asdict(recipe))}.json"
        if own or not path.exists():
            from gcas.learning.fitting import fit_network

            trained = fit_network(name, self.problem, recipe, own)
            if not np.isfinite(trained.valid_loss).all():
                raise InputError(f"The training of '{name}' diverged. Try another --seed.")
            record = asdict(trained)
            with replacing(path.with_suffix(".tflite")) as scratch:
                scratch.write_bytes(record.pop("network"))
            write_json(path, record)
        return Trained(network=path.with_suffix(".tflite").read_bytes(), **read_json(path))


@contextmanager
def prepared_data(
    profile: Profile, flights: int, work: Path, workers: int | None, kept_cycles: int = HISTORY_CYCLES
) -> Iterator[RecoveryData]:
    """Fly and sense whatever `work` does not yet hold, and keep other trainings out of it meanwhile."""
    if not 100 <= flights <= MAX_FLIGHTS:
        raise InputError(f"--flights must be from 100 to {MAX_FLIGHTS:,}, not {flights}.")
    data = RecoveryData(profile, flights, work.absolute(), kept_cycles)
    data.folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(data.root / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"{data.root}: another training is using this folder.") from None
    with lock:
        for part in _SHARES:
            data.flown(part, workers)
        if not (data.folder / _CONSTANTS_FILE).exists():
            run_jobs([lambda: data.constants], "Fitting the point mass", workers)
        unsensed = [part for part in _SHARES if part != "test" and not data.samples_path(part).exists()]
        sensing = [partial(_keep_samples, data, part) for part in unsensed]
        run_jobs(sensing, "Sensing the flights", workers)
        yield data


def _keep_samples(data: RecoveryData, part: Part) -> None:
    data.samples(part)
