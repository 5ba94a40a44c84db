"""Recovery laws: what one must offer, and the standard one."""

import math
from collections.abc import Sequence
from typing import Protocol

from gcas.core import registry
from gcas.core.compiled import Boxed, kernel
from gcas.core.errors import InputError
from gcas.core.exchange import PULL_THROUGH, Guidance, WayOut
from gcas.core.geometry import Vector, axes_of, path_axes, roll_error_rad
from gcas.core.profile import Profile
from gcas.core.state import Controls, State, States, states_of
from gcas.core.units import GRAVITY_MPS2
from gcas.system.coupling.guidance import LONG_WAY_ROUND_RAD, LawSettings, guide

_ROLL_CARRY_S = 0.25
_EITHER_WAY_RAD, _EXACTLY_INVERTED_RAD = math.radians(140), math.radians(174)
_PULL_THROUGH_DIVE_SINE, _PULL_THROUGH_BANK_RAD = math.sin(math.radians(45)), math.radians(150)
_RIGHT_WAY_RAD, _STEPS_PER_G = math.radians(75), 4
_NEARLY_VERTICAL_SINE = math.sin(math.radians(72))
_LEAST_UPRIGHT, _LEAST_SHARE_OF_CORNER = 0.5, 0.7
_FREE_FALL_S, _SURE_SHARE_OF_PULL, _DOWNDRAUGHT_MPS = 6.0, 0.5, 35.0


class RecoveryLaw(Protocol):
    """How the aircraft is recovered. It is simplest to derive one from `StandardRecovery`."""

    def ways_out(self, state: State) -> Sequence[WayOut]:
        """Say which recoveries are on offer.

        Args:
            state: The sensed state.

        Returns:
            One or more ways out, the usual one first.
        """

    def guide(self, state: State, way_out: WayOut, elapsed_s: float, spare_m: float) -> Guidance | Controls:
        """Say what to fly for the next 1/30 s.

        Args:
            state: The true state, as the flight controls know it.
            way_out: The recovery being flown.
            elapsed_s: The time since its escape began.
            spare_m: The clearance beyond the buffer that the trigger last found. Predictions suppose that it is 0.

        Returns:
            Guidance for the aircraft's inner loop, or the controls themselves.
        """

    def deepest_m(self, state: State) -> float:
        """Bound the height that a recovery could lose. Nothing is predicted while the ground is farther below.

        Args:
            state: The sensed state.

        Returns:
            The most metres that any way out could lose; infinite if that is unknown.
        """


