"""What summary.json holds for a study, a comparison and a rare-failure search.

A key that is added here needs a default, which is what results stored before it will show.
"""

# ruff: noqa: RUF012  (pydantic copies defaults)

from typing import Any, Literal, Self

from pydantic import ValidationError, model_validator

from gcas.core.errors import InputError
from gcas.core.folder import FORMAT, SUMMARY_FILE, ResultFolder
from gcas.core.registry import PartKind
from gcas.core.storage import write_json
from gcas.studies.measure_types import (
    Difference,
    Driver,
    Interval,
    Measures,
    MissionMeasures,
    Rate,
    RateDifference,
    Spread,
    SummaryPart,
)

UNDIAGNOSED = "not diagnosed"
Clearance = Literal["min_clearance_m", "recovery_clearance_m"]
Status = Literal["met", "failed", "not yet shown"]


class WorstCase(SummaryPart):
    case: int
    outcome: str
    min_clearance_m: float | None = None
    end_s: float | None = None
    first_flyup_s: float | None = None
    flyups: int | None = None
    error: str | None = None
    induced: bool = False
    cause: str | None = None

    @property
    def rank(self) -> tuple[int, float]:
        """Worst first: induced impacts, losses, runs that did not finish, and then the lowest."""
        grade = 0 if self.induced else {"impact": 1, "no_impact": 3}.get(self.outcome, 2)
        return grade, (self.min_clearance_m or 0.0) if grade == 3 else 0.0


class FirstCases(SummaryPart):
    lost: list[int] = []
    error: list[int] = []
    induced_impact: list[int] = []
    nuisance: list[int] = []


class ArmName(SummaryPart):
    arm: int
    predictor: str
    swept: dict[str, Any] = {}

    @property
    def label(self) -> str:
        return ", ".join([self.predictor, *(f"{key} = {value}" for key, value in self.swept.items())])


class BoundUse(SummaryPart):
    """How a predictor's error bound was used. None for a baseline trigger, and where it was not recorded."""

    bound_scale: float | None = None
    calibrated: bool | None = None


class ArmSummary(BoundUse, Measures, ArmName):
    first_flyup_s: Spread = Spread()
    peak_load_factor_g: Spread = Spread()
    fallback_share: Spread = Spread()
    overstressed: int = 0
    stalled: int = 0
    prediction_error: dict[str, float | None] = {}
    cost_per_call_us: float | None = None
    by_kind: dict[str, Measures] = {}
    by_turbulence: dict[str, Measures] = {}
    missions: dict[str, MissionMeasures] = {}
    drivers: list[Driver] = []
    worst_cases: list[WorstCase] = []
    first_cases: FirstCases = FirstCases()
    first_error: str | None = None

    @model_validator(mode="after")
    def _fill_in_what_was_not_stored(self) -> Self:
        """A summary from before causes were found still says how many were lost, and which impacts were induced."""
        if "losses_by_cause" not in self.model_fields_set:
            unfinished = self.runs - self.outcomes.get("impact", 0) - self.outcomes.get("no_impact", 0)
            unsaved = self.protection.of - self.protection.count
            self.losses_by_cause = {UNDIAGNOSED: unsaved} if unsaved and not unfinished else {}
            self.induced_by_cause = {UNDIAGNOSED: self.induced_impact.count} if self.induced_impact.count else {}
            self.first_error = next((case.error for case in self.worst_cases if case.error), None)
            for case in self.worst_cases:
                case.induced = case.case in self.first_cases.induced_impact
        return self


class PairSummary(SummaryPart):
    predictor: str
    less: str
    swept: dict[str, Any] = {}
    protection: RateDifference = RateDifference()
    nuisance: RateDifference = RateDifference()
    min_clearance_m: Difference = Difference()
    recovery_clearance_m: Difference = Difference()
    reaction_time_s: Difference = Difference()


class Requirement(SummaryPart):
    """One limit of [require], judged in one arm."""

    arm: int
    measure: str
    limit: float
    statement: str
    observed: Rate
    status: Status
    cases_needed: int | None = None
    """How many more would settle it if the rate stayed as it is. None if it is settled, or no number would."""


class PartSource(SummaryPart):
    """A part of the user's, and where to find it again."""

    kind: PartKind
    name: str
    installed: bool = False
    source: str | None = None
    """As FOLDER/module:factory. None if it is installed, or cannot be imported, as when a notebook defined it."""


class Summary(SummaryPart):
    format: int = FORMAT
    type: str
    title: str
    own_parts: list[PartSource] = []

    @classmethod
    def read(cls, folder: ResultFolder) -> Self:
        try:
            return cls.model_validate(folder.summary(cls.model_fields["type"].default))
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))
            raise InputError(f"{folder.path / SUMMARY_FILE}: damaged at {place}. {fault['msg']}.") from error

    def write(self, folder: ResultFolder) -> None:
        write_json(folder.path / SUMMARY_FILE, self.as_dict())


class StudySummary(Summary):
    type: str = "study"
    seed: int
    cases: int
    rows: int
    stopped_early: bool = False
    confidence: float = 0.95
    counted_by_hour: bool = False
    """Whether the pilot flies at random, so that losses are counted by the flight hour."""
    clearance_shown: Clearance = "min_clearance_m"
    requirements: list[Requirement] = []
    results: list[ArmSummary]
    differences: list[PairSummary] = []

    @property
    def fails(self) -> bool:
        return any(requirement.status == "failed" for requirement in self.requirements)


class RunOutcome(SummaryPart):
    """The keys of a run's own summary that a comparison reads."""

    outcome: str
    end_s: float
    min_clearance_m: float | None = None
    peak_load_factor_g: float | None = None
    flyups: list[dict[str, Any]] = []


class UnprotectedRun(RunOutcome):
    recoverable: bool = False
    latest_flyup_s: float | None = None


class ComparedRun(BoundUse, RunOutcome):
    predictor: str | None = None
    trigger: str = "recovery"
    first_flyup_s: float | None = None
    reaction_time_s: float | None = None
    recovery_clearance_m: float | None = None
    cost_per_call_us: float | None = None


class ComparisonSummary(Summary):
    type: str = "comparison"
    unprotected: UnprotectedRun
    predictors: dict[str, ComparedRun]


class RareLevel(SummaryPart):
    clearance_m: float | None = None
    """Given if the search was for a clearance."""
    margin: float | None = None
    """Given otherwise: the share of the buffer, the bound or the angle of attack that was left."""
    probability: float


class RareFailure(SummaryPart):
    outcome: str
    cause: str | None = None
    loss: bool | None = None
    induced_impact: bool | None = None
    kind: str | None = None
    end_s: float | None = None
    min_clearance_m: float | None = None
    recovery_clearance_m: float | None = None
    error: str | None = None
    scenario: str | None = None
    """A file inside the folder. None if the draws make no valid scenario."""
    drawn: dict[str, Any] = {}


class RareEstimate(ArmName):
    probability: float | None
    relative_error: float | None = None
    interval: Interval
    runs: int
    runs_to_first_failure: int | None = None
    beyond_saving_share: float | None = None
    """The share of the first, unsteered runs that were left out."""
    levels: list[RareLevel] = []
    failures: list[RareFailure] = []


class RareSummary(Summary):
    type: str = "rare-failure search"
    seed: int
    aim: str = "impact"
    samples: int
    max_levels: int
    clearance_m: float = 0.0
    confidence: float = 0.95
    results: list[RareEstimate]
