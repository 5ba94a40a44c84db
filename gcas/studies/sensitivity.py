"""The loss rate against the size of each fault and each mismatch. Each factor is an ordinary study with one sweep."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from gcas.core.errors import InputError, suggest
from gcas.core.folder import SUMMARY_FILE, ResultFolder
from gcas.core.settings import same_name
from gcas.core.storage import write_json
from gcas.studies.cases import landmark_scenarios
from gcas.studies.files import StudySource, load_study
from gcas.studies.measure_types import Rate, SummaryPart
from gcas.studies.results import Summarised
from gcas.studies.runner import Progress, run_study
from gcas.studies.schema import Study
from gcas.studies.statistics import rate
from gcas.studies.summary_types import ArmSummary, Summary

_FAULT_BEGINS_S = [1.0, 20.0]


class Factor(NamedTuple):
    """One way in which the world can differ from what the system believes."""

    key: str
    """The scenario key of its size. `N` stands for the number of the entry that is added to that list."""
    sizes: Sequence[float]
    entry: dict[str, Any] | None = None
    """The entry to add. Unless it has a `start_s`, that is drawn for each case."""


def _fault(kind: str, key: str, sizes: Sequence[float], **others: float) -> Factor:
    return Factor(f"faults.N.{key}", sizes, {"kind": kind, **others})


FACTORS = {
    "altitude_bias": _fault("altitude_step", "size_m", (0, 10, 20, 40, 80), start_s=0),
    "altitude_step": _fault("altitude_step", "size_m", (0, 20, 40, 80, 160)),
    "altitude_drift": _fault("altitude_drift", "rate_mps", (0, 0.5, 1, 2, 5)),
    "altitude_freeze": _fault("altitude_freeze", "duration_s", (1, 3, 10, 30)),
    "position_step": _fault("position_step", "size_m", (0, 30, 100, 300, 1000)),
    "position_drift": _fault("position_drift", "rate_mps", (0, 2, 5, 10, 30)),
    "position_freeze": _fault("position_freeze", "duration_s", (1, 3, 10, 30)),
    "airspeed_step": _fault("airspeed_step", "size_mps", (-40, -15, 0, 15, 40)),
    "airspeed_drift": _fault("airspeed_drift", "rate_mps2", (-2, -0.5, 0, 0.5, 2)),
    "airspeed_freeze": _fault("airspeed_freeze", "duration_s", (1, 3, 10, 30)),
    "thrust_loss": _fault("thrust_loss", "share", (0, 0.25, 0.5, 0.75, 1)),
    "dropout": Factor("sensors.dropouts.N.duration_s", (0.5, 1, 2, 4, 8), {}),
    "lift": Factor("mismatch.lift_scale", (0.7, 0.8, 0.9, 1, 1.1)),
    "drag": Factor("mismatch.drag_scale", (1, 1.3, 1.6, 2, 3)),
    "thrust": Factor("mismatch.thrust_scale", (0.4, 0.6, 0.8, 1)),
    "mass": Factor("mismatch.mass_scale", (0.9, 1, 1.1, 1.2, 1.3)),
    "control_delay": Factor("mismatch.control_delay_s", (0, 0.06, 0.12, 0.2, 0.3)),
}


class SensitivityPoint(SummaryPart):
    """One predictor at one size of one factor."""

    factor: str
    key: str
    size: float
    predictor: str
    arm: int
    """Its number in the factor's own study."""
    lost: Rate
    """Recoverable encounters that were not saved."""
    induced_impact: Rate
    nuisance: Rate
    errors: int


class SensitivitySummary(Summary):
    type: str = "sensitivity"
    seed: int
    cases: int
    confidence: float = 0.95
    results: list[SensitivityPoint]


@dataclass(frozen=True, eq=False, repr=False)
class SensitivityResult(Summarised):
    typed_summary: SensitivitySummary
    folder: Path

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(SensitivitySummary.read(ResultFolder(folder)), folder)


def measure_sensitivity(
    source: StudySource,
    out: str | os.PathLike[str],
    *,
    factors: Sequence[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> SensitivityResult:
    """Fly a study's cases at each size of each factor, into a folder of `out` that is named after the factor."""
    study, folder, points = load_study(source), ResultFolder(Path(out)), list[SensitivityPoint]()
    if study.sweeps:
        raise InputError(f"vary.{min(study.sweeps)}: the sizes must be the only sweep. Hold it fixed with --set.")
    studies = {
        name: study_of_factor(study, FACTORS[name]) for name in map(_known, FACTORS if factors is None else factors)
    }
    folder.require_room_for([SUMMARY_FILE])
    for index, (name, swept) in enumerate(studies.items()):

        def overall(done: int, cases: int, before: int = index) -> None:
            if progress:
                progress(before * cases + done, len(studies) * cases)

        flown = run_study(swept, folder.path / name, workers=workers, scheduler=scheduler, progress=overall)
        points += [_point(name, entry) for entry in flown.typed_summary.results]
    summary = SensitivitySummary(title=study.title, seed=study.seed, cases=study.runs, results=points)
    with folder.writing() as new:
        write_json(new / SUMMARY_FILE, summary.as_dict())
    return SensitivityResult(summary, folder.path)


def _known(name: str) -> str:
    if known := same_name(name, FACTORS):
        return known
    raise InputError(f"factors: there is none named '{name}'. {suggest(name, FACTORS)}")


def study_of_factor(study: Study, factor: Factor) -> Study:
    """The factor is added to any faults that the study has already, and replaces any mismatch of the same key."""
    key, overrides = factor.key, dict[str, Any]()
    if factor.entry is not None:
        place, _, size_key = key.partition(".N.")
        entries: Any = next(landmark_scenarios(study)).model_dump(mode="json", exclude_none=True)
        for part in place.split("."):
            entries = entries[part]
        overrides[place], key = [*entries, factor.entry], f"{place}.{len(entries)}.{size_key}"
        if "start_s" not in factor.entry:
            overrides[f"vary.{place}.{len(entries)}.start_s"] = {"uniform": _FAULT_BEGINS_S}
    plain = study.model_copy(update={"reaction_time": False, "require": None, "stop": None})
    return load_study(plain, overrides | {f"vary.{key}": {"sweep": list(factor.sizes)}})


def _point(factor: str, entry: ArmSummary) -> SensitivityPoint:
    ((key, size),) = entry.swept.items()
    return SensitivityPoint(
        factor=factor,
        key=key,
        size=size,
        predictor=entry.predictor,
        arm=entry.arm,
        lost=rate(entry.protection.of - entry.protection.count, entry.protection.of),
        induced_impact=entry.induced_impact,
        nuisance=entry.nuisance,
        errors=entry.outcomes.get("error", 0),
    )
