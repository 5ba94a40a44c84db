"""The tables of one scenario flown with several predictors, of a search for rare failures, and of a replayed case."""

from collections.abc import Mapping, Sequence
from typing import Any

from gcas.reporting.style import SI, Units
from gcas.studies.accuracy import AXES
from gcas.studies.measures import FINISHED
from gcas.studies.summary_types import ArmName, BoundUse, ComparisonSummary, RareSummary, RunOutcome
from gcas.studies.tables import SYSTEM_OFF, TitledTable, number

ACCURACY_TITLE = "The first predicted recovery against the one flown"
_AIMS = {
    "impact": ("an impact", ""),
    "loss": ("a loss", " in a recoverable encounter"),
    "induced_impact": ("an induced impact", " in a safe flight"),
    "broken_bound": ("a recovery that breaks its error bound", ""),
    "stall": ("a stall in a fly-up", ""),
}


def comparison_tables(summary: ComparisonSummary, units: Units = SI) -> list[TitledTable]:
    unit, off = units.height.symbol, summary.unprotected
    header = ["Predictor", "Outcome", f"Least: clearance, {unit}", "Peak g", "Fly-ups"]
    header += [f"Recovery: clearance, {unit}", "Fly-up: at, s", "Reaction: time, s", "Bound: scale"]

    def flown(name: str, run: RunOutcome) -> list[str]:
        least = height(run.min_clearance_m, units)
        return [name, _outcome(run), least, number(run.peak_load_factor_g), str(len(run.flyups))]

    rows = [
        [
            *flown(name, run),
            height(run.recovery_clearance_m, units),
            *map(number, (run.first_flyup_s, run.reaction_time_s)),
            bound_scale(run),
        ]
        for name, run in summary.predictors.items()
    ]
    rows.append([*flown(SYSTEM_OFF, off), *"----"])
    errors = [[name, *accuracy(dict(run), units)] for name, run in summary.predictors.items() if run.cost_per_call_us]
    tables = [
        TitledTable(summary.title, header, rows),
        TitledTable(ACCURACY_TITLE, ["Predictor", *accuracy_header("error", units)], errors),
    ]
    return [table.without_empty_columns() for table in tables if table.rows]


def rare_tables(summary: RareSummary, units: Units = SI) -> list[TitledTable]:
    rows = [
        [
            entry.label,
            f"{entry.probability:.1e}" if entry.probability else "none found",
            "{:.1e} to {:.1e}".format(*entry.interval),
            f"{entry.runs:,}",
            f"{entry.beyond_saving_share:.0%}" if entry.beyond_saving_share else "-",
            ", ".join(dict.fromkeys(run.cause.replace("_", " ") for run in entry.failures if run.cause)) or "-",
            next((failure.scenario for failure in entry.failures if failure.scenario), "-"),
            next((run.error or run.outcome for run in entry.failures if run.outcome not in FINISHED), "-"),
        ]
        for entry in summary.results
    ]
    header = ["Predictor", "Probability", "95% interval", "Runs", "Beyond saving", "Causes", "A failure to replay"]
    header.append("Counted as failures too")
    title = f"{summary.title}: the probability of {rare_event(summary, units)}"
    return [TitledTable(title, header, rows).without_empty_columns()]


def rare_event(summary: RareSummary, units: Units) -> str:
    event, flights = _AIMS[summary.aim]
    return (
        f"coming within {units.height.text(summary.clearance_m)} of the ground{flights}"
        if summary.clearance_m
        else event
    )


def replay_table(case: int, runs: Sequence[Mapping[str, Any]]) -> TitledTable:
    rows = []
    for run in runs:
        name, flown = ArmName.model_validate(run), RunOutcome.model_validate(run)
        rows.append([name.label, _outcome(flown), height(flown.min_clearance_m), str(len(flown.flyups)), run["folder"]])
    return TitledTable(f"Case {case}", ["Predictor", "Outcome", "Least: clearance, m", "Fly-ups", "Results"], rows)


def height(value_m: float | None, units: Units = SI, form: str = ".0f") -> str:
    return number(None if value_m is None else units.height(value_m), form)


def bound_scale(bound: BoundUse) -> str:
    return number(bound.bound_scale, "g") + " (uncalibrated)" * (bound.calibrated is False)


def accuracy_header(lowest_point: str, units: Units) -> list[str]:
    unit = units.height.symbol
    by_axis = [f"{measure}, {unit}: north / east / up" for measure in ("RMSE", "MAE")]
    return [*by_axis, f"Lowest point: {lowest_point}, {unit}", "Cost: µs a call"]


def accuracy(errors: Mapping[str, Any], units: Units) -> list[str]:
    by_axis = [[errors.get(f"{measure}_{axis}_m") for axis in AXES] for measure in ("rmse", "mae")]
    return [
        *(
            "-" if None in sizes_m else " / ".join(height(size_m, units, ".1f") for size_m in sizes_m)
            for sizes_m in by_axis
        ),
        height(errors.get("lowest_point_error_m"), units, ".1f"),
        number(errors["cost_per_call_us"], ",.0f"),
    ]


def _outcome(run: RunOutcome) -> str:
    words = run.outcome.replace("_", " ")
    return words if run.outcome == "no_impact" else f"{words} at {run.end_s:.1f} s"
