"""The steps of cleaning, in order."""

from typing import Any

import numpy as np
import pandas as pd

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.tracks.cleaning.false_heights import placeholders, stuck
from gcas.tracks.cleaning.frozen_heights import TOLERANCE_M, bridge_frozen_heights
from gcas.tracks.cleaning.gate import REJECTED, Gate, screen
from gcas.tracks.cleaning.motion import (
    PHASES,
    contradictions,
    last_true,
    looking_back,
    mean_speed_mps,
    phase_codes,
)
from gcas.tracks.cleaning.sieve import Sieve
from gcas.tracks.plane import degrees_per_metre, on_sphere_m, unroll_m, wrap_180
from gcas.tracks.track import CleaningReport, CleanTrack, Flags, Track, column_of, velocities_of

POSITION_GATE = Gate(floor_m=150.0, acceleration_mps2=20.0, top_speed_mps=1000.0)
HEIGHT_GATE = Gate(floor_m=75.0, acceleration_mps2=8.0, top_speed_mps=350.0)
HORIZONTAL_RESERVE_MPS, VERTICAL_RESERVE_MPS = 350.0, 30.0
OLDEST_POSITION_S = 5.0
LOWEST_M, HIGHEST_M = -600.0, 40_000.0
# No aeroplane stays this slow this high. It betrays spoofed positions, and cruise heights sent while taxiing.
THIN_AIR_M, SLOWEST_IN_THIN_AIR_MPS = 9_000.0, 40.0
FASTEST_ON_GROUND_MPS, AIRFIELD_RELIEF_M = 110.0, 60.0
# A long gap with little ground covered hides a landing.
LEG_GAP_S, LEG_GAP_MPS = 1800.0, 100.0


def clean_track(track: Track, max_gap_s: float = 90.0) -> CleanTrack:
    """Drop what is false, split what is left at gaps and legs, and label its phases.

    Args:
        track: A flight from `read_track`.
        max_gap_s: The longest time between two rows of one segment.

    Returns:
        The rows that remain, with a report of what was dropped and changed.
    """
    if not max_gap_s > 0:
        raise InputError(f"max_gap_s must be a positive number of seconds, not {max_gap_s}.")
    sieve = Sieve(track)
    _sift_positions(sieve)
    _blank_placeholders(sieve)
    bridged_m = _sift_heights(sieve, max_gap_s)

    table = sieve.table().drop(columns=["on_ground", "new_leg", "position_age_s"], errors="ignore")
    table["height_bridged"] = np.isfinite(bridged_m)
    table["altitude_m"] = np.where(np.isfinite(bridged_m), bridged_m, sieve["altitude_m"])
    steps_s = np.diff(sieve["time_s"], prepend=-np.inf)
    covered_m = np.linalg.norm(np.diff(_points_m(sieve), axis=0, prepend=0), axis=1)
    landed = sieve.since_previous(sieve.grounded) | ((steps_s > LEG_GAP_S) & (covered_m < LEG_GAP_MPS * steps_s))
    new_leg = (landed & (steps_s > max_gap_s)) | sieve.since_previous(track.column("new_leg") == 1)
    new_segment = new_leg | (steps_s > max_gap_s) | sieve.since_previous(sieve.restarts)
    table["leg"], table["segment"] = np.cumsum(new_leg) - 1, np.cumsum(new_segment) - 1
    if new_segment.all():
        raise InputError(
            f"{track.source}: no two usable rows lie within {max_gap_s:g} s of each other. If its times are not in "
            "seconds, name their unit, as in time_ms; if it is that sparse, raise max_gap_s."
        )

    changed = sieve.changes() | {"height_bridged": int(np.isfinite(bridged_m).sum())}
    changed |= _settle_motion(table, new_segment, np.nan_to_num(sieve["position_age_s"]).clip(0))
    changed = {change: count for change, count in changed.items() if count}
    report = CleaningReport(len(track), len(table), sieve.dropped, changed, int(new_segment.sum()), int(new_leg.sum()))
    fields: dict[str, Any] = vars(track) | {"table": table, "report": report}
    return CleanTrack(**fields)


