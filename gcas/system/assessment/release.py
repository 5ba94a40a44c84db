"""When to hand the aircraft back. All the hysteresis is here, and none in the trigger."""

import math

from gcas.core.state import State
from gcas.system.assessment.verdict import Verdict

_CLEAR_CYCLES = 5
_SHORTEST_FLYUP_CYCLES = 10
_LEAST_CLIMB_MPS = 0.5
_SETTLED_ROLL_RADPS = math.radians(20)


class Release:
    """One fly-up's release: climbing straight ahead, done rolling, and with no warning for half a second."""

    def __init__(self, margin_m: float) -> None:
        self._margin_m = margin_m
        self._cycles = self._clear_cycles = 0

    def is_due(self, state: State, verdict: Verdict, straight_ahead: bool = True) -> bool:
        settled = -state.down_mps > _LEAST_CLIMB_MPS and abs(state.roll_rate_radps) < _SETTLED_ROLL_RADPS
        tight = verdict.clearance_m < verdict.buffer.total_m + self._margin_m
        clear = verdict.valid and straight_ahead and settled and not (verdict.warning or verdict.fire or tight)
        self._clear_cycles = self._clear_cycles + 1 if clear else 0
        self._cycles += 1
        return self._clear_cycles >= _CLEAR_CYCLES and self._cycles >= _SHORTEST_FLYUP_CYCLES
