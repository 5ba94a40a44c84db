"""From a study's rows to its summary, reading a few columns at a time."""

from collections.abc import Iterable
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from gcas.studies.accuracy import ERRORS
from gcas.studies.cases import arms_of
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

    def column(name: str) -> list["pd.Series[Any]"]:
        return [rows[name] for rows in read_arms(runs_file, len(arms), [name])]

    runs = read_arms(runs_file, len(arms), RATE_COLUMNS + _MEASURED)
    entries: list[dict[str, Any]] = [
        {"arm": index} | arms[index]._asdict() | measures(rows) for index, rows in enumerate(runs)
    ]
    for name in ("first_flyup_s", "peak_load_factor_g", "fallback_share"):
        for entry, values in zip(entries, column(name), strict=True):
            entry[name] = spread(values)
    for name in ("overstressed", "stalled"):
        for entry, flags in zip(entries, column(name), strict=True):
            entry[name] = int(flags.sum())
    for name in ERRORS:
        for entry, values in zip(entries, column(name), strict=True):
            entry.setdefault("prediction_error", {})[name] = _pooled(values, squared="mae" not in name)
    for name, order in (("kind", study.encounters), ("turbulence", (*TURBULENCE, "severe"))):
        for entry, rows, labels in zip(entries, runs, column(name), strict=True):
            if len(met := [label for label in order if (labels == label).any()]) > 1:
                entry[f"by_{name}"] = {label: measures(rows[labels == label]) for label in met}

    # Without any fly-up, as with the system off, only the whole flight's clearance has a meaning.
    flew_up = any(entry["first_flyup_s"]["count"] for entry in entries)
    clearance = "recovery_clearance_m" if flew_up else "min_clearance_m"
    drivers: list[list[dict[str, Any]]] = [[] for _ in arms]
    for key in dict.fromkeys([*study.drawn, *(("kind", "turbulence", *INPUTS) if study.encounters else ())]):
        for listed, rows, values in zip(drivers, runs, column(key), strict=True):
            if found := influence(values, rows[clearance].where(_had_a_chance(rows))):
                listed.append({"key": key} | found)
    for entry, rows, listed, worst in zip(entries, runs, drivers, _worst_cases(runs_file, runs), strict=True):
        entry["drivers"] = sorted(listed, key=lambda driver: -driver["explained_share"])
        entry |= {"worst_cases": worst, "first_cases": _first_cases(rows)}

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
        "results": entries,
        "differences": [
            {"predictor": second.predictor, "less": first.predictor, "swept": first.swept} | _differences(before, after)
            for (first, before), (second, after) in combinations(zip(arms, runs, strict=True), 2)
            if first.swept == second.swept
        ],
    }


def read_arms(runs_file: Path, arms: int, columns: Iterable[str]) -> list[pd.DataFrame]:
    """Some columns of each arm, indexed by case."""
    with pq.ParquetFile(runs_file) as reader:
        runs = reader.read(list(columns), use_threads=False).to_pandas(strings_to_categorical=True, use_threads=False)
    return [runs.iloc[arm::arms].reset_index(drop=True) for arm in range(arms)]


def _worst_cases(runs_file: Path, runs: list[pd.DataFrame]) -> list[list[dict[str, Any]]]:
    """Runs that did not finish come first, then the lowest."""
    with pq.ParquetFile(runs_file) as reader:
        traces = reader.read(_TRACE, use_threads=False).combine_chunks()
    worst = []
    for arm, rows in enumerate(runs):
        ranking_m = rows["min_clearance_m"].where(rows["outcome"].isin(["impact", "no_impact"]), -1.0)
        cases = ranking_m[_had_a_chance(rows)].nsmallest(_LISTED_CASES).index.to_numpy()
        worst.append(traces.take(cases * len(runs) + arm).to_pylist())
    return worst


def _first_cases(runs: pd.DataFrame) -> dict[str, list[int]]:
    flagged = {"lost": runs["recoverable"] & ~runs["saved"], "error": runs["outcome"] == "error"}
    flagged |= {name: runs[name] for name in ("induced_impact", "nuisance")}
    return {name: np.flatnonzero(flags)[:_LISTED_CASES].tolist() for name, flags in flagged.items()}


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
