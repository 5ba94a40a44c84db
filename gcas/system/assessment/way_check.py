"""Whether one way out clears the ground by the buffer, and whether it still will at the next cycle."""

import math
from typing import NamedTuple

from gcas.core.compiled import Boxed, Floats, Records, boxed
from gcas.core.exchange import Corridor, Prediction, Scan, Situation, WayOut
from gcas.core.profile import Profile
from gcas.core.state import States
from gcas.core.surface import Patch
from gcas.core.units import GRAVITY_MPS2
from gcas.system.assessment import clearance
from gcas.system.assessment.allowances import Allowances
from gcas.system.assessment.verdict import Buffer, Verdict
from gcas.system.prediction.catalogue import Prepared
from gcas.system.prediction.point_mass import CARRYING_ON
from gcas.system.scanning.scanner import is_on_void

_COASTING_MPS2, _COASTING_LEVER_S = 0.5 * GRAVITY_MPS2, 3.0


class Checked(NamedTuple):
    way_out: WayOut
    prediction: Prediction
    points_m: Floats
    clearance_m: float
    buffer: Buffer
    scan: Scan
    spare_m: float
    """The clearance beyond the buffer, were the fly-up to begin now."""
    is_wide_open: bool = False
    """Whether the point mass alone showed that it will be open for some cycles yet."""

    @property
    def spare_next_cycle_m(self) -> float:
        return self.spare_m - self.buffer.timing_m

    @property
    def is_closest_in_pull_out(self) -> bool:
        """Whether it comes closest to the ground by the end of its dive, until when every escape flies the same."""
        return clearance.is_in_pull_out(self.prediction.times_s, self.prediction.path_m, self.scan.segment, 0.0)


class WayCheck:
    """With `screens`, the point mass answers for a built-in predictor wherever that could change no decision."""

    def __init__(self, profile: Profile, prepared: Prepared, allowances: Allowances, screens: bool) -> None:
        self._predictor, self._allowances = prepared.predictor, allowances
        self.laws, self._aircraft = prepared.kinematic.point_mass.laws, prepared.kinematic.point_mass.aircraft
        self._bounds = (prepared.bounds.box, prepared.kinematic.bounds.box) if screens and prepared.bounds else None
        self._terms = boxed(
            clearance.TERMS,
            fixed_m=allowances.fixed_m,
            horizontal_m=allowances.horizontal_m,
            bound_scale=allowances.bound_scale,
            scatter_m=allowances.scatter_m,
            reach_m=profile.reach_m,
            least_kcas=profile.limits.min_airspeed_kcas,
            release_margin_m=profile.release_margin_m,
        )

    def begin_cycle(self, situation: Situation, patch: Patch, deepest_m: float) -> None:
        """`deepest_m` is the most height that any recovery could lose from here."""
        # Unseen, the pilot may have changed the pull. That moves the aircraft, and its new speed moves the recovery.
        coasted_s = situation.coasted_s
        self._coasting_m = _COASTING_MPS2 * coasted_s * (0.5 * coasted_s + _COASTING_LEVER_S)
        self._situation, self._patch = situation, patch
        self._chart = patch.heights_m, patch.block_maxima_m, patch.to_grid
        clearance.begin_cycle(
            self._terms, situation.latency_s, situation.noise_level, deepest_m, patch.highest_m, self._coasting_m
        )

    def _inputs(self, laws: Records) -> tuple[States, Records, Boxed, Boxed, clearance.Chart]:
        return self._situation.history, laws, self._aircraft, self._terms, self._chart

    def check(self, way_out: WayOut, *, waits: bool, screened: bool = False) -> Checked:
        inputs = self._inputs(self.laws[way_out])
        if screened and self._bounds:
            is_open, times_s, path_m, below_m, aside_m, found = clearance.screen_way(*inputs, *self._bounds)
            if is_open:
                return self._checked(way_out, Prediction(times_s, path_m, below_m, aside_m), found, True)
        prediction = times_s, path_m, below_m, aside_m, _ = self._predictor.predict(
            self._situation._replace(way_out=way_out)
        )
        return self._checked(
            way_out, prediction, clearance.check_way(*inputs, times_s, path_m, below_m, aside_m, waits)
        )

    def _checked(
        self, way_out: WayOut, prediction: Prediction, found: clearance.Found, is_wide_open: bool = False
    ) -> Checked:
        points_m, clearance_m, prediction_m, timing_m, segment, uncovered, box = found
        told = self._allowances
        buffer = Buffer(told.minimum_m, prediction_m, told.map_m, told.navigation_m + self._coasting_m, timing_m)
        scan = Scan(clearance_m - prediction_m, segment, uncovered, is_on_void(self._patch, box))
        return Checked(
            way_out,
            prediction,
            points_m,
            clearance_m,
            buffer,
            scan,
            scan.clearance_m - told.fixed_m - self._coasting_m,
            is_wide_open,
        )

    def prospect(self, checked: Checked) -> tuple[float, float]:
        """Ranks ways out that may all be closed: first by when the path itself hits, then by how sure it is not to."""
        if checked.spare_m >= 0.0:
            return math.inf, 1.0 + checked.spare_m
        prediction = checked.prediction
        bare_m, contact_s = clearance.bare_way(
            *self._inputs(self.laws[checked.way_out]), prediction.times_s, prediction.path_m
        )
        return contact_s, bare_m / max(bare_m - checked.spare_m, 1.0) if bare_m > 0.0 else bare_m

    def pilot_clearance_m(self, way_out: WayOut) -> float:
        return clearance.pilot_clearance_m(*self._inputs(self.laws[way_out]), CARRYING_ON)

    def spare_after_m(self, laws: Records, bounded: Prediction, wait_s: float, waiting: int) -> tuple[float, int]:
        bounds = bounded.times_s, bounded.vertical_bound_m, bounded.horizontal_bound_m
        return clearance.spare_after_m(*self._inputs(laws), *bounds, wait_s, waiting)

    def verdict(self, checked: Checked, fire: bool, time_to_flyup_s: float, switch: bool = False) -> Verdict:
        state, prediction = self._situation.state, checked.prediction
        return Verdict(
            fire, time_to_flyup_s < math.inf, time_to_flyup_s, checked.clearance_m, checked.buffer, checked.way_out,
            prediction, Corridor(state.latitude_deg, state.longitude_deg, checked.points_m), checked.scan, True,
            prediction.fallback, switch, state.altitude_msl_m,
        )  # fmt: skip
