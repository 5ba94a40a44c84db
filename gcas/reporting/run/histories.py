"""The time histories of a run."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from gcas.core.compiled import Floats
from gcas.core.units import MPS_PER_KT
from gcas.reporting.run import marks
from gcas.reporting.run.recording import Recording
from gcas.reporting.style import BLUE, GREEN, GREY, GROUND, ORANGE, PURPLE, VERMILION, YELLOW, Units

CLEARANCE_KNEE_M = 25.0
"""The scale of clearance is even below about this and logarithmic above, so that it shows the buffer and the flight."""
_CLEARANCE_TICKS = (100, 1000, 10_000, 100_000, 30, 300, 3000, 30_000, 10)
_LEAST_TICK_GAP = 0.2
_KEY_WIDTH_IN = 1.05
_CALM_MPS = 0.05
_FLOWN: marks.Mark = {"color": BLUE, "linewidth": 1.4, "zorder": 3}


class Shading(NamedTuple):
    """The stretches of time in which something held."""

    label: str
    colour: str
    spans_s: Floats
    """Rows of start and end."""
    lane: int | None
    """The system's doubts overlap the rest, so each is a strip across the top. None shades the whole height."""


def shadings(recording: Recording) -> list[Shading]:
    """Those that the run has."""
    columns = recording.columns
    never = np.zeros(len(columns["time_s"]))
    found = []
    for label, colour, lane, raised in (
        ("Warning", YELLOW, None, columns["warning"] > columns["flyup_active"]),
        ("Fly-up", ORANGE, None, columns["flyup_active"] > 0),
        ("Stood down", GREY, 0, columns["stood_down"] > 0),
        ("Coasting", GREEN, 0, columns.get("coasting", never) > 0),
        ("Height in doubt", PURPLE, 1, abs(columns.get("height_doubt_m", never)) > 0),
    ):
        if len(edges := np.flatnonzero(np.diff(raised, prepend=False, append=False))):
            spans_s = columns["time_s"][np.minimum(edges, len(never) - 1)].reshape(-1, 2)
            found.append(Shading(label, colour, spans_s, lane))
    return found


def fault_times_s(recording: Recording) -> list[float]:
    return [fault["start_s"] for fault in recording.summary.get("faults", ())]


def winds_mps(recording: Recording) -> dict[str, Floats]:
    """The wind at the aircraft by the label of each line, or nothing if the air was calm."""
    north, east, down = (recording.columns[f"wind_{axis}_mps"] for axis in ("north", "east", "down"))
    winds = {"Horizontal wind": np.hypot(north, east), "Rising air": -down}
    return winds if (abs(np.array([*winds.values()])) > _CALM_MPS).any() else {}


def panel_heights(recording: Recording) -> list[float]:
    """The relative height of each panel: altitude, clearance, load, airspeed and, where there is any, wind."""
    return [1, 1.5, 1, 1] + [1] * bool(winds_mps(recording))


def clearance_axis(recording: Recording, units: Units) -> tuple[float, list[int]]:
    """The top of the scale, and round values to mark that are not too close on it. Both are in display units."""
    buffers_m = [flyup["buffer_m"] or 0 for flyup in recording.summary["flyups"]]
    top = float(units.height(1.3 * max(np.nanmax(recording.columns["clearance_m"]), *buffers_m, CLEARANCE_KNEE_M)))
    shares = np.arcsinh(np.array([top, *_CLEARANCE_TICKS]) / units.height(CLEARANCE_KNEE_M))
    ticks = {0: 0.0}
    for tick, share in zip(_CLEARANCE_TICKS, shares[1:] / shares[0], strict=True):
        if share <= 1 and all(abs(share - other) > _LEAST_TICK_GAP for other in ticks.values()):
            ticks[tick] = share
    return top, sorted(ticks)


