"""All that is needed to draw a run again, and the file that stores it."""

import json
import os
import zipfile
import zlib
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.reporting.run.ground import TerrainPatch
from gcas.simulation.tabulated import Tabulated
from gcas.world.terrain import Extent

RECORDING_FILE = "recording.npz"
FORMAT = 1
_CHECKED_PATHS_TABLE = "looks"
"""The name that format 1 stores them under."""

Columns = dict[str, Floats]


class CheckedPath(NamedTuple):
    """What the system checked at one cycle. Each field has a value for each point of the corridor."""

    row: Floats
    """The cycle, as a row of the trajectory."""
    latitude_deg: Floats
    longitude_deg: Floats
    ahead_m: Floats
    """The distance along the corridor's ground track."""
    altitude_msl_m: Floats
    floor_msl_m: Floats
    """The altitude less the prediction's error bound."""
    half_width_m: Floats
    ground_msl_m: Floats
    """The highest mapped ground under the stretch that starts here."""
    margin_m: Floats
    """The buffer, less the part that the floor already allows for."""
    is_tightest: Floats
    """1 where the stretch with the least clearance starts."""
    is_recovery: Floats
    """1 for a predicted recovery, 0 for the line that a baseline trigger checks."""


class UnprotectedEnding(NamedTuple):
    """How the same flight ends with the system off."""

    outcome: str
    end_s: float
    min_clearance_m: float
    reaction_time_s: float | None
    nuisance: bool | None = None
    """Whether the first fly-up was one. None for a run that was stored without that verdict."""


@dataclass(frozen=True, eq=False, repr=False)
class Recording(Tabulated):
    summary: dict[str, Any]
    aircraft: str
    escapes: list[str]
    """The names of all that the aircraft has."""
    terrain: str
    stand_ins: list[str]
    columns: Columns
    """The trajectory."""
    unprotected: UnprotectedEnding | None
    """None where the system changed nothing, or a pilot of the user's own flew."""
    unprotected_columns: Columns
    """That flight, from the row at which the two part."""
    checked_paths: dict[int, CheckedPath]
    """By row of the trajectory. A long run keeps only some."""
    ground: TerrainPatch

    @property
    def allowed_escapes(self) -> list[str]:
        """Those that the system could choose among."""
        return self.summary.get("allowed_escapes") or self.escapes

    @cached_property
    def flyup_rows(self) -> list[int]:
        return [self.row_at(flyup["start_s"]) for flyup in self.summary["flyups"]]

    @cached_property
    def lowest_row(self) -> int:
        return int(np.nanargmin(self.columns["clearance_m"]))

    @cached_property
    def distance_m(self) -> Floats:
        """The distance flown over the ground, at each row."""
        columns = self.columns
        speed_mps = np.hypot(columns["north_mps"], columns["east_mps"])
        return np.append(0.0, np.cumsum(np.diff(columns["time_s"]) * (speed_mps[1:] + speed_mps[:-1]) / 2))

    @cached_property
    def whole_rows(self) -> NDArray[np.intp]:
        """The rows that can be drawn in full: their checked path was kept, or they had none."""
        whole = np.isnan(self.columns["predicted_clearance_m"])
        whole[[*self.checked_paths, 0, -1]] = True
        return np.flatnonzero(whole)

    def row_at(self, time_s: float) -> int:
        times_s = self.columns["time_s"]
        return min(int(np.searchsorted(times_s, time_s - 1e-6)), len(times_s) - 1)

    def write(self, path: Path) -> None:
        facts = {name: getattr(self, name) for name in ("summary", "aircraft", "escapes", "terrain", "stand_ins")}
        facts |= {"format": FORMAT, "extent": astuple(self.ground.extent)}
        facts["unprotected"] = self.unprotected and self.unprotected._asdict()
        points = np.hstack([np.empty((len(CheckedPath._fields), 0)), *self.checked_paths.values()])
        tables: dict[str, Any] = {
            "trajectory": self.columns,
            "unprotected": self.unprotected_columns,
            _CHECKED_PATHS_TABLE: CheckedPath._make(points)._asdict(),
            "ground": {"heights_m": self.ground.heights_m, "void": self.ground.void},
        }
        arrays = {f"{table}/{name}": values for table, columns in tables.items() for name, values in columns.items()}
        # Compressing it would take a twentieth of a short run, and save less than half of the space.
        np.savez(path, facts=json.dumps(facts), **arrays)


def load_recording(folder: str | os.PathLike[str]) -> Recording:
    """Read the stored results of a run, to tabulate or plot them without flying."""
    path = Path(folder) / RECORDING_FILE
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            facts = json.loads(str(stored["facts"]))
            if facts["format"] > FORMAT:
                raise InputError(f"{path}: written by a later gcas, in format {facts['format']}. Upgrade gcas.")
            return _assemble(facts, stored)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Name a folder that `gcas run` wrote.") from error
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is damaged. Fly it again with `gcas run {path.parent / 'scenario.toml'}`.") from error


def _assemble(facts: dict[str, Any], stored: Any) -> Recording:
    def table(name: str) -> dict[str, Any]:
        return {key.removeprefix(f"{name}/"): stored[key] for key in stored if key.startswith(f"{name}/")}

    points = CheckedPath(**table(_CHECKED_PATHS_TABLE))
    rows, starts = np.unique(points.row, return_index=True)
    checked_paths = np.split(np.array(points), starts, axis=1)[1:]
    return Recording(
        facts["summary"],
        facts["aircraft"],
        facts["escapes"],
        facts["terrain"],
        facts["stand_ins"],
        table("trajectory"),
        facts["unprotected"] and UnprotectedEnding(**facts["unprotected"]),
        table("unprotected"),
        {int(row): CheckedPath._make(checked) for row, checked in zip(rows, checked_paths, strict=True)},
        TerrainPatch(Extent(*facts["extent"]), **table("ground")),
    )
