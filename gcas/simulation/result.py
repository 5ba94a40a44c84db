"""The result of one run."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.profile import load_profile
from gcas.core.state import CONTROLS_PER_CYCLE, CYCLE_S, CYCLES_PER_S, State
from gcas.scenario.schema import Scenario
from gcas.simulation.record import Cycle
from gcas.simulation.tabulated import Tabulated
from gcas.system.flyups import FlyUp
from gcas.system.prediction.catalogue import canonical_name
from gcas.world.randomness import GivenDraws

FORMAT = 1
_REST_OF_STATE = (
    "alpha_rate_radps", "axial_g", "elevator", "aileron", "thrust_n", "mass_kg", "mean_wind_north_mps",
    "mean_wind_east_mps", "turbulence_mps", "temperature_offset_c",
)  # fmt: skip
_AIR_KEYS = {"from_deg", "speed_mps", "turbulence", "follows_terrain"}


class Provenance(NamedTuple):
    """What a run was flown with, beyond its scenario."""

    draws: GivenDraws
    """Those that were used before the seed's."""
    pilot: str | None = None
    """The name of a pilot that took the place of the script."""
    trigger: str | None = None
    """The name of a trigger that took the place of the scenario's."""
    stepped: int = 0
    """For how many cycles the caller gave the controls."""
    calibrated: bool = False
    """Whether the predictor's bound was measured."""