def draw_histories(panels: Sequence[Axes], recording: Recording, units: Units) -> None:
    """Draw on as many axes as `panel_heights` has entries."""
    altitude, clearance, load, speed = panels[:4]
    columns, time_s = recording.columns, recording.columns["time_s"]
    _draw_heights(altitude, clearance, recording, units)
    for axes, values, label, least_span in (
        (load, columns["load_factor_g"], "Load\n(g)", 2.0),
        (speed, units.speed(columns["airspeed_kcas"] * MPS_PER_KT), f"CAS\n({units.speed.symbol})", units.speed(20.0)),
    ):
        axes.plot(time_s, values, **_FLOWN)
        # Steady flight should look steady.
        middle, span = np.mean(axes.get_ylim()), max(np.ptp(axes.get_ylim()), least_span)
        axes.set(ylim=(middle - span / 2, middle + span / 2), ylabel=label)
    for (label, wind_mps), mark in zip(winds_mps(recording).items(), marks.WINDS, strict=False):
        panels[-1].plot(time_s, units.speed(wind_mps), label=label, **mark)
        panels[-1].set_ylabel(f"Wind\n({units.speed.symbol})")

    shaded, faults_s = shadings(recording), fault_times_s(recording)
    for axes in panels:
        across: marks.Mark = {"transform": axes.get_xaxis_transform()}
        for label, colour, spans_s, lane in shaded:
            bars = np.column_stack([spans_s[:, 0], np.diff(spans_s)]).tolist()
            look: marks.Mark = {"color": colour, "linewidth": 0, "label": label, **across}
            if lane is None:
                axes.broken_barh(bars, (0, 1), alpha=0.28, zorder=0.4, **look)
            elif axes is altitude:
                axes.broken_barh(bars, (0.9 - 0.1 * lane, 0.1), zorder=2, **look)
        if faults_s:
            axes.vlines(faults_s, 0, 1, **marks.FAULT, **across)
        axes.set_xlim(0, max(time_s[-1], 0.1))
        axes.tick_params(labelbottom=axes is panels[-1])
        if axes is not clearance:
            axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 2.5, 5, 10]))
            axes.ticklabel_format(axis="y", useOffset=False)
    panels[-1].set_xlabel("Time (s)")
    keys = {
        key.get_label(): key
        for axes in (clearance, altitude, panels[-1])
        for key in axes.get_legend_handles_labels()[0]
    }
    if keys:
        placing: marks.Mark = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0, "columnspacing": 1}
        across_count = int(altitude.bbox.width / altitude.figure.dpi / _KEY_WIDTH_IN)
        altitude.legend(handles=list(keys.values()), ncols=across_count, fontsize=8, handlelength=1.4, **placing)


def _draw_heights(altitude: Axes, clearance: Axes, recording: Recording, units: Units) -> None:
    columns, height, time_s = recording.columns, units.height, recording.columns["time_s"]
    for axes, name, label in ((altitude, "altitude_msl_m", "Altitude"), (clearance, "clearance_m", "Clearance")):
        axes.plot(time_s, height(columns[name]), **_FLOWN)
        axes.set_ylabel(f"{label}\n({height.symbol})")
        if recording.unprotected:
            off = recording.unprotected_columns
            axes.plot(off["time_s"], height(off[name]), **marks.varied(marks.UNPROTECTED, label="System off"))
    terrain = height(columns["terrain_msl_m"])
    bottom = min(np.nanmin(terrain), altitude.dataLim.y0) - height(50.0)
    altitude.fill_between(time_s, bottom, terrain, color=GROUND, linewidth=0)
    altitude.set_ylim(bottom=bottom)
    if np.isfinite(columns["buffer_m"]).any():
        predicted = height(columns["predicted_clearance_m"])
        clearance.plot(time_s, predicted, **marks.varied(marks.PREDICTED, label="Predicted"))
        clearance.plot(time_s, height(columns["buffer_m"]), color=VERMILION, linewidth=1, label="Buffer")
    top, ticks = clearance_axis(recording, units)
    clearance.set_yscale("asinh", linear_width=height(CLEARANCE_KNEE_M))
    clearance.set_yticks(ticks, map(str, ticks))
    clearance.minorticks_off()
    clearance.set_ylim(0, top)