def _repeats(values: Floats) -> Flags:
    return np.asarray(np.diff(values, prepend=np.nan) == 0)


def _points_m(sieve: Sieve) -> Floats:
    return on_sphere_m(sieve["latitude_deg"], sieve["longitude_deg"])


def _sift_positions(sieve: Sieve) -> None:
    sieve.drop("no_time", np.isnan(sieve["time_s"]))
    if (np.diff(sieve["time_s"]) < 0).any():
        raise InputError(f"{sieve.track.source}: rows are not in time order. Build the track with read_track.")
    sieve.drop("no_position", np.isnan(sieve["latitude_deg"] + sieve["longitude_deg"]))
    sieve.drop("false_position", (np.abs(sieve["latitude_deg"]) > 90) | (np.abs(sieve["longitude_deg"]) > 360))
    sieve.drop("duplicate_time", _repeats(sieve["time_s"]))
    frozen = _repeats(sieve["latitude_deg"]) & _repeats(sieve["longitude_deg"])
    sieve.drop("stale_position", frozen | (sieve["position_age_s"] > OLDEST_POSITION_S))
    reserve_mps = np.full(len(sieve.rows), HORIZONTAL_RESERVE_MPS)
    sieve.obey("false_position", screen(sieve["time_s"], _points_m(sieve), reserve_mps, POSITION_GATE))


def _blank_placeholders(sieve: Sieve) -> None:
    for name in ("altitude_m", "geometric_altitude_m"):
        sieve.change(name, "placeholder", placeholders(sieve["time_s"], sieve[name]))
    # Every row that remains has moved, so it had a speed.
    still = sieve["ground_speed_mps"] == 0
    for name in ("ground_speed_mps", "track_deg"):
        sieve.change(name, "placeholder", still)


def _use_satellite_heights(sieve: Sieve, reserve_mps: Floats) -> None:
    """Blank those that are false, and let the rest carry on the other height where that is missing."""
    heights_m = sieve["geometric_altitude_m"]
    if np.isnan(heights_m).all():
        return
    false = stuck(heights_m, sieve["altitude_m"]) | (heights_m < LOWEST_M) | (heights_m > HIGHEST_M)
    if (rows := np.flatnonzero(np.isfinite(heights_m) & ~false)).size:
        false[rows] = screen(sieve["time_s"][rows], heights_m[rows, None], reserve_mps[rows], HEIGHT_GATE) == REJECTED
    sieve.change("geometric_altitude_m", "false_gnss_height", false)
    heights_m, own_m = sieve["geometric_altitude_m"], sieve["altitude_m"]
    gap_m = np.nan_to_num((own_m - heights_m)[last_true(np.isfinite(own_m - heights_m))])
    sieve.change("altitude_m", "height_from_gnss", np.isnan(own_m) & np.isfinite(heights_m), heights_m + gap_m)


