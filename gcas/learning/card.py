"""A model's card: what it is for, how it was made and how well it does."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from gcas.core.storage import replacing, write_json
from gcas.learning.calibration import COVERAGE_IN_EACH_CONDITION
from gcas.learning.problem import SHALLOW_NETWORKS
from gcas.learning.recovery_data import RecoveryData
from gcas.learning.tuning import SEARCHES
from gcas.system.prediction.catalogue import BUILT_IN
from gcas.system.prediction.features import FEATURES
from gcas.system.prediction.model import Model

CARD_FILE = "card.md"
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


def write_card(folder: Path, data: RecoveryData, model: Model, record: dict[str, Any]) -> None:
    """The card of a recovery model, with its scores and, for a network, a figure of its training."""
    write_json(folder / "scores.json", record["scores"])
    paragraphs = [*_purpose(data, model, record), *_errors(record["scores"]), *_bound(record["scores"])]
    if "train_loss" in record:
        paragraphs.append(draw_training(folder, model.name, record, model.settings["tuning"]))
    write_paragraphs(folder, paragraphs)


def write_paragraphs(folder: Path, paragraphs: Sequence[str]) -> None:
    (folder / CARD_FILE).write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _purpose(data: RecoveryData, model: Model, record: dict[str, Any]) -> list[str]:
    name, recipe, pull = model.name, model.settings.get("recipe"), FEATURES.index("escape_g")
    least_g, most_g = model.bounds.lowest[pull], min(model.bounds.highest[pull], data.profile.limits.max_load_factor_g)
    paragraphs = [
        f"# `{name}` for the {data.profile.title}",
        f"{BUILT_IN.get('cla' if name == 'c-cla' else name, 'A predictor of your own')}. It predicts this JSBSim "
        f"model's recoveries at {least_g:.1f} to {most_g:.1f} g, and says nothing of a real aircraft.",
    ]
    if model.settings.get("calibrates"):
        paragraphs.append(
            f"This folder holds only its error bound, measured on {data.count('calibration'):,} flights. "
            "Give it as `gcas.calibration`."
        )
    if recipe:
        shape = (
            f"{recipe['hidden_units']} hidden units, {recipe['iterations']} iterations"
            if name in SHALLOW_NETWORKS
            else f"{recipe['units']} units, peak learning rate {recipe['learning_rate']:g}, {recipe['epochs']} epochs"
        )
        paragraphs.append(
            f"It has {record['parameters']:,} weights ({shape}, seed {recipe['seed']}), "
            f"from a set of {data.flights:,} flights. {_origin(data, model.settings['tuning'])}"
        )
    return paragraphs


def _origin(data: RecoveryData, tuning: dict[str, Any] | None) -> str:
    if tuning is None:
        return "No search was run for these settings."
    search = f"a search of {len(tuning['cpo']['history'])} trials by the Crested Porcupine Optimizer"
    if tuning.get("data") == data.identity:
        return f"Its units and learning rate were chosen by {search}, on this aircraft's flights."
    flights = {None: "flights that it does not record", data.profile.title: "an earlier set of this aircraft's flights"}
    source = flights.get(tuning.get("aircraft")) or f"flights of the {tuning['aircraft']}"
    return f"No search was run for this model. It borrows the units and learning rate from {search}, on {source}."


def _errors(scores: dict[str, Any]) -> list[str]:
    rows = [
        [label, f"{scores[key]['flights']:,}", *(f"{scores[key][column]:.1f}" for column in _COLUMNS)]
        for key, label in _CONDITIONS.items()
        if scores[key]["flights"]
    ]
    return [
        "Errors in metres on test flights, in recoveries from descents of 10° or more:",
        table(["", "Flights", *_COLUMNS.values()], rows),
    ]


def _bound(scores: dict[str, Any]) -> list[str]:
    below, aside = scores["bound"]["below"], scores["bound"]["aside"]
    rows = [
        [
            condition.capitalize(),
            f"{held['below']['flights']:,}",
            *(f"{side['outside']} (p = {side['p_value']:.2f})" for side in (held["below"], held["aside"])),
        ]
        for condition, held in ({"all": scores["bound"]} | scores["bound_by_condition"]).items()
    ]
    return [
        f"The bound below the path is stated for {below['stated']:.1%} of all flights, where the path could meet the "
        "ground: at its lowest point over level ground, at its closest to rising ground, and at one other point, as at "
        f"a ridge. The bound to the sides is stated for {aside['stated']:.1%}, all along the path. In each condition "
        f"both are set for {COVERAGE_IN_EACH_CONDITION:.0%}. Each p is the chance of so many test flights outside a "
        "bound that holds.",
        table(["Condition", "Flights", "Flights below the bound", "Flights outside the horizontal bound"], rows),
        f"Outside its range: {scores['fallback_share']:.2%} of the test flights.",
    ]


def draw_training(folder: Path, name: str, record: dict[str, Any], tuning: dict[str, Any] | None = None) -> str:
    """Save the losses and any search as a figure, and return the paragraph that shows it."""
    searches = {search: tuning[search]["history"] for search in SEARCHES if search in tuning} if tuning else {}
    if record["search_history"]:
        searches["starting weights"] = record["search_history"]
    figure = Figure(figsize=(10 if searches else 5.5, 3.4), layout="constrained")
    loss, *convergence = figure.subplots(1, 2 if searches else 1, squeeze=False)[0]
    for key, label in (("train_loss", "training"), ("valid_loss", "validation")):
        loss.semilogy(range(1, len(record[key]) + 1), record[key], label=label)
    loss.set(title="Loss", xlabel="Iteration" if name in SHALLOW_NETWORKS else "Epoch")
    loss.legend()
    for axes in convergence:
        for label, history in searches.items():
            axes.step(range(1, len(history) + 1), history, where="post", label=label)
        axes.set(title="The search that chose its settings", xlabel="Evaluation", ylabel="Best loss so far")
        axes.legend()
    with replacing(folder / "training.png") as scratch:
        figure.savefig(scratch, dpi=70)
    return "![Loss and convergence](training.png)"
