"""The figures and the report in the folder of a study, a comparison or a rare-failure search."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from gcas.errors import InputError
from gcas.reporting.comparison_figures import comparison_figures
from gcas.reporting.folder import ResultFolder
from gcas.reporting.page import REPORT_FILE, Picture, Section
from gcas.reporting.study_figures import rare_figure, study_figures
from gcas.reporting.study_pages import PAGES
from gcas.reporting.style import PAPER_DPI, SI, Units, save_figure
from gcas.studies.comparison import load_comparison
from gcas.studies.rare import load_rare_result
from gcas.studies.results import load_study_result
from gcas.studies.tables import Summary

Figures = Iterable[tuple[str, Figure]]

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


def stored_figures(folder: Path, kind: object, units: Units) -> tuple[Summary, Figures]:
    """The summary and the figures of the results in a folder, by their `type`."""
    match kind:
        case "study":
            study = load_study_result(folder)
            return study.summary, study_figures(study, units)
        case "comparison":
            comparison = load_comparison(folder)
            return comparison.summary, comparison_figures(comparison, units)
        case "rare-failure search":
            search = load_rare_result(folder)
            return search.summary, [("tail", rare_figure(search, units))]
    raise InputError(f"{folder}: there is no report for results of type {kind!r}.")
