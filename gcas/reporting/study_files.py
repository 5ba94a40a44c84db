"""Showing a study, a comparison or a rare-failure search, in its folder or in a notebook."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from gcas.core.errors import InputError, suggest
from gcas.core.folder import ResultFolder
from gcas.reporting.comparison_figures import comparison_figures
from gcas.reporting.page import REPORT_FILE, Page, Picture, Section
from gcas.reporting.study_figures import rare_figures, study_figures
from gcas.reporting.study_pages import comparison_page, rare_page, study_page
from gcas.reporting.style import SI, Units, units_named
from gcas.studies.comparison import load_comparison
from gcas.studies.rare import load_rare_result
from gcas.studies.reported import Reported
from gcas.studies.results import load_study_result
from gcas.studies.tables import Summary, Table, comparison_tables, rare_tables, study_tables

Figures = Iterable[tuple[str, Figure]]


class _Type(NamedTuple):
    load: Callable[[Path], Reported]
    tables: Callable[[Summary], list[Table]]
    figures: Callable[[Any, Units], Figures]
    page: Callable[[Summary, Sequence[Section], Units], Page]


_TYPES = {
    "study": _Type(load_study_result, study_tables, study_figures, study_page),
    "comparison": _Type(load_comparison, comparison_tables, comparison_figures, comparison_page),
    "rare-failure search": _Type(load_rare_result, rare_tables, rare_figures, rare_page),
}
_HEADINGS = {
    "accuracy": "Accuracy and cost of the predictions",
    "distributions": "Distributions",
    "drivers": "What drives the clearance",
    "errors": "How the prediction's error grows",
    "flights": "The flights",
    "paths": "Paths",
    "protection": "Protection",
    "tail": "The lower tail of the clearance",
}


def write_report(
    folder: ResultFolder,
    summary: Summary,
    figures: Figures,
    units: Units = SI,
    paper_formats: Sequence[str] = (),
    *,
    keep_others: bool = False,
) -> list[str]:
    """Save each figure and the page that shows them. Returns the names of the files."""
    with folder.writing(keep_others=keep_others) as new:
        sections = [
            Section(_HEADINGS[name], [Picture.saved(figure, f"{name}.png", new / name, paper_formats)])
            for name, figure in figures
        ]
        _TYPES[summary["type"]].page(summary, sections, units).write(new / REPORT_FILE)
        return sorted(file.name for file in new.iterdir())


def load_results(folder: Path, kind: str) -> Reported:
    """By the `type` of their summary."""
    if kind not in _TYPES:
        raise InputError(f"{folder}: there is no report for results of type {kind!r}.")
    return _TYPES[kind].load(folder)


def tables_of(results: Reported) -> list[Table]:
    return _TYPES[results.summary["type"]].tables(results.summary)


def figures_of(results: Reported, units: Units = SI) -> Figures:
    return _TYPES[results.summary["type"]].figures(results, units)


def named_figure(results: Reported, kind: str | None, units: str) -> Figure:
    """The figure whose file has that name; by default the first."""
    names = []
    for name, figure in figures_of(results, units_named(units)):
        if kind in (None, name):
            return figure
        names.append(name)
    raise InputError(f"These results have no figure named '{kind}'. {suggest(str(kind), names)}")


def notebook_html(results: Reported) -> str:
    """The page, with only its first figure."""
    picture = Section("", [Picture.of(named_figure(results, None, "si"))])
    return _TYPES[results.summary["type"]].page(results.summary, [picture], SI).fragment()
