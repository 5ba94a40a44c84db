"""Making a run's recording: what the system saw, what would have happened without it, and the ground beneath."""

import math
from pathlib import Path

import numpy as np

from gcas.core.exchange import Corridor
from gcas.core.geometry import local_scales, offset_to_degrees
from gcas.core.profile import load_profile
from gcas.core.state import cycle_at
from gcas.reporting.run.close_up import refined
from gcas.reporting.run.ground import TerrainPatch
from gcas.reporting.run.recording import CheckedPath, Columns, Recording, UnprotectedEnding
from gcas.simulation.result import FlownRun
from gcas.simulation.unprotected import UnprotectedFlight
from gcas.system.assessment.predicted_path import bare_corridor
from gcas.system.assessment.verdict import Verdict
from gcas.system.flyups import FlyUp
from gcas.system.scanning import Scanner
from gcas.world.randomness import stream
from gcas.world.terrain import open_onboard_map, open_terrain

_EVENLY_SPACED_PATHS = 600
_CLOSE_UPS = 4
_CLOSE_UP_CYCLES = 50


def capture(result: FlownRun) -> Recording:
    scenario = result.scenario
    profile = load_profile(scenario.aircraft.model)
    checked_paths = {}
    if scenario.gcas.enabled:
        onboard = open_onboard_map(scenario.terrain, scenario.map, stream(scenario.seed, "map"))
        checked_paths = _checked_paths(result, Scanner(onboard, profile.reach_m))
    unprotected, unprotected_columns = _fly_unprotected(result)
    first_checked = checked_paths.get(cycle_at(result.flyups[0].start_s)) if result.flyups else None
    paths = [result.columns, unprotected_columns, first_checked._asdict() if first_checked else {}]
    outline = (np.concatenate([path[name] for path in paths if path]) for name in ("latitude_deg", "longitude_deg"))
    return Recording(
        result.summary,
        profile.title,
        list(profile.recovery.escapes),
        Path(scenario.terrain.source).name,
        list(result.stand_ins),
        result.columns,
        unprotected,
        unprotected_columns,
        checked_paths,
        TerrainPatch.around(open_terrain(scenario.terrain), *outline),
    )


def _fly_unprotected(result: FlownRun) -> tuple[UnprotectedEnding | None, Columns]:
    parting_s = [flyup.start_s for flyup in result.flyups[:1]]
    if result.scenario.reaction.warning_delay_s is not None and result.summary["first_warning_s"] is not None:
        parting_s.append(result.summary["first_warning_s"])
    if not parting_s or result.provenance.pilot or result.provenance.stepped:
        return None, {}
    flight, row = UnprotectedFlight(result.scenario, draws=result.provenance.draws), cycle_at(min(parting_s))
    # It is another flight altogether if, say, the terrain file has changed since.
    if [cycle.state for cycle in flight.result.cycles[row : row + 1]] != [result.cycles[row].state]:
        return None, {}
    spare_s = nuisance = None
    for first in result.flyups[:1]:
        flight.carry_on_after([first.start_s])
        spare_s, start = flight.reaction_time_s(first.start_s, flown=first.situation.way_out), cycle_at(first.start_s)
        nuisance = first.cause == "triggered" and flight.stays_clear_after(start)
    alone = flight.result
    outcome, end_s, least_m = (alone.summary[key] for key in ("outcome", "end_s", "min_clearance_m"))
    # It is drawn to its impact, but a flight that stays safe only for as long as the run.
    drawn = slice(row, None if flight.is_encounter else max(len(result.cycles), row + 2))
    return (
        UnprotectedEnding(outcome, end_s, least_m, spare_s, nuisance),
        {name: values[drawn] for name, values in alone.columns.items()},
    )


def _checked_paths(result: FlownRun, scanner: Scanner) -> dict[int, CheckedPath]:
    """Every cycle of a short run. Of a long one, an even share, each fly-up, and the cycles round the first few."""
    cycles = len(result.cycles) - 1
    flyups = {cycle_at(flyup.start_s): flyup for flyup in result.flyups[:_EVENLY_SPACED_PATHS]}
    rows = {*range(0, cycles, cycles // _EVENLY_SPACED_PATHS + 1 if cycles > _EVENLY_SPACED_PATHS else 1), *flyups}
    for middle in [*list(flyups)[:_CLOSE_UPS], int(np.nanargmin(result.columns["clearance_m"]))]:
        rows.update(range(max(middle - _CLOSE_UP_CYCLES, 0), min(middle + _CLOSE_UP_CYCLES, cycles)))
    verdicts = {row: _as_seen(flyups[row]) if row in flyups else result.cycles[row].verdict for row in sorted(rows)}
    return {row: _checked_path(row, seen, seen.corridor, scanner) for row, seen in verdicts.items() if seen.corridor}


def _as_seen(flyup: FlyUp) -> Verdict:
    """A trigger of the user's own may name no corridor. Its fly-up is then shown with the predictor's."""
    if flyup.verdict.corridor or not flyup.prediction:
        return flyup.verdict
    state, prediction = flyup.situation.state, flyup.prediction
    corridor = bare_corridor(state, prediction)
    return flyup.verdict._replace(prediction=prediction, corridor=corridor, altitude_msl_m=state.altitude_msl_m)


def _checked_path(row: int, verdict: Verdict, corridor: Corridor, scanner: Scanner) -> CheckedPath:
    north_m, east_m, floor_msl_m, half_width_m = corridor.points_m.T
    prediction, altitude_msl_m = verdict.prediction, floor_msl_m
    if prediction:
        # Past the look-ahead, the corridor goes on with the allowance that it had at the prediction's end.
        lowered_m = verdict.altitude_msl_m + prediction.path_m[:, 2] - floor_msl_m[: len(prediction.path_m)]
        altitude_msl_m = floor_msl_m + np.pad(lowered_m, (0, len(floor_msl_m) - len(lowered_m)), "edge")
    scales = local_scales(corridor.latitude_deg, float(altitude_msl_m[0]))
    offsets_deg = np.array([offset_to_degrees(scales, *point) for point in corridor.points_m[:, :2].tolist()])
    ground_msl_m, ones = scanner.profile_m(corridor), np.ones(len(north_m))
    margin_m = verdict.buffer.total_m - verdict.buffer.prediction_m
    checked = CheckedPath(
        row * ones,
        corridor.latitude_deg + offsets_deg[:, 0],
        corridor.longitude_deg + offsets_deg[:, 1],
        np.append(0.0, np.cumsum(np.hypot(np.diff(north_m), np.diff(east_m)))),
        altitude_msl_m,
        floor_msl_m,
        half_width_m,
        np.append(ground_msl_m, ground_msl_m[-1]),
        (margin_m if math.isfinite(margin_m) else 0.0) * ones,
        (np.arange(len(ones)) == (verdict.scan or scanner.scan(corridor)).segment) * ones,
        bool(prediction) * ones,
    )
    return refined(checked, corridor, scanner.profile_m)
