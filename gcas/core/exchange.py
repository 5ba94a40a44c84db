"""The small values that the four modules hand to one another."""

from typing import NamedTuple, Protocol

from gcas.core.compiled import Floats
from gcas.core.state import State, States


class Situation(NamedTuple):
    """All that a predictor may know."""

    state: State
    """The latest sensed state."""
    history: States
    """The last ten sensed states, ending with that one. NaN where the sensors dropped out."""
    escape: str
    roll_direction: float
    """1 if the recovery would roll right, -1 if left, and 0 if it would pull through the vertical instead."""
    latency_s: float = 0.0
    noise_level: float = 0.0
    """0 for exact sensors, 1 for the noise of GPS-grade ones."""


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
    def predict(self, situation: Situation) -> Prediction: ...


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
    closing_m: float = 0.0
    """The clearance that one step onward would lose, if any."""
