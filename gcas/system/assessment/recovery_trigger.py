"""The trigger that never lets go of a way out.

It waits only while some way out will still be open at the next cycle, whatever the stick does meanwhile.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from gcas.core.exchange import Situation, WayOut
from gcas.core.profile import Profile
from gcas.core.state import CYCLE_S, CYCLES_PER_S, State
from gcas.system.assessment.headroom import Headroom
from gcas.system.assessment.verdict import STAND_DOWN, Ground, Verdict
from gcas.system.assessment.warning import WarningTimer
from gcas.system.assessment.way_check import Checked, WayCheck
from gcas.system.coupling.law import RecoveryLaw, carried_on

_PREFERENCE_S = 0.03
"""Another escape must beat the first by this much of the aircraft's flight, or noise would choose among equals."""
_TOLERATED_SHARE_OF_BUFFER = 0.3
"""The pull is raised only when a way out has lost more than this share of its buffer."""
_WATCH_EVERY_CYCLES = 3
_SHORTEST_ESCAPE_CYCLES = 3 * CYCLES_PER_S
"""Changing escapes faster than the aircraft can roll would fly none of them."""
_WORTH_SWITCHING_M, _WORTH_SHARE_OF_BOUND, _WORTH_DELAY_S = 15.0, 0.5, 4.0
_CLEAR_AHEAD_LOOKS = 3
_STEADY_BANK_RAD, _STEADY_PITCH_RAD, _STEADY_ROLL_RADPS, _STEADY_G = 1.0, 0.6, 0.5, (0.0, 3.0)


