"""From a study's rows to its summary, reading a few columns at a time."""

from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gcas.studies.accuracy import ERRORS
from gcas.studies.cases import arms_of
from gcas.studies.encounters import INPUTS, TURBULENCE
from gcas.studies.findings import nuisance_clearance_m
from gcas.studies.measure_types import Driver, RateDifference
from gcas.studies.measures import COLUMNS, FINISHED, SPREAD_COLUMNS, had_a_chance, is_safe, measures, mission_measures
from gcas.studies.missions import MISSIONS
from gcas.studies.parts import own_parts, part_sources
from gcas.studies.requirements import judge_requirements
from gcas.studies.schema import Study
from gcas.studies.statistics import influence, mean_difference, paired_rate_difference, spread
from gcas.studies.store import read_arms
from gcas.studies.summary_types import ArmSummary, Clearance, FirstCases, PairSummary, StudySummary, WorstCase

_LISTED_CASES = 10
_REDUCERS: dict[str, Callable[["pd.Series[Any]"], Any]] = {
    "first_flyup_s": spread,
    "peak_load_factor_g": spread,
    "fallback_share": spread,
    "overstressed": lambda flags: int(flags.sum()),
    "stalled": lambda flags: int(flags.sum()),
    "bound_scale": lambda scales: float(scales.median()) if scales.count() else None,
    "calibrated": lambda flags: bool(flags.dropna().all()) if flags.count() else None,
}


def summarise(study: Study, runs_file: Path, cases: int) -> StudySummary:
    arms = arms_of(study)
    runs = read_arms(runs_file, len(arms), COLUMNS)
    entries = [
        ArmSummary(arm=index, **arms[index]._asdict(), **dict(measures(rows))) for index, rows in enumerate(runs)
    ]

    def column(name: str) -> list[tuple[ArmSummary, pd.DataFrame, "pd.Series[Any]"]]:
        values = (rows[name] for rows in read_arms(runs_file, len(arms), [name]))
        return list(zip(entries, runs, values, strict=True))

    for name, reduce in _REDUCERS.items():
        for entry, _, values in column(name):
            setattr(entry, name, reduce(values))
    for name in ERRORS:
        for entry, _, values in column(name):
            entry.prediction_error[name] = _pooled(values, squared="mae" not in name)
    for name, order in (("kind", study.encounters), ("turbulence", (*TURBULENCE, "severe"))):
        for entry, rows, labels in column(name):
            if len(met := [label for label in order if (labels == label).any()]) > 1:
                setattr(entry, f"by_{name}", {label: measures(rows[labels == label]) for label in met})

    for entry, rows, labels in column("kind"):
        for kind in filter(MISSIONS.__contains__, study.encounters):
            if len(flown := rows[(labels == kind) & (rows["outcome"] != "error")]):
                entry.missions[kind] = mission_measures(
                    flown, MISSIONS[kind].is_pass, nuisance_clearance_m(study, kind)
                )

    # In missions, or without any fly-up, only the whole flight's clearance has a meaning.
    flew_up = any(entry.first_flyup_s.count and not entry.missions for entry in entries)
    clearance: Clearance = "recovery_clearance_m" if flew_up else "min_clearance_m"
    for key in dict.fromkeys([*study.drawn, *(("kind", "turbulence", *INPUTS) if study.encounters else ())]):
        for entry, rows, values in column(key):
            if found := influence(values, rows[clearance].where(had_a_chance(rows))):
                entry.drivers.append(Driver(key=key, **dict(found)))
    for entry, rows, traces in zip(entries, runs, read_arms(runs_file, len(arms), WorstCase.model_fields), strict=True):
        entry.drivers.sort(key=lambda driver: -driver.explained_share)
        entry.worst_cases, entry.first_cases = _worst_cases(traces[had_a_chance(rows)]), _first_cases(rows)
        entry.first_error = next(iter(traces["error"].dropna()), None)

    return StudySummary(
        title=study.title,
        own_parts=part_sources(own_parts(study)),
        seed=study.seed,
        cases=cases,
        rows=cases * len(arms),
        stopped_early=cases < study.runs,
        counted_by_hour={*study.encounters} == {"random_stick"},
        clearance_shown=clearance,
        requirements=judge_requirements(study.require, runs),
        results=entries,
        differences=[
            PairSummary(
                predictor=second.predictor, less=first.predictor, swept=first.swept, **_differences(before, after)
            )
            for (first, before), (second, after) in combinations(zip(arms, runs, strict=True), 2)
            if first.swept == second.swept
        ],
    )


def _worst_cases(traces: pd.DataFrame) -> list[WorstCase]:
    """The first few of each way of going wrong, and the lowest, are all that can be among the worst."""
    groups = (traces["induced"], traces["outcome"] == "impact", ~traces["outcome"].isin(FINISHED))
    lowest = traces["min_clearance_m"][traces["outcome"] == "no_impact"].nsmallest(_LISTED_CASES).index
    rows = traces.loc[sorted({*lowest, *(case for group in groups for case in traces.index[group][:_LISTED_CASES])})]
    cases = map(WorstCase.model_validate, rows.astype(object).where(rows.notna(), None).to_dict("records"))
    return sorted(cases, key=lambda case: case.rank)[:_LISTED_CASES]


def _first_cases(runs: pd.DataFrame) -> FirstCases:
    flagged = {
        "lost": runs["loss"] | (runs["recoverable"] & ~runs["saved"]),
        "error": runs["outcome"] == "error",
        "induced_impact": runs["induced"],
        "nuisance": runs["nuisance"],
    }
    return FirstCases(**{name: np.flatnonzero(flags)[:_LISTED_CASES].tolist() for name, flags in flagged.items()})


def _differences(first: pd.DataFrame, second: pd.DataFrame) -> dict[str, Any]:
    def paired(name: str, among: "pd.Series[bool]") -> RateDifference:
        before, after = first[name][among], second[name][among]
        return paired_rate_difference(int((after & ~before).sum()), int((before & ~after).sum()), len(before))

    return {
        "protection": paired("saved", first["recoverable"]),
        "nuisance": paired("nuisance", is_safe(first)),
        **{name: mean_difference((second[name] - first[name])[had_a_chance(first)]) for name in SPREAD_COLUMNS},
    }


def _pooled(errors_m: "pd.Series[float]", squared: bool) -> float | None:
    if not errors_m.count():
        return None
    return float((errors_m**2).mean() ** 0.5 if squared else errors_m.mean())
