"""Assembling the predictor, scanner and trigger that a scenario asks for."""

import math
from collections.abc import Callable
from typing import NamedTuple

from gcas.assessment.baselines import AltitudeFloor, TimeToImpact
from gcas.assessment.forecast_trigger import ForecastTrigger
from gcas.assessment.recovery_check import Allowances
from gcas.assessment.recovery_trigger import RecoveryTrigger
from gcas.assessment.verdict import Trigger
from gcas.flight.exchange import Corridor, Predictor
from gcas.flight.profile import Profile
from gcas.oracle import Oracle
from gcas.prediction.forecast import Forecast
from gcas.predictors import canonical_name, make_predictor, trained_model
from gcas.scanning import Scanner
from gcas.scenario.schema import DEFAULT_PREDICTOR, Scenario
from gcas.world.randomness import stream
from gcas.world.terrain import open_onboard_map
from gcas.world.world import World, reach_m

_ORACLE_LEAD_S = 0.3


class System(NamedTuple):
    predictor: Predictor
    scanner: Scanner
    trigger: Trigger


def assemble(scenario: Scenario, profile: Profile, world: World, flying_up: Callable[[], bool]) -> System:
    settings, sensors = scenario.gcas, world.sensors
    onboard = open_onboard_map(scenario.terrain, scenario.map, stream(scenario.seed, "map"))
    scanner = Scanner(onboard, reach_m(profile))
    horizontal_m = onboard.horizontal_error_m + sensors.horizontal_error_m
    allowances = Allowances(
        settings.minimum_clearance_m,
        onboard.vertical_error_m,
        sensors.vertical_error_m,
        horizontal_m,
        settings.bound_scale,
    )

    def near_trigger(corridor: Corridor) -> bool:
        lead_m = _ORACLE_LEAD_S * math.hypot(*world.state[3:6])
        return not flying_up() and scanner.scan(corridor).clearance_m < sum(allowances[:4]) + lead_m

    predictor: Predictor
    if canonical_name(settings.predictor) == "oracle":
        model = trained_model("oracle", scenario.aircraft.model, profile)
        as_trained = profile.recovery.load_factor_g == model.trained_for["load_factor_g"]
        screen = make_predictor(DEFAULT_PREDICTOR if as_trained else "kinematic", scenario.aircraft.model, profile)
        predictor = Oracle(world, profile, model, screen, near_trigger)
    else:
        predictor = make_predictor(settings.predictor, scenario.aircraft.model, profile)
    return System(predictor, scanner, make_trigger(scenario, profile, predictor, allowances))


def escapes_of(scenario: Scenario, profile: Profile) -> list[str]:
    """Those that the system may fly, in the profile's order."""
    return [name for name in profile.recovery.escapes if name in (scenario.gcas.escapes or [name])]


def make_trigger(scenario: Scenario, profile: Profile, predictor: Predictor, allowances: Allowances) -> Trigger:
    settings = scenario.gcas
    match settings.trigger:
        case "recovery":
            return RecoveryTrigger(predictor, escapes_of(scenario, profile), allowances, settings.warning_s)
        case "altitude-floor":
            return AltitudeFloor(settings.floor_m, settings.warning_s)
        case "time-to-impact":
            return TimeToImpact(settings.time_to_impact_s, settings.minimum_clearance_m, settings.warning_s)
        case "forecast":
            forecast = Forecast(scenario.aircraft.model, profile)
            return ForecastTrigger(
                forecast, settings.time_to_impact_s, settings.minimum_clearance_m, settings.warning_s
            )
