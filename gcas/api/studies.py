"""Studies, comparisons and rare-failure searches as users meet them: their results, with drawing added."""

import os
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Self

from gcas.scenario.files import ScenarioSource
from gcas.studies import comparison, rare, runner
from gcas.studies.files import StudySource
from gcas.studies.results import RareResult, StudyResult, Summarised
from gcas.studies.runner import Progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Folder = str | os.PathLike[str]


class Reported(Summarised):
    """How results draw themselves. Matplotlib is imported only when it is asked for."""

    @classmethod
    def of(cls, plain: Summarised) -> Self:
        """Add drawing to results.

        Args:
            plain: As the study's own code returned them.

        Returns:
            The same results as this class.
        """
        return cls(**{field.name: getattr(plain, field.name) for field in fields(plain)})

    def plot(self, kind: str | None = None, *, units: str = "si") -> "Figure":
        """Draw one of the report's figures.

        Args:
            kind: The name of its file, such as "protection". By default, the report's first figure.
            units: "si" or "aviation".

        Returns:
            A matplotlib figure.
        """
        from gcas.reporting.study_files import named_figure

        return named_figure(self, kind, units)

    def _repr_html_(self) -> str:
        from gcas.reporting.study_files import notebook_html

        return notebook_html(self)


class StudyReport(StudyResult, Reported):
    """The results of a study: its `summary`, `runs`, `paths`, `study` and `folder`, and its figures."""


class ComparisonReport(comparison.Comparison, Reported):
    """One scenario flown with each predictor: its `summary`, `trajectories` and `recoveries`, and its figures."""


class RareReport(RareResult, Reported):
    """The results of a search for rare failures: its `summary` and `folder`, and its figure."""


def run_study(
    source: StudySource,
    out: Folder,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> StudyReport:
    """Run a Monte Carlo study, or carry on with one that was stopped.

    Args:
        source: A study, as `load_study` takes it.
        out: The folder for the results. Cases that it already holds are not flown again.
        workers: The number of local processes; by default one a core. With 0, the cases fly in this process.
        scheduler: The address of a Dask scheduler, whose workers then fly the cases.
        progress: Called with the number of cases that are done and the number in all.

    Returns:
        The results.
    """
    return StudyReport.of(runner.run_study(source, out, workers=workers, scheduler=scheduler, progress=progress))


def compare_study(
    source: StudySource,
    out: Folder,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> StudyReport:
    """Run a study with reaction time on, and time a call of each predictor.

    Args:
        source: A study. If it names no predictors, every trained one and the baseline triggers are flown.
        out: The folder for the results.
        workers: As for `run_study`.
        scheduler: As for `run_study`.
        progress: As for `run_study`.

    Returns:
        The results, in which each arm's summary also has `cost_per_call_us`.
    """
    return StudyReport.of(
        comparison.compare_study(source, out, workers=workers, scheduler=scheduler, progress=progress)
    )


def estimate_rare_failures(
    source: StudySource,
    out: Folder,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> RareReport:
    """Estimate, for each arm of a study, a probability of failure that is too small for plain sampling.

    Args:
        source: A study. Its `[rare]` table sets the size of the search and what counts as a failure.
        out: The folder for the results. A search that was stopped carries on.
        workers: As for `run_study`.
        scheduler: As for `run_study`.
        progress: Called with the number of runs that are done and the number asked for so far.

    Returns:
        The results. Each failure's `scenario` in the summary is a file inside the folder.
    """
    found = rare.estimate_rare_failures(source, out, workers=workers, scheduler=scheduler, progress=progress)
    return RareReport.of(found)


def compare(source: ScenarioSource, predictors: Sequence[str] | None = None) -> ComparisonReport:
    """Fly one scenario with each predictor, in the same air, and once with the system off.

    Args:
        source: A scenario, as `load_scenario` takes it.
        predictors: Names of predictors or triggers. By default, every predictor that is trained for the scenario's
            aircraft, and the baseline triggers.

    Returns:
        The comparison, which `save` writes to a folder.
    """
    return ComparisonReport.of(comparison.compare(source, predictors))


def load_study_result(folder: Folder) -> StudyReport:
    """Read the results of a finished study, without flying.

    Args:
        folder: One that `gcas study` or `run_study` wrote.

    Returns:
        The results.
    """
    return StudyReport.load(Path(folder))


def load_comparison(folder: Folder) -> ComparisonReport:
    """Read a stored comparison, without flying.

    Args:
        folder: One that `gcas compare` or a comparison's `save` wrote.

    Returns:
        The comparison.
    """
    return ComparisonReport.load(Path(folder))


def load_rare_result(folder: Folder) -> RareReport:
    """Read the results of a finished search for rare failures, without flying.

    Args:
        folder: One that `gcas study --rare` or `estimate_rare_failures` wrote.

    Returns:
        The results.
    """
    return RareReport.load(Path(folder))
