"""The time histories of a run."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from gcas.core.compiled import Floats
from gcas.core.units import MPS_PER_KT
from gcas.reporting.run import marks
from gcas.reporting.run.recording import Recording
from gcas.reporting.style import BLUE, GROUND, ORANGE, VERMILION, YELLOW, Units

PANELS = 4


def spans_s(recording: Recording) -> tuple[Floats, Floats]:
    """Rows of start and end: of the warnings that come before a fly-up, and of the fly-ups."""
    columns = recording.columns

    def spans(flags: Floats) -> Floats:
        edges = np.flatnonzero(np.diff(flags, prepend=0, append=0))
        return columns["time_s"][np.minimum(edges, len(flags) - 1)].reshape(-1, 2)

    return spans(columns["warning"] * (1 - columns["flyup_active"])), spans(columns["flyup_active"])


def clearance_ceiling_m(recording: Recording) -> float:
    """Only the lower part of the clearance is of interest."""
    clearance_m = recording.columns["clearance_m"]
    buffers_m = [flyup["buffer_m"] or 0 for flyup in recording.summary["flyups"]]
    wanted_m = max(400.0, 3 * np.nanmin(clearance_m), 3 * max(buffers_m, default=0))
    return float(min(wanted_m, 1.1 * np.nanmax(clearance_m)))


def draw_histories(panels: Sequence[Axes], recording: Recording, units: Units) -> None:
    altitude, clearance, load, speed = panels
    columns, height = recording.columns, units.height
    time_s = columns["time_s"]
    for axes, name, unit, label in (
        (altitude, "altitude_msl_m", height, height.label("Altitude")),
        (clearance, "clearance_m", height, height.label("Clearance")),
        (load, "load_factor_g", np.asarray, "Load (g)"),
        (speed, "airspeed_kcas", lambda kcas: units.speed(kcas * MPS_PER_KT), units.speed.label("CAS")),
    ):
        axes.plot(time_s, unit(columns[name]), color=BLUE, linewidth=1.4, zorder=3)
        if recording.unprotected and axes in (altitude, clearance):
            off = recording.unprotected_columns
            axes.plot(off["time_s"], unit(off[name]), **marks.varied(marks.UNPROTECTED, label="System off"))
        for spans, colour, alpha, meaning in zip(
            spans_s(recording), (YELLOW, ORANGE), (0.25, 0.3), ("Warning", "Fly-up"), strict=True
        ):
            if len(spans):
                shade: marks.Mark = {
                    "color": colour,
                    "alpha": alpha,
                    "linewidth": 0,
                    "label": meaning if axes is load else None,
                }
                bars = np.column_stack([spans[:, 0], np.diff(spans)]).tolist()
                axes.broken_barh(bars, (0, 1), transform=axes.get_xaxis_transform(), zorder=0.4, **shade)
        axes.set(xlim=(0, max(time_s[-1], 0.1)), ylabel=label)
        axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 2.5, 5, 10]))
        axes.ticklabel_format(axis="y", useOffset=False)
        axes.tick_params(labelbottom=axes is speed)

    terrain = height(columns["terrain_msl_m"])
    bottom = min(np.nanmin(terrain), altitude.dataLim.y0) - height(50.0)
    altitude.fill_between(time_s, bottom, terrain, color=GROUND, linewidth=0)
    altitude.set_ylim(bottom=bottom)
    if np.isfinite(columns["buffer_m"]).any():
        clearance.plot(
            time_s,
            height(columns["predicted_clearance_m"]),
            **marks.varied(marks.PREDICTED, label="Predicted"),
        )
        clearance.plot(time_s, height(columns["buffer_m"]), color=VERMILION, linewidth=1, label="Buffer")
    clearance.set_ylim(0, height(clearance_ceiling_m(recording)))
    # Steady flight should look steady.
    for axes, least_span in ((load, 2.0), (speed, units.speed(20.0))):
        middle, span = np.mean(axes.get_ylim()), max(np.ptp(axes.get_ylim()), least_span)
        axes.set_ylim(middle - span / 2, middle + span / 2)
    speed.set_xlabel("Time (s)")
    altitude.set_title("Time histories")
    if keys := [key for axes in (clearance, load) for key in axes.get_legend_handles_labels()[0]]:
        placing: marks.Mark = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0, "columnspacing": 1}
        altitude.legend(handles=keys, ncols=5, fontsize=8, handlelength=1.5, **placing)
