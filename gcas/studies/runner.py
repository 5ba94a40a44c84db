"""Running a study into a folder, or carrying on where it stopped."""

import os
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from gcas.core import registry
from gcas.core.errors import InputError
from gcas.core.folder import SUMMARY_FILE, ResultFolder
from gcas.simulation.loop import ClosedLoop
from gcas.studies.cases import arms_of, draw_case, scenario_of
from gcas.studies.files import STUDY_FILE, StudySource, load_study
from gcas.studies.fingerprint import fingerprint
from gcas.studies.folder import claim_for_study, mention_other_release, refusal_to_mix, write_study
from gcas.studies.inputs import watch_files
from gcas.studies.measures import COLUMNS, rate_counts
from gcas.studies.parts import own_parts
from gcas.studies.requirements import judge_requirements
from gcas.studies.results import StudyResult
from gcas.studies.rows import Row, fly_case, row_schema
from gcas.studies.schema import StopSettings, Study
from gcas.studies.statistics import exact_interval
from gcas.studies.store import PARTS_FOLDER, PATHS_FOLDER, RUNS_FILE, RowStore, read_arms
from gcas.studies.summary import summarise
from gcas.studies.summary_types import StudySummary
from gcas.studies.time_limit import within_limit
from gcas.studies.workers import CAUSE_OF_DEATH, Workers, local_workers

Progress = Callable[[int, int], None]
"""Told how much is done, and how much there is in all."""

STOP_CHECK_CASES = 100
_TRIAL_CASES = 20
_WRITTEN = (STUDY_FILE, RUNS_FILE, PARTS_FOLDER, PATHS_FOLDER)


def run_study(
    source: StudySource,
    out: str | os.PathLike[str],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> StudyResult:
    """Fly the cases that `out` does not hold yet, on local processes or through a Dask scheduler."""
    study, folder = load_study(source), ResultFolder(Path(out))
    check_start(study)
    with (
        closing(open_workers(study, workers, scheduler, study.runs)) as pool,
        claim_for_study(folder, fingerprint(study, pool, {"rare"}), _WRITTEN, StudySummary) as by_other_release,
    ):
        if by_other_release:
            return StudyResult(_stored_summary(study, folder), folder.path)
        store = RowStore(folder.path, row_schema(study), len(arms_of(study)), watch_files(study))
        if store.cases > study.runs:
            raise InputError(
                f"{folder.path}: already holds {store.cases:,} cases, more than runs = {study.runs:,}. "
                "Raise runs, or choose another --out."
            )
        write_study(folder, study)
        stop = _EarlyStop(study.stop, store)
        if store.cases < study.runs and not stop.is_due(store.cases):
            _fly(study, store, stop, pool, progress or (lambda done, total: None))
        store.gather()
        summary = summarise(study, folder.path / RUNS_FILE, store.cases)
        summary.write(folder)
    return StudyResult(summary, folder.path)


def open_workers(study: Study, workers: int | None, scheduler: str | None, jobs: int) -> Workers:
    parts = registry.carried(own_parts(study))
    if scheduler is None:
        return local_workers(workers, jobs, parts)
    if workers is not None:
        raise InputError("--workers sets the number of local processes. With --scheduler, leave it out.")
    try:
        from gcas.studies.cluster import ClusterWorkers
    except ModuleNotFoundError as error:
        raise InputError('--scheduler needs Dask. Install it with: pip install "dask[distributed]"') from error
    return ClusterWorkers(scheduler, study, parts)


def check_start(study: Study) -> None:
    """Refuse a predictor with which no case can even start. This also compiles the kernels once, for every worker."""
    for arm in {arm.predictor: arm for arm in reversed(arms_of(study))}.values():
        for number in reversed(range(_TRIAL_CASES)):
            try:
                within_limit(study, scenario_of(study, draw_case(study, number), arm), ClosedLoop)
                break
            except InputError:
                if number == 0:
                    raise


def _stored_summary(study: Study, folder: ResultFolder) -> StudySummary:
    """That of a study which another release finished, judged against today's requirements."""
    summary = StudySummary.read(folder) if (folder.path / SUMMARY_FILE).exists() else None
    if summary is None or not (summary.cases == study.runs or (summary.stopped_early and study.stop)):
        raise refusal_to_mix(folder)
    mention_other_release(folder)
    judged = judge_requirements(study.require, read_arms(folder.path / RUNS_FILE, len(summary.results), COLUMNS))
    if judged != summary.requirements:
        summary.requirements = judged
        write_study(folder, study)
        summary.write(folder)
    return summary


def _fly(study: Study, store: RowStore, stop: "_EarlyStop", pool: Workers, progress: Progress) -> None:
    remaining, work = range(store.cases, study.runs), partial(fly_case, study)
    progress(store.cases, study.runs)
    try:
        for flown in pool.map(work, remaining, len(remaining), partial(work, cause_of_death=CAUSE_OF_DEATH)):
            store.add(flown)
            progress(store.cases, study.runs)
            stop.add(flown.rows)
            if stop.is_due(store.cases):
                break
    finally:
        store.flush()


class _EarlyStop:
    """Looks only at whole hundreds of cases, so that the end depends on neither workers nor interruptions."""

    def __init__(self, settings: StopSettings | None, store: RowStore) -> None:
        self._settings = settings
        self._uncounted: list[Row] = []
        self._counts: dict[object, np.ndarray] = {}
        for batch in store.batches() if settings else ():
            self._count(batch.to_pandas())

    def add(self, rows: list[Row]) -> None:
        if self._settings:
            self._uncounted += rows

    def is_due(self, cases: int) -> bool:
        if self._settings is None or cases == 0 or cases % STOP_CHECK_CASES:
            return False
        if self._uncounted:
            self._count(pd.DataFrame(self._uncounted))
        self._uncounted = []
        intervals = [exact_interval(*counts.tolist()) for counts in self._counts.values()]
        return all(high - low <= self._settings.interval_width for low, high in intervals)

    def _count(self, runs: pd.DataFrame) -> None:
        assert self._settings is not None
        for arm, rows in runs.groupby("arm"):
            self._counts[arm] = self._counts.get(arm, 0) + np.array(rate_counts(rows)[self._settings.measure])
