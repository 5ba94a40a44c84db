"""What the system is told to allow for, whatever it predicts."""

import math
from typing import NamedTuple, Protocol

from gcas.core.exchange import SensorGrade
from gcas.core.surface import Patch
from gcas.scenario.schema import GcasSettings


class OnboardMap(Protocol):
    """A map, and what is told of its errors. The vertical error may be there throughout; the scatter is random."""

    vertical_error_m: float
    vertical_scatter_m: float
    horizontal_error_m: float

    def patch_at(self, latitude_deg: float, longitude_deg: float, reach_m: float) -> Patch: ...


class Allowances(NamedTuple):
    minimum_m: float
    map_m: float = 0.0
    navigation_m: float = 0.0
    horizontal_m: float = 0.0
    bound_scale: float = 1.0
    scatter_m: float = 0.0
    """The part of the map's and navigation's allowances that is for random error."""

    @property
    def fixed_m(self) -> float:
        return self.minimum_m + self.map_m + self.navigation_m


def allowances_for(settings: GcasSettings, onboard: OnboardMap, sensors: SensorGrade) -> Allowances:
    """Two random errors add in quadrature, and each is charged with its share of the variance."""
    scatter_m = math.hypot(onboard.vertical_scatter_m, sensors.vertical_scatter_m)
    map_m, navigation_m = (
        told.vertical_error_m + (told.vertical_scatter_m**2 / scatter_m if scatter_m else 0.0)
        for told in (onboard, sensors)
    )
    horizontal_m = onboard.horizontal_error_m + sensors.horizontal_error_m
    return Allowances(settings.minimum_clearance_m, map_m, navigation_m, horizontal_m, settings.bound_scale, scatter_m)
