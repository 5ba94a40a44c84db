"""An aircraft as data: its JSBSim model, limits, gains and recovery."""

import math
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from gcas.core import bundled
from gcas.core.errors import InputError, suggest
from gcas.core.settings import Settings, parse_table, read_toml, same_name

PROFILE_FILE = "profile.toml"
_LOW_LEVEL_SOUND_MPS, _WARNING_REACH_S = 300.0, 5.0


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
    pitch_bandwidth_per_s: float = Field(gt=0)
    pitch_lead_s: float = Field(ge=0)
    max_push_stick: float = Field(gt=0, le=1)
    roll_stick_per_rad: float = Field(gt=0)
    roll_lead_s: float = Field(ge=0)

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, table: Any) -> Any:
        """Profiles written by 0.2 hold a gain that made up for a fault of one model."""
        return (
            {key: value for key, value in table.items() if key != "g_per_aileron"} if isinstance(table, dict) else table
        )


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
    """The bank and the climb in which a recovery settles."""

    bank_deg: float = Field(ge=-75, le=75)
    climb_deg: float = Field(ge=0, le=60)


class Recovery(Settings):
    """The settings of the recovery law."""

    load_factor_g: float = Field(gt=1)
    full_load_factor_g: float | None = Field(None, gt=1)
    """The pull when nothing else clears. By default, half-way from the usual pull to the aircraft's limit."""
    onset_g_per_s: float | None = Field(None, gt=0)
    """How fast the pull may build. By default, as fast as the aircraft can."""
    roll_rate_limit_deg_per_s: float | None = Field(None, gt=0)
    """By default, as fast as the aircraft can roll."""
    look_ahead_s: float = Field(gt=0, le=90)
    pull_from_bank_deg: float = Field(gt=0, le=180)
    """The pull is half in when this much roll remains."""
    path_gain_per_s: float = Field(gt=0)
    corner_kcas: float = Field(gt=0)
    """The throttle opens below this speed and closes above it."""
    min_climb_kcas: float = Field(gt=0)
    """The climb is given up as the speed falls to this."""
    min_level_kcas: float | None = Field(None, gt=0)
    """Below this speed the recovery descends to gain speed. By default, `min_climb_kcas`."""
    escapes: dict[str, Escape] = Field(min_length=1, max_length=9)
    """The aircraft is handed back only from the first, so that one should be straight ahead."""

    @property
    def most_onset_g_per_s(self) -> float:
        return self.onset_g_per_s or math.inf

    @property
    def most_roll_radps(self) -> float:
        return math.radians(self.roll_rate_limit_deg_per_s or math.inf)


class Correction(Settings):
    """A change to the JSBSim model, made as it is loaded."""

    component: str
    """The `name` of an element in the model's main file."""
    was: str
    """The text of an element inside it, such as an input or a gain."""
    becomes: str


class Profile(Settings):
    """An aircraft: its JSBSim model, its `limits`, the `gains` of its inner loop and its `recovery`."""

    format: Literal[1] = 1
    title: str
    jsbsim_model: str
    """One of JSBSim's own aircraft, or the path of a model's main XML file."""
    omit: tuple[str, ...] = ()
    """Systems, channels and components of the model that move nothing in flight."""
    corrections: tuple[Correction, ...] = ()
    step_rate_hz: Literal[60, 120, 240, 480] = 120
    """How often JSBSim steps."""
    half_steps_above_kcas: float | None = Field(None, gt=0)
    """Above this speed it steps twice as often, for a model whose own control loops would otherwise ring."""
    branches_truly: bool = False
    """Whether a copy of the model's state flies on as the original does. If not, a branch replays from the start."""
    release_margin_m: float = Field(0.0, ge=0)
    """The clearance beyond the buffer at which to hand back. An aircraft that is slow to pull needs some."""
    limits: Limits
    gains: Gains
    damper: Damper | None = None
    recovery: Recovery

    @property
    def full_load_factor_g(self) -> float:
        """The recovery's pull when nothing else clears."""
        usual_g = self.recovery.load_factor_g
        return max(self.recovery.full_load_factor_g or 0.5 * (usual_g + self.limits.max_load_factor_g), usual_g)

    @property
    def reach_m(self) -> float:
        """How far from the aircraft the ground is looked at."""
        return self.limits.max_mach * _LOW_LEVEL_SOUND_MPS * (self.recovery.look_ahead_s + _WARNING_REACH_S)

    def recovering_with(self, **settings: Any) -> "Profile":
        """Change settings of the recovery.

        Args:
            settings: Fields of `recovery`, such as `load_factor_g`. Those that are None stay as they are.

        Returns:
            The same aircraft with those settings.
        """
        changed = {key: value for key, value in settings.items() if value is not None}
        return self.model_copy(update={"recovery": self.recovery.model_copy(update=changed)}) if changed else self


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
