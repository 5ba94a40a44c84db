"""The files of a run."""

import csv
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from gcas.core.folder import ResultFolder
from gcas.core.storage import write_json
from gcas.reporting.page import REPORT_FILE
from gcas.reporting.run.acmi import acmi_text
from gcas.reporting.run.animation import save_animation
from gcas.reporting.run.figures import KINDS, run_figure
from gcas.reporting.run.kml import kml_bytes
from gcas.reporting.run.recording import RECORDING_FILE, Columns, Recording, load_recording
from gcas.reporting.run.report import run_page
from gcas.reporting.style import PAPER_DPI, Units, save_figure
from gcas.scenario.files import scenario_toml
from gcas.simulation.result import FlownRun
from gcas.world.randomness import DRAWS_FILE_KEYS

SUMMARY, TRAJECTORY, SCENARIO, STICK_INPUTS = "summary.json", "trajectory.csv", "scenario.toml", "stick_inputs.npy"
OVERVIEW, ACMI, KML, ANIMATION = "overview.png", "flight.acmi", "flight.kml", "flight.gif"
DRAWN_FILES = (REPORT_FILE, OVERVIEW, ACMI, KML)
RUN_FILES = (*DRAWN_FILES, SUMMARY, TRAJECTORY, SCENARIO, RECORDING_FILE)
_MOST_PROFILES = 20


def save_run(result: FlownRun, recording: Recording, folder: ResultFolder, units: Units) -> None:
    folder.require_room_for(RUN_FILES)
    with folder.writing() as new:
        write_json(new / SUMMARY, result.summary)
        _write_csv(new / TRAJECTORY, result.columns)
        _write_scenario(new, result)
        recording.write(new / RECORDING_FILE)
        _draw(recording, new, units)


def redraw_run(folder: ResultFolder, units: Units, figure_formats: Iterable[str], animation: bool) -> list[str]:
    """Draw from the stored recording alone. Returns the names of the files."""
    with folder.writing(keep_others=True) as new:
        recording = load_recording(folder.path)
        _draw(recording, new, units)
        for file_format in figure_formats:
            _draw_for_paper(recording, new, units, file_format)
        if animation:
            save_animation(recording, new / ANIMATION, units)
        return sorted(file.name for file in new.iterdir())


def _draw(recording: Recording, folder: Path, units: Units) -> None:
    save_figure(run_figure(recording, "overview", units), folder / OVERVIEW)
    run_page(recording, units).write(folder / REPORT_FILE)
    (folder / ACMI).write_text(acmi_text(recording, units), encoding="utf-8")
    (folder / KML).write_bytes(kml_bytes(recording, units))


def _draw_for_paper(recording: Recording, folder: Path, units: Units, file_format: str) -> None:
    wanted: dict[str, tuple[str, int | None]] = {kind: (kind, None) for kind in KINDS}
    wanted |= {f"profile-{n}": ("profile", n) for n in range(2, min(len(recording.flyup_rows), _MOST_PROFILES) + 1)}
    for name, (kind, flyup) in wanted.items():
        save_figure(run_figure(recording, kind, units, flyup), folder / f"{name}.{file_format}", PAPER_DPI)


def _write_csv(path: Path, columns: Columns) -> None:
    """As pandas would, which takes longer to import than this takes to run."""
    cells = (("" if value != value else value for value in values.tolist()) for values in columns.values())
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(zip(*cells, strict=True))


def _write_scenario(folder: Path, result: FlownRun) -> None:
    """Given draws and a Python pilot's inputs go with it, so that the folder repeats the run wherever it is moved."""
    scenario = result.scenario
    arrays = {
        (*DRAWS_FILE_KEYS[source], f"{source}_draws.npy"): draws for source, draws in result.provenance.draws.items()
    }
    if (inputs := result.stick_inputs) is not None:
        arrays["stored", "stick_file", STICK_INPUTS] = inputs
    for (table, key, name), array in arrays.items():
        np.save(folder / name, array)
        scenario = scenario.model_copy(update={table: getattr(scenario, table).model_copy(update={key: name})})
    note = (
        "# This run was flown with a trigger written in Python, which is not stored.\n"
        if "trigger" in result.stand_ins
        else ""
    )
    (folder / SCENARIO).write_text(note + scenario_toml(scenario), encoding="utf-8")
