"""The probability of a rare failure, searched for over the drawn keys, the wind, the sensors and the pilot."""

import math
import os
import shutil
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.folder import SUMMARY_FILE, ResultFolder
from gcas.core.storage import reading_stored, replacing
from gcas.scenario.files import scenario_toml
from gcas.scenario.schema import Scenario
from gcas.simulation.judging import Judge, Judgement, lasting_as_flown
from gcas.studies.accuracy import recovery_clearance_m
from gcas.studies.aims import BEYOND_SAVING, FAILED, OTHER_KIND, cause_of, margin
from gcas.studies.cases import Arm, arms_of
from gcas.studies.files import STUDY_FILE, StudySource, load_study
from gcas.studies.fingerprint import fingerprint
from gcas.studies.folder import claim_for_study, mention_other_release, refusal_to_mix, write_study
from gcas.studies.inputs import watch_files
from gcas.studies.kinds import is_over_once_saved
from gcas.studies.parts import own_parts, part_sources
from gcas.studies.results import RareResult
from gcas.studies.rows import describe_failure
from gcas.studies.runner import Progress, check_start, open_workers
from gcas.studies.schema import RareSettings
from gcas.studies.search_space import Point, SearchSpace, Steered
from gcas.studies.subset import CHAIN_LENGTH, Estimate, Integers, subset_simulation
from gcas.studies.summary_types import RareEstimate, RareFailure, RareLevel, RareSummary
from gcas.studies.time_limit import within_limit
from gcas.studies.workers import CAUSE_OF_DEATH, Workers
from gcas.world.randomness import DRAWS_FILE_KEYS

FAILURES_KEPT = 10
_JOURNAL, _FAILURES = "margins.npy", "failures"


