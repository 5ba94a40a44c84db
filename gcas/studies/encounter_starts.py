"""How each kind of encounter begins."""

from collections.abc import Mapping
from typing import NamedTuple

from gcas.core.profile import Limits
from gcas.core.units import M_PER_FT
from gcas.studies.kinds import Kind
from gcas.studies.variation import between

Draws = Mapping[str, float]
Range = tuple[float, float]


class Start(NamedTuple):
    height_m: float
    airspeed_kcas: float
    flight_path_deg: float
    bank_deg: float


class _Ranges(NamedTuple):
    """A fighter's."""

    heights_ft: Range = (500, 4000)
    paths_deg: Range = (0, 0)
    banks_deg: Range = (0, 0)


_RANGES: dict[Kind, _Ranges] = {
    "steep_dive": _Ranges((5000, 12000), (-70, -20), (-180, 180)),
    "shallow_descent": _Ranges((1300, 5000), (-20, -5), (-90, 90)),
    "rising_ground": _Ranges((500, 1600), (-3, 0)),
    "sustained_roll": _Ranges((1500, 8000), (-20, 10), (-180, 180)),
    "hard_push": _Ranges((1500, 7000), (-10, 15), (-45, 45)),
    "split_s": _Ranges((3000, 10000)),
    "slow_start": _Ranges((1500, 6000), (-40, 60), (-180, 180)),
    "high_start": _Ranges((15000, 30000), (-89, -40), (-180, 180)),
    "already_recovering": _Ranges((5000, 10000), (-60, -15)),
    "random_stick": _Ranges((1000, 5000)),
}
_LOWEST_START_FT = 500
_FIGHTER_AIRSPEED_SUM_KCAS = 300 + 520
# An aircraft that is not aerobatic takes these shares of a fighter's steep paths, and of its banks.
_STEEP_DEG, _GENTLE_SHARE, _GENTLE_BANK_SHARE = 20, 0.5, 2 / 3
_SLOWEST_SHARE_OF_LIMIT = 1.05


def start_of(kind: Kind, draws: Draws, limits: Limits) -> Start:
    """Before the ceiling and the Mach limit are allowed for."""
    heights_ft, paths_deg, banks_deg = _RANGES.get(kind, _Ranges())
    airspeeds_kcas = limits.usual_airspeeds_kcas
    # A slower aircraft begins as much nearer to the lowest start, so that it meets the ground as soon.
    pace = min(sum(airspeeds_kcas) / _FIGHTER_AIRSPEED_SUM_KCAS, 1.0)
    paced_ft = (_LOWEST_START_FT + pace * (height_ft - _LOWEST_START_FT) for height_ft in heights_ft)
    if kind == "slow_start":
        airspeeds_kcas = min(_SLOWEST_SHARE_OF_LIMIT * limits.min_airspeed_kcas, airspeeds_kcas[0]), airspeeds_kcas[0]
    steepness = 1.0 if limits.aerobatic or max(map(abs, paths_deg)) <= _STEEP_DEG else _GENTLE_SHARE
    return Start(
        between(draws["height"], *paced_ft) * M_PER_FT,
        between(draws["airspeed"], *airspeeds_kcas),
        steepness * between(draws["path"], *paths_deg),
        leaning(limits) * between(draws["bank"], *banks_deg),
    )


def leaning(limits: Limits) -> float:
    """The share of a fighter's bank that this aircraft is given."""
    return 1.0 if limits.aerobatic else _GENTLE_BANK_SHARE
