"""A recorded flight, as read and as cleaned."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gcas.core.compiled import Floats

Flags = NDArray[np.bool_]
Rows = NDArray[np.intp]
HeightKind = Literal["barometric", "geometric", "unknown"]
Datum = Literal["sea_level", "ellipsoid", "ground", "unstated"]
FLIGHT_DATA = (
    "alpha_deg", "beta_deg", "alpha_rate_radps", "axial_g", "elevator", "aileron", "pitch_stick", "roll_stick",
    "throttle", "thrust_n", "mass_kg", "wind_north_mps", "wind_east_mps", "wind_down_mps", "mean_wind_north_mps",
    "mean_wind_east_mps", "turbulence_mps", "temperature_offset_c",
)  # fmt: skip
"""The columns of a run's own trajectory that a replay would otherwise have to assume."""


class HeightSource(NamedTuple):
    """Where a height came from: the file's name for its column, and the surface that it is measured from."""

    header: str
    datum: Datum = "unstated"


@dataclass(frozen=True, eq=False, kw_only=True)
class Track:
    """One aircraft's rows, in time order and SI units.

    Attributes:
        table: The rows. `time_s` counts from the first; the manual's page on tracks lists the columns.
        source: The file's name.
        layout: The known source that the file came from, or "generic".
        height_kind: How `altitude_m` was measured: "barometric", "geometric" or "unknown".
        height_sources: Where `altitude_m` and `geometric_altitude_m` came from.
        start_utc: The time of the first row, if the file gives a date.
        notes: What was left out or assumed in reading.
    """

    table: pd.DataFrame
    source: str = "track"
    layout: str = "generic"
    height_kind: HeightKind = "unknown"
    height_sources: Mapping[str, HeightSource] = field(default_factory=dict)
    start_utc: datetime | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.table)

    def column(self, name: str) -> Floats:
        """A copy of a numeric column; all NaN if the file had none."""
        return column_of(self.table, name)

    def before(self, time_s: float) -> Self:
        """The rows earlier than a time, such as the part to train on."""
        return replace(self, table=self.table.iloc[: int(np.searchsorted(self.column("time_s"), time_s))])


@dataclass(frozen=True)
class CleaningReport:
    """Counts of rows. A dropped row is counted once, under the first reason that applied."""

    rows_read: int
    rows_kept: int
    dropped: dict[str, int]
    changed: dict[str, int]
    segments: int
    legs: int


@dataclass(frozen=True, eq=False, kw_only=True)
class CleanTrack(Track):
    """Rows that all have a position and a height. No value in a row depends on a later row of the file."""

    report: CleaningReport

    def positions_m(self) -> Floats:
        """North, east and up. Only differences within a segment have a meaning."""
        return np.column_stack([self.column(name) for name in ("north_m", "east_m", "altitude_m")])

    def reported_velocities_mps(self) -> Floats:
        """North, east and up; NaN where the file gives none or the positions contradict it."""
        return velocities_of(self.table)

    def segment_starts(self) -> Rows:
        """For each row, the first row of its segment."""
        segments = self.column("segment")
        return np.searchsorted(segments, segments)


def column_of(table: pd.DataFrame, name: str) -> Floats:
    return np.array(table[name], np.float64) if name in table else np.full(len(table), np.nan)


def velocities_of(table: pd.DataFrame) -> Floats:
    speed_mps, track_rad = column_of(table, "ground_speed_mps"), np.radians(column_of(table, "track_deg"))
    up_mps = column_of(table, "vertical_rate_mps")
    return np.column_stack([speed_mps * np.cos(track_rad), speed_mps * np.sin(track_rad), up_mps])
