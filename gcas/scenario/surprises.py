"""The [mismatch] and [[faults]] tables: what is true of the aircraft, but is never told to the system."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gcas.core.settings import Settings, any_spelling

FaultKind = Literal[
    "altitude_step", "altitude_drift", "altitude_freeze", "position_step", "position_drift", "position_freeze",
    "airspeed_step", "airspeed_drift", "airspeed_freeze", "thrust_loss",
]  # fmt: skip

# The keys that each kind takes, with their defaults. None must be given.
_SIZES: dict[str, dict[str, float | None]] = {
    "altitude_step": {"size_m": None},
    "altitude_drift": {"rate_mps": None},
    "position_step": {"size_m": None, "toward_deg": 0.0},
    "position_drift": {"rate_mps": None, "toward_deg": 0.0},
    "airspeed_step": {"size_mps": None},
    "airspeed_drift": {"rate_mps2": None},
    "thrust_loss": {"share": 1.0},
}
_TIMING_KEYS = ("kind", "start_s", "duration_s")


class MismatchSettings(Settings):
    """How the true aircraft differs from the one that the system believes in."""

    lift_scale: float = Field(1.0, ge=0.5, le=1.5)
    """The true lift, as a share of the model's."""
    drag_scale: float = Field(1.0, ge=0.5, le=3)
    """The true drag, as a share of the model's."""
    thrust_scale: float = Field(1.0, ge=0, le=1.5)
    """The true thrust, as a share of the model's."""
    mass_scale: float = Field(1.0, ge=0.7, le=1.5)
    """The true mass, as a share of the one that the system is told."""
    control_delay_s: float = Field(0.0, ge=0, le=0.5)
    """How late the stick and throttle reach the aircraft."""


class Fault(Settings):
    """A timed fault. A step adds a constant error, a drift adds a growing one, and a freeze holds the reading."""

    kind: Annotated[FaultKind, any_spelling(FaultKind)]
    """What fails, and how."""
    start_s: float = Field(0.0, ge=0)
    """When it begins."""
    duration_s: float | None = Field(None, gt=0)
    """How long it lasts. By default, to the end."""
    size_m: float | None = Field(None, ge=-5000, le=5000)
    """The size of a step in altitude or position. A positive step in altitude reads too high."""
    rate_mps: float | None = Field(None, ge=-100, le=100)
    """The rate of a drift in altitude or position."""
    toward_deg: float | None = Field(None, ge=0, le=360)
    """The true bearing toward which a position reads wrong."""
    size_mps: float | None = Field(None, ge=-200, le=200)
    """The size of a step in airspeed."""
    rate_mps2: float | None = Field(None, ge=-20, le=20)
    """The rate of a drift in airspeed."""
    share: float | None = Field(None, ge=0, le=1)
    """How much of the thrust is lost. By default, all of it."""

    @model_validator(mode="after")
    def _has_its_sizes(self) -> Self:
        sizes = _SIZES.get(self.kind, {})
        for key, value in self:
            if key in sizes and value is None:
                if sizes[key] is None:
                    raise ValueError(f"'{self.kind}' needs {key}.")
                object.__setattr__(self, key, sizes[key])
            elif key not in sizes and key not in _TIMING_KEYS and value is not None:
                raise ValueError(f"'{self.kind}' takes no {key}. It takes {', '.join([*sizes, *_TIMING_KEYS[1:]])}.")
        return self
