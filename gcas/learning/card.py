"""A model's card: what it is for, how it was made and how well it does."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from gcas.core.profile import Profile
from gcas.core.storage import write_json
from gcas.learning.problem import DEEP_NETWORKS
from gcas.reporting.style import new_figure, save_figure, styled
from gcas.system.prediction.catalogue import BUILT_IN

_CONDITIONS = {
    "calm": "Calm air",
    "mismatch": "Calm air, mismatched aircraft",
    "gusty": "Turbulence or gusts",
    "imperfect_sensors": "Noisy, late sensors",
}
_COLUMNS = {
    "lowest_rms_m": "Lowest point, RMS",
    "lowest_optimistic_99_m": "Optimistic 99th percentile",
    "lowest_worst_m": "Worst",
    "lowest_median_bound_m": "Median bound there",
    "path_vertical_rms_m": "Path, vertical RMS",
    "path_horizontal_rms_m": "Path, horizontal RMS",
}


def write_card(folder: Path, profile: Profile, record: dict[str, Any], tuning: dict[str, Any] | None) -> None:
    write_json(folder / "scores.json", record["scores"])
    lines = [*_purpose(profile, record), "", *_figures(record["scores"])]
    if "train_loss" in record:
        save_figure(_training_figure(record, tuning), folder / "training.png", dpi=70)
        lines += ["", "![Loss and convergence](training.png)"]
    (folder / "card.md").write_text("\n".join(lines) + "\n", encoding="utf-8")


def _purpose(profile: Profile, record: dict[str, Any]) -> list[str]:
    name, recipe = record["name"], record.get("recipe")
    lines = [
        f"# `{name}` for the {profile.title}",
        "",
        f"{BUILT_IN[name]}. It predicts the {profile.recovery.load_factor_g:g} g recovery of this JSBSim model, "
        "and says nothing of a real aircraft.",
    ]
    if recipe:
        shape = (
            f"{recipe['units']} LSTM units, peak learning rate {recipe['learning_rate']:g}, {recipe['epochs']} epochs"
            if name in DEEP_NETWORKS
            else f"{recipe['hidden_units']} hidden units, {recipe['iterations']} iterations"
        )
        lines.append(
            f"It has {record['parameters']:,} weights ({shape}, seed {recipe['seed']}), "
            f"from a set of {record['flights']:,} flights."
        )
    return lines


def _figures(scores: dict[str, Any]) -> list[str]:
    lines = [
        "Errors in metres on test flights, in recoveries from descents of 10° or more:",
        "",
        f"| | Flights | {' | '.join(_COLUMNS.values())} |",
        "|---" * (len(_COLUMNS) + 2) + "|",
    ]
    for key, label in _CONDITIONS.items():
        if scores[key]["flights"]:
            cells = " | ".join(f"{scores[key][column]:.1f}" for column in _COLUMNS)
            lines.append(f"| {label} | {scores[key]['flights']:,} | {cells} |")
    lines += ["", "| Bound | Stated | Flights outside | Binomial p |", "|---|---|---|---|"]
    for side, held in scores["bound"].items():
        lines.append(
            f"| {side.capitalize()} | {held['stated']:.1%} | {held['outside']} of {held['flights']:,} "
            f"| {held['p_value']:.2f} |"
        )
    return [*lines, "", f"Outside its range: {scores['fallback_share']:.2%} of the test flights."]


@styled
def _training_figure(record: dict[str, Any], tuning: dict[str, Any] | None) -> Figure:
    searches = {name: tuning[name]["history"] for name in ("cpo", "random-search")} if tuning else {}
    if record["search_history"]:
        searches["starting weights"] = record["search_history"]
    figure = new_figure(10 if searches else 5.5, 3.4)
    loss, *convergence = figure.subplots(1, 2 if searches else 1, squeeze=False)[0]
    for key, label in (("train_loss", "training"), ("valid_loss", "validation")):
        loss.semilogy(range(1, len(record[key]) + 1), record[key], label=label)
    loss.set(title=f"{record['name']}: loss", xlabel="Epoch" if record["name"] in DEEP_NETWORKS else "Iteration")
    loss.legend()
    for axes in convergence:
        for label, history in searches.items():
            axes.step(range(1, len(history) + 1), history, where="post", label=label)
        axes.set(title="Search: best loss so far", xlabel="Evaluation")
        axes.legend()
    return figure
