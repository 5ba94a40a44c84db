"""Showing a study, a comparison or a rare-failure search, in its folder or in a notebook."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from gcas.errors import InputError, suggest
from gcas.reporting.comparison_figures import comparison_figures
from gcas.reporting.folder import ResultFolder
from gcas.reporting.page import REPORT_FILE, Picture, Section
from gcas.reporting.study_figures import rare_figure, study_figures
from gcas.reporting.study_pages import PAGES
from gcas.reporting.style import PAPER_DPI, SI, Units, save_figure, units_named
from gcas.studies.comparison import Comparison, load_comparison
from gcas.studies.rare import RareResult, load_rare_result
from gcas.studies.results import StudyResult, load_study_result
from gcas.studies.tables import Summary

Figures = Iterable[tuple[str, Figure]]
Results = StudyResult | Comparison | RareResult

_LOADERS: dict[str, Callable[[Path], Results]] = {
    "study": load_study_result,
    "comparison": load_comparison,
    "rare-failure search": load_rare_result,
}
_HEADINGS = {
    "accuracy": "Accuracy and cost of the predictions",
    "drivers": "What drives the clearance",
    "errors": "How the prediction's error grows",
    "flights": "The flights",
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
        sections = []
        for name, figure in figures:
            picture = Picture.of(figure, f"{name}.png")
            sections.append(Section(_HEADINGS.get(name, name.capitalize()), [picture]))
            (new / f"{name}.png").write_bytes(picture.png)
            for file_format in paper_formats:
                save_figure(figure, new / f"{name}.{file_format}", PAPER_DPI)
        PAGES[summary["type"]](summary, sections, units).write(new / REPORT_FILE)
        return sorted(file.name for file in new.iterdir())


def load_results(folder: Path, kind: str) -> Results:
    """By the `type` of their summary."""
    if kind not in _LOADERS:
        raise InputError(f"{folder}: there is no report for results of type {kind!r}.")
    return _LOADERS[kind](folder)


def figures_of(results: Results, units: Units) -> Figures:
    if isinstance(results, StudyResult):
        return study_figures(results, units)
    if isinstance(results, Comparison):
        return comparison_figures(results, units)
    return [("tail", rare_figure(results, units))]


def named_figure(results: Results, kind: str | None, units: str) -> Figure:
    """The figure whose file has that name; by default the first."""
    names = []
    for name, figure in figures_of(results, units_named(units)):
        if kind in (None, name):
            return figure
        names.append(name)
    raise InputError(f"These results have no figure named '{kind}'. {suggest(str(kind), names)}")


def notebook_html(results: Results) -> str:
    """The page, with only its first figure."""
    picture = Section("", [Picture.of(named_figure(results, None, "si"))])
    return PAGES[results.summary["type"]](results.summary, [picture], SI).fragment()