class StandardRecovery:
    """Roll toward the escape's bank, pull to its climb, and hold that as the speed allows.

    Args:
        profile: The aircraft, whose `recovery` has the scenario's settings of the law.
    """

    def __init__(self, profile: Profile) -> None:
        self.profile, recovery = profile, profile.recovery
        self.settings = LawSettings(recovery)
        self._usual_g, self._full_g = recovery.load_factor_g, profile.full_load_factor_g
        self._offered: dict[tuple[tuple[float, float], ...], tuple[WayOut, ...]] = {}
        self._slowest_kcas = _LEAST_SHARE_OF_CORNER * recovery.corner_kcas
        self._pull_mps2 = _SURE_SHARE_OF_PULL * (self._usual_g - 1.0) * GRAVITY_MPS2
        self._falling_s = _FREE_FALL_S + self._usual_g / recovery.most_onset_g_per_s + 1.0 / recovery.most_roll_radps
        self._fall_m = 0.5 * GRAVITY_MPS2 * self._falling_s**2 + _DOWNDRAUGHT_MPS * recovery.look_ahead_s

    def ways_out(self, state: State) -> Sequence[WayOut]:
        """Every escape by the short roll; by the long one too near inverted; and by pulling through a steep dive.

        A pilot who is already pulling harder than usual, and the right way, has that pull as a way out.

        Args:
            state: The sensed state.

        Returns:
            The ways out, the usual one first.
        """
        roll_rad, dive_sine, is_inverted = _attitude(
            state.north_mps - state.mean_wind_north_mps, state.east_mps - state.mean_wind_east_mps, state.down_mps,
            state.bank_rad, state.pitch_rad, state.heading_rad, state.roll_rate_radps,
        )  # fmt: skip
        # A loop is flown exactly inverted, where the side would otherwise change from cycle to cycle.
        short = 1.0 if roll_rad >= 0.0 or roll_rad < -_EXACTLY_INVERTED_RAD else -1.0
        # A step more than the pilot's pull, so that the recovery is never the gentler of the two.
        stepped_g = (math.ceil(state.load_factor_g * _STEPS_PER_G) + 1) / _STEPS_PER_G
        pulling_g = self._usual_g if stepped_g <= self._usual_g else min(stepped_g, self._full_g)
        # Near the vertical, any direction of pull is the right one.
        is_right_way = abs(roll_rad) < _RIGHT_WAY_RAD or dive_sine > _NEARLY_VERTICAL_SINE
        starts = [(short, pulling_g if is_right_way else self._usual_g)]
        if abs(roll_rad) > _EITHER_WAY_RAD:
            starts.append((-short, self._usual_g))
        if abs(roll_rad) > _PULL_THROUGH_BANK_RAD and dive_sine > _PULL_THROUGH_DIVE_SINE and is_inverted:
            starts.append((PULL_THROUGH, pulling_g))
        if (key := tuple(starts)) not in self._offered:
            self._offered[key] = tuple(
                WayOut(name, *start) for name in self.profile.recovery.escapes for start in starts
            )
        return self._offered[key]

    def guide(self, state: State, way_out: WayOut, elapsed_s: float, spare_m: float) -> Guidance | Controls:
        """The roll, pull and throttle of a way out. It takes no account of the clearance to spare.

        Args:
            state: The true state.
            way_out: The recovery being flown.
            elapsed_s: The time since its escape began.
            spare_m: The clearance beyond the buffer.

        Returns:
            The guidance for the next 1/30 s.
        """
        return Guidance(*guide_from(self.settings[way_out], states_of(state), elapsed_s))

    def deepest_m(self, state: State) -> float:
        """The height lost by falling freely and then pulling at half strength, all in a violent downdraught.

        Args:
            state: The sensed state.

        Returns:
            Metres. There is no limit for an aircraft that is steep, steeply banked, or too slow to be sure of the pull.
        """
        upright = math.cos(state.bank_rad) * math.cos(state.pitch_rad)
        if upright < _LEAST_UPRIGHT or state.airspeed_kcas < self._slowest_kcas:
            return math.inf
        sink_mps = state.down_mps if state.down_mps > 0.0 else 0.0
        fallen_mps = sink_mps + GRAVITY_MPS2 * self._falling_s
        # An arc of radius v²/a that starts at a sink rate w loses no more than w²/a.
        return sink_mps * self._falling_s + self._fall_m + fallen_mps * fallen_mps / self._pull_mps2


def make_law(name: str, profile: Profile) -> RecoveryLaw:
    law: RecoveryLaw = StandardRecovery(profile) if name == "standard" else registry.build("recovery", name, profile)
    return law


def check_guidance(wanted: object) -> None:
    if not isinstance(wanted, Guidance | Controls) or not math.isfinite(sum(wanted)):
        raise InputError(f"A recovery law must guide with finite gcas.Guidance or gcas.Controls, not {wanted!r:.80}.")


def carried_on(way_out: WayOut, state: State, usual: WayOut) -> WayOut:
    """A way out that was chosen earlier. Once its direction of roll makes no difference, it takes the usual one."""
    _, path, lift, wing = axes_of(state)
    if way_out.roll_direction == PULL_THROUGH:
        matters = lift[2] > 0.0 and path[2] > 0.0
    else:
        matters = abs(roll_error_rad(lift, wing, 0.0)) > LONG_WAY_ROUND_RAD
    return way_out if matters else way_out._replace(roll_direction=usual.roll_direction)


@kernel
def _attitude(
    north_mps: float,
    east_mps: float,
    down_mps: float,
    bank_rad: float,
    pitch_rad: float,
    heading_rad: float,
    roll_rate_radps: float,
) -> tuple[float, float, bool]:
    """The roll to wings level once the present roll has run on, the sine of the dive, and whether it is inverted."""
    _, path, lift, wing = path_axes(north_mps, east_mps, down_mps, bank_rad, pitch_rad, heading_rad)
    return roll_error_rad(lift, wing, -_ROLL_CARRY_S * roll_rate_radps), path[2], lift[2] > 0.0


@kernel
def guide_from(law_box: Boxed, states: States, elapsed_s: float) -> Vector:
    law, state = law_box[0], states[-1]
    return guide(law, axes_of(state), state.airspeed_kcas, law.roll_direction, elapsed_s)
