"""From a study's rows to its summary, reading one arm and a few columns at a time."""

from collections.abc import Iterable
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gcas.studies.accuracy import ERRORS
from gcas.studies.cases import Arm, arms_of
from gcas.studies.encounters import INPUTS, TURBULENCE
from gcas.studies.folder import FORMAT
from gcas.studies.schema import Study
from gcas.studies.statistics import influence, mean_difference, paired_rate_difference, rate, spread

RATE_COLUMNS = ["outcome", "unprotected_outcome", "encounter", "recoverable", "saved", "induced_impact", "nuisance"]
_MEASURED = ["min_clearance_m", "recovery_clearance_m", "reaction_time_s"]
_LISTED_CASES = 10
_TRACE = ["case", "outcome", "min_clearance_m", "end_s", "first_flyup_s", "flyups", "error"]


def rate_counts(runs: pd.DataFrame) -> dict[str, tuple[int, int]]:
    """The numerator and denominator of each rate."""
    safe = int((runs["unprotected_outcome"].notna() & ~runs["encounter"]).sum())
    return {
        "protection": (int((runs["saved"] & runs["recoverable"]).sum()), int(runs["recoverable"].sum())),
        "impact": (int((runs["outcome"] == "impact").sum()), len(runs)),
        "induced_impact": (int(runs["induced_impact"].sum()), safe),
        "nuisance": (int(runs["nuisance"].sum()), safe),
    }


def measures(runs: pd.DataFrame) -> dict[str, Any]:
    """The rates and spreads of any set of rows. Clearance is that of flights that were not beyond saving."""
    counts = rate_counts(runs)
    return {
        "runs": len(runs),
        "encounters": int(runs["encounter"].sum()),
        "recoverable": counts["protection"][1],
        "safe_flights": counts["nuisance"][1],
        "outcomes": _tally(runs["outcome"]),
        "unprotected_outcomes": _tally(runs["unprotected_outcome"]),
        **{name: rate(*pair) for name, pair in counts.items()},
        **{name: spread(runs[name][_had_a_chance(runs)]) for name in _MEASURED},
    }


def summarise(study: Study, runs_file: Path, cases: int) -> dict[str, Any]:
    arms = arms_of(study)
    pairs = [pair for pair in combinations(range(len(arms)), 2) if arms[pair[0]].swept == arms[pair[1]].swept]
    # Without any fly-up, as with the system off, only the whole flight's clearance has a meaning.
    flew_up = any(read_arm(runs_file, index, ["flyups"])["flyups"].any() for index in range(len(arms)))
    clearance = "recovery_clearance_m" if flew_up else "min_clearance_m"
    return {
        "format": FORMAT,
        "type": "study",
        "title": study.title,
        "seed": study.seed,
        "cases": cases,
        "rows": cases * len(arms),
        "stopped_early": cases < study.runs,
        "confidence": 0.95,
        "clearance_shown": clearance,
        "results": [_arm_summary(study, runs_file, index, arm, clearance) for index, arm in enumerate(arms)],
        "differences": [
            {"predictor": arms[second].predictor, "less": arms[first].predictor, "swept": arms[first].swept}
            | _differences(*(read_arm(runs_file, index, RATE_COLUMNS + _MEASURED) for index in (first, second)))
            for first, second in pairs
        ],
    }


def read_arm(runs_file: Path, arm: int, columns: Iterable[str]) -> pd.DataFrame:
    """One arm's rows, indexed by case."""
    columns = list(columns)
    with pq.ParquetFile(runs_file) as reader:
        batches = reader.iter_batches(4096, columns=[*columns, "arm"], use_threads=False)
        table = pa.Table.from_batches(batch.filter(pc.equal(batch["arm"], arm)).select(columns) for batch in batches)
    runs: pd.DataFrame = table.to_pandas(strings_to_categorical=True, use_threads=False)
    return runs


def _arm_summary(study: Study, runs_file: Path, index: int, arm: Arm, clearance: str) -> dict[str, Any]:
    def column(name: str) -> "pd.Series[Any]":
        return read_arm(runs_file, index, [name])[name]

    runs = read_arm(runs_file, index, RATE_COLUMNS + _MEASURED)
    summary = {"arm": index, "predictor": arm.predictor, "swept": arm.swept} | measures(runs)
    summary |= {name: spread(column(name)) for name in ("first_flyup_s", "peak_load_factor_g", "fallback_share")}
    summary["prediction_error"] = {name: _pooled(column(name), squared="mae" not in name) for name in ERRORS}
    for name, order in (("kind", study.encounters), ("turbulence", (*TURBULENCE, "severe"))):
        labels = column(name)
        if labels.nunique() > 1:
            summary[f"by_{name}"] = {label: measures(runs[labels == label]) for label in order if label in {*labels}}

    driven_m = runs[clearance].where(_had_a_chance(runs))
    keys = dict.fromkeys([*study.drawn, *(("kind", "turbulence", *INPUTS) if study.encounters else ())])
    drivers: list[dict[str, Any]] = [
        {"key": key} | found for key in keys if (found := influence(column(key), driven_m))
    ]
    summary["drivers"] = sorted(drivers, key=lambda driver: -driver["explained_share"])

    ranking_m = runs["min_clearance_m"].where(runs["outcome"].isin(["impact", "no_impact"]), -1.0)
    worst = ranking_m[_had_a_chance(runs)].nsmallest(_LISTED_CASES).index.tolist()
    trace = pq.read_table(runs_file, columns=_TRACE, filters=[("arm", "=", index), ("case", "in", [-1, *worst])])
    summary["worst_cases"] = sorted(trace.to_pylist(), key=lambda row: worst.index(row["case"]))
    flagged = {"lost": runs["recoverable"] & ~runs["saved"], "error": runs["outcome"] == "error"}
    flagged |= {name: runs[name] for name in ("induced_impact", "nuisance")}
    summary["first_cases"] = {name: np.flatnonzero(flags)[:_LISTED_CASES].tolist() for name, flags in flagged.items()}
    return summary


def _differences(first: pd.DataFrame, second: pd.DataFrame) -> dict[str, Any]:
    def paired(name: str, among: "pd.Series[bool]") -> dict[str, Any]:
        before, after = first[name][among], second[name][among]
        return paired_rate_difference(int((after & ~before).sum()), int((before & ~after).sum()), len(before))

    safe = first["unprotected_outcome"].notna() & ~first["encounter"]
    return {
        "protection": paired("saved", first["recoverable"]),
        "nuisance": paired("nuisance", safe),
        **{name: mean_difference((second[name] - first[name])[_had_a_chance(first)]) for name in _MEASURED},
    }


def _had_a_chance(runs: pd.DataFrame) -> "pd.Series[bool]":
    return runs["recoverable"] | ~runs["encounter"]


def _tally(labels: "pd.Series[Any]") -> dict[str, int]:
    return dict(sorted((str(label), int(count)) for label, count in labels.value_counts().items() if count))


def _pooled(errors_m: "pd.Series[float]", squared: bool) -> float | None:
    if not errors_m.count():
        return None
    return float((errors_m**2).mean() ** 0.5 if squared else errors_m.mean())
