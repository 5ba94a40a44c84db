"""What made a way out look open when it was not: the map, the sensors or the prediction."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.exchange import Corridor, Prediction
from gcas.core.profile import load_profile
from gcas.core.state import CYCLE_S, State, cycle_at, state_of, states_of
from gcas.simulation.causes import Cause
from gcas.simulation.record import Cycle
from gcas.simulation.result import FlownRun
from gcas.simulation.rollout import offsets_m
from gcas.system.scanning import Scanner
from gcas.world.contact import Contact
from gcas.world.faults import thrust_lost
from gcas.world.randomness import stream
from gcas.world.sensors import Sensors, grade_of
from gcas.world.terrain import open_onboard_map

_MISREAD_SHARE_OF_AIRSPEED = 0.05


class Passage(NamedTuple):
    """One cycle of a flown way out."""

    state: State
    contact: Contact


def what_misled(result: FlownRun, cycle: int, flown: Sequence[Passage]) -> Cause:
    """The error that most exceeded its allowance, where a way out flown from some cycle came closest to the ground."""
    scenario, found = result.scenario, result.cycles[cycle]
    verdict, buffer = found.verdict, found.verdict.buffer
    closest = 1 + int(np.argmin([passage.contact.least_clearance_m for passage in flown[1:]]))
    state, contact = flown[closest]
    reading, truth = _reading(result, cycle)
    onboard = open_onboard_map(scenario.terrain, scenario.map, stream(scenario.seed, "map"))
    profile = load_profile(scenario.aircraft.model)
    scanner = Scanner(onboard, profile.reach_m)

    def shown_m(offset_m: Floats, half_width_m: float) -> float:
        """The clearance that the map shows for that point, displaced."""
        point_m = np.array([*offset_m[:2], state.altitude_msl_m + offset_m[2], half_width_m])
        corridor = Corridor(state.latitude_deg, state.longitude_deg, np.array([point_m, point_m + 0.01]))
        return scanner.scan(corridor).clearance_m

    true_m, mapped_m = state.altitude_msl_m - contact.terrain_msl_m, shown_m(np.zeros(3), onboard.horizontal_error_m)
    if mapped_m == np.inf:
        return Cause.MAP
    width_m = onboard.horizontal_error_m + grade_of(scenario.sensors).horizontal_error_m
    sensed_m = shown_m(_position_error_m(found, reading, truth), width_m)
    excess_m = {
        Cause.PREDICTION_ERROR: verdict.clearance_m - buffer.prediction_m - sensed_m,
        Cause.MAP: mapped_m - true_m - buffer.map_m,
        Cause.SENSOR: sensed_m - mapped_m - buffer.navigation_m,
    }
    if (cause := max(excess_m, key=excess_m.__getitem__)) is not Cause.PREDICTION_ERROR and excess_m[cause] > 1.0:
        return cause
    if thrust_lost(scenario.faults, (cycle + closest) * CYCLE_S):
        return Cause.THRUST_LOSS
    if found.coasting or abs(reading.airspeed_kcas / truth.airspeed_kcas - 1) > _MISREAD_SHARE_OF_AIRSPEED:
        return Cause.SENSOR
    prediction = verdict.prediction
    look_ahead_s = profile.recovery.look_ahead_s if prediction is None else prediction.times_s[-1]
    if closest * CYCLE_S > look_ahead_s and (prediction is None or _ends_in_corridor(prediction, flown)):
        return Cause.BEYOND_LOOK_AHEAD
    return Cause.FALLBACK if verdict.fallback else Cause.PREDICTION_ERROR


def _reading(result: FlownRun, cycle: int) -> tuple[State, State]:
    """What the sensors gave at a cycle, and the truth at the moment that they described."""
    scenario = result.scenario
    sensors = Sensors(scenario.sensors, scenario.seed, scenario.faults, result.provenance.draws.get("sensors"))
    for each in result.cycles[: cycle + 1]:
        reading = sensors.sense(states_of(each.state), each.state, each.contact.terrain_msl_m)
    return state_of(reading.states), result.cycles[cycle - cycle_at(reading.latency_s)].state


def _position_error_m(found: Cycle, reading: State, truth: State) -> Floats:
    """North, east and up from where the aircraft was to where the system believed that it was."""
    believed = reading._replace(altitude_msl_m=reading.altitude_msl_m - found.height_doubt_m)
    if corridor := found.verdict.corridor:
        believed = truth._replace(
            latitude_deg=corridor.latitude_deg,
            longitude_deg=corridor.longitude_deg,
            altitude_msl_m=found.verdict.altitude_msl_m,
        )
    return np.asarray(offsets_m(truth, [believed])[0])


def _ends_in_corridor(prediction: Prediction, flown: Sequence[Passage]) -> bool:
    end = flown[min(round(prediction.times_s[-1] / CYCLE_S), len(flown) - 1)].state
    error_m = offsets_m(flown[0].state, [end])[0] - (prediction.path_m[-1] - prediction.path_m[0])
    return bool(
        -error_m[2] <= prediction.vertical_bound_m[-1]
        and np.abs(error_m[:2]).max() <= prediction.horizontal_bound_m[-1]
    )
