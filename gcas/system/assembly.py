"""Assembling the predictor, scanner and trigger that a scenario asks for."""

import math
from typing import NamedTuple

from gcas.core.exchange import Corridor, Predictor
from gcas.core.profile import Profile
from gcas.scenario.schema import DEFAULT_PREDICTOR, GcasSettings, Scenario
from gcas.simulation.oracle import Oracle
from gcas.system.assessment.baselines import AltitudeFloor, TimeToImpact
from gcas.system.assessment.forecast_trigger import ForecastTrigger
from gcas.system.assessment.headroom import Headroom
from gcas.system.assessment.recovery_check import Allowances
from gcas.system.assessment.recovery_trigger import RecoveryTrigger
from gcas.system.assessment.verdict import StoodDown, Trigger
from gcas.system.coupling.handover import Handover
from gcas.system.prediction.catalogue import canonical_name, make_predictor, trained_model, usual_bound_scale
from gcas.system.prediction.forecast import Forecast
from gcas.system.prediction.plugin import CheckedPredictor
from gcas.system.scanning import Scanner
from gcas.world.randomness import stream
from gcas.world.sensors import Sensors
from gcas.world.terrain import OnboardMap, open_onboard_map
from gcas.world.world import World, reach_m

_ORACLE_LEAD_S = 0.3


class System(NamedTuple):
    predictor: Predictor
    scanner: Scanner
    trigger: Trigger


def assemble(scenario: Scenario, profile: Profile, world: World, handover: Handover, trigger: Trigger | None) -> System:
    """A trigger that is given takes the place of the scenario's."""
    settings = scenario.gcas
    onboard = open_onboard_map(scenario.terrain, scenario.map, stream(scenario.seed, "map"))
    scanner = Scanner(onboard, reach_m(profile))
    allowances = _allowances(settings, onboard, world.sensors)

    def near_trigger(corridor: Corridor) -> bool:
        lead_m = _ORACLE_LEAD_S * math.hypot(*world.state[3:6])
        near_m = allowances.fixed_m + allowances.horizontal_m + lead_m
        return not handover.autopilot and scanner.scan(corridor).clearance_m < near_m

    predictor: Predictor
    if canonical_name(settings.predictor) == "oracle":
        model = trained_model("oracle", scenario.aircraft.model, profile)
        as_trained = profile.recovery.load_factor_g == model.trained_for["load_factor_g"]
        screen = make_predictor(DEFAULT_PREDICTOR if as_trained else "kinematic", scenario.aircraft.model, profile)
        predictor = Oracle(world, profile, model, screen, near_trigger)
    else:
        predictor = make_predictor(settings.predictor, scenario.aircraft.model, profile)
    bound_scale = usual_bound_scale(predictor) if settings.bound_scale is None else settings.bound_scale
    allowances = allowances._replace(bound_scale=bound_scale, least_kcas=profile.limits.min_airspeed_kcas)
    if scenario.aircraft.gear_down:
        trigger = StoodDown()
    return System(predictor, scanner, trigger or _trigger(scenario, profile, predictor, allowances))


def _allowances(settings: GcasSettings, onboard: OnboardMap, sensors: Sensors) -> Allowances:
    """Two random errors add in quadrature, and each is charged with its share of the variance."""
    scatter_m = math.hypot(onboard.vertical_scatter_m, sensors.vertical_scatter_m)
    map_m, navigation_m = (
        told.vertical_error_m + (told.vertical_scatter_m**2 / scatter_m if scatter_m else 0.0)
        for told in (onboard, sensors)
    )
    horizontal_m = onboard.horizontal_error_m + sensors.horizontal_error_m
    return Allowances(settings.minimum_clearance_m, map_m, navigation_m, horizontal_m, scatter_m=scatter_m)


def escapes_of(scenario: Scenario, profile: Profile) -> list[str]:
    """Those that the system may fly, in the profile's order."""
    return [name for name in profile.recovery.escapes if name in (scenario.gcas.escapes or [name])]


def _trigger(scenario: Scenario, profile: Profile, predictor: Predictor, allowances: Allowances) -> Trigger:
    settings = scenario.gcas
    match settings.trigger:
        case "recovery":
            # A commanded fly-up is recorded with its prediction, and a user's predictor is taken at its word.
            skips = settings.skip_when_high and settings.command_flyup_at_s is None
            plugged_in = isinstance(predictor, CheckedPredictor)
            headroom = None if plugged_in else Headroom(profile, allowances, settings.warning_s, skips)
            return RecoveryTrigger(predictor, escapes_of(scenario, profile), allowances, settings.warning_s, headroom)
        case "altitude-floor":
            return AltitudeFloor(settings.floor_m, settings.warning_s)
        case "time-to-impact":
            return TimeToImpact(settings.time_to_impact_s, settings.minimum_clearance_m, settings.warning_s)
        case "forecast":
            forecast = Forecast(scenario.aircraft.model, profile)
            return ForecastTrigger(
                forecast, settings.time_to_impact_s, settings.minimum_clearance_m, settings.warning_s
            )
