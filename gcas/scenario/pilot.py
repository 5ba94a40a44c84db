"""The [[pilot]] and [reaction] tables."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from gcas.core.profile import Profile
from gcas.core.registry import canonical_name
from gcas.core.settings import Settings

# The keys that each manoeuvre takes, with their defaults. None is settled by the aircraft or in flight.
_STEERED: dict[str, Any] = {"load_factor_g": None, "airspeed_kcas": None}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "hold": _STEERED,
    "dive": _STEERED | {"flight_path_deg": -30.0, "bank_deg": 0.0},
    "climb": _STEERED | {"flight_path_deg": None, "bank_deg": 0.0},
    "overbank": _STEERED | {"bank_deg": 120.0},
    "loop": _STEERED | {"bottom_msl_m": None},
    "oblique_loop": _STEERED | {"tilt_deg": 45.0},
    "steep_climbing_turn": _STEERED | {"bank_deg": None, "flight_path_deg": None},
    "follow_terrain": _STEERED | {"height_m": 152.4, "waypoints": ()},
    "stick": {"pitch_stick": 0.0, "roll_stick": 0.0},
    "random_stick": {"within_limits": None},
}
_USUAL_PULL_G = {"overbank": 3.0, "loop": 5.0, "oblique_loop": 5.0, "steep_climbing_turn": 4.0, "follow_terrain": 4.0}
_USUAL_CLIMB_DEG = {"climb": 20.0, "steep_climbing_turn": 20.0}
_MOST_USUAL_SHARE_OF_LIMIT, _GENTLE_CLIMB_DEG = 0.8, 5.0
ENDINGS = (
    "until_below_agl_m", "until_above_agl_m", "until_below_kcas", "until_above_kcas", "until_heading_deg",
    "until_range_m", "until_below_msl_m",
)  # fmt: skip
_COMMON_KEYS = ("fly", "duration_s", "throttle", "override", *ENDINGS)
_FINITE = ("dive", "climb", "overbank", "loop", "oblique_loop", "steep_climbing_turn")


class Waypoint(Settings):
    """A point of a route."""

    latitude_deg: float = Field(ge=-85, le=85)
    """Degrees north."""
    longitude_deg: float = Field(ge=-180, le=180)
    """Degrees east."""


class PilotSettings(Settings):
    """One entry of the pilot's script. Entries are flown in order, and the last continues to the end."""

    fly: Annotated[str, AfterValidator(lambda name: canonical_name("pilot", name))]
    """The manoeuvre, or the name of a pilot of your own."""
    duration_s: float | None = Field(None, gt=0)
    """How long the entry lasts. A loop also ends when it is complete."""
    until_below_agl_m: float | None = Field(None, ge=0)
    """The entry ends at this height above the ground or lower. Of several endings, the first to be met counts."""
    until_above_agl_m: float | None = Field(None, ge=0)
    """It ends at this height above the ground or higher."""
    until_below_msl_m: float | None = None
    """It ends at this altitude above sea level or lower."""
    until_below_kcas: float | None = Field(None, gt=0)
    """It ends at this airspeed or slower."""
    until_above_kcas: float | None = Field(None, gt=0)
    """It ends at this airspeed or faster."""
    until_heading_deg: float | None = Field(None, ge=-360, le=360)
    """It ends as the aircraft turns through this true heading."""
    until_range_m: float | None = Field(None, gt=0)
    """It ends this far over the ground from where it began."""
    load_factor_g: float | None = Field(None, ge=1, le=15)
    """The pull; where a path is being held, the most that is pulled."""
    bank_deg: float | None = Field(None, ge=-180, le=180)
    """The bank of a dive, climb, overbank or climbing turn, positive to the right."""
    flight_path_deg: float | None = Field(None, ge=-90, le=90)
    """The path angle of a dive, climb or climbing turn, positive upward."""
    tilt_deg: float | None = Field(None, ge=-90, le=90)
    """How far the plane of an oblique loop leans to the right of vertical."""
    bottom_msl_m: float | None = None
    """On the way down a loop, the pilot eases the pull, or adds up to 30%, so as to come out at this altitude."""
    height_m: float | None = Field(None, ge=15, le=5000)
    """The height above the ground at which to follow terrain."""
    waypoints: tuple[Waypoint, ...] | None = Field(None, max_length=1000)
    """The route along which to follow terrain, flown round and round. Without one, straight on."""
    pitch_stick: float | None = Field(None, ge=-1, le=1)
    """Where "stick" holds the stick; positive pulls."""
    roll_stick: float | None = Field(None, ge=-1, le=1)
    """The same for roll; positive rolls right."""
    within_limits: bool | None = None
    """Whether "random_stick" keeps to the aircraft's limits. By default it does, unless they are built in."""
    airspeed_kcas: float | None = Field(None, gt=0)
    """The airspeed that the pilot keeps with the throttle. By default, the starting one."""
    throttle: float | None = Field(None, ge=0, le=1)
    """A fixed throttle, in place of keeping an airspeed."""
    override: bool = False
    """The pilot holds the override switch, so no fly-up starts or continues."""

    @model_validator(mode="after")
    def _fill_defaults(self) -> Self:
        defaults = _DEFAULTS.get(self.fly, {})
        for key, value in self:
            if key in defaults and value is None:
                object.__setattr__(self, key, defaults[key])
            elif key not in defaults and key not in _COMMON_KEYS and value is not None:
                taken = ", ".join([*defaults, "duration_s", "throttle", "override"])
                raise ValueError(f"'{self.fly}' takes no {key}. It takes {taken} and the until_ keys.")
        if self.fly == "dive" and (self.flight_path_deg or 0) > 0:
            raise ValueError("a dive's flight_path_deg is negative, as -30 for 30 degrees down.")
        if self.fly == "climb" and (self.flight_path_deg or 0) < 0:
            raise ValueError("a climb's flight_path_deg is positive, as 15 for 15 degrees up.")
        return self

    @property
    def has_condition(self) -> bool:
        """Whether it ends on a height, speed, heading or range."""
        return any(getattr(self, key) is not None for key in ENDINGS)

    @property
    def is_endless(self) -> bool:
        return self.fly not in _FINITE and self.duration_s is None and not self.has_condition

    def settled_for(self, profile: Profile) -> Self:
        """With the defaults that come from the aircraft filled in."""
        limits, settled = profile.limits, dict[str, Any]()
        if self.load_factor_g is None and self.fly in _USUAL_PULL_G:
            most_g = max(_MOST_USUAL_SHARE_OF_LIMIT * limits.max_load_factor_g, 1.0)
            settled["load_factor_g"] = min(_USUAL_PULL_G[self.fly], most_g)
        if self.flight_path_deg is None and self.fly in _USUAL_CLIMB_DEG:
            settled["flight_path_deg"] = _USUAL_CLIMB_DEG[self.fly] if limits.aerobatic else _GENTLE_CLIMB_DEG
        if self.within_limits is None and self.fly == "random_stick":
            settled["within_limits"] = profile.damper is not None or not limits.aerobatic
        return self.model_copy(update=settled)


class ReactionSettings(Settings):
    """How the pilot answers the system. By default, not at all."""

    warning_delay_s: float | None = Field(None, ge=0, le=60)
    """A conscious pilot pulls up this long after a warning begins."""
    override_after_s: float | None = Field(None, ge=0, le=60)
    """A conscious pilot takes the controls back this long into each fly-up."""
