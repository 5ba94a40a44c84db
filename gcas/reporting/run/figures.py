"""The static figures of a run: the overview, and each of its panels at the size of a paper's column."""

from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gcas.core.errors import InputError, suggest
from gcas.reporting.run import conditions, narrative
from gcas.reporting.run.histories import draw_histories, panel_heights
from gcas.reporting.run.recording import Recording
from gcas.reporting.run.side_profile import draw_side_profile
from gcas.reporting.run.views import draw_map, draw_view
from gcas.reporting.style import GREY, Units, literal, new_figure, styled

KINDS = ("overview", "view", "map", "profile", "histories")


@styled
def run_figure(recording: Recording, kind: str, units: Units, flyup: int | None = None) -> Figure:
    """`flyup` counts from 1. By default the profile shows the first, or else the closest point to the ground."""
    rows = recording.flyup_rows
    if flyup is not None and not 1 <= flyup <= len(rows):
        raise InputError(f"flyup is {flyup}, but this run has {len(rows)}. They count from 1.")
    row = rows[(flyup or 1) - 1] if rows else recording.lowest_row
    match kind:
        case "overview":
            return _overview(recording, row, units)
        case "view":
            figure = new_figure(7, 4)
            draw_view(figure.subplots(), recording)
            add_key(figure, figure.axes[0], loc="outside lower center", ncols=4)
        case "map":
            figure = new_figure(5, 5.4)
            draw_map(figure.subplots(), recording, units)
            add_key(figure, figure.axes[0], loc="outside lower center", ncols=2)
        case "profile":
            figure = new_figure(7, 3.8)
            draw_side_profile(figure.subplots(), recording, row, units)
        case "histories":
            figure = new_figure(7, 5)
            heights = panel_heights(recording)
            draw_histories(figure.subplots(len(heights), height_ratios=heights), recording, units)
            figure.align_ylabels()
        case _:
            raise InputError(f"There is no figure named '{kind}'. {suggest(kind, KINDS)}")
    return figure


def add_key(figure: Figure, axes: Axes, **placing: Any) -> None:
    keys = dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True))
    figure.legend(keys.values(), keys.keys(), **placing)


def add_heading(figure: Figure, recording: Recording, note: str) -> None:
    inch = 1 / figure.get_figheight()
    title = literal(recording.summary["title"], int(figure.get_figwidth() * 8), lines=1)
    figure.text(0.012, 1 - 0.3 * inch, title, fontsize=14, fontweight="bold")
    figure.text(0.012, 1 - 0.4 * inch, literal(note, int(figure.get_figwidth() * 14)), fontsize=10, va="top")


def add_histories(figure: Figure, recording: Recording, units: Units, **edges: float) -> list[Axes]:
    """Place the time histories by hand, between the left, right, bottom and top given as shares of the figure."""
    heights = panel_heights(recording)
    panels = list(figure.subplots(len(heights), height_ratios=heights, gridspec_kw={"hspace": 0.18, **edges}))
    draw_histories(panels, recording, units)
    for axes in panels:
        axes.yaxis.set_label_coords(-0.52 / figure.get_figwidth() / (edges["right"] - edges["left"]), 0.5)
        axes.yaxis.label.set_fontsize(8)
    return panels


@matplotlib.rc_context({"axes.titley": 1})  # Or each title is placed by measuring all that is round it.
def _overview(recording: Recording, row: int, units: Units) -> Figure:
    figure = new_figure(12.5, 9, dpi=110, placed_by_hand=True)
    add_heading(figure, recording, narrative.synopsis(recording, units))
    view = figure.add_axes((0.012, 0.505, 0.615, 0.38))
    draw_view(view, recording)
    draw_map(figure.add_axes((0.692, 0.505, 0.28, 0.38)), recording, units)
    add_key(figure, view, loc="center", bbox_to_anchor=(0.5, 0.46), ncols=8, columnspacing=1.4)
    draw_side_profile(figure.add_axes((0.062, 0.08, 0.42, 0.33)), recording, row, units)
    add_histories(figure, recording, units, left=0.56, right=0.988, bottom=0.08, top=0.405)
    footer = [f"{narrative.setting(recording)}.", *narrative.cautions(recording.summary, recording.stand_ins)]
    footer += conditions.air_and_faults(recording, units)
    figure.text(0.012, 0.004, literal(" ".join(footer), 215), color=GREY, fontsize=8)
    return figure
