"""Figures of one scenario flown with several predictors."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gcas.reporting.style import GREY, GROUND, INK, MARKERS, PALETTE, SI, Units, literal, new_figure, styled
from gcas.studies.accuracy import AXES
from gcas.studies.comparison import Comparison
from gcas.studies.tables import SYSTEM_OFF

_BEFORE_FLYUP_S, _AFTER_FLYUP_S = 2.0, 12.0


def series_style(index: int) -> dict[str, Any]:
    """The colour and marker of a series. Once the colours have run out, the pairs are still all different."""
    return {"color": PALETTE[index % len(PALETTE)], "marker": MARKERS[(index + index // len(PALETTE)) % len(MARKERS)]}


def comparison_figures(comparison: Comparison, units: Units = SI) -> Iterator[tuple[str, Figure]]:
    """Each figure that suits the comparison, with a name for its file."""
    yield "flights", flights_figure(comparison, units)
    if not comparison.recoveries.empty:
        yield "errors", errors_figure(comparison, units)
        yield "accuracy", accuracy_figure(comparison.summary["title"], comparison.summary["predictors"], units)


@styled
def flights_figure(comparison: Comparison, units: Units = SI) -> Figure:
    """Clearance round the fly-ups, and what each predictor left to spare."""
    runs = comparison.summary["predictors"]
    figure = new_figure(12, max(4.8, 2.2 + 0.3 * len(runs)))
    history, clearance, reaction = figure.subplots(1, 3, width_ratios=(2.4, 1, 1))
    _draw_clearances(history, comparison, units)
    figure.legend(*history.get_legend_handles_labels(), loc="outside lower center", ncols=5, handlelength=3)

    for index, run in enumerate(runs.values()):
        least_m, spare_s = run["recovery_clearance_m"] or 0, run["reaction_time_s"]
        colour, text = series_style(index)["color"], run["outcome"].replace("_", " ")
        if run["outcome"] == "no_impact":
            text = units.height.text(least_m) if run["flyups"] else "no fly-up"
        clearance.bar_label(clearance.barh(index, units.height(least_m), color=colour), [text], padding=3)
        text = "" if spare_s is None else f"{spare_s:.1f} s"
        reaction.bar_label(reaction.barh(index, spare_s or 0, color=colour), [text], padding=3)
    clearance.set_yticks(range(len(runs)), [literal(name, 30) for name in runs])
    reaction.set_yticks(range(len(runs)), [""] * len(runs))
    clearance.set(title="Recovery clearance", xlabel=units.height.label("The least from the first\nfly-up on"))
    reaction.set(title="Reaction time", xlabel="How much later the fly-up could\nhave begun (s). Below 0 is too late.")
    for axes in (clearance, reaction):
        axes.invert_yaxis()
        axes.margins(x=0.35)
        axes.grid(False, axis="y")
    figure.suptitle(literal(comparison.summary["title"]))
    return figure


def _draw_clearances(axes: Axes, comparison: Comparison, units: Units) -> None:
    off, flights = comparison.summary["unprotected"], comparison.trajectories
    runs = comparison.summary["predictors"] | {SYSTEM_OFF: off}
    if starts_s := [run["flyups"][0]["start_s"] for run in runs.values() if run["flyups"]]:
        impacts_s = [run["end_s"] for run in runs.values() if run["outcome"] == "impact"]
        first_s, last_s = min(starts_s + impacts_s) - _BEFORE_FLYUP_S, max([max(starts_s) + _AFTER_FLYUP_S, *impacts_s])
        flights = flights[flights["time_s"].between(first_s, last_s)]
    for index, (name, run) in enumerate(runs.items()):
        flight = flights[flights["predictor"] == name]
        style = {"color": GREY, "linestyle": ":"} if name == SYSTEM_OFF else series_style(index)
        fate = "" if run["outcome"] == "no_impact" else f": {run['outcome'].replace('_', ' ')} at {run['end_s']:.1f} s"
        style |= {"label": literal(name, 30) + fate, "markevery": np.flatnonzero(flight["flyup_active"])[:1].tolist()}
        axes.plot(flight["time_s"], units.height(flight["clearance_m"]), linewidth=1.2, **style)
        if run["outcome"] == "impact":
            axes.plot(run["end_s"], 0, "X", color=style["color"], markersize=11, markeredgecolor="white", zorder=5)
    if off["latest_flyup_s"] is not None:
        axes.axvline(off["latest_flyup_s"], color=GREY, linewidth=0.8, label="latest fly-up that clears")
    axes.axhline(0, color=GROUND, linewidth=3)
    title = "A marker shows each first fly-up, and a cross an impact"
    axes.set(title=title, xlabel="Time (s)", ylabel=units.height.label("Clearance"))


@styled
def errors_figure(comparison: Comparison, units: Units = SI) -> Figure:
    """Each predicted recovery less the one flown, along its length."""
    figure = new_figure(11, 3.8)
    panels = figure.subplots(1, len(AXES))
    for axes, axis in zip(panels, AXES, strict=True):
        for index, name in enumerate(comparison.summary["predictors"]):
            path = comparison.recoveries[comparison.recoveries["predictor"] == name]
            if len(path):
                error = units.height(path[f"predicted_{axis}_m"] - path[f"flown_{axis}_m"])
                axes.plot(path["time_s"], error, markersize=3, label=literal(name, 30), **series_style(index))
        axes.set(title=axis.capitalize(), xlabel="Time into the fly-up (s)")
    panels[0].set(ylabel=units.height.label("Predicted less flown"))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    figure.suptitle(literal(comparison.summary["title"]))
    return figure


@styled
def accuracy_figure(title: str, entries: Mapping[str, Mapping[str, Any]], units: Units = SI) -> Figure:
    """RMSE and MAE by axis, and the cost of a call."""
    known = {name: entry for name, entry in entries.items() if entry["rmse_up_m"] is not None}
    figure = new_figure(11, 1.9 + 0.4 * len(known))
    *panels, cost = figure.subplots(1, len(AXES) + 1, sharey=True)
    places = np.arange(len(known))
    for axes, axis in zip(panels, AXES, strict=True):
        for measure, shift in (("rmse", -0.2), ("mae", 0.2)):
            sizes = [units.height(entry[f"{measure}_{axis}_m"]) for entry in known.values()]
            axes.barh(places + shift, sizes, 0.4, label=measure.upper())
        axes.set(title=axis.capitalize(), xlabel=units.height.label("Error"))
    cost.plot([entry["cost_per_call_us"] or np.nan for entry in known.values()], places, "o", color=INK)
    cost.set(title="Cost", xlabel="µs a call", xlim=(1, 1e5), xscale="log")
    panels[0].set_yticks(places, [literal(name, 40) for name in known])
    cost.invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    figure.suptitle(literal(title))
    return figure
