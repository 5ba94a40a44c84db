"""The probability of a rare failure, searched for over the drawn keys and the wind history."""

import math
import os
import shutil
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.core.folder import SUMMARY_FILE, ResultFolder
from gcas.core.state import cycle_at
from gcas.core.storage import reading_stored, replacing
from gcas.scenario.files import scenario_toml
from gcas.scenario.schema import Scenario
from gcas.simulation.loop import simulate
from gcas.studies.accuracy import recovery_clearance_m
from gcas.studies.cases import Arm, arms_of, draw_case, drawn_values, landmark_scenarios, scenario_of
from gcas.studies.files import STUDY_FILE, StudySource, load_study
from gcas.studies.fingerprint import fingerprint
from gcas.studies.folder import claim_for_study, mention_other_release, refusal_to_mix, write_study
from gcas.studies.inputs import watch_files
from gcas.studies.parts import own_parts, part_sources
from gcas.studies.results import RareResult
from gcas.studies.rows import describe_failure
from gcas.studies.runner import Progress, check_start, open_workers
from gcas.studies.schema import Study
from gcas.studies.subset import CHAIN_LENGTH, Estimate, Integers, subset_simulation
from gcas.studies.summary_types import RareEstimate, RareFailure, RareLevel, RareSummary
from gcas.studies.time_limit import within_limit
from gcas.studies.workers import CAUSE_OF_DEATH, Workers
from gcas.world.wind import DRAWS_PER_CYCLE

MAX_DRAWS = 50_000_000
FAILURES_KEPT = 10
_JOURNAL, _FAILURES, _WIND_FILE = "margins.npy", "failures", "wind.npy"

Point = tuple[Floats, int]
"""The draws of the keys and then of the wind, and the number of the case that supplies the rest."""


