"""The one visual style: colours, display units, users' text and saving.

@styled
def clearance_figure(title: str, heights_m: Floats, units: Units) -> Figure:
    figure = new_figure(7, 4)
    axes = figure.subplots()
    axes.hist(units.height(heights_m))
    axes.set(title=literal(title), xlabel=units.height.label("Clearance"))
    return figure
"""

import io
import re
import textwrap
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar

import matplotlib
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from gcas.core.errors import InputError, suggest
from gcas.core.storage import replacing
from gcas.core.units import M_PER_FT, MPS_PER_KT
from gcas.reporting.fonts import find_fonts_for, use_found_fonts

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, VERMILION = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PURPLE, SKY, YELLOW = "#cc79a7", "#56b4e9", "#f0e442"
INK, GREY, GRID, GROUND = "#1b1f24", "#6b7280", "#e3e6ea", "#b9a889"
_MORE_COLOURS = ("#332288", "#999933", "#882255", "#117733", "#aa4499", "#44aa99", "#8c6d31")
"""Mostly from Paul Tol's muted scheme, which is made for the same purpose."""
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, INK, *_MORE_COLOURS)
MARKERS = ("o", "s", "^", "D", "v", "P", "<", "*", "h", ">", "p", "d", "8", "H")
"""One for each colour of the palette, so that series stay apart in black and white. The cross is kept for impacts."""

PAPER_DPI = 300

_SETTINGS: dict[Any, Any] = {
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "figure.titleweight": "bold",
    "font.size": 9,
    "grid.color": GRID,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "svg.hashsalt": "gcas",
    "text.color": INK,
    "text.usetex": False,
}

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


class Unit(NamedTuple):
    """Call it on SI values to convert them."""

    symbol: str
    size_si: float

    def __call__(self, value_si: Any) -> Any:
        return value_si / self.size_si

    def label(self, quantity: str) -> str:
        return f"{quantity} ({self.symbol})"

    def text(self, value_si: float) -> str:
        return f"{round(self(value_si)):,} {self.symbol}"


class Units(NamedTuple):
    height: Unit
    distance: Unit
    speed: Unit


SI = Units(Unit("m", 1.0), Unit("km", 1000.0), Unit("m/s", 1.0))
AVIATION = Units(Unit("ft", M_PER_FT), Unit("NM", 1852.0), Unit("kt", MPS_PER_KT))
UNITS = {"si": SI, "aviation": AVIATION}


def units_named(name: str) -> Units:
    if name.lower() not in UNITS:
        raise InputError(f"units: there is no system named '{name}'. {suggest(name, UNITS)}")
    return UNITS[name.lower()]


def one_line(text: object) -> str:
    """Users' text without line breaks, or the control characters that XML forbids."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]", " ", str(text))


def literal(text: object, width: int = 110, lines: int = 2) -> str:
    """Users' text for a figure: in a font that has it, wrapped, cut short if need be, and never read as mathematics."""
    find_fonts_for(words := one_line(text))
    columns = sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in words)
    fitting = max(width * len(words) // max(columns, 1), 4)
    wrapped = textwrap.fill(words, fitting, max_lines=lines, placeholder=" …").replace("$", r"\$")
    # A legend leaves out any label that starts with an underscore.
    return "\N{ZERO WIDTH SPACE}" * wrapped.startswith("_") + wrapped


def styled(draw: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Decorate a function that draws. The caller's own matplotlib settings are left as they were."""
    return _in_style()(draw)


@contextmanager
def _in_style() -> Iterator[None]:
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


class _ReportFigure(Figure):
    """Draws text in any script, and shows in Jupyter without pyplot, which would keep every figure alive."""

    def draw(self, renderer: RendererBase) -> None:
        use_found_fonts(self)
        super().draw(renderer)

    def _repr_png_(self) -> bytes:
        return figure_bytes(self, "png", dpi=100)


def new_figure(width_in: float, height_in: float, *, dpi: float = 130, placed_by_hand: bool = False) -> Figure:
    """Unless its axes are placed by hand, a figure is drawn twice, the first time only to measure it."""
    return _ReportFigure(figsize=(width_in, height_in), dpi=dpi, layout=None if placed_by_hand else "constrained")


@styled
def figure_bytes(figure: Figure, file_format: str, dpi: float | None = None) -> bytes:
    stream = io.BytesIO()
    # Pillow's usual effort makes a shaded relief a sixth smaller, and takes three times as long.
    options: dict[str, Any] = {"pil_kwargs": {"compress_level": 1}} if file_format == "png" else {}
    figure.savefig(stream, format=file_format, dpi=dpi or "figure", **options)
    return stream.getvalue()


def save_figure(figure: Figure, path: Path, dpi: float | None = None) -> None:
    """Save as PNG, SVG or PDF, by the path's suffix."""
    with replacing(path) as scratch:
        scratch.write_bytes(figure_bytes(figure, path.suffix[1:], dpi))
