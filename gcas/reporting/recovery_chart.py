"""The words, figures and CSV file of a recovery chart."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gcas.reporting.findings import Account, Drawing, counted
from gcas.reporting.style import GREY, INK, Units, literal, new_figure, styled
from gcas.studies.tables import TitledTable
from gcas.tracks.forecasting.findings import Findings

CSV_FILE = "chart.csv"
_AXES = {
    "airspeed_kcas": ("Airspeed (KCAS)", "{:g} KCAS"),
    "dive_deg": ("Dive (°)", "{:g}° dive"),
    "bank_deg": ("Bank (°)", "{:g}° bank"),
}
_PANELS = (
    ("airspeed_kcas", "dive_deg", "bank_deg"),
    ("dive_deg", "airspeed_kcas", "bank_deg"),
    ("bank_deg", "dive_deg", "airspeed_kcas"),
)
"""What lies along each panel, what its lines stand for, and what it holds fixed."""
_MOST_LINES = 6


class ChartFindings(Findings):
    def save(self, folder: Path) -> None:
        super().save(folder)
        # A spreadsheet would take a name that starts with one of these for a formula.
        names = self.table["predictor"].str.replace(r"^(?=[=+\-@\t\r])", "'", regex=True)
        self.table.assign(predictor=names).to_csv(folder / CSV_FILE, index=False)


def chart_account(summary: dict[str, Any], units: Units) -> Account:
    table, height, rows = _numbers(pd.DataFrame(summary["points"])), units.height, []
    for name, points in table.groupby("predictor", sort=False):
        error_m = (points["flown_m"] - points["predicted_m"]).dropna()
        sizes_m = (error_m**2).mean() ** 0.5, max(error_m.max(), 0), max(-error_m.min(), 0)
        counts = (points["flown_m"] > points["allowed_m"]).sum(), points["fallback"].sum()
        rows.append(
            [str(name), *(f"{height(size_m):,.1f}" if len(error_m) else "-" for size_m in sizes_m), *map(str, counts)]
        )
    sizes = (f"{name}, {height.symbol}" for name in ("Error: RMS", "Most: underestimated", "Most: overestimated"))
    header = ["Predictor", *sizes, "Beyond: the bound", "Fallbacks"]
    flown_m = table.loc[table["predictor"] == summary["predictors"][0], "flown_m"]
    verdict = "No recovery ended its descent"
    if flown_m.notna().any():
        verdict = f"The recovery loses {height.text(flown_m.min())} to {height.text(flown_m.max())}"
    settings = ", ".join(f"{key} = {value}" for key, value in summary["overrides"].items())
    unended = int(flown_m.isna().sum())
    return Account(
        f"Recovery chart of the {summary['aircraft']}",
        verdict,
        [
            f"{counted(len(flown_m), 'flight')} at {summary['load_factor_g']:g} g and {summary['mass_kg']:,.0f} kg, "
            f"from {height.text(summary['altitude_msl_m'])} above sea level.",
            *([f"Changed from the defaults: {settings}."] if settings else []),
        ],
        [f"{counted(unended, 'flight')} never stopped descending, and so have no flown height."] * bool(unended),
        [TitledTable("The predicted height lost, against the flown", header, rows)],
    )


def chart_drawings(findings: Findings, units: Units) -> Iterator[Drawing]:
    caption = "Above, the height lost. Below, the error in predicting it, which is unsafe where it is positive."
    for index, (name, points) in enumerate(_numbers(findings.table).groupby("predictor", sort=False)):
        title = (
            f"{findings.summary['aircraft']}: height lost in a recovery, flown, and predicted by {Path(str(name)).name}"
        )
        yield Drawing(
            f"chart-{index + 1}" if index else "chart", str(name), caption, chart_figure(title, points, units)
        )


@styled
def chart_figure(title: str, points: pd.DataFrame, units: Units) -> Figure:
    figure, height = new_figure(11, 6), units.height
    grid = figure.subplots(2, 3, sharex="col", sharey="row", height_ratios=(3, 1.2))
    held = {
        "bank_deg": min(points["bank_deg"], key=abs),
        "airspeed_kcas": points["airspeed_kcas"].quantile(0.5, "lower"),
    }
    for (along, lines, fixed), upper, lower in zip(_PANELS, *grid, strict=True):
        groups = list(points[points[fixed] == held[fixed]].groupby(lines))
        groups = groups[:: -(-len(groups) // _MOST_LINES)]
        for index, (value, line) in enumerate(groups):
            colour = colormaps["viridis"](0.85 * index / max(len(groups) - 1, 1))
            upper.plot(
                line[along], height(line["flown_m"]), color=colour, marker=".", label=_AXES[lines][1].format(value)
            )
            upper.plot(line[along], height(line["predicted_m"]), "o", color=colour, fillstyle="none", markersize=8)
            lower.plot(line[along], height(line["flown_m"] - line["predicted_m"]), color=colour, marker=".")
        upper.set_title(f"At {_AXES[fixed][1].format(held[fixed])}")
        upper.legend(loc="upper left", reverse=True, ncols=2)
        lower.axhline(0, color=GREY, linewidth=0.8)
        lower.set_xlabel(_AXES[along][0])
    grid[0, 0].set(ylabel=height.label("Height lost"), ylim=(0, 1.2 * grid[0, 0].get_ylim()[1]))
    grid[1, 0].set_ylabel(height.label("Flown less predicted"))
    key = [Line2D([], [], color=INK, marker="."), Line2D([], [], color=INK, marker="o", fillstyle="none", linestyle="")]
    figure.legend(key, ["Flown", "Predicted"], loc="outside lower center", ncols=2)
    figure.suptitle(literal(title))
    return figure


def _numbers(table: pd.DataFrame) -> pd.DataFrame:
    """With NaN for a height that is missing."""
    return table.astype(dict.fromkeys(("flown_m", "predicted_m", "allowed_m"), float))
