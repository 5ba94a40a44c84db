"""Timing the warning along the pilot's forecast path, so that it is quiet while they are clearing the ground."""

import math
from collections.abc import Sequence

import numpy as np

from gcas.core.compiled import Records
from gcas.core.exchange import WayOut
from gcas.core.state import CYCLE_S
from gcas.system.assessment.way_check import Checked, WayCheck
from gcas.system.prediction.point_mass import CARRYING_ON, STRAIGHT_ON

_LOOK_EVERY_CYCLES = 3


class WarningTimer:
    def __init__(self, check: WayCheck, warning_s: float) -> None:
        self._check, self._warning_s = check, warning_s
        self._laws: dict[tuple[float, str], tuple[Records, list[str]]] = {}
        self._best_escape = ""
        self.reset()

    def reset(self) -> None:
        self._time_s, self._cycles = math.inf, 0

    def time_to_flyup_s(self, usual: Checked, ways: Sequence[WayOut], spare_m: float) -> float:
        """How soon every escape would close if the pilot carried on. Infinite if not within the warning time."""
        if self._cycles % _LOOK_EVERY_CYCLES == 0:
            self._time_s = self._look(usual, ways, spare_m)
        else:
            self._time_s = max(self._time_s - CYCLE_S, CYCLE_S)
        self._cycles += 1
        return self._time_s

    def pass_cycle(self) -> bool:
        """Count a cycle that needs no look, if this is one and no warning sounds."""
        is_idle = self._cycles % _LOOK_EVERY_CYCLES != 0 and self._time_s == math.inf
        self._cycles += is_idle
        return is_idle

    def is_clear_ahead(self, usual: Checked) -> bool:
        """Whether the usual way out would stay open if the aircraft flew straight on, as it might once handed back."""
        law = self._check.laws[usual.way_out]
        return self._check.spare_after_m(law, usual.prediction, self._warning_s, STRAIGHT_ON)[0] > 0.0

    def _look(self, usual: Checked, ways: Sequence[WayOut], spare_m: float) -> float:
        if not self._warning_s:
            return math.inf
        laws, escapes = self._escapes(ways)
        late_m, best = self._check.spare_after_m(laws, usual.prediction, self._warning_s, CARRYING_ON)
        self._best_escape = escapes[best]
        if late_m > 0.0:
            return math.inf
        # One more look, near the last answer, brackets the moment of closing.
        (early_s, early_m), late_s = (0.0, spare_m), self._warning_s
        middle_s = min(max(self._time_s - CYCLE_S, 0.1 * late_s), 0.8 * late_s)
        middle_m, _ = self._check.spare_after_m(laws[best : best + 1], usual.prediction, middle_s, CARRYING_ON)
        if middle_m > 0.0:
            early_s, early_m = middle_s, middle_m
        else:
            late_s, late_m = middle_s, middle_m
        return max(early_s + (late_s - early_s) * early_m / max(early_m - late_m, 1e-6), CYCLE_S)

    def _escapes(self, ways: Sequence[WayOut]) -> tuple[Records, list[str]]:
        """Each escape at the usual way's pull, starting with the one that was last found best."""
        key = ways[0].load_factor_g, self._best_escape
        if key not in self._laws:
            escapes = sorted(dict.fromkeys(way.escape for way in ways), key=lambda name: name != self._best_escape)
            self._laws[key] = (
                np.concatenate([self._check.laws[ways[0]._replace(escape=name)] for name in escapes]),
                escapes,
            )
        return self._laws[key]
