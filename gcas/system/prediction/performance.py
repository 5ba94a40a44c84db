"""What the point mass knows of an aircraft: a few fitted constants, and the forces that follow from them."""

import math

from gcas.core.compiled import Boxed, Record, boxed, floats_named, kernel
from gcas.core.geometry import clip
from gcas.core.profile import Profile

# First guess, least and most.
FITTED = {
    "roll_rate_radps": (2.5, 0.1, 10),
    "roll_rate_exponent": (1.2, 0, 4),
    "max_roll_rate_radps": (3.0, 0.1, 10),
    "roll_gain_per_s": (2.5, 0.2, 5),
    "roll_lag_s": (0.15, 0.06, 2),
    "aileron_lag_s": (0.08, 0.01, 1),
    "elevator_lag_s": (0.08, 0.01, 1),
    "pull_lost_to_alpha": (0.0, -1, 1),
    "roll_loss_under_lift": (0.005, 0, 0.2),
    "available_g": (20.0, 1, 100),
    "available_g_mass_exponent": (0.6, -0.5, 1.5),
    "supersonic_g_loss": (0.7, -0.5, 5),
    "g_loss_per_mach": (0.0, -0.45, 2),
    "slow_g_gain": (0.0, -0.1, 0.5),
    "inverse_most_g": (0.0, 0, 0.2),
    "pitch_damping_mps": (15.0, 0, 100),
    "pull_lag_s": (0.2, 0.06, 3),
    "full_pull_lag_s": (0.3, 0.06, 3),
    "pull_share": (1.0, 0.8, 1.2),
    "side_force_share": (0.1, -0.5, 0.8),
    "thrust_g": (0.6, 0, 3),
    "thrust_g_per_mach": (0.2, -3, 3),
    "idle_drag_g_per_mach": (0.7, -0.5, 5),
    "throttle_curve": (0.01, -1, 1),
    "engine_lag_s": (1.0, 0.1, 10),
    "drag_g": (0.15, 0, 2),
    "wave_drag_share": (1.0, 0, 20),
    "induced_drag_g": (0.01, 0, 0.3),
    "transonic_mach": (0.9, 0.6, 1.3),
}
CONSTANTS = floats_named(" ".join(["reference_kcas reference_mass_kg least_g", *FITTED]))


def constants_of(profile: Profile, fitted: dict[str, float]) -> Boxed:
    limits = profile.limits
    return boxed(
        CONSTANTS,
        reference_kcas=profile.gains.reference_kcas,
        reference_mass_kg=limits.usual_mass_kg,
        least_g=limits.min_load_factor_g,
        **{name: fitted[name] for name in FITTED},
    )


def rough_fit(profile: Profile) -> dict[str, float]:
    """From the profile alone, for an aircraft that has not been trained."""
    limits, climb_deg = profile.limits, next(iter(profile.recovery.escapes.values())).climb_deg
    return {name: first for name, (first, _, _) in FITTED.items()} | {
        "roll_rate_radps": 2.5 if limits.aerobatic else 0.7,
        "available_g": profile.gains.g_per_alpha_rad * math.radians(limits.max_alpha_deg),
        "pitch_damping_mps": 0.0,
        "thrust_g": 0.1 + 0.8 * math.sin(math.radians(climb_deg)),
        "thrust_g_per_mach": 0.0,
        "drag_g": 0.08,
    }


@kernel
def carried_by_side_force(aircraft: Record, pace: float) -> float:
    """A banked aircraft slips, and its side then carries this share of the weight that lies along the wing."""
    return float(aircraft.side_force_share * min(pace, 1.5))


@kernel
def supersonic_share(aircraft: Record, mach: float) -> float:
    return clip(0.5 + (mach - aircraft.transonic_mach) / 0.3, 0.0, 1.0)


@kernel
def most_pull_g(
    aircraft: Record, speed_mps: float, pace: float, mach: float, heaviness: float, lift_down: float
) -> float:
    """At full stick the elevator's power is shared between holding alpha and overcoming the pitch damping."""
    stiffness = 1.0 + aircraft.supersonic_g_loss * supersonic_share(aircraft, mach) + aircraft.g_loss_per_mach * mach
    holding = stiffness * heaviness / (aircraft.available_g * pace * max(pace + aircraft.slow_g_gain, 0.05))
    # Gravity turns the path too, and the damping resists that as well.
    damping = aircraft.pitch_damping_mps / speed_mps
    return float(max(1.0 - damping * lift_down, 0.3) / (holding + damping + aircraft.inverse_most_g))


@kernel
def steady_thrust_g(aircraft: Record, throttle: float, mach: float, pressure: float) -> float:
    """At the reference mass."""
    full_g = (aircraft.thrust_g + aircraft.thrust_g_per_mach * mach) * math.sqrt(pressure * math.sqrt(pressure))
    idle_g = -aircraft.idle_drag_g_per_mach * mach * pressure
    return float(idle_g + throttle * (1.0 + aircraft.throttle_curve * (throttle - 1.0)) * (full_g - idle_g))


@kernel
def lift_coefficient(load_g: float, pace: float, lightness: float) -> float:
    """As a multiple of that in level flight at the reference speed and mass."""
    return clip(load_g / (pace * pace * lightness), -30.0, 30.0)


@kernel
def drag_g(aircraft: Record, load_g: float, pace: float, mach: float, lightness: float) -> float:
    """`pace` is the airspeed over the reference one, and `lightness` the reference mass over the mass."""
    wave = 1.0 + aircraft.wave_drag_share * supersonic_share(aircraft, mach)
    induced_g = aircraft.induced_drag_g * load_g * lift_coefficient(load_g, pace, lightness)
    return float(aircraft.drag_g * pace * pace * wave * lightness + induced_g)
