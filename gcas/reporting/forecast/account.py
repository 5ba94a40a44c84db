"""A forecast's summary in words and tables."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gcas.reporting.findings import Account, counted, track_sentences
from gcas.reporting.style import Unit, Units
from gcas.studies.tables import TitledTable
from gcas.tracks.baselines import BASELINES
from gcas.tracks.forecasting.scoring import AXES
from gcas.tracks.forecasting.validation import BOUND_PERCENT

_FEWEST_HORIZONS_SCORED = 20
_SIDES = ("horizontal", "vertical")


def forecast_account(summary: dict[str, Any], units: Units) -> Account:
    results, unit, horizon = summary["predictors"], units.height, f"{summary['horizon_s']:g} s"
    errors_m = {name: result["mean_error_m"] for name, result in results.items()}
    fallbacks = {name: result["fit"].get("fallback") for name, result in results.items()}
    # A network that fell back ties with its baseline, which gets the credit.
    best = min(errors_m, key=lambda name: (errors_m[name], name not in BASELINES))
    reference = min((name for name in errors_m if name in BASELINES), key=errors_m.__getitem__, default=None)
    findings = []
    if reference and best != reference and not fallbacks[best]:
        findings.append(f"That is {1 - errors_m[best] / errors_m[reference]:.0%} below the best baseline, {reference}.")
    elif best == reference and set(errors_m) - set(BASELINES):
        findings.append("No network beat this baseline.")
    findings += fallback_sentences(fallbacks)
    trained = counted(len(summary["trained_on"]), "other flight")
    if summary["split_s"] is not None:
        trained = f"the flight before {summary['split_s']:,.0f} s"
    findings.append(f"Fitted to {trained}, and scored on {counted(results[best]['forecasts'], 'forecast')}.")

    cautions = []
    if results[best]["forecasts"] * summary["horizons_s"][0] < _FEWEST_HORIZONS_SCORED * summary["horizon_s"]:
        cautions.append("Little flight was scored, so the ranking rests on a few manoeuvres.")

    measures = [f"{name}, {unit.symbol}: {' / '.join(AXES)}" for name in ("RMSE", "MAE")]
    header = [f"Mean, {unit.symbol}", f"95th percentile, {unit.symbol}", *measures, f"MAPE, %: {' / '.join(AXES)}"]
    by_phase = [
        [phase, name, *_cells(result["phases"][phase], unit)]
        for phase in results[best]["phases"]
        for name, result in results.items()
    ]
    tables = [
        TitledTable(
            f"Error at {horizon}",
            ["Forecaster", f"Mean (95% interval), {unit.symbol}", *header[1:]],
            [[name, _mean(result, unit), *_cells(result, unit)[1:]] for name, result in results.items()],
        ),
        TitledTable(f"Error at {horizon}, by phase", ["Phase", "Forecaster", *header], by_phase),
        TitledTable(
            unit.label("Mean error by horizon"),
            ["Forecaster", *(f"{time_s:.3g} s" for time_s in summary["horizons_s"])],
            [
                [name, *(_size(unit(error_m)) for error_m in result["mean_error_by_horizon_m"])]
                for name, result in results.items()
            ],
        ),
        *_bounds_tables(results, horizon, unit),
        _worst_table(best, results[best]["worst"], unit),
        onward_table(best, results[best]["onward"], units),
    ]
    title = f"Forecast of {Path(summary['track']['source']).name}"
    verdict = f"At {horizon}, {best} has the least mean error, {_size(unit(errors_m[best]))} {unit.symbol}"
    return Account(title, verdict, [*findings, *track_sentences(summary["track"])], cautions, tables)


def fallback_sentences(fallbacks: Mapping[str, str | None]) -> list[str]:
    """Says which networks fell back, given the baseline that each fell back to, or None."""
    return [
        f"Validation showed no clear gain from {', '.join(name for name in fallbacks if fallbacks[name] == baseline)}, "
        f"so {baseline} makes those forecasts."
        for baseline in dict.fromkeys(fallbacks.values())
        if baseline
    ]


def onward_table(name: str, points: list[dict[str, float]], units: Units) -> TitledTable:
    """A forecaster's positions from `forecast_onward`, with their bounds if they have any."""
    sides = [side for side in _SIDES if all(f"{side}_bound_m" in point for point in points)]
    rows = [
        [
            f"{point['ahead_s']:.3g}",
            f"{point['latitude_deg']:.5f}",
            f"{point['longitude_deg']:.5f}",
            f"{units.height(point['altitude_m']):,.0f}",
            *(_size(units.height(point[f"{side}_bound_m"])) for side in sides),
        ]
        for point in points
    ]
    header = ["Ahead, s", "Latitude, °", "Longitude, °", f"Altitude, {units.height.symbol}"]
    header += [f"{BOUND_PERCENT}% bound, {units.height.symbol}: {side}" for side in sides]
    return TitledTable(f"Onward from {points[0]['time_s'] - points[0]['ahead_s']:,.1f} s, by {name}", header, rows)


def _bounds_tables(results: dict[str, Any], horizon: str, unit: Unit) -> list[TitledTable]:
    rows = [
        [
            name,
            *(_size(unit(result["bounds"][-1][f"{side}_m"])) for side in _SIDES),
            *(f"{100 * result['coverage'][side]:.0f}" for side in _SIDES),
        ]
        for name, result in results.items()
        if "bounds" in result
    ]
    header = [f"{label}: {side}" for label in (f"Bound, {unit.symbol}", "Forecasts within it, %") for side in _SIDES]
    return [TitledTable(f"{BOUND_PERCENT}% error bounds at {horizon}", ["Forecaster", *header], rows)] if rows else []


def _worst_table(name: str, moments: list[dict[str, float]], unit: Unit) -> TitledTable:
    keys = ["error_m", *(f"error_{axis}_m" for axis in AXES)]
    header = ["Made at, s", *(f"{label.capitalize()}, {unit.symbol}" for label in ("error", *AXES))]
    rows = [[f"{moment['time_s']:,.1f}", *(_size(unit(moment[key])) for key in keys)] for moment in moments]
    replays = [[*row, f"--from {moment['time_s']:.3f}"] for row, moment in zip(rows, moments, strict=True)]
    return TitledTable(f"The worst forecasts of {name}", [*header, "To replay, add to the command"], replays)


def _mean(result: dict[str, Any], unit: Unit) -> str:
    ends = " to ".join(_size(unit(end_m)) for end_m in result["mean_error_interval_m"] or [])
    return _size(unit(result["mean_error_m"])) + f" ({ends})" * bool(ends)


def _size(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.1f}" if abs(value) >= 1 else f"{value:.2f}"


def _cells(measures: dict[str, Any], unit: Unit) -> list[str]:
    return [
        *(_size(unit(measures[key])) for key in ("mean_error_m", "p95_error_m")),
        *(" / ".join(_size(unit(measures[key][axis])) for axis in AXES) for key in ("rmse_m", "mae_m")),
        " / ".join(f"{measures['mape_percent'][axis]:.2f}" for axis in AXES),
    ]
