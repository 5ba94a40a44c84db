"""The state that the system would have sensed, estimated from what a track records.

A replay looks back on a finished flight, so unlike a forecast it may smooth across the present.
"""

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from gcas.core.atmosphere import air_at, calibrated_airspeed_kcas
from gcas.core.compiled import Floats
from gcas.core.profile import Profile
from gcas.core.state import CYCLE_S, STATE_DTYPE, States
from gcas.core.units import GRAVITY_MPS2
from gcas.tracks.plane import wrap_180
from gcas.tracks.track import FLIGHT_DATA, CleanTrack

INPUTS = {
    "ground speed": "ground_speed_mps",
    "track angle": "track_deg",
    "vertical rate": "vertical_rate_mps",
    "heading": "heading_deg",
    "pitch": "pitch_deg",
    "bank": "bank_deg",
    "load factor": "load_factor_g",
    "airspeed": "true_airspeed_mps",
}
"""What is estimated from the path wherever the track lacks it, and its column."""
ASSUMED = "calm air, the usual mass, a centred stick and cruise thrust"
_SMOOTHING_STEPS, _LONGEST_SMOOTHING_S = 3, 10.0
_CRUISE_THRUST_G, _CRUISE_THROTTLE = 0.2, 0.5
_SLOWEST_MPS = 1.0


class Estimator:
    """For one unbroken stretch of a track."""

    def __init__(self, track: CleanTrack, profile: Profile) -> None:
        self.profile, self._time_s = profile, track.column("time_s")
        self._half_window_s = min(_SMOOTHING_STEPS * float(np.median(np.diff(self._time_s))), _LONGEST_SMOOTHING_S)
        velocity_mps = _or_else(track.reported_velocities_mps(), self._slopes(track.positions_m())) * (1, 1, -1)
        force_g = self._slopes(velocity_mps) / GRAVITY_MPS2 - (0, 0, 1)
        north, east, down = velocity_mps.T
        along = np.column_stack([np.arctan2(east, north), np.arctan2(-down, np.hypot(north, east))])
        _, right_g, down_g = Rotation.from_euler("ZY", along).apply(force_g, inverse=True).T

        # Coordinated flight: the wings are square to the force. A push is likelier than a roll to inverted and back.
        bank_rad = np.arctan2(right_g, -down_g)
        pushing = np.abs(bank_rad) > np.pi / 2
        pushing &= np.hypot(right_g, down_g) < 0.5
        angles_rad = np.radians(np.column_stack([track.column(f"{name}_deg") for name in ("heading", "pitch", "bank")]))
        estimates_rad = np.column_stack([along, np.where(pushing, 0.0, bank_rad)])
        self._attitudes = Slerp(self._time_s, Rotation.from_euler("ZYX", _or_else(angles_rad, estimates_rad)))
        self._columns = {
            "latitude_deg": track.column("latitude_deg"),
            "longitude_deg": np.unwrap(track.column("longitude_deg"), period=360),
            "altitude_msl_m": track.column("altitude_m"),
            "north_mps": north.copy(),
            "east_mps": east.copy(),
            "down_mps": down.copy(),
            "load_factor_g": _or_else(
                track.column("load_factor_g"), np.where(pushing, -down_g, np.hypot(right_g, down_g))
            ),
        }
        self._airspeed_mps = _or_else(track.column("true_airspeed_mps"), np.linalg.norm(velocity_mps, axis=1))
        self._recorded = _recorded_fields(track) if has_flight_data(track) else {}

    def states(self, times_s: Floats) -> States:
        profile, times_s = self.profile, times_s.clip(self._time_s[0], self._time_s[-1])
        states = np.zeros(len(times_s), STATE_DTYPE)
        for name, values in self._columns.items():
            states[name] = np.interp(times_s, self._time_s, values)
        states["longitude_deg"] = wrap_180(states["longitude_deg"])

        attitudes, earlier = self._attitudes(times_s), self._attitudes(np.maximum(times_s - CYCLE_S, self._time_s[0]))
        angles_rad = attitudes.as_euler("ZYX")
        states["heading_rad"], states["pitch_rad"], states["bank_rad"] = angles_rad.T
        rates_radps = (earlier.inv() * attitudes).as_rotvec() / CYCLE_S
        states["roll_rate_radps"], states["pitch_rate_radps"], states["yaw_rate_radps"] = rates_radps.T

        recorded = {name: np.interp(times_s, self._time_s, values) for name, values in self._recorded.items()}
        offset_c = recorded.get("temperature_offset_c", 0.0)
        pressure, sound_mps = np.vectorize(air_at)(states["altitude_msl_m"], offset_c)
        states["mach"] = np.maximum(np.interp(times_s, self._time_s, self._airspeed_mps), _SLOWEST_MPS) / sound_mps
        states["airspeed_kcas"] = np.vectorize(calibrated_airspeed_kcas)(states["mach"], pressure)
        lift_slope_g = profile.gains.g_per_alpha_rad * (states["airspeed_kcas"] / profile.gains.reference_kcas) ** 2
        most_alpha_rad = np.radians(profile.limits.max_alpha_deg)
        states["alpha_rad"] = (states["load_factor_g"] / lift_slope_g).clip(-most_alpha_rad, most_alpha_rad)
        states["mass_kg"], states["throttle"] = profile.limits.usual_mass_kg, _CRUISE_THROTTLE
        states["thrust_n"] = _CRUISE_THRUST_G * GRAVITY_MPS2 * profile.limits.usual_mass_kg
        for name, values in recorded.items():
            states[name] = values
        return states

    def _slopes(self, vectors: Floats) -> Floats:
        time_s = self._time_s
        ends_s = np.clip([time_s - self._half_window_s, time_s + self._half_window_s], time_s[0], time_s[-1])
        before, after = np.stack([np.interp(ends_s, time_s, axis) for axis in vectors.T], axis=-1)
        return np.asarray((after - before) / (ends_s[1] - ends_s[0])[:, None])


def has_flight_data(track: CleanTrack) -> bool:
    """Whether every row records the air, the mass, the controls and the thrust, as a run's trajectory does."""
    return all(np.isfinite(track.column(name)).all() for name in FLIGHT_DATA)


def _recorded_fields(track: CleanTrack) -> dict[str, Floats]:
    fields = {name: track.column(name) for name in FLIGHT_DATA}
    for angle in ("alpha", "beta"):
        fields[f"{angle}_rad"] = np.radians(fields.pop(f"{angle}_deg"))
    for axis in ("north", "east", "down"):
        fields[f"gust_{axis}_mps"] = fields.pop(f"wind_{axis}_mps") - fields.get(f"mean_wind_{axis}_mps", 0.0)
    return fields


def _or_else(recorded: Floats, estimated: Floats) -> Floats:
    return np.where(np.isfinite(recorded), recorded, estimated)
