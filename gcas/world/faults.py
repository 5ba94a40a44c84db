"""Timed faults, of which the system is never told."""

import math
from collections.abc import Sequence

from gcas.core.geometry import local_scales
from gcas.core.state import State
from gcas.core.units import MPS_PER_KT
from gcas.scenario.surprises import Fault

_FROZEN_FIELDS = {
    "altitude_freeze": ("altitude_msl_m",),
    "position_freeze": ("latitude_deg", "longitude_deg"),
    "airspeed_freeze": ("airspeed_kcas", "mach"),
}
_ROUNDING_S = 1e-6


def _is_active(fault: Fault, time_s: float) -> bool:
    return 0.0 <= time_s - fault.start_s + _ROUNDING_S < (fault.duration_s or math.inf)


def thrust_lost(faults: Sequence[Fault], time_s: float) -> float:
    """The share of the thrust that is lost at a time."""
    return 1.0 - math.prod(1.0 - (fault.share or 0.0) for fault in faults if _is_active(fault, time_s))


class SensorFaults:
    def __init__(self, faults: Sequence[Fault]) -> None:
        self._faults = [fault for fault in faults if fault.kind != "thrust_loss"]
        self._frozen: dict[int, dict[str, float]] = {}

    def __bool__(self) -> bool:
        return bool(self._faults)

    def applied(self, state: State, time_s: float) -> State:
        for index, fault in enumerate(self._faults):
            if not _is_active(fault, time_s) or math.isnan(state.altitude_msl_m):
                continue
            if fields := _FROZEN_FIELDS.get(fault.kind):
                state = state._replace(
                    **self._frozen.setdefault(index, {name: getattr(state, name) for name in fields})
                )
            else:
                state = _misread(state, fault, time_s - fault.start_s)
        return state


def _misread(state: State, fault: Fault, elapsed_s: float) -> State:
    if fault.kind.startswith("airspeed"):
        error_kcas = ((fault.size_mps or 0.0) + (fault.rate_mps2 or 0.0) * elapsed_s) / MPS_PER_KT
        airspeed_kcas = max(state.airspeed_kcas + error_kcas, 0.0)
        return state._replace(
            airspeed_kcas=airspeed_kcas, mach=state.mach * airspeed_kcas / max(state.airspeed_kcas, 1)
        )
    error_m = (fault.size_m or 0.0) + (fault.rate_mps or 0.0) * elapsed_s
    if fault.toward_deg is None:
        return state._replace(altitude_msl_m=state.altitude_msl_m + error_m)
    north_deg_per_m, east_deg_per_m, _ = local_scales(state.latitude_deg, state.altitude_msl_m)
    return state._replace(
        latitude_deg=state.latitude_deg + error_m * math.cos(math.radians(fault.toward_deg)) * north_deg_per_m,
        longitude_deg=state.longitude_deg + error_m * math.sin(math.radians(fault.toward_deg)) * east_deg_per_m,
    )
