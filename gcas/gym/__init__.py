"""The Gymnasium environment. Importing this registers it as `GCAS-v0`."""

import gymnasium

from gcas.gym.environment import FlightEnvironment
from gcas.gym.observation import OBSERVATION_NAMES

__all__ = ["OBSERVATION_NAMES", "FlightEnvironment"]

gymnasium.register("GCAS-v0", entry_point="gcas.gym:FlightEnvironment")
