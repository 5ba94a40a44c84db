"""Choosing where on a terrain a mission is flown, as its pilot would from a map."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gcas.core.atmosphere import true_airspeed_mps
from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.core.geometry import local_scales
from gcas.core.profile import Limits
from gcas.scenario.environment import WindSettings
from gcas.studies.encounter_starts import Draws
from gcas.studies.encounters import places
from gcas.studies.variation import between
from gcas.world.terrain import Terrain

_HEADINGS = 8
_USABLE_SHARE_OF_CEILING = 0.55
"""Over higher ground an aircraft has little climb left."""


class Briefing(NamedTuple):
    """All that a mission is planned from."""

    draws: Draws
    terrain: Terrain
    limits: Limits
    wind: WindSettings
    temperature_offset_c: float

    def usual_kcas(self, least_share: float, most_share: float) -> float:
        """An airspeed drawn from part of the aircraft's everyday range."""
        slowest, fastest = self.limits.usual_airspeeds_kcas
        return slowest + (fastest - slowest) * between(self.draws["airspeed"], least_share, most_share)

    def true_mps(self, airspeed_kcas: float, altitude_msl_m: ArrayLike) -> Floats:
        speed = np.vectorize(lambda altitude_m: true_airspeed_mps(airspeed_kcas, altitude_m, self.temperature_offset_c))
        return np.asarray(speed(altitude_msl_m))


class Sites(NamedTuple):
    """Starts and headings, one to a row, from which points are given as metres ahead and to the right."""

    briefing: Briefing
    latitude_deg: Floats
    longitude_deg: Floats
    heading_rad: Floats

    @classmethod
    def drawn(cls, briefing: Briefing, count: int) -> "Sites":
        """Several headings from each of `count` places."""
        positions = np.repeat(list(places(briefing.draws, briefing.terrain, count)), _HEADINGS, axis=0)
        turns = between(briefing.draws["heading"], 0, 1) + np.arange(len(positions)) * (1 + 1 / count) / _HEADINGS
        return cls(briefing, positions[:, :1], positions[:, 1:], math.tau * (turns[:, None] % 1))

    def positions(
        self, ahead_m: ArrayLike, right_m: ArrayLike = 0.0, blown_s: ArrayLike = 0.0
    ) -> tuple[Floats, Floats]:
        """The latitudes and longitudes of points, which the wind has carried along for `blown_s`."""
        wind, cosine, sine = self.briefing.wind, np.cos(self.heading_rad), np.sin(self.heading_rad)
        blown_m, from_rad = wind.speed_mps * np.asarray(blown_s), math.radians(wind.from_deg)
        north_m = cosine * ahead_m - sine * right_m - blown_m * math.cos(from_rad)
        east_m = sine * ahead_m + cosine * right_m - blown_m * math.sin(from_rad)
        scales = np.array([local_scales(latitude_deg, 0.0) for latitude_deg in self.latitude_deg.ravel().tolist()])
        longitudes_deg = (self.longitude_deg + east_m * scales[:, 1:2] + 180) % 360 - 180
        return self.latitude_deg + north_m * scales[:, :1], longitudes_deg

    def ground_m(self, ahead_m: ArrayLike, right_m: ArrayLike = 0.0, blown_s: ArrayLike = 0.0) -> Floats:
        """The heights under those points. NaN is off the map."""
        return self.briefing.terrain.heights_on(*self.positions(ahead_m, right_m, blown_s))

    def highest_m(self, ahead_m: ArrayLike, half_width_m: ArrayLike, blown_s: ArrayLike = 0.0) -> Floats:
        """The highest ground across a strip, at each distance along it."""
        across = (self.ground_m(ahead_m, side * np.asarray(half_width_m), blown_s) for side in (-1, 0, 1))
        return np.asarray(np.maximum.reduce(list(across)))

    def best(self, cost: Callable[["Sites"], Floats]) -> "Sites":
        """The one site of least cost in metres. One that leaves the map is ruled out, and a very high one is dear."""
        usable_m = _USABLE_SHARE_OF_CEILING * self.briefing.limits.max_altitude_msl_m
        costs_m = cost(self) + np.maximum(self.ground_m(0.0)[:, 0] - usable_m, 0.0)
        if np.isnan(costs_m).all():
            raise InputError('terrain: this mission does not fit on the map. Set terrain.beyond_edge = "mirror".')
        row = [np.nanargmin(costs_m)]
        return Sites(self.briefing, self.latitude_deg[row], self.longitude_deg[row], self.heading_rad[row])

    def waypoints(self, ahead_m: ArrayLike, right_m: ArrayLike = 0.0) -> list[dict[str, float]]:
        """Of the first site."""
        latitudes_deg, longitudes_deg = (degrees[0].tolist() for degrees in self.positions(ahead_m, right_m))
        return [
            {"latitude_deg": north, "longitude_deg": east}
            for north, east in zip(latitudes_deg, longitudes_deg, strict=True)
        ]

    def start(self, altitude_msl_m: float, airspeed_kcas: float, flight_path_deg: float = 0.0) -> dict[str, Any]:
        """The [start] table of the first site."""
        return {
            "latitude_deg": self.latitude_deg.item(0),
            "longitude_deg": self.longitude_deg.item(0),
            "altitude_agl_m": altitude_msl_m - self.ground_m(0.0).item(0),
            "airspeed_kcas": airspeed_kcas,
            "heading_deg": math.degrees(self.heading_rad.item(0)),
            "flight_path_deg": flight_path_deg,
            "bank_deg": 0.0,
        }
