"""A forecast's figures: the tracks, the errors and the convergence of training."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gcas.learning.problem import DEEP_NETWORKS, SHALLOW_NETWORKS
from gcas.reporting.findings import Drawing
from gcas.reporting.style import GREY, INK, MARKERS, PALETTE, Units, new_figure, styled
from gcas.tracks.baselines import BASELINES
from gcas.tracks.forecasting.findings import Findings
from gcas.tracks.forecasting.scoring import AXES

_BASELINE_DASHES = dict(zip(BASELINES, (":", "-.", "--"), strict=True))
_COLOURS = [colour for colour in PALETTE if colour not in (INK, GREY)]
_NETWORK_LOOKS = dict(
    zip(("c-cla", "cla", "cnn-lstm", "lstm", *SHALLOW_NETWORKS), zip(_COLOURS, MARKERS, strict=False), strict=False)
)
_CLOSE_UP_HORIZONS = 5
_SHOWN_MULTIPLE = 6


def look(name: str) -> dict[str, Any]:
    """A forecaster looks the same in every figure: baselines are grey and dashed."""
    if name in _NETWORK_LOOKS:
        return {"label": name, "color": _NETWORK_LOOKS[name][0], "marker": _NETWORK_LOOKS[name][1], "markersize": 3.5}
    return {"label": name, "color": GREY, "linestyle": _BASELINE_DASHES.get(name, "-")}


def forecast_drawings(findings: Findings, units: Units) -> Iterator[Drawing]:
    summary = findings.summary
    caption = (
        f"Each point of a forecaster's line was forecast {summary['horizon_s']:g} s earlier. The best baseline and the "
        "best network are shown. The close-up is where the first of them erred most."
    )
    yield Drawing("tracks", "The scored flight and its forecasts", caption, _tracks(summary, findings.table, units))
    yield Drawing(
        "errors", "Errors", "Mean 3-D error, on flight that no forecaster learnt from.", _errors(summary, units)
    )
    if fits := {name: result["fit"] for name, result in summary["predictors"].items() if name not in BASELINES}:
        caption = "Solid lines are validation and dotted ones training. The two kinds of network use different losses."
        yield Drawing("convergence", "Training", caption, _convergence(fits))


@styled
def _tracks(summary: dict[str, Any], table: pd.DataFrame, units: Units) -> Figure:
    ranked = sorted(summary["predictors"], key=lambda name: summary["predictors"][name]["mean_error_m"])
    shown = [name for name in ranked if name in BASELINES][:1] + [name for name in ranked if name not in BASELINES][:1]
    errors_m = {
        name: table.loc[table["predictor"] == name, [f"error_{axis}_m" for axis in AXES]].to_numpy() for name in shown
    }
    flown = table[table["predictor"] == shown[0]]
    time_s, flown_m = flown["time_s"].to_numpy(), flown[["north_m", "east_m", "altitude_m"]].to_numpy()
    flown_m = flown_m - [*flown_m[0, :2], 0]
    worst_s = time_s[np.linalg.norm(errors_m[shown[0]], axis=1).argmax()]
    near = np.abs(time_s - worst_s) < _CLOSE_UP_HORIZONS * summary["horizon_s"]
    breaks = np.flatnonzero(np.diff(flown["segment"])) + 1

    figure = new_figure(10, 7)
    axes = figure.subplot_mosaic([["plan", "close"], ["height", "height"], ["miss", "miss"]], height_ratios=[2.2, 1, 1])
    minutes = np.insert(time_s + summary["horizon_s"], breaks, np.nan) / 60
    for name, error_m in {"flown": np.zeros_like(flown_m), **errors_m}.items():
        line = {"label": name, "color": INK} if name == "flown" else look(name) | {"marker": "", "linewidth": 1}
        north_m, east_m, altitude_m = np.insert(flown_m + error_m, breaks, np.nan, axis=0).T
        close = np.insert(near, breaks, True)
        axes["plan"].plot(units.distance(east_m), units.distance(north_m), **line)
        axes["close"].plot(units.distance(east_m[close]), units.distance(north_m[close]), **line)
        axes["height"].plot(minutes, units.height(altitude_m), **line)
        if name != "flown":
            axes["miss"].plot(minutes, units.height(np.insert(np.linalg.norm(error_m, axis=1), breaks, np.nan)), **line)
    for name, title in (("plan", "From above"), ("close", "Close-up")):
        axes[name].set(title=title, xlabel=units.distance.label("East"), ylabel=units.distance.label("North"))
        axes[name].set_aspect("equal", "datalim")
    axes["height"].set(ylabel=units.height.label("Altitude"))
    axes["miss"].set(xlabel="Time from the first row (min)", ylabel=units.height.label("3-D error"))
    axes["miss"].sharex(axes["height"])
    figure.legend(*axes["plan"].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


@styled
def _errors(summary: dict[str, Any], units: Units) -> Figure:
    figure, results = new_figure(10, 3.8), summary["predictors"]
    growth, ranking = figure.subplots(1, 2)
    for name, result in results.items():
        growth.plot(summary["horizons_s"], units.height(np.array(result["mean_error_by_horizon_m"])), **look(name))
        bars = ranking.barh(name, units.height(result["mean_error_m"]), color=look(name)["color"])
        ranking.bar_label(bars, fmt="{:,.4g}", padding=3)
    growth.set(title="By horizon", xlabel="Horizon (s)", ylabel=units.height.label("Mean error"), xlim=0, ylim=0)
    errors_m = [result["mean_error_m"] for result in results.values()]
    # A baseline that is far out would flatten all the others.
    growth.set_ylim(top=min(growth.get_ylim()[1], units.height(_SHOWN_MULTIPLE * min(errors_m) + 1)))
    growth.legend(loc="upper left", frameon=True, edgecolor="none")
    ranking.set(title=f"At {summary['horizon_s']:g} s", xlabel=units.height.label("Mean error"))
    ranking.margins(x=0.12)
    ranking.invert_yaxis()
    return figure


@styled
def _convergence(fits: dict[str, dict[str, Any]]) -> Figure:
    kinds = {"Epoch": DEEP_NETWORKS, "Levenberg-Marquardt iteration": SHALLOW_NETWORKS}
    kinds = {step: names for step, names in kinds.items() if set(names) & set(fits)}
    figure = new_figure(5 * len(kinds), 3.4)
    for axes, (step, names) in zip(figure.subplots(1, len(kinds), squeeze=False)[0], kinds.items(), strict=True):
        for name in filter(fits.__contains__, names):
            steps = np.arange(len(fits[name]["valid_loss"])) + (name in DEEP_NETWORKS)
            axes.plot(steps, fits[name]["valid_loss"], **look(name))
            axes.plot(steps, fits[name]["train_loss"], color=look(name)["color"], linestyle=":")
        axes.set(xlabel=step, ylabel="Loss, on scaled outputs", yscale="linear" if names is DEEP_NETWORKS else "log")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend()
    return figure
