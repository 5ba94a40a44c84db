"""The loss rate against the size of each fault and mismatch, as a table, a figure and a page."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gcas.reporting.comparison_figures import series_style
from gcas.reporting.findings import counted
from gcas.reporting.page import Page, Section, Text
from gcas.reporting.study_figures import draw_with_bars, rate_and_interval, titled_with_legend
from gcas.reporting.study_pages import table_sections
from gcas.reporting.study_tables import count_of, with_interval
from gcas.reporting.style import Units, literal, new_figure, styled
from gcas.studies.sensitivity import SensitivityResult, SensitivitySummary
from gcas.studies.tables import TitledTable

_COLUMNS = 4
_SIZE_LABELS = {
    "size_m": "Size (m)",
    "size_mps": "Size (m/s)",
    "rate_mps": "Rate (m/s)",
    "rate_mps2": "Rate (m/s²)",
    "duration_s": "Duration (s)",
    "share": "Share lost",
    "control_delay_s": "Delay (s)",
}
_TERMS = (
    "Lost counts the recoverable encounters that were not saved. Each factor is changed alone, in the same cases, and "
    "the system is not told of it. The folder that is named after a factor is a study, whose cases can be replayed."
)


def sensitivity_tables(summary: SensitivitySummary) -> list[TitledTable]:
    header = ["Factor", "Key", "Size", "Predictor", "Arm", "Lost", "Loss rate, %: (95% interval)"]
    rows = [
        [
            *(point.factor, point.key.rpartition(".")[2], f"{point.size:g}", point.predictor, str(point.arm)),
            *(count_of(point.lost), with_interval(point.lost.rate, point.lost.interval, 100)),
            *(count_of(point.induced_impact), count_of(point.nuisance), str(point.errors or "-")),
        ]
        for point in summary.results
    ]
    title = f"{summary.title}: {summary.cases:,} cases at each size"
    return [TitledTable(title, [*header, "Induced", "Nuisance", "Errors"], rows).without_empty_columns()]


def sensitivity_figures(result: SensitivityResult, units: Units) -> Iterator[tuple[str, Figure]]:
    """Sizes are shown as the scenario's keys give them, whatever the units."""
    yield "sensitivity", _loss_figure(result.typed_summary)


def sensitivity_page(summary: SensitivitySummary, figures: Sequence[Section], units: Units) -> Page:
    factors = dict.fromkeys(point.factor for point in summary.results)
    harmful = dict.fromkeys(point.factor for point in summary.results if point.lost.count or point.induced_impact.count)
    return Page(
        title=summary.title,
        subtitle=f"Sensitivity to faults and mismatch, {summary.cases:,} cases at each size, seed {summary.seed}",
        verdict=f"An aircraft was lost with {len(harmful)} of {counted(len(factors), 'factor')}",
        tone="neutral" if harmful else "good",
        findings=[f"They are {', '.join(harmful).replace('_', ' ')}."] if harmful else [],
        sections=[*figures, Section("Results", [*table_sections(sensitivity_tables(summary))[0].blocks, Text(_TERMS)])],
    )


@styled
def _loss_figure(summary: SensitivitySummary) -> Figure:
    keys = {point.factor: point.key for point in summary.results}
    predictors = list(dict.fromkeys(point.predictor for point in summary.results))
    columns = min(len(keys), _COLUMNS)
    rows = math.ceil(len(keys) / columns)
    figure = new_figure(2.4 * columns + 2, 2.1 * rows + 0.8)
    panels = figure.subplots(rows, columns, sharey=True, squeeze=False)
    for axes, (factor, key) in zip(panels.flat, keys.items(), strict=False):
        for index, predictor in enumerate(predictors):
            points = [point for point in summary.results if (point.factor, point.predictor) == (factor, predictor)]
            style = series_style(index) | {"label": literal(predictor, 20), "markersize": 4, "clip_on": False}
            sizes = np.array([point.size for point in points])
            draw_with_bars(axes, sizes, [rate_and_interval(point.lost) for point in points], style)
        label = _SIZE_LABELS.get(key.rpartition(".")[2], "True ÷ believed")
        axes.set(title=factor.replace("_", " ").capitalize(), xlabel=label)
    for axes in panels.flat[len(keys) :]:
        axes.remove()
    panels[0, 0].set_ylim(bottom=0)
    panels[0, 0].yaxis.set_major_formatter(PercentFormatter(1))
    figure.supylabel("Loss rate, with 95% interval", fontsize="medium")
    return titled_with_legend(figure, panels[0, 0], summary.title)
