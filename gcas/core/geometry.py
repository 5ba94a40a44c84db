"""Vectors in north-east-down axes, and short distances on the WGS 84 ellipsoid."""

import math

from gcas.core.compiled import inlined, kernel
from gcas.core.state import State

Vector = tuple[float, float, float]
Axes = tuple[float, Vector, Vector, Vector]
"""The speed through the mean wind, then unit vectors along the path, the lift and the right wing."""

_EQUATOR_RADIUS_M = 6378137.0
_ECCENTRICITY_SQUARED = 6.69437999014e-3


@inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def combine(a: Vector, a_share: float, b: Vector, b_share: float) -> Vector:
    return a[0] * a_share + b[0] * b_share, a[1] * a_share + b[1] * b_share, a[2] * a_share + b[2] * b_share


@inlined
def unit(a: Vector) -> Vector:
    share = 1.0 / max(math.sqrt(dot(a, a)), 1e-12)
    return a[0] * share, a[1] * share, a[2] * share


@inlined
def clip(value: float, lowest: float, highest: float) -> float:
    return lowest if value < lowest else highest if value > highest else value


@inlined
def wrap_rad(angle_rad: float) -> float:
    return angle_rad if -math.pi <= angle_rad < math.pi else (angle_rad + math.pi) % math.tau - math.pi


@kernel
def body_up(bank_rad: float, pitch_rad: float, heading_rad: float) -> Vector:
    """The direction out of the canopy. Unlike the Euler angles, it is smooth through the vertical."""
    lean = math.cos(bank_rad) * math.sin(pitch_rad)
    sin_bank, sin_heading, cos_heading = math.sin(bank_rad), math.sin(heading_rad), math.cos(heading_rad)
    return (
        -lean * cos_heading - sin_bank * sin_heading,
        -lean * sin_heading + sin_bank * cos_heading,
        -math.cos(bank_rad) * math.cos(pitch_rad),
    )


@kernel
def path_axes(
    north_mps: float, east_mps: float, down_mps: float, bank_rad: float, pitch_rad: float, heading_rad: float
) -> Axes:
    velocity_mps = (north_mps, east_mps, down_mps)
    path = unit(velocity_mps)
    wing = unit(cross(path, body_up(bank_rad, pitch_rad, heading_rad)))
    return dot(velocity_mps, path), path, cross(wing, path), wing


@inlined
def axes_of(state: State) -> Axes:
    return path_axes(
        state.north_mps - state.mean_wind_north_mps,
        state.east_mps - state.mean_wind_east_mps,
        state.down_mps,
        state.bank_rad,
        state.pitch_rad,
        state.heading_rad,
    )


@inlined
def roll_error_rad(lift: Vector, wing: Vector, bank_rad: float) -> float:
    """The short way round to a bank angle, positive to the right."""
    return wrap_rad(bank_rad - math.atan2(wing[2], -lift[2]))


@inlined
def climb_rad(path: Vector) -> float:
    return math.asin(clip(-path[2], -1.0, 1.0))


@inlined
def euler_angles_rad(nose: Vector, wing: Vector) -> Vector:
    """The bank, pitch and heading of a body with these axes."""
    belly = cross(nose, wing)
    return math.atan2(wing[2], belly[2]), climb_rad(nose), math.atan2(nose[1], nose[0])


@inlined
def bank_relevance(path: Vector) -> float:
    """1 where bank is well defined, fading to 0 near the vertical, where any direction of pull will do."""
    return clip((math.sqrt(path[0] * path[0] + path[1] * path[1]) - 0.05) / 0.15, 0.0, 1.0)


@kernel
def local_scales(latitude_deg: float, altitude_msl_m: float) -> Vector:
    """Degrees of latitude a metre, degrees of longitude a metre, and the convergence of the meridians a metre."""
    sine, cosine = math.sin(math.radians(latitude_deg)), math.cos(math.radians(latitude_deg))
    flattening = 1.0 - _ECCENTRICITY_SQUARED * sine * sine
    east_radius_m = _EQUATOR_RADIUS_M / math.sqrt(flattening)
    north_radius_m = east_radius_m * (1.0 - _ECCENTRICITY_SQUARED) / flattening
    return (
        math.degrees(1.0 / (north_radius_m + altitude_msl_m)),
        math.degrees(1.0 / ((east_radius_m + altitude_msl_m) * cosine)),
        sine / cosine / east_radius_m,
    )


@kernel
def offset_to_degrees(scales: Vector, north_m: float, east_m: float) -> tuple[float, float]:
    """The change of latitude and longitude to a point of the local plane, right to second order."""
    return (north_m - 0.5 * scales[2] * east_m * east_m) * scales[0], east_m * (1.0 + scales[2] * north_m) * scales[1]


@kernel
def degrees_to_offset(scales: Vector, north_deg: float, east_deg: float) -> tuple[float, float]:
    """The inverse of offset_to_degrees."""
    north_m = north_deg / scales[0]
    east_m = math.degrees(wrap_rad(math.radians(east_deg))) / scales[1] / (1.0 + scales[2] * north_m)
    return north_m + 0.5 * scales[2] * east_m * east_m, east_m
