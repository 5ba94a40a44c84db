"""What a trigger sees and what it answers."""

import math
from typing import NamedTuple, Protocol

from gcas.core.exchange import Corridor, Prediction, Scan, Situation, WayOut
from gcas.core.geometry import Vector
from gcas.core.surface import Patch


class Buffer(NamedTuple):
    """The clearance that the trigger demands, item by item."""

    minimum_m: float
    prediction_m: float = 0.0
    map_m: float = 0.0
    navigation_m: float = 0.0
    timing_m: float = 0.0
    """The clearance that would be lost by waiting one more cycle, with the stick in the worst place."""

    @property
    def total_m(self) -> float:
        return sum(self)


class Verdict(NamedTuple):
    """One cycle's assessment. A trigger of your own need only give `fire` and `warning`."""

    fire: bool
    warning: bool
    """True from shortly before `fire`. A fly-up is not released while it is."""
    time_to_flyup_s: float = math.inf
    clearance_m: float = math.nan
    buffer: Buffer = Buffer(math.nan)
    way_out: WayOut | None = None
    """The recovery to fly. By default, the situation's."""
    prediction: Prediction | None = None
    corridor: Corridor | None = None
    scan: Scan | None = None
    valid: bool = True
    fallback: bool = False
    """Whether a predictor or a forecast was outside its range, so that something simpler stood in."""
    switch: bool = False
    """Whether a fly-up under way should change to `way_out`."""
    altitude_msl_m: float = math.nan
    """The sensed altitude, from which `prediction` starts."""


STAND_DOWN = Verdict(fire=False, warning=False, time_to_flyup_s=math.nan, valid=False)


class Ground(Protocol):
    """The scan, as a trigger uses it."""

    def scan(self, corridor: Corridor) -> Scan: ...

    def patch_at(self, latitude_deg: float, longitude_deg: float) -> Patch: ...

    def highest_m(self, latitude_deg: float, longitude_deg: float) -> float: ...

    def is_mapped(self, latitude_deg: float, longitude_deg: float, north_m: float, east_m: float) -> bool: ...

    def time_to_floor_s(
        self, corridor: Corridor, clearance_m: float, velocity_mps: Vector, floor_m: float, horizon_s: float
    ) -> float: ...


class Trigger(Protocol):
    """Decides when to warn and when to fly up."""

    def assess(self, situation: Situation, ground: Ground) -> Verdict:
        """Decide. It is called once a cycle while there is a sensed state.

        Args:
            situation: The sensed state, and whether a fly-up is under way.
            ground: The onboard map, over which it scans corridors.

        Returns:
            Whether to fly up, and whether to warn.
        """


class StoodDown:
    """The trigger of an aircraft that means to touch the ground."""

    def assess(self, situation: Situation, ground: Ground) -> Verdict:
        return STAND_DOWN
