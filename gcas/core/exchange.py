"""The small values that the four modules hand to one another."""

import math
from typing import NamedTuple, Protocol

from gcas.core.compiled import Floats
from gcas.core.state import State, States, state_of

PULL_THROUGH = 0.0
"""The roll direction of a recovery that pulls through the vertical in place of rolling upright."""


class WayOut(NamedTuple):
    """One recovery that the system could fly."""

    escape: str
    """The name of one of the profile's escapes, which gives the bank and the climb to settle in."""
    roll_direction: float
    """1 to roll right, -1 to roll left, and 0 to pull through the vertical instead."""
    load_factor_g: float
    """The pull."""


class Situation(NamedTuple):
    """All that a predictor or a trigger may know."""

    state: State
    """The latest sensed state."""
    history: States
    """The last ten sensed states, ending with that one, as a NumPy structured array."""
    way_out: WayOut
    """The recovery to predict. A trigger is given the one being flown, or else the usual one."""
    latency_s: float = 0.0
    """The age of the sensed state."""
    noise_level: float = 0.0
    """0 for exact sensors, 1 for the noise of GPS-grade ones."""
    coasted_s: float = 0.0
    """How long the sensors have been out, while the state has been carried forward by dead reckoning."""
    flying_up: bool = False
    """Whether a fly-up is under way."""

    @property
    def escape(self) -> str:
        """The way out's escape."""
        return self.way_out.escape

    @property
    def roll_direction(self) -> float:
        """The way out's roll direction."""
        return self.way_out.roll_direction

    @property
    def load_factor_g(self) -> float:
        """The way out's pull."""
        return self.way_out.load_factor_g


class Guidance(NamedTuple):
    """What a recovery law wants at one instant. The aircraft's inner loop turns it into stick movements."""

    roll_rad: float
    """The roll still to do, positive to the right."""
    load_factor_g: float
    throttle: float
    """From 0 to 1."""


class SensorGrade(NamedTuple):
    """What the system is told about its sensors."""

    noise_level: float = 0.0
    vertical_error_m: float = 0.0
    """An altitude error that may be there throughout."""
    vertical_scatter_m: float = 0.0
    """The allowance for random altitude error."""
    horizontal_error_m: float = 0.0
    altitude_sigma_m: float = 0.0
    position_sigma_m: float = 0.0
    correlation_s: float = 60.0
    velocity_sigma_mps: float = 0.0
    radar_sigma_m: float = 0.0


class Reading(NamedTuple):
    """What the sensors give in one cycle."""

    states: States
    """One state. It is NaN during a dropout."""
    latency_s: float = 0.0
    radar_height_m: float = math.nan

    @property
    def state(self) -> State:
        """The sensed state."""
        return state_of(self.states)


class Prediction(NamedTuple):
    """Where the aircraft would go if the fly-up began now."""

    times_s: Floats
    """From now, evenly spaced, starting at 0."""
    path_m: Floats
    """A row of north, east and up for each time, from the sensed position."""
    vertical_bound_m: Floats
    """How far below each point the aircraft may really be."""
    horizontal_bound_m: Floats
    """How far to any side of each point it may really be."""
    fallback: bool = False
    """Whether the inputs lay outside the predictor's range, so that something more cautious answered."""


class Predictor(Protocol):
    """Answers where the aircraft would go if a recovery began now."""

    def predict(self, situation: Situation) -> Prediction:
        """Predict one recovery. It may be asked about several in one cycle.

        Args:
            situation: The sensed state, and the `way_out` to predict.

        Returns:
            The path, and how wrong it may be.
        """


class Corridor(NamedTuple):
    """The space swept by a level square, turned to the track, as its centre moves along a path."""

    latitude_deg: float
    longitude_deg: float
    points_m: Floats
    """Rows of north and east from that position, altitude above sea level, and the half-width of the square."""


class Scan(NamedTuple):
    clearance_m: float
    """The least height of the corridor above known ground; infinite if none is known."""
    segment: int
    """Where that is: the stretch between this point of the corridor and the next."""
    uncovered: bool
    """Whether the corridor leaves the map."""
    on_void: bool
    """Whether the ground there is a filled void."""
