"""The trigger that waits for the last cycle at which some predicted recovery still clears the ground."""

import math
from collections.abc import Collection, Iterable

from gcas.core.exchange import Predictor, Situation
from gcas.system.assessment.headroom import Headroom
from gcas.system.assessment.predicted_path import bare_corridor
from gcas.system.assessment.recovery_check import Allowances, RecoveryCheck
from gcas.system.assessment.verdict import Ground, Verdict
from gcas.system.coupling.law import PULL_THROUGH, may_pull_through

_WORTH_SWITCHING_M, _CLEAR_AHEAD_CYCLES = 15.0, 5


class RecoveryTrigger:
    """With several escapes it fires when the last is about to close, and names that one."""

    def __init__(
        self,
        predictor: Predictor,
        escapes: Iterable[str],
        allowances: Allowances,
        warning_s: float,
        headroom: Headroom | None = None,
    ) -> None:
        self._check, self._headroom = RecoveryCheck(predictor, allowances, warning_s), headroom
        self._first, *self._others = escapes
        self._most_open, self._clear_ahead_cycles = self._first, 0

    def assess(self, situation: Situation, ground: Ground) -> Verdict:
        """`situation.escape` is the one being flown, or else the first."""
        headroom = self._headroom
        deepest_m = headroom.deepest_m(situation.state) if headroom else math.inf
        self._check.begin_cycle(deepest_m)
        clear = headroom.all_clear(situation.state, deepest_m, ground) if headroom else None
        if not self._others:
            return clear or self._assess_escape(situation, ground)
        verdicts = {self._first: clear._replace(escape=self._first)} if clear else self._assess_all(situation, ground)
        best = _best(verdicts.values(), situation, ground)
        if best.escape is None:
            return best
        self._most_open, flown = best.escape, verdicts.get(situation.escape)
        self._clear_ahead_cycles = (
            self._clear_ahead_cycles + 1 if best.escape == self._first and not best.warning else 0
        )
        outdone = flown is not None and _spare_m(flown) < min(0.0, _spare_m(best) - _WORTH_SWITCHING_M)
        return best._replace(switch=outdone or self._clear_ahead_cycles >= _CLEAR_AHEAD_CYCLES)

    def _assess_all(self, situation: Situation, ground: Ground) -> dict[str, Verdict]:
        """Each escape in turn, until one gives no warning: the rest could then change no decision."""
        verdicts = {}
        for escape in dict.fromkeys((self._first, situation.escape, self._most_open, *self._others)):
            verdicts[escape] = verdict = self._assess_escape(situation._replace(escape=escape), ground)
            if verdict.valid and not verdict.warning:
                break
        return verdicts

    def _assess_escape(self, situation: Situation, ground: Ground) -> Verdict:
        """Inverted in a steep dive it may roll upright or pull through, and the ground decides which."""
        if not may_pull_through(situation.state):
            return self._check.assess(situation, ground)
        through = self._check.assess(situation._replace(roll_direction=PULL_THROUGH), ground)
        # At the vertical the two are one, so the roll stays open no longer than the pull does.
        upright = self._check.assess(situation, ground, _spare_m(through) - through.buffer.timing_m)
        return _best((upright, through), situation, ground)


def _best(verdicts: Collection[Verdict], situation: Situation, ground: Ground) -> Verdict:
    """The most open. Once every corridor meets the ground, a doubtful path that clears beats a sure one that hits."""
    best = max(verdicts, key=_openness)
    if len(verdicts) == 1 or not _spare_m(best) < 0:
        return best
    return max(verdicts, key=lambda verdict: _bounds_to_spare(verdict, situation, ground))


def _bounds_to_spare(verdict: Verdict, situation: Situation, ground: Ground) -> float:
    """The clearance of the predicted path itself, as a share of what its error bound takes from it."""
    if verdict.prediction is None:
        return -math.inf
    clearance_m = ground.scan(bare_corridor(situation.state, verdict.prediction, 0.0)).clearance_m
    return clearance_m / max(clearance_m - _spare_m(verdict), 1.0)


def _openness(verdict: Verdict) -> tuple[bool, bool, float, float]:
    # Once every escape is closing, the one to fly is the one that clears best now.
    return verdict.valid, not verdict.fire, verdict.time_to_flyup_s, _spare_m(verdict)


def _spare_m(verdict: Verdict) -> float:
    return verdict.clearance_m - verdict.buffer.prediction_m
