"""Starting in any attitude. JSBSim's own trim fails in dives, so alpha, stick and throttle are solved here."""

import math
from typing import NamedTuple

import numpy as np

from gcas.core.atmosphere import true_airspeed_mps
from gcas.core.geometry import body_up, clip, combine, cross, euler_angles_rad
from gcas.core.profile import Profile
from gcas.core.state import Controls, State, Wind
from gcas.core.units import GRAVITY_MPS2
from gcas.world.airframe import complaint_of
from gcas.world.plant import Plant

_NEWTON_STEPS, _STEPS_ON_FIRST_SLOPES = 15, 3
_SETTLING_PASSES = 6
_NUDGE = 5e-3
_FULL_TRIM = 1
_AT_REST = State._make([0.0] * len(State._fields))


class Entry(NamedTuple):
    """How a flight begins. The angles are those of the path through the air."""

    latitude_deg: float
    longitude_deg: float
    altitude_msl_m: float
    airspeed_kcas: float
    heading_rad: float
    flight_path_rad: float
    bank_rad: float
    mass_kg: float
    temperature_offset_c: float = 0.0


def start_flight(plant: Plant, profile: Profile, entry: Entry, wind: Wind) -> State:
    """Place the aircraft, trimmed for the load factor that would keep its path straight with wings level."""
    wanted_g, wind = math.cos(entry.flight_path_rad), wind._replace(gust_down_mps=0.0)
    max_alpha_rad = math.radians(profile.limits.max_alpha_deg)

    def imbalance(alpha_rad: float, stick: float, throttle: float) -> tuple[float, float, float]:
        lift_g, pitch_radps2, surge_g = forces(plant, entry, wind, alpha_rad, Controls(stick, 0.0, throttle))
        return lift_g - wanted_g, pitch_radps2, surge_g - math.sin(entry.flight_path_rad)

    alpha_rad, stick, throttle = 0.03, 0.0, 0.5
    for step in range(_NEWTON_STEPS):
        lift, pitch, surge = imbalance(alpha_rad, stick, throttle)
        if abs(lift) + abs(pitch) < 3e-3 and (abs(surge) < 2e-3 or throttle == (surge < 0)):
            break
        # Most aircraft are so nearly linear that the first slopes serve for a few steps.
        if step == 0 or step > _STEPS_ON_FIRST_SLOPES:
            nudged = [
                imbalance(alpha_rad + _NUDGE, stick, throttle),
                imbalance(alpha_rad, stick + _NUDGE, throttle),
                imbalance(alpha_rad, stick, throttle - math.copysign(_NUDGE, throttle - 0.5)),
            ]
            slopes = (np.array(nudged) - (lift, pitch, surge)).T / _NUDGE
            inverse = np.linalg.pinv(np.nan_to_num(slopes[:2, :2]))
        alpha_change, stick_change = (inverse @ (lift, pitch)).tolist()
        alpha_rad = clip(alpha_rad - clip(alpha_change, -0.1, 0.1), -max_alpha_rad, max_alpha_rad)
        stick = clip(stick - clip(stick_change, -0.3, 0.3), -profile.gains.max_push_stick, 1.0)
        # A piston engine's power is so curved that whole steps would swing between idle and full for ever.
        stride = 0.5 * 0.75**step
        throttle = clip(throttle - clip(surge / max(abs(float(slopes[2, 2])), 0.05), -stride, stride), 0.0, 1.0)
    else:
        imbalance(alpha_rad, stick, throttle)
    plant.read()
    return plant.state()


def forces(plant: Plant, entry: Entry, wind: Wind, alpha_rad: float, controls: Controls) -> tuple[float, float, float]:
    """Place the aircraft and let all but its motion settle: lift in g, pitch acceleration, thrust less drag in g."""
    jsbsim = plant.jsbsim
    jsbsim.set_trim_status(True)
    plant.place(_entry_state(entry, wind, alpha_rad, controls))
    # Feedback in the model's own controls reads the pass before, so it takes a few to settle.
    jsbsim.suspend_integration()
    for _ in range(_SETTLING_PASSES):
        jsbsim.run()
    jsbsim.resume_integration()
    jsbsim.set_trim_status(False)
    normal_g, axial_g = jsbsim["accelerations/Nz"], jsbsim["accelerations/Nx"]
    sine, cosine = math.sin(alpha_rad), math.cos(alpha_rad)
    return normal_g * cosine + axial_g * sine, jsbsim["accelerations/qdot-rad_sec2"], axial_g * cosine - normal_g * sine


def own_trim_complaint(plant: Plant) -> str | None:
    """Why JSBSim's own trim fails where the aircraft was last placed, or None if it does not. It spoils the plant."""
    return complaint_of(lambda: plant.jsbsim.do_trim(_FULL_TRIM))


def _entry_state(entry: Entry, wind: Wind, alpha_rad: float, controls: Controls) -> State:
    level = math.cos(entry.flight_path_rad)
    path = (level * math.cos(entry.heading_rad), level * math.sin(entry.heading_rad), -math.sin(entry.flight_path_rad))
    lift = body_up(entry.bank_rad, entry.flight_path_rad, entry.heading_rad)
    wing = cross(path, lift)
    nose = combine(path, math.cos(alpha_rad), lift, math.sin(alpha_rad))
    bank_rad, pitch_rad, heading_rad = euler_angles_rad(nose, wing)
    speed_mps = true_airspeed_mps(entry.airspeed_kcas, entry.altitude_msl_m, entry.temperature_offset_c)
    return _AT_REST._replace(
        **controls._asdict(),
        **wind._asdict(),
        latitude_deg=entry.latitude_deg,
        longitude_deg=entry.longitude_deg,
        altitude_msl_m=entry.altitude_msl_m,
        north_mps=speed_mps * path[0] + wind.mean_wind_north_mps + wind.gust_north_mps,
        east_mps=speed_mps * path[1] + wind.mean_wind_east_mps + wind.gust_east_mps,
        down_mps=speed_mps * path[2],
        bank_rad=bank_rad,
        pitch_rad=pitch_rad,
        heading_rad=heading_rad,
        pitch_rate_radps=GRAVITY_MPS2 * (level + lift[2]) / speed_mps,
        mass_kg=entry.mass_kg,
        temperature_offset_c=entry.temperature_offset_c,
    )
