"""A run as an animated GIF, which any slide program plays."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image, ImageColor

from gcas.core.state import CYCLES_PER_S
from gcas.reporting.run import marks, narrative
from gcas.reporting.run.figures import add_heading, add_histories, add_key
from gcas.reporting.run.recording import Recording
from gcas.reporting.run.views import draw_view
from gcas.reporting.style import INK, PALETTE, Units, new_figure, styled

_MOST_FRAMES = 200
_FRAME_MS = 100
_LAST_FRAME_MS = 2500


@styled
def save_animation(recording: Recording, path: Path, units: Units) -> None:
    """1280 by 720 pixels and at most 20 s long, so that a longer flight plays faster."""
    columns = recording.columns
    last_row = len(columns["time_s"]) - 1
    stride = max(-(-last_row // _MOST_FRAMES), 1)
    figure = new_figure(12.8, 7.2, dpi=100, placed_by_hand=True)
    canvas: Any = FigureCanvasAgg(figure)
    add_heading(figure, recording, f"{narrative.headline(recording)}.")
    view = figure.add_axes((0.012, 0.09, 0.6, 0.78))
    project = draw_view(view, recording)
    add_key(figure, view, loc="center", bbox_to_anchor=(0.31, 0.045), ncols=4)
    panels = add_histories(figure, recording, units, left=0.68, right=0.985, bottom=0.09, top=0.83)

    # The still parts are drawn once, and only these in each frame.
    (predicted,) = view.plot([], [], color=marks.PREDICTED["color"], linewidth=2.5, animated=True)
    (aircraft,) = view.plot([], [], **marks.varied(marks.AIRCRAFT, markersize=12), animated=True)
    cursors = [axes.axvline(0, color=INK, linewidth=1, animated=True) for axes in panels]
    status = view.text(0.015, 0.98, "", transform=view.transAxes, va="top", fontsize=13, animated=True)
    status.set_bbox({"facecolor": "white", "edgecolor": "none", "alpha": 0.85})
    canvas.draw()
    still = canvas.copy_from_bbox(figure.bbox)
    # One palette throughout: it stops flicker, and lets each frame store only what changed.
    palette = _palette(_snapshot(canvas))
    x, y = project(columns)
    speed = stride / CYCLES_PER_S * 1000 / _FRAME_MS

    def frame(row: int) -> Image.Image:
        canvas.restore_region(still)
        checked, time_s = recording.checked_paths.get(row), columns["time_s"][row]
        predicted.set_data(project(checked._asdict()) if checked else np.empty((2, 0)))
        aircraft.set_data([x[row]], [y[row]])
        for cursor in cursors:
            cursor.set_xdata([time_s, time_s])
        doing = "Automatic fly-up" if columns["flyup_active"][row] else "Warning" if columns["warning"][row] else ""
        status.set_text(f"{time_s:.1f} s at {speed:g}× speed   {doing}".strip())
        for artist in (predicted, aircraft, status, *cursors):
            figure.draw_artist(artist)
        return _snapshot(canvas).quantize(palette=palette, dither=Image.Dither.NONE)

    rows = recording.whole_rows[np.searchsorted(recording.whole_rows, [*range(0, last_row, stride), last_row])].tolist()
    durations_ms = [_FRAME_MS] * (len(rows) - 1) + [_LAST_FRAME_MS]
    frame(0).save(path, save_all=True, append_images=map(frame, rows[1:]), duration=durations_ms, loop=0)


def _palette(still: Image.Image) -> Image.Image:
    """Thin lines cover too few pixels to win a colour, so theirs are put in first."""
    reserved = [channel for colour in (*PALETTE, "white") for channel in ImageColor.getrgb(colour)]
    palette = still.quantize(254 - len(reserved) // 3)
    palette.putpalette(reserved + (palette.getpalette() or []))
    return palette


def _snapshot(canvas: Any) -> Image.Image:
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
