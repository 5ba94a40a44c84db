"""The result of one run."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.state import CYCLES_PER_S, State
from gcas.scenario.schema import Scenario
from gcas.simulation.record import Cycle, FlyUp
from gcas.simulation.tabulated import Tabulated
from gcas.system.prediction.catalogue import canonical_name

FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False)
class Result(Tabulated):
    scenario: Scenario
    cycles: list[Cycle]
    """One for each cycle, and a last for the instant at which the run ended."""
    flyups: list[FlyUp]
    peak_load_factor_g: float
    wind_draws: Floats | None = None
    """Those that the caller gave in place of the scenario's."""
    stand_ins: tuple[str, ...] = ()
    """Which of "pilot" and "trigger" the caller gave in place of the scenario's."""

    @cached_property
    def summary(self) -> dict[str, Any]:
        """As summary.json."""
        last, settings = self.cycles[-1], self.scenario.gcas
        verdicts = [cycle.verdict for cycle in self.cycles[:-1]]
        scans = [verdict.scan for verdict in verdicts if verdict.scan]
        return {
            "format": FORMAT,
            "title": self.scenario.title,
            "outcome": last.contact.outcome.value,
            "end_s": last.time_s,
            "min_clearance_m": _number(min(cycle.contact.least_clearance_m for cycle in self.cycles)),
            "peak_load_factor_g": self.peak_load_factor_g,
            "enabled": settings.enabled,
            "predictor": canonical_name(settings.predictor),
            "trigger": settings.trigger,
            "flyups": [_flyup_summary(flyup) for flyup in self.flyups],
            "first_warning_s": next((cycle.time_s for cycle in self.cycles if cycle.verdict.warning), None),
            "fallback_share": sum(verdict.fallback for verdict in verdicts) / max(len(scans), 1),
            "stood_down_s": sum(not verdict.valid for verdict in verdicts) / CYCLES_PER_S,
            "gear_down": self.scenario.aircraft.gear_down,
            "uncovered_s": sum(scan.uncovered for scan in scans) / CYCLES_PER_S,
            "void_s": sum(_depends_on_void(cycle) for cycle in self.cycles[:-1]) / CYCLES_PER_S,
        }

    @cached_property
    def columns(self) -> dict[str, Floats]:
        """The trajectory as plain arrays, which spares the import of pandas."""
        times_s, states, contacts, verdicts, flying_up = zip(*self.cycles, strict=True)
        state = State._make(np.array(states).T)
        terrain_m = np.array([contact.terrain_msl_m for contact in contacts])
        wind_mps = np.array(state[-5:-3]) + state[-3:-1]
        air_mps = np.array(state[3:6]) - [*wind_mps, state.gust_down_mps]
        columns = {
            "time_s": times_s,
            "latitude_deg": state.latitude_deg,
            "longitude_deg": state.longitude_deg,
            "altitude_msl_m": state.altitude_msl_m,
            "clearance_m": state.altitude_msl_m - terrain_m,
            "airspeed_kcas": state.airspeed_kcas,
            "load_factor_g": state.load_factor_g,
            "flyup_active": np.array(flying_up, int),
            "warning": [int(verdict.warning) for verdict in verdicts],
            "stood_down": [int(not verdict.valid) for verdict in verdicts],
            "time_to_flyup_s": _finite([verdict.time_to_flyup_s for verdict in verdicts]),
            "predicted_clearance_m": _finite([verdict.clearance_m for verdict in verdicts]),
            "buffer_m": _finite([verdict.buffer.total_m for verdict in verdicts]),
            "terrain_msl_m": terrain_m,
            "heading_deg": np.degrees(state.heading_rad),
            "pitch_deg": np.degrees(state.pitch_rad),
            "bank_deg": np.degrees(state.bank_rad),
            "flight_path_deg": np.degrees(np.arctan2(-air_mps[2], np.hypot(*air_mps[:2]))),
            "alpha_deg": np.degrees(state.alpha_rad),
            "true_airspeed_mps": np.linalg.norm(air_mps, axis=0),
            **{name: getattr(state, name) for name in ("mach", "north_mps", "east_mps", "down_mps")},
            "wind_north_mps": wind_mps[0],
            "wind_east_mps": wind_mps[1],
            "wind_down_mps": state.gust_down_mps,
            **{name: getattr(state, name) for name in ("pitch_stick", "roll_stick", "throttle")},
        }
        return {name: np.asarray(values) for name, values in columns.items()}


def _depends_on_void(cycle: Cycle) -> bool:
    return cycle.contact.over_void or bool(cycle.verdict.scan and cycle.verdict.scan.on_void)


def _flyup_summary(flyup: FlyUp) -> dict[str, Any]:
    verdict = flyup.verdict
    return {
        "start_s": flyup.start_s,
        "end_s": flyup.end_s,
        "predicted_lowest_msl_m": _number(flyup.predicted_lowest_msl_m),
        "cause": flyup.cause,
        "ended_by": flyup.ended_by,
        "escape": flyup.situation.escape,
        "switches": [{"time_s": time_s, "escape": escape} for time_s, escape in flyup.switches],
        "predicted_clearance_m": _number(verdict.clearance_m),
        "buffer_m": _number(verdict.buffer.total_m),
        "buffer": {item: _number(size_m) for item, size_m in verdict.buffer._asdict().items()},
        "fallback": bool(flyup.prediction and flyup.prediction.fallback),
        "on_void": bool(verdict.scan and verdict.scan.on_void),
    }


def _number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _finite(values: list[float]) -> Any:
    return np.where(np.isfinite(values), values, np.nan)
