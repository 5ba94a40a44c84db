"""From a study and an index to the scenarios that are flown."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from gcas.core.errors import InputError
from gcas.core.profile import load_profile
from gcas.core.settings import parse_table
from gcas.scenario.environment import AtmosphereSettings, WindSettings
from gcas.scenario.files import load_scenario
from gcas.scenario.overrides import apply_overrides
from gcas.scenario.schema import AircraftSettings, Scenario
from gcas.scenario.terrain import TerrainSettings
from gcas.studies.arm_names import STANDARD_TRIGGER, arm_keys, arm_name
from gcas.studies.encounter_starts import Draws
from gcas.studies.encounters import DRAWS, draw_encounter, draw_wind
from gcas.studies.kinds import AEROBATIC, Kind
from gcas.studies.mission_sites import Briefing
from gcas.studies.missions import MISSIONS
from gcas.studies.schema import Study
from gcas.world.terrain import open_terrain


class DrawnCase(NamedTuple):
    """One draw of everything that is random."""

    number: int
    kind: Kind | None
    seed: int
    """The scenario's, which makes the air, the sensor noise and the map error."""
    draws: dict[str, float]
    """A standard normal draw for each drawn key, and for each part of an encounter."""


class Arm(NamedTuple):
    """One predictor at one set of swept values. Every case is flown in every arm."""

    predictor: str
    swept: dict[str, Any]


def draw_case(study: Study, number: int) -> DrawnCase:
    """Each draw has a stream named after its key, so adding or reordering keys disturbs no other."""

    def stream(name: str) -> np.random.Generator:
        digest = hashlib.sha256(f"{study.seed} {number} {name}".encode()).digest()
        return np.random.default_rng(int.from_bytes(digest[:16]))

    draws = {key: stream(key).standard_normal() for key in sorted(study.drawn)}
    if study.encounters:
        draws |= zip(DRAWS, stream("encounter").standard_normal(len(DRAWS)).tolist(), strict=True)
    kinds = flown_kinds(study)
    kind = kinds[number % len(kinds)] if kinds else None
    # Small enough to pass through a spreadsheet or JSON unchanged.
    return DrawnCase(number, kind, int(stream("scenario seed").integers(10**15)), draws)


def flown_kinds(study: Study) -> Sequence[Kind]:
    """Those of the study's kinds that its aircraft can fly. If it names no aircraft, each mission brings its own."""
    assert not isinstance(study.scenario, str), "load_study reads the scenario in"
    if not study.encounters:
        return ()
    aircraft = _aircraft(study.scenario or {}, study.set)
    profile, is_named = load_profile(aircraft.model), "model" in aircraft.model_fields_set

    def can_fly(kind: Kind) -> bool:
        if kind in MISSIONS:
            return not is_named or MISSIONS[kind].suits(profile)
        return profile.limits.aerobatic or kind not in AEROBATIC

    if not (kinds := list(filter(can_fly, study.encounters))):
        names = ", ".join(study.encounters)
        raise InputError(f"encounters: the {profile.title} cannot fly {names}. Name other kinds or another aircraft.")
    return kinds


def arms_of(study: Study) -> list[Arm]:
    sweeps = study.sweeps
    combinations = zip(*sweeps.values(), strict=True) if study.sweep_together and sweeps else product(*sweeps.values())
    unnamed = Arm("", {key: values[0] for key, values in sweeps.items() if not key.startswith("gcas.")})
    predictors = study.predictors or [arm_name(scenario_of(study, _middle_case(study), unnamed), study.vary)]
    return [Arm(name, dict(zip(sweeps, values, strict=True))) for values in combinations for name in predictors]


def drawn_values(study: Study, case: DrawnCase) -> dict[str, Any]:
    return {key: variation.value(case.draws[key]) for key, variation in study.drawn.items()}


def scenario_of(study: Study, case: DrawnCase, arm: Arm) -> Scenario:
    """The scenario's own keys, under the encounter's, under [set], under the predictor's, under [vary]."""
    assert not isinstance(study.scenario, str), "load_study reads the scenario in"
    table = {"title": study.title, "pilot": [{"fly": "hold"}]} | (study.scenario or {}) | {"seed": case.seed}
    layers = [study.set, _arm_layer(study, arm, table), drawn_values(study, case) | arm.swept]
    if case.kind:
        layers.insert(0, _drawn_flight(case.kind, case.draws, table, layers))
    for layer in filter(None, layers):
        table = apply_overrides(table, layer)
    return load_scenario(table)


def landmark_scenarios(study: Study) -> Iterator[Scenario]:
    """The middle case with each predictor and aircraft, and with each varied key in turn at each of its landmarks."""
    middle, arms = _middle_case(study), arms_of(study)
    for arm in arms:
        yield scenario_of(study, middle, arm)
    for kind in {MISSIONS[kind].aircraft: kind for kind in flown_kinds(study) if kind in MISSIONS}.values():
        yield from (scenario_of(study, middle._replace(kind=kind), arm) for arm in arms)
    for key, variation in study.drawn.items():
        for value in variation.landmarks:
            yield scenario_of(study, middle, arms[0]._replace(swept=arms[0].swept | {key: value}))


def check_values(study: Study, origin: str) -> None:
    """Refuse a misspelt key or an impossible value now, rather than in every row."""
    try:
        for _ in landmark_scenarios(study):
            pass
    except InputError as error:
        raise InputError(f"{origin}: {str(error).removeprefix('scenario: ')}") from None


def _drawn_flight(kind: Kind, draws: Draws, table: dict[str, Any], layers: list[dict[str, Any]]) -> dict[str, Any]:
    """An encounter takes the air as it comes. A mission's pilot plans for the wind and temperature of the day."""
    terrain = open_terrain(parse_table(TerrainSettings, _section("terrain", table, *layers), "terrain"))
    aircraft = _aircraft(table, *layers)
    if kind not in MISSIONS:
        return draw_encounter(kind, draws, terrain, load_profile(aircraft.model))
    mission = MISSIONS[kind]
    model = aircraft.model if "model" in aircraft.model_fields_set else mission.aircraft
    keys = {"aircraft.model": model} | draw_wind(draws, mission.strongest_wind_kt, mission.turbulence)
    wind = parse_table(WindSettings, _section("wind", table, keys, *layers), "wind")
    day = parse_table(AtmosphereSettings, _section("atmosphere", table, *layers), "atmosphere")
    return keys | mission.plan(Briefing(draws, terrain, load_profile(model).limits, wind, day.temperature_offset_c))


def _arm_layer(study: Study, arm: Arm, table: dict[str, Any]) -> dict[str, str]:
    if not (study.predictors and arm.predictor):
        return {}
    system = _section("gcas", table, study.set)
    trigger = system.get("trigger", STANDARD_TRIGGER) if isinstance(system, dict) else STANDARD_TRIGGER
    return arm_keys(arm.predictor, str(trigger), study.predictors)


def _section(name: str, table: dict[str, Any], *layers: dict[str, Any]) -> Any:
    table = {name: table.get(name, {})}
    for layer in layers:
        table = apply_overrides(table, {key: value for key, value in layer.items() if key.split(".")[0] == name})
    return table[name]


def _aircraft(table: dict[str, Any], *layers: dict[str, Any]) -> AircraftSettings:
    return parse_table(AircraftSettings, _section("aircraft", table, *layers), "aircraft")


def _middle_case(study: Study) -> DrawnCase:
    first = draw_case(study, 0)
    return first._replace(draws=dict.fromkeys(first.draws, 0.0))
