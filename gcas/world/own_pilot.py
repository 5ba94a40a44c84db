"""A pilot written in Python, and the playing back of one."""

import math
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from gcas.core.errors import InputError
from gcas.core.geometry import clip
from gcas.core.sharing import Shared
from gcas.core.state import CONTROLS_PER_CYCLE, Controls, State, States, cycle_at, state_of
from gcas.core.surface import Patch
from gcas.world.randomness import read_array


class Pilot(Protocol):
    """Whoever flies when the system does not."""

    def observe(self, time_s: float, state: State, warning: bool, flying_up: bool) -> bool:
        """Take in the flight. It is called once a cycle, whoever is flying.

        Args:
            time_s: The time since the start.
            state: The true state.
            warning: Whether the system warned in the last cycle.
            flying_up: Whether the system flew the last cycle.

        Returns:
            Whether the pilot holds the override switch, which stops or prevents a fly-up.
        """

    def controls(self, state: State) -> Controls:
        """Fly. It is called three times a cycle while the pilot has the aircraft.

        Args:
            state: The true state.

        Returns:
            Where the stick and throttle go for the next 1/30 s.
        """


def checked_controls(given: Any, who: str) -> Controls:
    """Three finite numbers, held within the travel of the stick and throttle."""
    try:
        pitch_stick, roll_stick, throttle = map(float, given)
        if not math.isfinite(pitch_stick + roll_stick + throttle):
            raise ValueError
    except (TypeError, ValueError):
        raise InputError(f"{who} must give gcas.Controls of three finite numbers, not {given!r:.80}.") from None
    return Controls(clip(pitch_stick, -1.0, 1.0), clip(roll_stick, -1.0, 1.0), clip(throttle, 0.0, 1.0))


class OwnPilot:
    """A user's pilot, as the loop calls one."""

    def __init__(self, pilot: Pilot, name: str) -> None:
        self._pilot, self.name = pilot, name

    def observe(self, time_s: float, state: State, ground: Patch, warning: bool, flying_up: bool) -> bool:
        return bool(self._pilot.observe(time_s, state, warning, flying_up))

    def take_back(self, time_s: float, state: State, ground: Patch) -> None:
        """It learns of the hand-back as it next observes."""

    def fly(self, states: States) -> Sequence[float]:
        return checked_controls(self._pilot.controls(state_of(states)), f"The pilot '{self.name}'")


class _Recorded(Shared):
    def __init__(self, path: str) -> None:
        rows = read_array(path, "stored.stick_file")
        if rows.shape[1:] != (4,) or not len(rows) or not np.isfinite(rows).all():
            raise InputError(
                "stored.stick_file: it must be finite rows of pitch stick, roll stick, throttle and override."
            )
        self.rows: list[list[float]] = rows.tolist()


class RecordedPilot:
    """Plays back a stick file, and holds its last row once it has run out."""

    def __init__(self, path: str) -> None:
        self._recorded, self._period = _Recorded(path), 0

    def observe(self, time_s: float, state: State, warning: bool, flying_up: bool) -> bool:
        self._period = CONTROLS_PER_CYCLE * cycle_at(time_s)
        *_, override = self._row()
        return bool(override)

    def controls(self, state: State) -> Controls:
        pitch_stick, roll_stick, throttle, _ = self._row()
        self._period += 1
        return Controls(pitch_stick, roll_stick, throttle)

    def _row(self) -> list[float]:
        return self._recorded.rows[min(self._period, len(self._recorded.rows) - 1)]
