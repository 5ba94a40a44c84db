"""A paper's experiment, as its tables and figures."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from gcas.core.compiled import Floats
from gcas.papers.protocol import PROTOCOLS, TRIVIAL
from gcas.reporting.findings import Account, Drawing, counted
from gcas.reporting.forecast.figures import look
from gcas.reporting.style import INK, Units, new_figure, styled
from gcas.studies.tables import TitledTable
from gcas.tracks.forecasting.findings import Findings

Summary = dict[str, Any]

# The network that each paper starts from, and the measure in which it makes its claim.
_CLAIMS = {"c-cla": ("lstm", "RMSE over x, y and z"), "sine-ssa-bp": ("bp", "Altitude RMSE, m")}
_MEASURES = {"rmse": "RMSE", "mae": "MAE", "mse": "MSE", "mape_percent": "MAPE, %"}
_AXIS_LABELS = {"longitude_deg": "Longitude (°)", "latitude_deg": "Latitude (°)", "altitude_m": "Altitude (m)"}


def claimed_errors(summary: Summary, result: Summary) -> Floats:
    """A result's error for each seed, in the measure in which its paper makes its claim."""
    squares = np.array(result["mse"])
    return np.asarray(np.sqrt(squares.mean(axis=1) if summary["paper"] == "c-cla" else squares[:, 2]))


def _cases(summary: Summary) -> list[str]:
    return list(dict.fromkeys(result["case"] for result in summary["results"]))


def _results(summary: Summary, case: str, *protocols: str) -> list[Summary]:
    return [r for protocol in protocols for r in summary["results"] if (r["case"], r["protocol"]) == (case, protocol)]


def paper_account(summary: Summary, _: Units) -> Account:
    paper, cases = summary["paper"], _cases(summary)
    plain, measure = _CLAIMS[paper]
    rows: dict[tuple[str, str], list[str]] = {}
    seeds, medians, tables = {}, {}, []
    for case in cases:
        by_axis = []
        for result in _results(summary, case, *PROTOCOLS, TRIVIAL):
            names, values = (result["protocol"], result["method"]), claimed_errors(summary, result)
            seeds[case, *names] = values
            medians[case, *names] = median = float(np.median(values))
            spread = f" ({values.min():.3g} to {values.max():.3g})" if len(values) > 1 else ""
            rows.setdefault(names, []).append(f"{median:.3g}{spread}")
            cells = [" / ".join(f"{value:.3g}" for value in np.median(result[key], axis=0)) for key in _MEASURES]
            by_axis.append([*names, *cells])
        heading = f"{case.capitalize()}, by axis ({' / '.join(summary['axes'])}), median of the seeds"
        tables.append(TitledTable(heading, ["Protocol", "Method", *_MEASURES.values()], by_axis))
    main = TitledTable(
        f"{measure}: median and range of {counted(summary['seeds'], 'seed')}",
        ["Protocol", "Method", *map(str.capitalize, cases)],
        [[*names, *cells] for names, cells in rows.items()],
    )

    def ratios(protocol: str, other_protocol: str, other: str) -> list[float]:
        return [medians[case, protocol, paper] / max(medians[case, other_protocol, other], 1e-12) for case in cases]

    comparisons = {
        f"As published, {paper}'s error as a multiple of {plain}'s": ratios("published", "published", plain),
        "As a multiple of constant velocity's": ratios("published", TRIVIAL, "constant-velocity"),
        "Corrected, as a multiple of its error as published": ratios("corrected", "published", paper),
        "Corrected, as a multiple of constant velocity's": ratios("corrected", TRIVIAL, "constant-velocity"),
    }
    wins, trivial_wins = (
        sum(seeds[case, "published", paper].max() < seeds[case, *other].min() for case in cases)
        for other in (("published", plain), (TRIVIAL, "constant-velocity"))
    )
    findings = [
        f"{words}: {', '.join(f'{ratio:.3g} ({case})' for case, ratio in zip(cases, found, strict=True))}."
        for words, found in comparisons.items()
    ]
    if paper == "c-cla":
        findings.append(f"Trained for {summary['epochs']} epochs, and tuned in {summary['tuning_trials']} trials.")
    title = f"The {paper} paper's experiment" + (f", on {Path(summary['source']).name}" if "source" in summary else "")
    verdict = (
        f"As published, {paper} beats {plain} on every seed in {wins} of {len(cases)} cases, "
        f"and constant velocity in {trivial_wins}"
    )
    return Account(title, verdict, findings, [], [main, *tables])


