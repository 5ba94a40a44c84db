"""An aircraft as data: its JSBSim model, limits, gains and recovery."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from gcas.core import bundled
from gcas.core.errors import InputError, suggest
from gcas.core.settings import Settings, parse_table, read_toml, same_name

PROFILE_FILE = "profile.toml"


class Limits(Settings):
    min_airspeed_kcas: float = Field(gt=0)
    max_airspeed_kcas: float = Field(gt=0)
    max_mach: float = Field(gt=0)
    max_altitude_msl_m: float = Field(gt=0)
    min_load_factor_g: float
    max_load_factor_g: float = Field(gt=1)
    max_alpha_deg: float = Field(gt=0)
    min_mass_kg: float = Field(gt=0)
    max_mass_kg: float = Field(gt=0)
    usual_mass_kg: float = Field(gt=0)
    usual_airspeeds_kcas: tuple[float, float] = (300.0, 520.0)
    """The slowest and fastest of everyday flight, where the standard encounters and most training flights begin."""
    stall_alpha_deg: float = Field(90.0, gt=0)
    """Where the lift is greatest. Studies count a recovery that passes it as a stall."""
    aerobatic: bool = True

    @model_validator(mode="after")
    def _are_in_order(self) -> Self:
        if not self.min_airspeed_kcas < min(self.usual_airspeeds_kcas) <= self.usual_airspeeds_kcas[1]:
            raise ValueError("usual_airspeeds_kcas must rise, from above min_airspeed_kcas.")
        if self.usual_airspeeds_kcas[1] > self.max_airspeed_kcas:
            raise ValueError("usual_airspeeds_kcas must not pass max_airspeed_kcas.")
        if not self.min_mass_kg <= self.usual_mass_kg <= self.max_mass_kg:
            raise ValueError("usual_mass_kg must lie between min_mass_kg and max_mass_kg.")
        return self


class Gains(Settings):
    """The inner loop. Its two responses hold at the reference speed and the usual mass."""

    reference_kcas: float = Field(gt=0)
    g_per_stick: float = Field(gt=0)
    g_per_stick_exponent: float
    g_per_alpha_rad: float = Field(gt=0)
    g_per_aileron: float = 0.0
    """The lift that full right aileron adds or spoils, at the reference speed or above."""
    pitch_bandwidth_per_s: float = Field(gt=0)
    pitch_lead_s: float = Field(ge=0)
    max_push_stick: float = Field(gt=0, le=1)
    roll_stick_per_rad: float = Field(gt=0)
    roll_lead_s: float = Field(ge=0)


class Damper(Settings):
    """The recovery's own pitch loop, for an aircraft that has no stability augmentation."""

    bandwidth_per_s: float = Field(gt=0)
    alpha_gain: float = Field(ge=0)
    """The stick against a change of alpha, as a share of the stick that would hold that alpha."""
    rate_gain_s: float = Field(ge=0)
    """The same against a change of pitch rate."""
    sideslip_share: float = Field(0.0, ge=0, le=1)
    """How much of the sideslip counts as alpha that is still to come. 0 unless the aircraft rolls fast."""


class Escape(Settings):
    bank_deg: float = Field(ge=-75, le=75)
    climb_deg: float = Field(ge=0, le=60)


class Recovery(Settings):
    load_factor_g: float = Field(gt=1)
    look_ahead_s: float = Field(gt=0, le=90)
    pull_from_bank_deg: float = Field(gt=0, le=180)
    """The pull is half in when this much roll remains."""
    path_gain_per_s: float = Field(gt=0)
    corner_kcas: float = Field(gt=0)
    """The throttle opens below this speed and closes above it."""
    min_climb_kcas: float = Field(gt=0)
    """The climb is given up as the speed falls to this."""
    escapes: dict[str, Escape] = Field(min_length=1, max_length=9)
    """The aircraft is handed back only from the first, so that one should be straight ahead."""


class Profile(Settings):
    format: Literal[1] = 1
    title: str
    jsbsim_model: str
    """One of JSBSim's own aircraft, or the path of a model's main XML file."""
    omit: tuple[str, ...] = ()
    """Systems, channels and components of the model that move nothing in flight."""
    release_margin_m: float = Field(0.0, ge=0)
    """The clearance beyond the buffer at which to hand back. An aircraft that is slow to pull needs some."""
    limits: Limits
    gains: Gains
    damper: Damper | None = None
    recovery: Recovery

    def recovering_at(self, load_factor_g: float | None) -> "Profile":
        if load_factor_g is None:
            return self
        return self.model_copy(update={"recovery": self.recovery.model_copy(update={"load_factor_g": load_factor_g})})


@cache
def bundled_aircraft() -> tuple[str, ...]:
    return tuple(sorted(path.parent.name for path in bundled.AIRCRAFT.glob(f"*/{PROFILE_FILE}")))


def profile_path(model: str) -> Path:
    """The profile of a bundled name or a path. Its trained models lie in folders beside it."""
    if name := same_name(model, bundled_aircraft()):
        return bundled.AIRCRAFT / name / PROFILE_FILE
    path = Path(model) / PROFILE_FILE if Path(model).is_dir() else Path(model)
    if not path.is_file():
        raise InputError(f"'{model}' is neither a bundled aircraft nor a profile. {suggest(model, bundled_aircraft())}")
    return path


def load_profile(model: str) -> Profile:
    path = profile_path(model)
    return _read_profile(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=16)
def _read_profile(path: Path, _modified_ns: int) -> Profile:
    profile = parse_table(Profile, read_toml(path), str(path))
    if not profile.jsbsim_model.lower().endswith(".xml"):
        return profile
    return profile.model_copy(update={"jsbsim_model": str((path.parent / profile.jsbsim_model).resolve())})
