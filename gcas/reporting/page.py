"""Pages of one file that work offline, and the blocks that they are made of.

    Page("Wind study", "No impact in 1,000 runs", sections=[
        Section("Outcomes", [Text("One row a predictor."), Table(["Predictor", "Runs"], [["cla", "1,000"]])]),
        Section("Clearance", [Picture.of(figure, "The least clearance of each run.")]),
    ]).write(folder / "report.html")

Every string is escaped, so any of them may come from a user's file.
"""

import base64
import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure
from pydantic_core import to_json

from gcas.core.storage import replacing
from gcas.reporting.style import PAPER_DPI, figure_bytes, one_line, save_figure

REPORT_FILE = "report.html"
_SCREEN_DPI = 100


class Text(NamedTuple):
    text: str


class Command(NamedTuple):
    """A command line to copy. It may also be a cell of a table."""

    words: Sequence[object]

    def __str__(self) -> str:
        words = [str(word) for word in self.words]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


class Table(NamedTuple):
    """Cells are shown as given, and None as a dash. A heading may hold a line break."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def alignments(self) -> list[str]:
        """A column is set right unless some cell starts with a word."""
        worded = {index for row in self.rows for index, cell in enumerate(row) if str(cell or "")[:1].isalpha()}
        return ["text" if index in worded | {0} else "number" for index in range(len(self.header))]


class Picture(NamedTuple):
    png: bytes
    width_px: int
    caption: str

    @classmethod
    def of(cls, figure: Figure, caption: str = "", dpi: float | None = None) -> "Picture":
        return cls(figure_bytes(figure, "png", dpi), round(figure.get_figwidth() * _SCREEN_DPI), caption)

    @classmethod
    def saved(cls, figure: Figure, caption: str, stem: Path, paper_formats: Sequence[str]) -> "Picture":
        """Also write it as a PNG file, and in each format for a paper."""
        picture = cls.of(figure, caption)
        Path(f"{stem}.png").write_bytes(picture.png)
        for file_format in paper_formats:
            save_figure(figure, Path(f"{stem}.{file_format}"), PAPER_DPI)
        return picture


class Custom(NamedTuple):
    """A template of gcas/reporting/templates, which sees `values`."""

    template: str
    values: Mapping[str, Any]


Block = Text | Command | Table | Picture | Custom


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    title: str
    verdict: str
    subtitle: str = ""
    tone: Literal["good", "bad", "neutral"] = "neutral"
    findings: Sequence[str] = ()
    cautions: Sequence[str] = ()
    sections: Sequence[Section] = ()

    def fragment(self) -> str:
        """For a notebook's cell. Its styles reach nothing outside it."""
        return _templates().get_template("article.html").render(page=self)

    def write(self, path: Path) -> None:
        with replacing(path) as scratch:
            _templates().get_template("page.html").stream(page=self).dump(str(scratch), encoding="utf-8")


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("gcas.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "base64": lambda data: base64.b64encode(data).decode(),
        "kind": lambda block: type(block).__name__,
        "line": one_line,
    }
    # Scripts and styles hold no template syntax, and to include them as templates would be slow.
    templates.globals["verbatim"] = lambda name: files("gcas.reporting").joinpath("templates", name).read_text("utf-8")
    # pydantic's encoder is several times as fast as the standard one, and writes null for NaN.
    templates.policies["json.dumps_function"] = lambda value, **_: to_json(value, inf_nan_mode="null").decode()
    return templates
