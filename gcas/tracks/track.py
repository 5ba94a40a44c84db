"""A recorded flight, as read and as cleaned."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gcas.core.compiled import Floats

Flags = NDArray[np.bool_]
Rows = NDArray[np.intp]
HeightKind = Literal["barometric", "geometric", "unknown"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Track:
    """One aircraft's rows in time order and SI units. `time_s` counts from the first; docs/tracks.md lists columns."""

    table: pd.DataFrame
    source: str = "track"
    layout: str = "generic"
    height_kind: HeightKind = "unknown"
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
