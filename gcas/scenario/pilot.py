"""The [[pilot]] and [reaction] tables."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from gcas.core.settings import Settings, any_spelling

Manoeuvre = Literal[
    "hold", "dive", "overbank", "loop", "oblique_loop", "steep_climbing_turn", "unconscious", "follow_terrain"
]

# The keys that each manoeuvre takes, with their defaults. None is settled in flight.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "hold": {"load_factor_g": None},
    "dive": {"flight_path_deg": -30.0, "bank_deg": 0.0, "load_factor_g": None},
    "overbank": {"bank_deg": 120.0, "load_factor_g": 3.0},
    "loop": {"load_factor_g": 5.0},
    "oblique_loop": {"load_factor_g": 5.0, "tilt_deg": 45.0},
    "steep_climbing_turn": {"load_factor_g": 4.0, "bank_deg": None, "flight_path_deg": 20.0},
    "unconscious": {},
    "follow_terrain": {"height_m": 152.4, "waypoints": (), "load_factor_g": 4.0},
}
_COMMON_KEYS = ("fly", "duration_s", "throttle", "override")
ENDLESS = ("hold", "unconscious", "follow_terrain")


class Waypoint(Settings):
    """A point of a route."""

    latitude_deg: float = Field(ge=-85, le=85)
    """Degrees north."""
    longitude_deg: float = Field(ge=-180, le=180)
    """Degrees east."""


class PilotSettings(Settings):
    """One entry of the pilot's script. Entries are flown in order, and the last continues to the end."""

    fly: Annotated[Manoeuvre, any_spelling(Manoeuvre)]
    """The manoeuvre."""
    duration_s: float | None = Field(None, gt=0)
    """How long the entry lasts. A loop also ends when it is complete."""
    load_factor_g: float | None = Field(None, ge=1, le=15)
    """The pull; where a path is being held, the most that is pulled."""
    bank_deg: float | None = Field(None, ge=-180, le=180)
    """The bank of a dive, overbank or climbing turn, positive to the right."""
    flight_path_deg: float | None = Field(None, ge=-90, le=90)
    """The path angle of a dive or climbing turn, positive upward."""
    tilt_deg: float | None = Field(None, ge=-90, le=90)
    """How far the plane of an oblique loop leans to the right of vertical."""
    height_m: float | None = Field(None, ge=15, le=5000)
    """The height above the ground at which to follow terrain."""
    waypoints: tuple[Waypoint, ...] | None = Field(None, max_length=1000)
    """The route along which to follow terrain, flown round and round. Without one, straight on."""
    throttle: float | None = Field(None, ge=0, le=1)
    """A fixed throttle. By default a conscious pilot keeps the starting airspeed."""
    override: bool = False
    """The pilot holds the override switch, so no fly-up starts or continues."""

    @model_validator(mode="after")
    def _fill_defaults(self) -> Self:
        defaults = _DEFAULTS[self.fly]
        for key, value in self:
            if key in defaults and value is None:
                object.__setattr__(self, key, defaults[key])
            elif key not in defaults and key not in _COMMON_KEYS and value is not None:
                raise ValueError(f"'{self.fly}' takes no {key}. It takes {', '.join([*defaults, *_COMMON_KEYS[1:]])}.")
        if self.fly == "dive" and (self.flight_path_deg or 0) > 0:
            raise ValueError("a dive's flight_path_deg is negative, as -30 for 30 degrees down.")
        return self


class ReactionSettings(Settings):
    """How the pilot answers the system. By default, not at all."""

    warning_delay_s: float | None = Field(None, ge=0, le=60)
    """A conscious pilot pulls up this long after a warning begins."""
    override_after_s: float | None = Field(None, ge=0, le=60)
    """A conscious pilot takes the controls back this long into each fly-up."""