def estimate_rare_failures(
    source: StudySource,
    out: str | os.PathLike[str],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> RareResult:
    """For each arm, the probability of the failure that `rare.aim` names, and some flights that show it."""
    study, folder = load_study(source), ResultFolder(Path(out))
    check_start(study)
    space, results, written = SearchSpace(study), [], (STUDY_FILE, _JOURNAL, _FAILURES)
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
        journal = _Journal(space, folder.path / _JOURNAL, pool, progress or (lambda done, total: None))
        for index, arm in enumerate(arms_of(study)):
            rng, first = np.random.default_rng(study.seed), journal.used
            search = partial(journal.margins, arm)
            estimate = subset_simulation(search, space.dimensions, study.rare.samples, study.rare.max_levels, rng)
            failures = _write_failures(space, arm, estimate, folder.path, f"{_FAILURES}/{index}", pool)
            described = _describe(study.rare, estimate, journal.since(first))
            results.append(RareEstimate(arm=index, **arm._asdict(), **described, failures=failures))
        parts = part_sources(own_parts(study))
        summary = RareSummary(title=study.title, own_parts=parts, seed=study.seed, results=results, **dict(study.rare))
        summary.write(folder)
    return RareResult(summary, folder.path)


def margin_at(space: SearchSpace, arm: Arm, point: Point) -> float:
    """A run that raises an error has failed."""
    try:
        return margin(_judged(space, space.at(point, arm)), space.study.rare)
    except (Exception, SystemExit) as error:
        describe_failure(error)  # This stops the search if the trouble is the machine's.
        return FAILED


def failure_at(space: SearchSpace, arm: Arm, point: Point) -> tuple[RareFailure, Steered | None]:
    """What went wrong, and the flight that shows it. There is none if the draws make no valid scenario."""
    steered = None
    try:
        steered = space.at(point, arm)
        judgement = _judged(space, steered)
        result = judgement.result
        failure = RareFailure(
            **{key: result.summary[key] for key in ("outcome", "end_s", "min_clearance_m")},
            recovery_clearance_m=recovery_clearance_m(result),
            loss=judgement.loss,
            induced_impact=judgement.induced,
            cause=cause_of(result, space.study.rare),
        )
        return failure, steered._replace(scenario=lasting_as_flown(result))
    except (Exception, SystemExit) as error:
        return RareFailure(outcome="error", error=describe_failure(error)), steered


def _judged(space: SearchSpace, steered: Steered) -> Judgement:
    # No flight stays above an infinite clearance, so none is flown on to find out whether a fly-up was a nuisance.
    judge = Judge(False, math.inf, whole_duration=not is_over_once_saved(steered.case.kind))
    return within_limit(space.study, steered.scenario, partial(judge.judge, draws=steered.draws))


class _Journal:
    """The search is a function of its seed and of the margins, so keeping those in order is enough to resume it."""

    def __init__(self, space: SearchSpace, path: Path, pool: Workers, progress: Progress) -> None:
        self._space, self._path, self._pool, self._progress = space, path, pool, progress
        with reading_stored(path, "Delete it, and the search will start again."):
            self._margins: list[float] = np.load(path).tolist() if path.exists() else []
        self.used, self._check_files = 0, watch_files(space.study)

    def margins(self, arm: Arm, draws: Floats, numbers: Integers) -> Floats:
        first, self.used = self.used, self.used + len(draws)
        points = list(zip(draws, numbers.tolist(), strict=True))[len(self._margins) - first :]
        try:
            for found in self._pool.map(partial(margin_at, self._space, arm), points, len(points), lambda _: FAILED):
                self._margins.append(found)
                self._progress(len(self._margins), self.used)
        finally:
            self._check_files()
            with replacing(self._path) as scratch:
                np.save(scratch, self._margins)
        return self.since(first)

    def since(self, first: int) -> Floats:
        return np.array(self._margins[first : self.used])


def _describe(rare: RareSettings, estimate: Estimate, margins: Floats) -> dict[str, Any]:
    levels = [level for level in estimate.levels if level.margin < OTHER_KIND / 2]
    return {
        "probability": estimate.probability,
        "relative_error": estimate.relative_error,
        "interval": list(estimate.interval),
        "runs": estimate.runs,
        "runs_to_first_failure": int(np.argmax(margins <= 0)) + 1 if estimate.probability else None,
        "beyond_saving_share": float(np.mean(margins[: rare.samples // CHAIN_LENGTH * CHAIN_LENGTH] == BEYOND_SAVING)),
        "levels": [
            RareLevel(clearance_m=level.margin + rare.clearance_m, probability=level.probability)
            if rare.clearance_m
            else RareLevel(margin=level.margin, probability=level.probability)
            for level in levels
        ],
    }


def _write_failures(
    space: SearchSpace, arm: Arm, estimate: Estimate, folder: Path, inner: str, pool: Workers
) -> list[RareFailure]:
    def fatal(point: Point) -> tuple[RareFailure, Steered]:
        return RareFailure(outcome="error", error=CAUSE_OF_DEATH), space.at(point, arm)

    shutil.rmtree(folder / inner, ignore_errors=True)
    points = list(zip(estimate.failing_draws, estimate.failing_labels.tolist(), strict=True))[:FAILURES_KEPT]
    failures = []
    for index, (failure, steered) in enumerate(pool.map(partial(failure_at, space, arm), points, len(points), fatal)):
        if steered:
            write_scenario(steered, folder / inner / str(index))
            replay = {"scenario": f"{inner}/{index}/scenario.toml", "kind": steered.case.kind, "drawn": steered.values}
            failure = failure.model_copy(update=replay)
        failures.append(failure)
    return failures


def write_scenario(steered: Steered, folder: Path) -> None:
    """With the draws that made it fail beside it."""
    folder.mkdir(parents=True)
    tables = steered.scenario.model_dump()
    for source, draws in steered.draws.items():
        table, key = DRAWS_FILE_KEYS[source]
        tables[table][key] = f"{source}_draws.npy"
        np.save(folder / tables[table][key], draws)
    (folder / "scenario.toml").write_text(scenario_toml(Scenario.model_validate(tables)), encoding="utf-8")