def _sift_heights(sieve: Sieve, max_gap_s: float) -> Floats:
    """Returns the bridged height of each remaining row: NaN where its own stands."""
    speed_mps = np.full(len(sieve.track), np.nan)
    time_s = sieve["time_s"]
    starts = last_true((np.diff(time_s, prepend=-np.inf) > max_gap_s) | sieve.since_previous(sieve.restarts))
    measured_mps = mean_speed_mps(time_s, _points_m(sieve), looking_back(time_s, starts, 10.0), 2.0)
    speed_mps[sieve.rows] = np.where(np.isnan(measured_mps), sieve["ground_speed_mps"], measured_mps)
    # The top of a loop is slow over the ground too, but the height changes.
    heights_m = sieve["altitude_m"][:, None]
    steep = mean_speed_mps(time_s, heights_m, looking_back(time_s, starts, 5.0), 2.0) > 5.0
    slow = speed_mps[sieve.rows] < SLOWEST_IN_THIN_AIR_MPS
    sieve.drop("too_slow_for_height", slow & ~steep & (heights_m[:, 0] > THIN_AIR_M))
    sieve.drop_grounded(np.isnan(sieve["altitude_m"]) & (sieve["on_ground"] == 1))
    reserve_mps = VERTICAL_RESERVE_MPS + np.nan_to_num(speed_mps, nan=100.0)
    _use_satellite_heights(sieve, reserve_mps[sieve.rows])
    sieve.drop("no_height", np.isnan(sieve["altitude_m"]))
    sieve.drop("height_spike", (sieve["altitude_m"] < LOWEST_M) | (sieve["altitude_m"] > HIGHEST_M))

    bridged_m = np.full(len(sieve.track), np.nan)
    time_s, altitude_m = sieve["time_s"], sieve["altitude_m"]
    bridged_m[sieve.rows], rejoin_m = bridge_frozen_heights(time_s, altitude_m, sieve["vertical_rate_mps"])
    sieve.restarts[sieve.rows[np.abs(rejoin_m) > TOLERANCE_M]] = True
    joined_m = np.where(np.isnan(bridged_m[sieve.rows]), altitude_m, bridged_m[sieve.rows]) - np.cumsum(rejoin_m)
    sieve.obey("height_spike", screen(time_s, joined_m.reshape(-1, 1), reserve_mps[sieve.rows], HEIGHT_GATE))

    # A transponder's ground flag can stick, so it is believed only until the height or the speed disproves it.
    flagged, altitude_m = sieve["on_ground"] == 1, sieve["altitude_m"]
    flag_set = last_true(flagged & ~_repeats(sieve["on_ground"]))
    flying = (np.abs(altitude_m - altitude_m[flag_set]) > AIRFIELD_RELIEF_M) | (
        speed_mps[sieve.rows] > FASTEST_ON_GROUND_MPS
    )
    disproved = last_true(flying)
    sieve.drop_grounded(flagged & ~(flying[disproved] & (disproved >= flag_set)))
    return np.asarray(bridged_m[sieve.rows])


def _settle_motion(table: pd.DataFrame, new_segment: Flags, position_age_s: Floats) -> dict[str, int]:
    """Blank contradicted velocities, bring each position up to its row's time, and add the derived columns."""
    time_s, starts = column_of(table, "time_s"), last_true(new_segment)
    latitude_deg, longitude_deg, altitude_m = (
        column_of(table, name) for name in ("latitude_deg", "longitude_deg", "altitude_m")
    )
    positions_m = np.column_stack([unroll_m(latitude_deg, longitude_deg, altitude_m), altitude_m])
    horizontal, vertical = contradictions(time_s, starts, positions_m, velocities_of(table))
    changed = {}
    for name, wrong in (("ground_speed_mps", horizontal), ("track_deg", horizontal), ("vertical_rate_mps", vertical)):
        values = column_of(table, name)
        changed[f"{name.rpartition('_')[0]}_contradicted"] = int((wrong & np.isfinite(values)).sum())
        table[name] = np.where(wrong, np.nan, values)

    advance_m = np.nan_to_num(velocities_of(table)[:, :2]) * position_age_s[:, None]
    advance_deg = advance_m * degrees_per_metre(latitude_deg, altitude_m)
    changed["position_advanced"] = int(advance_m.any(axis=1).sum())
    positions_m[:, :2] += advance_m
    table["latitude_deg"] = (latitude_deg + advance_deg[:, 0]).clip(-90, 90)
    table["longitude_deg"] = wrap_180(longitude_deg + advance_deg[:, 1])
    table["north_m"], table["east_m"] = positions_m[:, 0], positions_m[:, 1]
    for name in {"track_deg", "heading_deg"}.intersection(table):
        table[name] %= 360
    codes = phase_codes(time_s, starts, positions_m, column_of(table, "vertical_rate_mps"))
    table["phase"] = pd.Categorical.from_codes(codes, pd.Index(PHASES))
    return changed
