"""The files of a run."""

import csv
import shutil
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
from gcas.simulation.result import Result

SUMMARY, TRAJECTORY, SCENARIO, WIND_DRAWS = "summary.json", "trajectory.csv", "scenario.toml", "wind_draws.npy"
OVERVIEW, ACMI, KML, ANIMATION = "overview.png", "flight.acmi", "flight.kml", "flight.gif"
DRAWN_FILES = (REPORT_FILE, OVERVIEW, ACMI, KML)
RUN_FILES = (*DRAWN_FILES, SUMMARY, TRAJECTORY, SCENARIO, RECORDING_FILE)
_MOST_PROFILES = 20


def save_run(result: Result, recording: Recording, folder: ResultFolder, units: Units) -> None:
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


def _write_scenario(folder: Path, result: Result) -> None:
    """The wind's draws go with it, so that the folder repeats the run wherever it is moved."""
    scenario, wind = result.scenario, result.scenario.wind
    if result.wind_draws is not None:
        np.save(folder / WIND_DRAWS, result.wind_draws)
    elif wind.draws_file is not None:
        shutil.copyfile(wind.draws_file, folder / WIND_DRAWS)
    if (folder / WIND_DRAWS).exists():
        scenario = scenario.model_copy(update={"wind": wind.model_copy(update={"draws_file": WIND_DRAWS})})
    note = "".join(
        f"# This run was flown with a {part} written in Python, which is not stored.\n" for part in result.stand_ins
    )
    (folder / SCENARIO).write_text(note + scenario_toml(scenario), encoding="utf-8")