def paper_drawings(findings: Findings, _: Units) -> Iterator[Drawing]:
    summary = findings.summary
    yield Drawing("errors", "Errors", "The median and range of the seeds, on a logarithmic scale.", _errors(summary))
    for protocol in PROTOCOLS:
        caption = "The whole path with the first seed's predictions, and each axis over the test rows."
        yield Drawing(f"paths-{protocol}", f"Paths, {protocol} protocol", caption, _paths(findings, protocol))
    yield Drawing(
        "convergence", "Training", "The loss on the scaled training rows, for the first seed.", _losses(summary)
    )


@styled
def _errors(summary: Summary) -> Figure:
    figure, cases = new_figure(11, 3.8), _cases(summary)
    for axes, case in zip(figure.subplots(1, len(cases), sharey=True), cases, strict=True):
        results = _results(summary, case, *PROTOCOLS, TRIVIAL)
        for row, result in enumerate(results):
            least, median, most = np.quantile(claimed_errors(summary, result), [0, 0.5, 1])
            spread = [[median - least], [most - median]]
            axes.errorbar(median, -row, xerr=spread, fmt="o", capsize=3, color=look(result["method"])["color"])
        axes.set_yticks(-np.arange(len(results)), [f"{result['protocol']}: {result['method']}" for result in results])
        axes.set(title=case.capitalize(), xscale="log", xlabel=_CLAIMS[summary["paper"]][1])
    return figure


@styled
def _paths(findings: Findings, protocol: str) -> Figure:
    cases, names, table = _cases(findings.summary), findings.summary["axes"], findings.table
    figure, labels = new_figure(11, 8), [_AXIS_LABELS.get(name, name) for name in names]
    grid = figure.add_gridspec(len(cases), 4, width_ratios=[1.6, 1, 1, 1])
    for row, case in enumerate(cases):
        space: Any = figure.add_subplot(grid[row, 0], projection="3d")
        panels = [figure.add_subplot(grid[row, column]) for column in (1, 2, 3)]
        shown = table[(table["case"] == case) & table["protocol"].isin(["", protocol])]
        tested_from = shown.loc[shown["method"] != "truth", "time"].min()
        for method, path in shown.groupby("method", sort=False):
            line: dict[str, Any] = look(str(method)) | {"marker": "", "linewidth": 1}
            line |= {"color": INK, "linewidth": 2} if method == "truth" else {}
            space.plot(*path[names].to_numpy().T, **line)
            tested = path[path["time"] >= tested_from]
            for panel, name, label in zip(panels, names, labels, strict=True):
                panel.plot(tested["time"], tested[name], **line)
                panel.set(xlabel="Time", ylabel=label)
                panel.ticklabel_format(useOffset=False)
        space.set(title=case.capitalize(), xlabel=labels[0], ylabel=labels[1], zlabel=labels[2])
        space.locator_params(nbins=2)
        space.tick_params(labelsize=7, pad=1)
        space.set_box_aspect(None, zoom=0.8)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure


@styled
def _losses(summary: Summary) -> Figure:
    figure, cases = new_figure(11, 5.5), _cases(summary)
    for row, protocol in zip(figure.subplots(len(PROTOCOLS), len(cases)), PROTOCOLS, strict=True):
        for axes, case in zip(row, cases, strict=True):
            for result in _results(summary, case, protocol):
                steps = np.arange(len(result["losses"]))
                if "epochs" in summary:
                    steps = (steps + 1) * summary["epochs"] / len(steps)
                axes.plot(steps, result["losses"], **look(result["method"]) | {"marker": ""})
            step = "Epoch" if "epochs" in summary else "Iteration"
            axes.set(title=f"{case.capitalize()}, {protocol}", yscale="log", xlabel=step, ylabel="Training loss")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure
