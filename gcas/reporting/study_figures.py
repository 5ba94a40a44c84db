"""Figures of a stored study, and of a search for rare failures."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gcas.reporting.comparison_figures import accuracy_figure, series_style
from gcas.reporting.dispersion_figure import paths_figure
from gcas.reporting.study_tables import CLEARANCE_LABELS
from gcas.reporting.style import SI, Units, literal, new_figure, styled
from gcas.studies.measure_types import Measures, Rate, Spread
from gcas.studies.results import RareResult, StudyResult

_MOST_CURVES = 9
_CURVE_POINTS = 400
_SWEEP_LABELS = {"wind.noise_sigma_mps": "Wind noise, standard deviation (m/s)"}


def study_figures(result: StudyResult, units: Units = SI) -> Iterator[tuple[str, Figure]]:
    """Each figure that suits the study, with a name for its file."""
    entries = result.typed_summary.results
    yield "protection", protection_figure(result, units)
    yield "distributions", distributions_figure(result, units)
    if not result.paths.empty:
        yield "paths", paths_figure(result, units)
    if any(entry.drivers for entry in entries):
        yield "drivers", drivers_figure(result)
    timed = {entry.label: entry.prediction_error | dict(entry) for entry in entries if entry.cost_per_call_us}
    if timed:
        yield "accuracy", accuracy_figure(result.typed_summary.title, dict(list(timed.items())[:_MOST_CURVES]), units)


def rare_figures(result: RareResult, units: Units = SI) -> Iterator[tuple[str, Figure]]:
    yield "tail", tail_figure(result, units)


@styled
def protection_figure(result: StudyResult, units: Units = SI) -> Figure:
    """Protection, clearance and nuisance or reaction time: against the swept values, or else by kind of encounter."""
    (label, series), clearance = _series(result), result.typed_summary.clearance_shown
    timed = any(entry.reaction_time_s.count for entry in result.typed_summary.results)
    has_encounters = any(entry.protection.of for entry in result.typed_summary.results)
    figure = new_figure(11, 4)
    panels = figure.subplots(1, 3, sharex=True)
    for index, (predictor, points) in enumerate(series.items()):
        places = _places(panels[0], list(points), index - (len(series) - 1) / 2)
        style = series_style(index) | {"label": literal(predictor, 40), "linestyle": "-" if result.study.sweeps else ""}
        entries = list(points.values())
        first = [
            rate_and_interval(one.protection) if has_encounters else [one.warning_share or 0] * 3 for one in entries
        ]
        draw_with_bars(panels[0], places, first, style)
        draw_with_bars(
            panels[1], places, units.height(np.array([_spread(getattr(entry, clearance)) for entry in entries])), style
        )
        third = [_spread(entry.reaction_time_s) if timed else rate_and_interval(entry.nuisance) for entry in entries]
        draw_with_bars(panels[2], places, third, style)
    panels[0].set(title="Protection", ylabel="Saved, with 95% interval")
    if not has_encounters:
        panels[0].set(title="Warning share", ylabel="Of the pilot's flying time", ylim=(0, None))
    panels[1].set(title=CLEARANCE_LABELS[clearance], ylabel=units.height.label("Median, 5% to 95%"))
    panels[1].set_ylim(0, 1.05 * panels[1].get_ylim()[1])
    panels[2].set(title="Available reaction time", ylabel="Median, 5% to 95% (s)")
    if not timed:
        panels[2].set(title="Nuisance fly-ups", ylabel="Of safe flights, with 95% interval")
    for axes in panels[:1] if timed else panels[::2]:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.supxlabel(literal(label), fontsize="medium")
    return titled_with_legend(figure, panels[0], result.typed_summary.title)


@styled
def distributions_figure(result: StudyResult, units: Units = SI) -> Figure:
    """Cumulative distributions. Of many arms, those of the first and last swept values."""
    entries = result.typed_summary.results
    if len(entries) > _MOST_CURVES or len({str(entry.swept) for entry in entries}) > 2:
        entries = [entry for entry in entries if entry.swept in (entries[0].swept, entries[-1].swept)]
    timed = any(entry.reaction_time_s.count for entry in entries)
    clearance = result.typed_summary.clearance_shown
    columns = {
        clearance: units.height.label(CLEARANCE_LABELS[clearance]),
        "reaction_time_s" if timed else "first_flyup_s": "Available reaction time (s)" if timed else "First fly-up (s)",
        "peak_load_factor_g": "Peak load factor (g)",
    }
    predictors = list(dict.fromkeys(entry.predictor for entry in entries))
    figure = new_figure(11, 4)
    panels = figure.subplots(1, len(columns), sharey=True)
    for axes, (column, label) in zip(panels, columns.items(), strict=True):
        axes.set(xlabel=label)
        for entry in entries:
            values = result.arm(entry.arm, column)[column].dropna().to_numpy()
            shares = np.linspace(0, 1, _CURVE_POINTS)
            levels = np.quantile(values, shares, method="inverted_cdf") if len(values) else shares * np.nan
            axes.plot(
                units.height(levels) if column.endswith("_m") else levels,
                shares,
                color=series_style(predictors.index(entry.predictor))["color"],
                linestyle="-" if entry.swept == entries[-1].swept else "--",
                label=literal(entry.label, 50),
            )
    panels[0].set(ylabel="Runs at or below")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    return titled_with_legend(figure, panels[0], result.typed_summary.title)


@styled
def drivers_figure(result: StudyResult) -> Figure:
    """Which inputs drive the clearance, for each predictor at its last swept values."""
    entries = {entry.predictor: entry.drivers for entry in result.typed_summary.results if entry.drivers}
    keys = list(dict.fromkeys(driver.key for drivers in entries.values() for driver in drivers))[:12]
    figure = new_figure(8, 1.8 + 0.12 * len(keys) * (len(entries) + 1))
    axes, thickness = figure.subplots(), 0.8 / max(len(entries), 1)
    for index, (predictor, drivers) in enumerate(entries.items()):
        shares = {driver.key: driver.explained_share for driver in drivers}
        places = np.arange(len(keys)) - 0.4 + (index + 0.5) * thickness
        widths = [shares.get(key, 0) for key in keys]
        axes.barh(places, widths, thickness, color=series_style(index)["color"], label=literal(predictor, 40))
    axes.set_yticks(range(len(keys)), [literal(key, 40) for key in keys])
    axes.invert_yaxis()
    clearance = CLEARANCE_LABELS[result.typed_summary.clearance_shown].lower()
    axes.set(xlabel=f"Variance in the rank of the {clearance} that each input explains alone")
    axes.set_xlim(0, max(axes.get_xlim()[1], 0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return titled_with_legend(figure, axes, result.typed_summary.title)


@styled
def tail_figure(result: RareResult, units: Units = SI) -> Figure:
    """The lower tail of the clearance, or of the margin that led the search, level by level."""
    figure, summary = new_figure(7, 4.5), result.typed_summary
    axes = figure.subplots()
    in_metres = any(level.clearance_m is not None for entry in summary.results for level in entry.levels)
    for index, entry in enumerate(summary.results):
        left = np.array([level.clearance_m if in_metres else level.margin for level in entry.levels])
        shares, style = [level.probability for level in entry.levels], series_style(index)
        axes.plot(units.height(left) if in_metres else left, shares, label=literal(entry.label, 50), **style)
        if entry.probability:
            axes.vlines(units.height(summary.clearance_m), *entry.interval, color=style["color"])
    spent = {"broken_bound": "error bound", "stall": "stalling angle of attack"}.get(summary.aim, "buffer")
    axes.set_xlabel(units.height.label("Clearance") if in_metres else f"Share of the {spent} left")
    axes.set_ylabel("Probability of coming this close")
    axes.set(ylim=(min(entry.interval[0] or entry.interval[1] for entry in result.typed_summary.results) / 3, 1))
    axes.set(yscale="log")
    return titled_with_legend(figure, axes, result.typed_summary.title)


def _series(result: StudyResult) -> tuple[str, dict[str, dict[Any, Measures]]]:
    """What lies along the horizontal axis, and each predictor's measures at each place on it."""
    series: dict[str, dict[Any, Measures]] = {}
    for entry in result.typed_summary.results:
        values = list(entry.swept.values())
        place = values[0] if len(values) == 1 and type(values[0]) in (int, float) else ", ".join(map(str, values))
        points: dict[Any, Measures] = {place: entry} if values else {**entry.by_kind, "all cases": entry}
        series.setdefault(entry.predictor, {}).update(points)
    return ", ".join(_SWEEP_LABELS.get(key, key) for key in result.study.sweeps), series


def _places(axes: Axes, values: list[Any], shift: float) -> Any:
    """Predictors stand a little apart, so that their bars do not hide one another."""
    if all(type(value) in (int, float) for value in values):
        return np.array(values) + 0.012 * shift * np.ptp(values)
    axes.set_xticks(range(len(values)), [literal(str(value).replace("_", " "), 24) for value in values])
    axes.set_xlim(-0.6, len(values) - 0.4)
    for panel in axes.figure.axes if len(values) > 3 else ():
        panel.tick_params("x", labelrotation=90)
    return np.arange(len(values)) + 0.09 * shift


def rate_and_interval(rate: Rate) -> list[float]:
    return [rate.rate, *rate.interval] if rate.rate is not None else [np.nan] * 3


def _spread(spread: Spread) -> list[float]:
    return [np.nan if value is None else value for value in (spread.median, spread.p05, spread.p95)]


def draw_with_bars(axes: Axes, places: Any, points: Any, style: dict[str, Any]) -> None:
    order = np.argsort(places)
    middle, low, high = np.array(points)[order].T
    axes.errorbar(places[order], middle, np.abs([middle - low, high - middle]), elinewidth=1, **style)


def titled_with_legend(figure: Figure, labelled: Axes, title: str) -> Figure:
    figure.suptitle(literal(title))
    figure.legend(*labelled.get_legend_handles_labels(), loc="outside right center")
    return figure
