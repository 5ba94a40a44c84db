"""A pilot who moves the stick and throttle at random, with quiet spells."""

from statistics import NormalDist

from gcas.core.state import Controls
from gcas.world.randomness import Draws

DRAWS_PER_MOVE = 5
"""How long it lasts, whether it is quiet, the pitch stick, the roll stick and the throttle."""
_SHORTEST_S, _LONGEST_S, _QUIET_SHARE = 0.3, 4.0, 0.25
_uniform = NormalDist().cdf


class RandomMoves:
    """The moves keep to the clock, fly-ups or not, so that every arm of a study meets the same."""

    def __init__(self, draws: Draws) -> None:
        self._draws, self._moves, self._next_s = draws, 0, 0.0

    def begin(self, time_s: float) -> None:
        self._next_s = time_s

    def due(self, time_s: float) -> Controls | None:
        """The next move, once it is time for it. A quiet one centres the stick."""
        if time_s < self._next_s:
            return None
        lasting, quiet, pitch, roll, throttle = map(_uniform, self._draws.through(self._moves)[self._moves].tolist())
        self._moves += 1
        self._next_s += _SHORTEST_S + lasting * (_LONGEST_S - _SHORTEST_S)
        return Controls(0.0, 0.0, throttle) if quiet < _QUIET_SHARE else Controls(2 * pitch - 1, 2 * roll - 1, throttle)