def estimate_rare_failures(
    source: StudySource,
    out: str | os.PathLike[str],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> RareResult:
    """For each arm, the probability that a run comes within `rare.clearance_m` of the ground, or fails to finish."""
    study, folder = load_study(source), ResultFolder(Path(out))
    check_start(study)
    dimensions, results, written = _dimensions(study), [], (STUDY_FILE, _JOURNAL, _FAILURES)
    with (
        closing(open_workers(study, workers, scheduler, study.rare.samples // CHAIN_LENGTH)) as pool,
        claim_for_study(folder, fingerprint(study, pool, {"reaction_time"}), written, RareSummary) as by_other_release,
    ):
        if by_other_release:
            if not (folder.path / SUMMARY_FILE).exists():
                raise refusal_to_mix(folder)
            mention_other_release(folder)
            return RareResult.load(folder.path)
        write_study(folder, study)
        journal = _Journal(study, folder.path / _JOURNAL, pool, progress or (lambda done, total: None))
        for index, arm in enumerate(arms_of(study)):
            rng = np.random.default_rng(study.seed)
            search = partial(journal.margins_m, arm)
            estimate = subset_simulation(search, dimensions, study.rare.samples, study.rare.max_levels, rng)
            failures = _write_failures(study, arm, estimate, folder.path, f"{_FAILURES}/{index}", pool)
            results.append(RareEstimate(arm=index, **arm._asdict(), **_describe(study, estimate), failures=failures))
        parts = part_sources(own_parts(study))
        summary = RareSummary(title=study.title, own_parts=parts, seed=study.seed, results=results, **dict(study.rare))
        summary.write(folder)
    return RareResult(summary, folder.path)


def fly_point(study: Study, arm: Arm, point: Point, cause_of_death: str | None = None) -> dict[str, Any]:
    if cause_of_death:
        return {"outcome": "error", "min_clearance_m": None, "recovery_clearance_m": None, "error": cause_of_death}
    try:
        scenario, wind_draws, _ = _steered(study, arm, point)
        result = within_limit(study, scenario, partial(simulate, wind_draws=wind_draws))
    except (Exception, SystemExit) as error:
        return fly_point(study, arm, point, describe_failure(error))
    run = {key: result.summary[key] for key in ("outcome", "min_clearance_m")}
    return run | {"recovery_clearance_m": recovery_clearance_m(result), "error": None}


def _margin_m(run: dict[str, Any], failing_m: float) -> float:
    """Short of failure the recovery's clearance leads the search, which a low but harmless entry would lead astray."""
    if run["outcome"] != "no_impact":
        return -math.inf
    least_m: float = run["min_clearance_m"]
    return (least_m if least_m <= failing_m else run["recovery_clearance_m"] or least_m) - failing_m


class _Journal:
    """The search is a function of its seed and of the margins, so keeping those in order is enough to resume it."""

    def __init__(self, study: Study, path: Path, pool: Workers, progress: Progress) -> None:
        self._study, self._path, self._pool, self._progress = study, path, pool, progress
        with reading_stored(path, "Delete it, and the search will start again."):
            self._margins_m: list[float] = np.load(path).tolist() if path.exists() else []
        self._used, self._check_files = 0, watch_files(study)

    def margins_m(self, arm: Arm, draws: Floats, numbers: Integers) -> Floats:
        first, self._used = self._used, self._used + len(draws)
        points = list(zip(draws, numbers.tolist(), strict=True))[len(self._margins_m) - first :]
        try:
            for run in _fly_points(self._study, arm, points, self._pool):
                self._margins_m.append(_margin_m(run, self._study.rare.clearance_m))
                self._progress(len(self._margins_m), self._used)
        finally:
            self._check_files()
            with replacing(self._path) as scratch:
                np.save(scratch, self._margins_m)
        return np.array(self._margins_m[first : self._used])


def _fly_points(study: Study, arm: Arm, points: list[Point], pool: Workers) -> Iterator[dict[str, Any]]:
    work = partial(fly_point, study, arm)
    return pool.map(work, points, len(points), partial(work, cause_of_death=CAUSE_OF_DEATH))


def _dimensions(study: Study) -> int:
    gusty = [
        scenario
        for scenario in landmark_scenarios(study)
        if study.encounters or scenario.wind.turbulence != "none" or scenario.wind.noise_sigma_mps
    ]
    if any(scenario.wind.draws_file for scenario in gusty):
        raise InputError("wind.draws_file: the search steers the wind itself. Leave this key out.")
    cycles = max((cycle_at(scenario.duration_s) + 1 for scenario in gusty), default=0)
    dimensions = len(draw_case(study, 0).draws) + DRAWS_PER_CYCLE * cycles
    if dimensions * study.rare.samples > MAX_DRAWS:
        raise InputError(
            f"rare.samples: {study.rare.samples:,} wind histories this long are {dimensions * study.rare.samples:,} "
            f"draws; the limit is {MAX_DRAWS:,}. Shorten duration_s, or take fewer samples."
        )
    return dimensions


def _steered(study: Study, arm: Arm, point: Point) -> tuple[Scenario, Floats, dict[str, Any]]:
    case = draw_case(study, point[1])
    key_draws, wind_draws = np.split(point[0], [len(case.draws)])
    case = case._replace(draws=dict(zip(case.draws, key_draws.tolist(), strict=True)))
    return scenario_of(study, case, arm), wind_draws.reshape(-1, DRAWS_PER_CYCLE), drawn_values(study, case)


def _describe(study: Study, estimate: Estimate) -> dict[str, Any]:
    return {
        "probability": estimate.probability,
        "relative_error": estimate.relative_error,
        "interval": list(estimate.interval),
        "runs": estimate.runs,
        "levels": [
            RareLevel(clearance_m=level.margin + study.rare.clearance_m, probability=level.probability)
            for level in estimate.levels
        ],
    }


def _write_failures(
    study: Study, arm: Arm, estimate: Estimate, folder: Path, inner: str, pool: Workers
) -> list[RareFailure]:
    """Each is a scenario file, with the wind history that made it fail."""
    shutil.rmtree(folder / inner, ignore_errors=True)
    points = list(zip(estimate.failing_draws, estimate.failing_labels.tolist(), strict=True))[:FAILURES_KEPT]
    failures = []
    for index, (point, run) in enumerate(zip(points, _fly_points(study, arm, points, pool), strict=True)):
        try:
            scenario, wind_draws, values = _steered(study, arm, point)
        except InputError:  # The draws make no valid scenario, and the run's error says why.
            failures.append(RareFailure(**run))
            continue
        place = f"{inner}/{index}"
        (folder / place).mkdir(parents=True)
        if len(wind_draws):
            np.save(folder / place / _WIND_FILE, wind_draws)
            scenario = scenario.model_copy(update={"wind": scenario.wind.model_copy(update={"draws_file": _WIND_FILE})})
        (folder / place / "scenario.toml").write_text(scenario_toml(scenario), encoding="utf-8")
        failures.append(RareFailure(**run, scenario=f"{place}/scenario.toml", drawn=values))
    return failures
