"""Flights simulated in JSBSim with the system off, for training, examples and benchmarks."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gcas.core.profile import load_profile
from gcas.scenario.files import load_scenario
from gcas.scenario.terrain import TerrainSettings
from gcas.simulation.loop import simulate
from gcas.simulation.result import FlownRun
from gcas.studies.encounters import DRAWS, draw_encounter
from gcas.studies.kinds import Kind
from gcas.world.terrain import open_terrain

MANOEUVRES: tuple[Kind, ...] = ("loop", "steep_climbing_turn", "oblique_loop")
LOWEST_GROUND_M = -500.0
_GROUND_RANGE_M = (0.0, 3000.0)


def encounter_flights(
    kinds: Sequence[Kind], count: int, seed: int, *, mishaps: bool, aircraft: str = "f16", duration_s: float = 60.0
) -> Iterator[FlownRun]:
    """The standard encounters in turn, with the ground lowered out of their way.

    Without `mishaps` the pilot flies the first manoeuvre to the end.
    """
    rng, terrain = np.random.default_rng(seed), open_terrain(TerrainSettings(source="sierra"))
    for index in range(count):
        draws = dict(zip(DRAWS, rng.standard_normal(len(DRAWS)).tolist(), strict=True))
        keys: dict[str, Any] = draw_encounter(kinds[index % len(kinds)], draws, terrain, load_profile(aircraft))
        start = keys.pop("start")
        start["altitude_msl_m"] = start.pop("altitude_agl_m") + rng.uniform(*_GROUND_RANGE_M)
        if not mishaps:
            keys["pilot"] = [{key: value for key, value in keys["pilot"][0].items() if key != "duration_s"}]
        table = {
            "title": f"{kinds[index % len(kinds)]} {index}",
            "duration_s": duration_s,
            "seed": int(rng.integers(2**62)),
            "aircraft": {"model": aircraft},
            "terrain": {"source": "flat", "elevation_m": LOWEST_GROUND_M},
            "start": start,
            "gcas": {"enabled": False},
        }
        yield simulate(load_scenario(table, keys))