@dataclass(frozen=True, eq=False, repr=False)
class FlownRun(Tabulated):
    scenario: Scenario
    cycles: list[Cycle]
    """One for each cycle, and a last for the instant at which the run ended."""
    flyups: list[FlyUp]
    peak_load_factor_g: float
    provenance: Provenance
    controls: Sequence[Sequence[float]] = ()
    """Those flown in each control period, by whoever had the aircraft."""

    @property
    def stand_ins(self) -> tuple[str, ...]:
        """Which of "pilot" and "trigger" the caller gave in place of the scenario's."""
        given = self.provenance
        has_pilot = given.stepped or given.pilot not in (None, "recorded")
        return tuple(part for part, stands_in in (("pilot", has_pilot), ("trigger", given.trigger)) if stands_in)

    @property
    def stick_inputs(self) -> Floats | None:
        """The rows of a stick file that repeats the run, if a pilot written in Python flew any of it."""
        own_entries = any(part.kind == "pilot" for part in self.scenario.own_parts)
        if not (self.controls and (self.provenance.pilot or self.provenance.stepped or own_entries)):
            return None
        by_cycle = [(cycle.override, cycle.flying_up) for cycle in self.cycles]
        overrides, flying_up = np.repeat(by_cycle, CONTROLS_PER_CYCLE, axis=0)[: len(self.controls)].T
        # Through a fly-up the stick stays where the pilot left it. Otherwise the file would recover by itself.
        last_piloted = np.maximum.accumulate(np.where(flying_up, 0, np.arange(1, len(flying_up) + 1)))
        held = np.array([self.cycles[0].state.controls, *self.controls])[last_piloted]
        return np.asarray(np.nan_to_num(np.column_stack([held, overrides])))

    @cached_property
    def summary(self) -> dict[str, Any]:
        """As summary.json."""
        last, scenario, settings, given = self.cycles[-1], self.scenario, self.scenario.gcas, self.provenance
        trigger, piloted = (
            given.trigger or settings.trigger,
            [cycle for cycle in self.cycles[:-1] if not cycle.flying_up],
        )
        predicts = trigger == "recovery" and not given.trigger
        script = [given.pilot] if given.pilot else [entry.fly for entry in scenario.pilot]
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
            "predictor": canonical_name(settings.predictor) if predicts else None,
            "trigger": trigger,
            "recovery": settings.recovery,
            "allowed_escapes": list(settings.applied_to(load_profile(scenario.aircraft.model)).recovery.escapes),
            "pilots": script * (not 0 < given.stepped == len(piloted)) + ["Simulation.step"] * bool(given.stepped),
            "bound_scale": settings.bound_scale if predicts else None,
            "calibrated": given.calibrated if predicts else None,
            "flyups": [_flyup_summary(flyup) for flyup in self.flyups],
            "first_warning_s": next((cycle.time_s for cycle in self.cycles if cycle.verdict.warning), None),
            "warning_share": sum(bool(cycle.verdict.warning) for cycle in piloted) / max(len(piloted), 1),
            "coasted_s": sum(cycle.coasting for cycle in self.cycles) / CYCLES_PER_S,
            "height_disagreements": list(_disagreements(self.cycles[:-1])),
            "air": scenario.wind.model_dump(include=_AIR_KEYS) | scenario.atmosphere.model_dump(),
            "mismatch": scenario.mismatch.model_dump(),
            "faults": [fault.model_dump(exclude_none=True) for fault in scenario.faults],
            "fallback_share": sum(verdict.fallback for verdict in verdicts) / max(len(scans), 1),
            "stood_down_s": sum(not verdict.valid for verdict in verdicts) / CYCLES_PER_S,
            "gear_down": self.scenario.aircraft.gear_down,
            "uncovered_s": sum(scan.uncovered for scan in scans) / CYCLES_PER_S,
            "void_s": sum(_depends_on_void(cycle) for cycle in self.cycles[:-1]) / CYCLES_PER_S,
        }

    @cached_property
    def columns(self) -> dict[str, Floats]:
        """The trajectory as plain arrays, which spares the import of pandas."""
        every: Any = Cycle._make(zip(*self.cycles, strict=True))
        state: Any = State._make(np.array(every.state).T)
        verdicts, ways = (
            every.verdict,
            [way or verdict.way_out for way, verdict in zip(every.way_out, every.verdict, strict=True)],
        )
        terrain_m = np.array([contact.terrain_msl_m for contact in every.contact])
        wind_mps = state.mean_wind_north_mps + state.gust_north_mps, state.mean_wind_east_mps + state.gust_east_mps
        air_mps = np.array([state.north_mps, state.east_mps, state.down_mps]) - [*wind_mps, state.gust_down_mps]
        escapes = {
            name: index for index, name in enumerate(load_profile(self.scenario.aircraft.model).recovery.escapes)
        }
        columns = {
            "time_s": every.time_s,
            "latitude_deg": state.latitude_deg,
            "longitude_deg": state.longitude_deg,
            "altitude_msl_m": state.altitude_msl_m,
            "clearance_m": state.altitude_msl_m - terrain_m,
            "airspeed_kcas": state.airspeed_kcas,
            "load_factor_g": state.load_factor_g,
            "flyup_active": [int(way is not None) for way in every.way_out],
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
            "escape": [escapes.get(way.escape, math.nan) if way else math.nan for way in ways],
            "roll_direction": [way.roll_direction if way else math.nan for way in ways],
            "recovery_load_factor_g": [way.load_factor_g if way else math.nan for way in ways],
            "fallback": [int(verdict.fallback) for verdict in verdicts],
            "coasting": np.array(every.coasting, int),
            "height_doubt_m": every.height_doubt_m,
            "beta_deg": np.degrees(state.beta_rad),
            **{name: getattr(state, name) for name in _REST_OF_STATE},
        }
        return {name: np.asarray(values) for name, values in columns.items()}


def _disagreements(cycles: Sequence[Cycle]) -> Iterator[dict[str, Any]]:
    for found_by, group in groupby(cycles, lambda cycle: cycle.disagreement and cycle.disagreement[0]):
        if found_by:
            during = list(group)
            yield {
                "start_s": during[0].time_s,
                "end_s": round(during[-1].time_s + CYCLE_S, 6),
                "size_m": max((cycle.disagreement[1] for cycle in during if cycle.disagreement), key=abs),
                "found_by": found_by,
            }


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
        **flyup.situation.way_out._asdict(),
        "switches": [{"time_s": time_s, **way_out._asdict()} for time_s, way_out in flyup.switches],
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
