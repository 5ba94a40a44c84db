"""The rates, spreads and differences of which summaries are made."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Interval = tuple[float, float]


class SummaryPart(BaseModel):
    """Keys that this release does not know are kept."""

    model_config = ConfigDict(extra="allow")

    def as_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


class Rate(SummaryPart):
    count: int = 0
    of: int = 0
    rate: float | None = None
    interval: Interval = (0.0, 1.0)


class HourlyRate(SummaryPart):
    """Events by the flight hour."""

    count: int
    rate: float
    interval: Interval | None = None


class Spread(SummaryPart):
    count: int = 0
    mean: float | None = None
    min: float | None = None
    p05: float | None = None
    median: float | None = None
    p95: float | None = None
    max: float | None = None


class Difference(SummaryPart):
    pairs: int = 0
    difference: float | None = None
    interval: Interval | None = None


class RateDifference(Difference):
    gains: int = 0
    losses: int = 0
    p_value: float = 1.0


class Influence(SummaryPart):
    explained_share: float
    rank_correlation: float | None = None
    p_value: float | None = None


class Driver(Influence):
    key: str


class MissionMeasures(SummaryPart):
    """How often the system spoke or acted in one mission. Each rate is for one hour, or one pass."""

    counted_by: Literal["hour", "pass"]
    flown: float
    """The number of hours or passes."""
    nuisance_clearance_m: float
    flyups: float
    nuisance_flyups: float
    warnings: float
    warning_share: float | None
    impacts: int
    """The number of flights that hit the ground with the system on."""
    unsafe_flights: int
    """The number in which the pilot alone came within the nuisance clearance."""


class Measures(SummaryPart):
    """The rates and spreads of a set of rows."""

    runs: int
    encounters: int = 0
    recoverable: int = 0
    safe_flights: int = 0
    outcomes: dict[str, int] = {}
    unprotected_outcomes: dict[str, int] = {}
    protection: Rate = Rate()
    impact: Rate = Rate()
    induced_impact: Rate = Rate()
    nuisance: Rate = Rate()
    min_clearance_m: Spread = Spread()
    recovery_clearance_m: Spread = Spread()
    reaction_time_s: Spread = Spread()
    losses_by_cause: dict[str, int] = {}
    induced_by_cause: dict[str, int] = {}
    warning_share: float | None = None
    warning_lead_s: Spread = Spread()
    flight_hours: float | None = None
    per_hour: dict[str, HourlyRate] = {}
    """Of `losses`, `flyups`, `nuisance_flyups` and `warnings`."""
