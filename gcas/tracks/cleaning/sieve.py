"""The rows that are still in, and the count of those that are not."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.tracks.cleaning.gate import REJECTED, RESTARTED
from gcas.tracks.track import Flags, Rows, Track


class Sieve:
    """Indexing by a column's name gives its values in the rows that remain."""

    def __init__(self, track: Track) -> None:
        self.track = track
        self.rows: Rows = np.arange(len(track))
        self.dropped: dict[str, int] = {}
        self._changed: dict[str, Flags] = {}
        # These two hold a flag for every row of the track, so that dropping a row does not lose its mark.
        self.restarts: Flags = np.zeros(len(track), np.bool_)
        self.grounded: Flags = np.zeros(len(track), np.bool_)

    def __getitem__(self, name: str) -> Floats:
        return self.track.column(name)[self.rows]

    def table(self) -> pd.DataFrame:
        return self.track.table.iloc[self.rows].reset_index(drop=True)

    def change(self, name: str, reason: str, where: Flags, values: Floats | float = np.nan) -> None:
        """Blank or replace a column's values in some of the rows that remain."""
        if where.any():
            column = self.track.column(name)
            column[self.rows] = np.where(where, values, column[self.rows])
            self.track = replace(self.track, table=self.track.table.assign(**{name: column}))
            self._changed.setdefault(reason, np.zeros(len(self.track), np.bool_))[self.rows[where]] = True

    def changes(self) -> dict[str, int]:
        """How many of the rows that remain were changed, by reason."""
        return {reason: int(marks[self.rows].sum()) for reason, marks in self._changed.items()}

    def drop(self, reason: str, bad: Flags) -> None:
        if bad.any():
            self.dropped[reason] = self.dropped.get(reason, 0) + int(bad.sum())
            self.rows = self.rows[~bad]
        if not self.rows.size:
            counts = ", ".join(f"{reason.replace('_', ' ')}: {count}" for reason, count in self.dropped.items())
            raise InputError(
                f"{self.track.source}: no airborne row is left after cleaning ({counts or 'it is empty'}). "
                "Check the columns and their units."
            )

    def drop_grounded(self, grounded: Flags) -> None:
        self.grounded[self.rows[grounded]] = True
        self.drop("on_ground", grounded)

    def obey(self, reason: str, verdicts: NDArray[np.int8]) -> None:
        self.restarts[self.rows[verdicts == RESTARTED]] = True
        self.drop(reason, verdicts == REJECTED)

    def since_previous(self, marks: Flags) -> Flags:
        """For each remaining row, whether it or a row dropped just before it is marked."""
        return np.diff(np.cumsum(marks)[self.rows], prepend=0) > 0
