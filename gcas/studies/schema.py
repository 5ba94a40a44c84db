"""The study file."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from gcas.core.settings import Settings, any_spelling, same_name
from gcas.studies.kinds import GROUPS, Group, Kind
from gcas.studies.variation import Variation

MAX_ROWS = 10_000_000
MAX_ARMS = 1000

RateName = Literal["protection", "impact", "induced_impact", "nuisance"]
Aim = Literal["impact", "loss", "induced_impact", "broken_bound", "stall"]


def _as_list(value: Any) -> Any:
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


def _as_kinds(value: Any) -> Any:
    """With each group's name replaced by its kinds."""
    if not isinstance(names := _as_list(value), list | tuple):
        return names
    return [kind for name in names for kind in GROUPS.get(same_name(str(name), GROUPS) or "", [name])]


class StopSettings(Settings):
    """Ending before `runs`, once the answer is sharp enough."""

    interval_width: float = Field(gt=0, lt=1)
    """Stop once every 95% interval is this narrow; 0.01 is one percentage point. Checked every 100 cases."""
    measure: Annotated[RateName, any_spelling(RateName)] = "protection"
    """The rate whose interval is watched."""


class RareSettings(Settings):
    """The search for rare failures, which `gcas study --rare` runs."""

    aim: Annotated[Aim, any_spelling(Aim)] = "impact"
    """The failure to look for. An "impact" is a loss or an induced impact."""
    samples: int = Field(200, ge=50, le=20_000)
    """Runs at each level. Each level is about ten times rarer than the last."""
    max_levels: int = Field(8, ge=1, le=20)
    """Give up after this many levels, and report an upper bound."""
    clearance_m: float = Field(0.0, ge=0)
    """A run fails if it comes this close to the ground. By default only an impact does."""

    @model_validator(mode="after")
    def _clearance_suits_the_aim(self) -> Self:
        if self.clearance_m and self.aim in ("broken_bound", "stall"):
            raise ValueError(f"a clearance has no meaning when the aim is '{self.aim}'. Leave it out.")
        return self


class RequireSettings(Settings):
    """Limits that every arm must keep. Each is judged by its 95% interval, as met, failed or not yet shown."""

    protection: float | None = Field(None, gt=0, le=1)
    """The least share of recoverable encounters that must be saved; 0.99 is 99%."""
    induced_impact: float | None = Field(None, ge=0, lt=1)
    """The greatest share of safe flights that may end in an impact."""
    nuisance: float | None = Field(None, ge=0, lt=1)
    """The greatest share of safe flights that may have a nuisance fly-up."""
    reaction_time_s: float | None = Field(None, ge=0)
    """The longest reaction time allowed. Giving it turns `reaction_time` on."""
    reaction_time_share: float = Field(0.95, gt=0, le=1)
    """The least share of timed encounters that must keep to that reaction time."""


class Study(Settings):
    """Many flights, each case flown with every predictor at every swept value."""

    format: Literal[1] = 1
    """The version of the file format."""
    title: str = Field("Untitled study", max_length=500)
    """Shown in the terminal and on figures."""
    scenario: str | dict[str, Any] | None = None
    """A bundled name, a file, or the scenario's own tables. Required unless `encounters` is given."""
    encounters: Annotated[
        tuple[Annotated[Kind, any_spelling(Kind)], ...],
        BeforeValidator(_as_kinds, json_schema_input_type=Group | Kind | list[Group | Kind]),
    ] = ()
    """Draws the start, pilot and wind of each case from these kinds of flight, or groups of them, in turn."""
    runs: int = Field(100, ge=1, le=MAX_ROWS)
    """The number of cases. Raise it to extend a study."""
    seed: int = Field(1, ge=0, lt=2**63)
    """A case depends only on this and its index."""
    predictors: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = ()
    """Predictors and triggers, built in or your own. By default, the scenario's."""
    reaction_time: bool = False
    """Whether to find the available reaction time of each recoverable encounter, by flying later fly-ups."""
    nuisance_clearance_m: float | None = Field(None, ge=0, le=5000)
    """A fly-up is a nuisance if the pilot alone would have stayed above this. By default 60 m, or a mission's own."""
    sweep_together: bool = False
    """Whether sweeps advance in step. By default every combination is flown."""
    time_limit_s: float | None = Field(None, gt=0, le=1e6)
    """A run that takes longer than this becomes an error row. By default 120 s, plus 5 s for each second flown."""
    set: dict[str, Any] = {}  # noqa: RUF012
    """Scenario keys with a fixed value, such as "terrain.source" = "cumberland"."""
    vary: dict[str, Variation] = Field({}, max_length=200)
    """Scenario keys that are drawn or swept."""
    require: RequireSettings | None = None
    stop: StopSettings | None = None
    rare: RareSettings = RareSettings()

    @property
    def sweeps(self) -> dict[str, tuple[Any, ...]]:
        return {key: variation.sweep for key, variation in self.vary.items() if variation.sweep}

    @property
    def drawn(self) -> dict[str, Variation]:
        return {key: variation for key, variation in self.vary.items() if not variation.sweep}

    @model_validator(mode="after")
    def _is_whole_and_within_limits(self) -> Self:
        if self.scenario is None and not self.encounters:
            raise ValueError('scenario is required: a file or a bundled name, as in scenario = "loop".')
        if "gcas.predictor" in self.vary:
            raise ValueError(
                "vary.gcas.predictor: list them under `predictors` alone, which flies every case with each."
            )
        if both := self.set.keys() & self.vary.keys():
            raise ValueError(f"{min(both)} is in both [set] and [vary]. Keep one.")
        lengths = [len(values) for values in self.sweeps.values()]
        if self.sweep_together and len({*lengths}) > 1:
            raise ValueError("with sweep_together, every sweep must have the same number of values.")
        arms = max(len(self.predictors), 1) * math.prod(lengths[:1] if self.sweep_together else lengths)
        if arms > MAX_ARMS:
            raise ValueError(f"vary: the sweeps and predictors make {arms:,} combinations; the limit is {MAX_ARMS:,}.")
        if arms * self.runs > MAX_ROWS:
            raise ValueError(
                f"runs: {self.runs:,} cases make {arms * self.runs:,} rows; the limit is {MAX_ROWS:,}. "
                "For small probabilities use `gcas study --rare`."
            )
        return self
