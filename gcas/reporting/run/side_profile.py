"""One cycle from the side: the predicted recovery, the ground under it and the buffer between them."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from gcas.reporting.run import marks, narrative
from gcas.reporting.run.close_up import close_up_span_m
from gcas.reporting.run.recording import CheckedPath, Recording
from gcas.reporting.style import GREY, GROUND, PURPLE, VERMILION, Units, literal

BEHIND_S = 2.0
AHEAD_S = 15.0
_LEAST_REACH_M = 300.0
_LEAST_SPAN_M = 50.0
_FAR_BELOW_M = -20_000.0
_CLOSE_UP_RATIO = 10
_BUFFER: marks.Mark = {"color": VERMILION, "alpha": 0.35, "linewidth": 0}


def draw_side_profile(axes: Axes, recording: Recording, row: int, units: Units) -> None:
    checked, time_s = recording.checked_paths.get(row), recording.columns["time_s"][row]
    at_flyup, ahead_m = row in recording.flyup_rows, recording.distance_m - recording.distance_m[row]
    first, last = recording.row_at(time_s - (BEHIND_S if checked else AHEAD_S)), recording.row_at(time_s + AHEAD_S)
    reach_m = max(ahead_m[last], _LEAST_REACH_M, checked.ahead_m[-1] if checked else 0)
    if checked and checked.is_recovery[0]:
        # The climb away would flatten what matters, so only some of it is shown.
        shown = 2 + np.searchsorted(
            checked.ahead_m, checked.ahead_m[checked.is_tightest.argmax()] + checked.ahead_m[-1] / 4
        )
        checked = CheckedPath._make(values[:shown] for values in checked)
        reach_m = checked.ahead_m[-1]
        # Unless the fly-up begins here, the aircraft goes another way than the prediction, over other ground.
        last = min(int(np.searchsorted(ahead_m, reach_m)), len(ahead_m) - 1) if at_flyup else row
    flown = slice(first, last + 1)
    lowest, highest = _draw_layers(axes, recording, row, flown, checked, units)
    span = max(highest - lowest, units.height(_LEAST_SPAN_M))
    axes.set(
        xlim=(units.distance(ahead_m[first]), units.distance(reach_m)),
        ylim=(lowest - 0.08 * span, lowest + 1.3 * span),
        xlabel=units.distance.label("Distance along the track"),
        ylabel=units.height.label("Altitude"),
    )
    moment = "impact" if recording.summary["outcome"] == "impact" else "the closest point"
    if at_flyup:
        moment = f"fly-up {narrative.flyup_label(recording, recording.flyup_rows.index(row))}"
    axes.set_title(literal(f"From the side at {moment}, {time_s:.1f} s"))
    axes.legend(loc="upper center", ncols=3, columnspacing=1, fontsize=8, frameon=True, edgecolor="none")
    if at_flyup and checked and checked.is_recovery[0]:
        _add_close_up(axes, recording, row, flown, checked, units)


def _add_close_up(axes: Axes, recording: Recording, row: int, flown: slice, checked: CheckedPath, units: Units) -> None:
    """After a steep dive the buffer is too thin to see, and the sky over the tightest point is free."""
    tightest, buffer = int(checked.is_tightest.argmax()), units.height(recording.columns["buffer_m"][row])
    ground, (bottom, top) = units.height(checked.ground_msl_m[tightest]), axes.get_ylim()
    later = checked.altitude_msl_m[checked.ahead_m > 0.35 * checked.ahead_m[-1]]
    if not (
        0 < _CLOSE_UP_RATIO * buffer < top - bottom and units.height(later).max(initial=ground) < (top + bottom) / 2
    ):
        return
    close_up = axes.inset_axes((0.56, 0.5, 0.42, 0.27))
    _draw_layers(close_up, recording, row, flown, checked, units)
    close_up.set(
        xlim=units.distance(np.array(close_up_span_m(checked))),
        ylim=(ground - 0.6 * buffer, ground + 1.6 * buffer),
        xticks=[],
    )
    close_up.yaxis.set_major_locator(MaxNLocator(3))
    close_up.tick_params(labelsize=7)
    close_up.spines[:].set_visible(True)
    axes.indicate_inset_zoom(close_up, edgecolor=GREY)


def _draw_layers(
    axes: Axes, recording: Recording, row: int, flown: slice, checked: CheckedPath | None, units: Units
) -> tuple[float, float]:
    """Returns the lowest and highest of what there is to see."""
    columns, distance_m = recording.columns, recording.distance_m
    x, altitude = units.distance(distance_m[flown] - distance_m[row]), units.height(columns["altitude_msl_m"][flown])
    ground = units.height(columns["terrain_msl_m"][flown])
    axes.plot(x, ground, color=GROUND, linewidth=0.8)
    axes.plot(x, altitude, **marks.PILOT)
    if columns["flyup_active"][flown].any():
        axes.plot(x, marks.during(columns["flyup_active"][flown], altitude), **marks.FLYUP)
    here = marks.TRIGGER if row in recording.flyup_rows else marks.AIRCRAFT
    axes.plot(0, altitude[row - flown.start], **marks.varied(here, label=None))
    if recording.summary["outcome"] == "impact" and flown.stop == len(distance_m):
        axes.plot(x[-1], altitude[-1], **marks.varied(marks.IMPACT, label=None))
    if checked and checked.ahead_m[-1] > 0:
        _draw_checked_path(axes, checked, units)
    elif checked:
        label = f"Floor, {units.height.text(checked.margin_m[0])}"
        axes.fill_between(x, ground, ground + units.height(checked.margin_m[0]), label=label, **_BUFFER)

    lowest, highest = axes.dataLim.intervaly
    earth: marks.Mark = {"y2": units.height(_FAR_BELOW_M), "color": GROUND, "linewidth": 0, "zorder": 0.9}
    if checked:
        axes.fill_between(
            units.distance(checked.ahead_m), units.height(checked.ground_msl_m), step="post", alpha=0.4, **earth
        )
    axes.fill_between(x, ground, label="Ground beneath", **earth)
    return lowest, highest


def _draw_checked_path(axes: Axes, checked: CheckedPath, units: Units) -> None:
    x, ground, altitude = (
        units.distance(checked.ahead_m),
        units.height(checked.ground_msl_m),
        units.height(checked.altitude_msl_m),
    )
    if checked.is_recovery[0]:
        axes.plot(x, altitude, **marks.PREDICTED, zorder=4)
        floor = units.height(checked.floor_msl_m)
        axes.fill_between(x, floor, altitude, color=PURPLE, alpha=0.3, linewidth=0, label="Buffer: prediction error")
    else:
        axes.plot(x, altitude, **marks.varied(marks.PREDICTED, label="Line that the trigger checks"), zorder=4)
    if checked.margin_m[0]:
        label = f"Buffer{': the rest' if checked.is_recovery[0] else ''}, {units.height.text(checked.margin_m[0])}"
        top = ground + units.height(checked.margin_m)
        axes.fill_between(x, ground, top, step="post", label=label, **_BUFFER)
    axes.step(x, ground, where="post", color=GREY, linewidth=1, label="Highest ground in corridor")
