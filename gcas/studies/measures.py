"""The rates and spreads of any set of a study's rows."""

from typing import Any

import pandas as pd

from gcas.studies.measure_types import Measures, MissionMeasures
from gcas.studies.statistics import hourly_rate, rate, spread
from gcas.studies.store import completed
from gcas.studies.summary_types import UNDIAGNOSED

FINISHED = ("impact", "no_impact")
RATE_COLUMNS = ["outcome", "unprotected_outcome", "encounter", "recoverable", "saved", "induced", "loss", "nuisance"]
SPREAD_COLUMNS = ["min_clearance_m", "recovery_clearance_m", "reaction_time_s"]
_BY_THE_HOUR = {"losses": "loss", "flyups": "flyups", "nuisance_flyups": "nuisance_flyups", "warnings": "warnings"}
COLUMNS = [
    *RATE_COLUMNS, *SPREAD_COLUMNS, "cause", "flown_s", "flyups", "nuisance_flyups", "warnings", "warning_s", "pilot_s",
    "warning_lead_s", "unprotected_min_clearance_m",
]  # fmt: skip


def is_safe(runs: pd.DataFrame) -> "pd.Series[bool]":
    return runs["unprotected_outcome"].notna() & ~runs["encounter"]


def had_a_chance(runs: pd.DataFrame) -> "pd.Series[bool]":
    """False for an encounter that was beyond saving."""
    return runs["recoverable"] | runs["loss"] | ~runs["encounter"]


def rate_counts(runs: pd.DataFrame) -> dict[str, tuple[int, int]]:
    """The numerator and denominator of each rate."""
    runs = completed(runs, RATE_COLUMNS)
    safe = int(is_safe(runs).sum())
    return {
        "protection": (int((runs["saved"] & runs["recoverable"]).sum()), int(runs["recoverable"].sum())),
        "impact": (int((runs["outcome"] == "impact").sum()), len(runs)),
        "induced_impact": (int(runs["induced"].sum()), safe),
        "nuisance": (int(runs["nuisance"].sum()), safe),
    }


def measures(runs: pd.DataFrame) -> Measures:
    """Clearance is that of flights that were not beyond saving."""
    runs = completed(runs, COLUMNS)
    counts, hours = rate_counts(runs), float(runs["flown_s"].sum()) / 3600
    causes = runs["cause"].astype(object).where(runs["cause"].notna(), UNDIAGNOSED)
    rates: dict[str, Any] = {name: rate(*pair) for name, pair in counts.items()}
    spreads: dict[str, Any] = {name: spread(runs[name][had_a_chance(runs)]) for name in SPREAD_COLUMNS}
    return Measures(
        runs=len(runs),
        encounters=int(runs["encounter"].sum()),
        recoverable=counts["protection"][1],
        safe_flights=counts["nuisance"][1],
        outcomes=_tally(runs["outcome"]),
        unprotected_outcomes=_tally(runs["unprotected_outcome"]),
        losses_by_cause=_tally(causes[runs["loss"]]),
        induced_by_cause=_tally(causes[runs["induced"]]),
        warning_share=_warning_share(runs),
        warning_lead_s=spread(runs["warning_lead_s"]),
        flight_hours=hours or None,
        per_hour={
            name: hourly_rate(int(runs[column].sum()), hours, independent=name == "losses")
            for name, column in _BY_THE_HOUR.items()
            if hours and runs[column].count()
        },
        **rates,
        **spreads,
    )


def mission_measures(runs: pd.DataFrame, is_pass: bool, nuisance_clearance_m: float) -> MissionMeasures:
    """Of runs that were flown, rather than ended by an error."""
    flown = len(runs) if is_pass else float(runs["flown_s"].sum()) / 3600
    return MissionMeasures(
        counted_by="pass" if is_pass else "hour",
        flown=flown,
        nuisance_clearance_m=nuisance_clearance_m,
        warning_share=_warning_share(runs),
        impacts=int((runs["outcome"] == "impact").sum()),
        unsafe_flights=int((runs["unprotected_min_clearance_m"] <= nuisance_clearance_m).sum()),
        **{name: float(runs[name].sum()) / flown for name in ("flyups", "nuisance_flyups", "warnings")},
    )


def _warning_share(runs: pd.DataFrame) -> float | None:
    pilot_s = float(runs["pilot_s"].sum())
    return float(runs["warning_s"].sum()) / pilot_s if pilot_s else None


def _tally(labels: "pd.Series[Any]") -> dict[str, int]:
    return dict(sorted((str(label), int(count)) for label, count in labels.value_counts().items() if count))
