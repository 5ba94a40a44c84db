"""An agent in the pilot's seat."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box

from gcas.api.runs import Simulation
from gcas.core.compiled import Floats32
from gcas.gym.episodes import episodes_of
from gcas.gym.observation import HIGHEST, LOWEST, Observer
from gcas.scenario.files import ScenarioSource
from gcas.studies.files import StudySource
from gcas.system.scanning import Scanner
from gcas.world.contact import Outcome
from gcas.world.randomness import stream
from gcas.world.terrain import open_onboard_map

CRASH_REWARD = -1000.0
_CRASHES = (Outcome.IMPACT, Outcome.DIVERGED)


class FlightEnvironment(gymnasium.Env[Floats32, Floats32]):
    """A flight in which an agent moves the stick and throttle, ten times a second.

    Args:
        scenario: A scenario, or a study from which each reset draws a case, as `load_scenario` or `load_study` takes.
        overrides: Keys to change, such as `{"gcas.enabled": False}` to fly without the system.
    """

    simulation: Simulation
    """The present episode. Its `result()` draws and saves the flight."""

    def __init__(
        self, scenario: ScenarioSource | StudySource = "loop", overrides: Mapping[str, Any] | None = None
    ) -> None:
        self._episodes = episodes_of(scenario, overrides)
        self.action_space = Box(np.array([-1, -1, 0], np.float32), np.ones(3, np.float32))
        self.observation_space = Box(LOWEST, HIGHEST)
        self._is_over = True

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats32, dict[str, Any]]:
        """Begin an episode.

        Args:
            seed: The scenario's seed, or the number of the study's case. It also settles the episodes that follow.
            options: Not used.

        Returns:
            The observation, and the information of a step with the scenario's `seed` and a study's `case`.
        """
        super().reset(seed=seed)
        self.simulation, drawn = self._episodes.begin(seed, self.np_random)
        self._observer, self._is_over = Observer(_onboard_scanner(self.simulation), self.simulation.profile), False
        return self._observer.observe(self.simulation.sense().states, False, False), self._info(False, False) | drawn

    def step(self, action: Floats32) -> tuple[Floats32, float, bool, bool, dict[str, Any]]:
        """Fly for 0.1 s. During a fly-up the system flies, whatever the action.

        Args:
            action: Pitch stick and roll stick from -1 to 1, positive pulling and rolling right; throttle from 0 to 1.

        Returns:
            The observation, the reward, whether it crashed, whether the time or the map ran out, and information.
        """
        if self._is_over:
            raise ResetNeeded("No episode is under way: call reset() first.")
        simulation = self.simulation
        cycle = simulation.step(action)  # type: ignore[arg-type]
        warning, flying_up = bool(cycle.verdict.warning), cycle.way_out is not None
        self._is_over = is_over = simulation.finished
        crashed = is_over and simulation.world.contact.outcome in _CRASHES
        return (
            self._observer.observe(simulation.sense().states, warning, flying_up),
            CRASH_REWARD if crashed else 0.0 if flying_up else 1.0,
            crashed,
            is_over and not crashed,
            self._info(warning, flying_up),
        )

    def _info(self, warning: bool, flying_up: bool) -> dict[str, Any]:
        world = self.simulation.world
        clearance_m = world.state.altitude_msl_m - world.contact.terrain_msl_m
        return {"flying_up": flying_up, "warning": warning, "clearance_m": clearance_m}


def _onboard_scanner(simulation: Simulation) -> Scanner:
    """The system's, or the one that it would have had."""
    if simulation.system:
        return simulation.system.scanner
    scenario = simulation.scenario
    onboard = open_onboard_map(scenario.terrain, scenario.map, stream(scenario.seed, "map"))
    return Scanner(onboard, simulation.profile.reach_m)
