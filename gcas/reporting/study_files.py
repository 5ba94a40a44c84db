"""Showing a study, a comparison or a rare-failure search, in its folder or in a notebook."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from gcas.core.errors import InputError, suggest
from gcas.core.folder import ResultFolder
from gcas.reporting.comparison_figures import comparison_figures
from gcas.reporting.comparison_tables import comparison_tables, rare_tables
from gcas.reporting.page import REPORT_FILE, Page, Picture, Section
from gcas.reporting.sensitivity import sensitivity_figures, sensitivity_page, sensitivity_tables
from gcas.reporting.study_figures import rare_figures, study_figures
from gcas.reporting.study_pages import comparison_page, rare_page, study_page
from gcas.reporting.study_tables import study_tables
from gcas.reporting.style import SI, Units, units_named
from gcas.studies.comparison import Comparison
from gcas.studies.results import RareResult, StudyResult, Summarised
from gcas.studies.sensitivity import SensitivityResult
from gcas.studies.tables import TitledTable

Figures = Iterable[tuple[str, Figure]]


class _Type(NamedTuple):
    load: Callable[[Path], Summarised]
    tables: Callable[[Any], list[TitledTable]]
    figures: Callable[[Any, Units], Figures]
    page: Callable[[Any, Sequence[Section], Units], Page]


_TYPES = {
    "study": _Type(StudyResult.load, study_tables, study_figures, study_page),
    "comparison": _Type(Comparison.load, comparison_tables, comparison_figures, comparison_page),
    "rare-failure search": _Type(RareResult.load, rare_tables, rare_figures, rare_page),
    "sensitivity": _Type(SensitivityResult.load, sensitivity_tables, sensitivity_figures, sensitivity_page),
}
_HEADINGS_AND_CAPTIONS = {
    "accuracy": ("Accuracy and cost of the predictions", "The error of each first recovery, and the time of a call."),
    "distributions": ("Distributions", "Each curve gives the share of an arm's runs at or below a value."),
    "drivers": ("What drives the clearance", "The longer its bar, the more an input decides the clearance."),
    "errors": ("How the prediction's error grows", "The predicted position less the flown one, in the first fly-up."),
    "flights": ("The flights", "Each run's height above the ground, and how much it had to spare."),
    "paths": ("Paths", "The first cases of one arm, from above and against time."),
    "protection": ("Protection", "The share of recoverable encounters that each arm saved, and at what price."),
    "sensitivity": ("Loss rate by size", "The share of recoverable encounters that were not saved."),
    "tail": ("The lower tail of the clearance", "The probability of coming this close, at each level of the search."),
}


def write_report(
    folder: ResultFolder,
    results: Summarised,
    units: Units = SI,
    paper_formats: Sequence[str] = (),
    *,
    keep_others: bool = False,
) -> list[str]:
    """Save each figure and the page that shows them. Returns the names of the files."""
    with folder.writing(keep_others=keep_others) as new:
        sections = []
        for name, figure in _type_of(results).figures(results, units):
            heading, caption = _HEADINGS_AND_CAPTIONS[name]
            sections.append(Section(heading, [Picture.saved(figure, caption, new / name, paper_formats)]))
        _type_of(results).page(results.typed_summary, sections, units).write(new / REPORT_FILE)
        return sorted(file.name for file in new.iterdir())


def load_results(folder: Path, kind: str) -> Summarised:
    """By the `type` of their summary."""
    if kind not in _TYPES:
        raise InputError(f"{folder}: there is no report for results of type {kind!r}.")
    return _TYPES[kind].load(folder)


def tables_of(results: Summarised) -> list[TitledTable]:
    return _type_of(results).tables(results.typed_summary)


def named_figure(results: Summarised, kind: str | None, units: str) -> Figure:
    """The figure whose file has that name; by default the first."""
    names = []
    for name, figure in _type_of(results).figures(results, units_named(units)):
        if kind in (None, name):
            return figure
        names.append(name)
    raise InputError(f"These results have no figure named '{kind}'. {suggest(str(kind), names)}")


def notebook_html(results: Summarised) -> str:
    """The page, with only its first figure."""
    picture = Section("", [Picture.of(named_figure(results, None, "si"))])
    return _type_of(results).page(results.typed_summary, [picture], SI).fragment()


def _type_of(results: Summarised) -> _Type:
    return _TYPES[results.typed_summary.type]