class RecoveryTrigger:
    def __init__(
        self, profile: Profile, law: RecoveryLaw, check: WayCheck, warning_s: float, headroom: Headroom | None = None
    ) -> None:
        self._law, self._check, self._headroom, self._timer = law, check, headroom, WarningTimer(check, warning_s)
        self._usual_g, self._full_g = profile.recovery.load_factor_g, profile.full_load_factor_g
        self._look_ahead_s, self._release_margin_m = profile.recovery.look_ahead_s, profile.release_margin_m
        self._held: WayOut | None = None
        self._wide_open: Verdict | None = None
        """A verdict that holds until the warning is next looked at, so long as the flight stays steady."""
        self._watched, self._flown_cycles, self._escape_cycles, self._clear_looks = STAND_DOWN, 0, 0, 0
        self.raises_pull = True
        """False while waiting for a commanded fly-up, which is flown as usual whatever the ground."""

    def assess(self, situation: Situation, ground: Ground) -> Verdict:
        state, headroom, wide_open = situation.state, self._headroom, self._wide_open
        if wide_open and not situation.flying_up and _is_steady(situation) and self._timer.pass_cycle():
            return wide_open
        self._wide_open = None
        deepest_m = headroom.deepest_m(state) if headroom else math.inf
        if not situation.flying_up:
            self._flown_cycles = self._escape_cycles = self._clear_looks = 0
            if headroom and not situation.coasted_s and (clear := headroom.all_clear(state, deepest_m, ground)):
                self._timer.reset()
                return clear
        else:
            self._timer.reset()
            self._flown_cycles, self._escape_cycles = self._flown_cycles + 1, self._escape_cycles + 1
            # A commanded fly-up begins with no verdict that fired.
            if self._flown_cycles % _WATCH_EVERY_CYCLES and self._watched.valid:
                return self._watched
        self._check.begin_cycle(situation, ground.patch_at(state.latitude_deg, state.longitude_deg), deepest_m)
        verdict = self._watch(situation) if situation.flying_up else self._wait_or_fire(situation)
        if math.isnan(verdict.clearance_m):
            return STAND_DOWN
        self._held = verdict.way_out
        if verdict.fire or situation.flying_up:
            self._watched = verdict._replace(switch=False)
        return verdict

    def _wait_or_fire(self, situation: Situation) -> Verdict:
        check, state = self._check, situation.state
        ways, preference_m = self._law.ways_out(state), _PREFERENCE_S * state.ground_speed_mps
        best = usual = check.check(ways[0], waits=True, screened=True)
        if not usual.spare_next_cycle_m > 0.0:
            held = carried_on(self._held, state, ways[0]) if self._held else ways[0]
            tried = [usual]
            for way in sorted(ways[1:], key=lambda way: way.escape != held.escape):
                other = check.check(way, waits=True) if way == held else self._check_unless_same(way, tried, waits=True)
                if not other:
                    continue
                tried.append(best := other)
                if other.spare_next_cycle_m > (0.0 if way.escape == usual.way_out.escape else preference_m):
                    break
            else:
                if held not in ways:
                    tried.append(check.check(held, waits=False))
                return self._fire(state, tried, ways, preference_m)
        verdict = check.verdict(best, False, self._timer.time_to_flyup_s(usual, ways, best.spare_next_cycle_m))
        self._wide_open = verdict if usual.is_wide_open and _is_steady(situation) else None
        return verdict

    def _check_unless_same(self, way_out: WayOut, tried: Sequence[Checked], waits: bool) -> Checked | None:
        """None for an escape that could only repeat the first, as when the predictor takes no notice of escapes."""
        start = way_out._replace(escape=tried[0].way_out.escape)
        first = next((checked for checked in tried if checked.way_out == start), None)
        if first and first.is_closest_in_pull_out and (waits or first.spare_m > 0.0):
            return None
        checked = self._check.check(way_out, waits=waits)
        return None if first and np.array_equal(first.prediction.path_m, checked.prediction.path_m) else checked

    def _fire(self, state: State, tried: list[Checked], ways: Sequence[WayOut], preference_m: float) -> Verdict:
        first = ways[0].escape
        best = max(tried, key=lambda checked: checked.spare_m - preference_m * (checked.way_out.escape != first))
        if _is_failing(best) and self.raises_pull:
            best = self._last_resort([checked.way_out for checked in tried] + list(ways), first, preference_m)
            # Do no harm: a pilot whose own path clears keeps the aircraft, if the recovery would hit or pull less.
            is_worse = self._check.prospect(best)[0] < self._look_ahead_s or state.load_factor_g > self._full_g
            if is_worse and self._check.pilot_clearance_m(best.way_out) > 0.0:
                return self._check.verdict(best, False, CYCLE_S)
        # Waiting would let go of this way out, so all that it has to spare is charged to the timing.
        buffer = best.buffer._replace(timing_m=max(best.buffer.timing_m, min(best.spare_m, best.clearance_m)))
        return self._check.verdict(best._replace(buffer=buffer), True, 0.0)

    def _last_resort(self, ways: Iterable[WayOut], preferred: str, preference_m: float) -> Checked:
        """The best of some ways out at the full pull. The `preferred` escape is kept if it then clears."""
        harder = dict.fromkeys(way._replace(load_factor_g=self._full_g) for way in ways)
        tried: list[Checked] = []
        for way in sorted(harder, key=lambda way: way.escape != preferred):
            if (
                tried
                and way.escape != preferred
                and any(checked.spare_m > 0.0 for checked in tried if checked.way_out.escape == preferred)
            ):
                break
            if (
                checked := self._check_unless_same(way, tried, waits=False)
                if tried
                else self._check.check(way, waits=False)
            ):
                tried.append(checked)

        def rank(checked: Checked) -> tuple[float, float]:
            handicap_m = preference_m * (checked.way_out.escape != preferred)
            return self._check.prospect(checked._replace(spare_m=checked.spare_m - handicap_m))

        return max(tried, key=rank)

    def _watch(self, situation: Situation) -> Verdict:
        """During a fly-up: pull harder or change escape if it is failing, and say when the way ahead is clear."""
        check, state = self._check, situation.state
        ways = self._law.ways_out(state)
        usual_way = ways[0]._replace(load_factor_g=self._usual_g)
        flown = check.check(carried_on(situation.way_out, state, usual_way), waits=False, screened=True)
        if _is_failing(flown):
            self._clear_looks = 0
            return self._rescue(situation, flown, ways)
        is_first = flown.way_out.escape == usual_way.escape
        if is_first and state.down_mps > 0.0:
            return check.verdict(flown, False, CYCLE_S)
        usual = flown if flown.way_out == usual_way else check.check(usual_way, waits=False, screened=True)
        is_clear = usual.spare_m > 0.0 and self._timer.is_clear_ahead(usual)
        # Rolling out of a turn takes time, so the way ahead must be open by more than a way out that is being flown.
        has_room = usual.spare_m > self._release_margin_m + _WORTH_SHARE_OF_BOUND * usual.buffer.prediction_m
        self._clear_looks = self._clear_looks + 1 if is_clear and (has_room or usual.is_wide_open) else 0
        if is_first:
            return check.verdict(usual if is_clear else flown, False, math.inf if is_clear else CYCLE_S)
        if self._clear_looks >= _CLEAR_AHEAD_LOOKS and self._escape_cycles >= _SHORTEST_ESCAPE_CYCLES:
            self._escape_cycles = 0
            return check.verdict(usual, False, CYCLE_S, switch=True)
        return check.verdict(flown, False, CYCLE_S)

    def _rescue(self, situation: Situation, flown: Checked, ways: Sequence[WayOut]) -> Verdict:
        """Change escape only for a gain that outlasts the cost of changing."""
        check, way_out = self._check, flown.way_out
        harder = way_out._replace(load_factor_g=self._full_g)
        kept = flown if harder == way_out else check.check(harder, waits=False)
        kept = kept if kept.spare_m > flown.spare_m + 1.0 else flown
        contact_s, _ = prospect = check.prospect(kept)
        if _is_failing(kept) and (self._escape_cycles >= _SHORTEST_ESCAPE_CYCLES or contact_s < self._look_ahead_s):
            others = [way for way in ways if way.escape != way_out.escape]
            other = self._last_resort([way_out, *others], way_out.escape, 0.0)
            gains = other.spare_m > kept.spare_m + max(
                _WORTH_SWITCHING_M, _WORTH_SHARE_OF_BOUND * kept.buffer.prediction_m
            )
            other_contact_s, _ = other_prospect = check.prospect(other)
            is_better = (
                other_prospect > prospect and gains
                if contact_s == math.inf
                else other_contact_s > contact_s + _WORTH_DELAY_S
            )
            if is_better and other.way_out.escape != way_out.escape:
                self._escape_cycles = 0
                return check.verdict(other, True, 0.0, switch=True)
        # The roll goes on as it was begun.
        raised = situation.way_out._replace(load_factor_g=kept.way_out.load_factor_g)
        return check.verdict(kept._replace(way_out=raised), True, 0.0, switch=kept is not flown)


def _is_steady(situation: Situation) -> bool:
    """Upright, and neither rolling nor pushing, so that what a recovery would cost can change only slowly."""
    state = situation.state
    return (
        abs(state.bank_rad) < _STEADY_BANK_RAD
        and abs(state.pitch_rad) < _STEADY_PITCH_RAD
        and abs(state.roll_rate_radps) < _STEADY_ROLL_RADPS
        and _STEADY_G[0] < state.load_factor_g < _STEADY_G[1]
        and not situation.coasted_s
    )


def _is_failing(checked: Checked) -> bool:
    return checked.spare_m < -_TOLERATED_SHARE_OF_BUFFER * (checked.buffer.minimum_m + checked.buffer.prediction_m)
