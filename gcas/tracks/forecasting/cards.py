"""Saving a forecast model with its card."""

from pathlib import Path

from gcas.learning.card import table, write_paragraphs
from gcas.system.prediction.folder import IN_LOOP_FORECAST
from gcas.system.prediction.forecast_model import ForecastModel

_SHOWN_S = (2, 5, 10, 20)
_RIVALS = {"network": "This network", "arc": "The arc of the present pull", "straight": "A straight line"}


def save_with_card(model: ForecastModel, folder: Path) -> None:
    model.save(folder)
    write_paragraphs(folder, _in_loop(model) if model.settings["task"] == IN_LOOP_FORECAST else _of_tracks(model))


def _in_loop(model: ForecastModel) -> list[str]:
    effort, errors_m, times_s = model.settings["effort"], model.settings["mean_error_m"], model.times_s.tolist()
    rows = [[label, *(f"{errors_m[key][times_s.index(s)]:.0f}" for s in _SHOWN_S)] for key, label in _RIVALS.items()]
    return [
        f"# The model of the `forecast` trigger for JSBSim's `{model.trained_for['jsbsim_model']}`",
        "It forecasts where the aircraft will go if the pilot carries on, and has no error bound. It learnt from "
        f"{effort['flights']:,} standard encounters ({effort['epochs']} epochs, seed {effort['seed']}). No search was "
        "run for it: its units and learning rate are those of the track forecast.",
        f"Mean errors in metres on {effort['test_flights']:,} other encounters:",
        table(["", *(f"At {second} s" for second in _SHOWN_S)], rows),
    ]


def _of_tracks(model: ForecastModel) -> list[str]:
    settings = model.settings
    paragraphs = [
        f"# `{model.name}`, a forecaster of tracks",
        f"It looks up to {model.times_s[-1]:g} s ahead, on tracks {' or '.join(settings['kinds'])}.",
    ]
    if errors_m := settings.get("validation_error_m"):
        paragraphs += [
            "Mean errors on the moments that it did not train on:",
            table(["", "Error (m)"], ([f"`{name}`", f"{error_m:.1f}"] for name, error_m in errors_m.items())),
        ]
    if fallback := settings.get("fallback"):
        paragraphs.append(f"It showed no clear gain there, so `{fallback}` forecasts in its place.")
    return paragraphs
