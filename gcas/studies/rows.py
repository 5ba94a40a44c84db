"""Flying one case in every arm, and the rows that record it."""

import errno
import json
from contextlib import suppress
from operator import attrgetter
from typing import Any, NamedTuple

import pyarrow as pa

from gcas.core.errors import InputError
from gcas.core.folder import FORMAT
from gcas.scenario.schema import Scenario
from gcas.simulation.result import FlownRun
from gcas.studies.accuracy import ERRORS
from gcas.studies.cases import Arm, DrawnCase, arms_of, draw_case, drawn_values, scenario_of
from gcas.studies.encounters import INPUTS
from gcas.studies.findings import findings, judge_for
from gcas.studies.schema import Study
from gcas.studies.time_limit import within_limit
from gcas.studies.variation import Variation

CASES_WITH_PATHS = 40
_PATH_STRIDE_CYCLES = 5
_MACHINE_TROUBLE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ENOMEM, errno.EMFILE)
_FLAGS = (
    "encounter", "recoverable", "saved", "induced_impact", "nuisance", "overstressed", "stalled", "loss",
    "first_flyup_fallback",
)  # fmt: skip
_MEASURES = (
    "min_clearance_m", "recovery_clearance_m", "end_s", "unprotected_min_clearance_m", "unprotected_end_s",
    "first_warning_s", "first_flyup_s", "latest_flyup_s", "reaction_time_s", "first_flyup_buffer_m",
    "peak_load_factor_g", "fallback_share", "stood_down_s", "uncovered_s", "void_s", "bound_margin_m", *ERRORS,
    "flown_s", "pilot_s", "warning_s", "warning_lead_s", "bound_scale",
)  # fmt: skip

Row = dict[str, Any]


class Flown(NamedTuple):
    """One case: a row for each arm and, for the first few cases, points along each path."""

    rows: list[Row]
    path_points: list[Row]


def row_schema(study: Study) -> pa.Schema:
    columns = {"case": pa.int64(), "predictor": pa.string()}
    columns |= {key: _column_type(variation) for key, variation in study.vary.items()}
    columns |= {
        "outcome": pa.string(),
        "unprotected_outcome": pa.string(),
        "cause": pa.string(),
        "calibrated": pa.bool_(),
    }
    columns |= dict.fromkeys(("flyups", "nuisance_flyups", "warnings"), pa.int64())
    columns |= dict.fromkeys(_FLAGS, pa.bool_()) | dict.fromkeys(_MEASURES, pa.float64())
    columns |= dict.fromkeys(("kind", "pilot_script", "turbulence"), pa.string())
    columns |= {key: pa.float64() for key in (INPUTS if study.encounters else ()) if key not in columns}
    columns |= {"arm": pa.int64(), "scenario_seed": pa.int64(), "error": pa.string()}
    return pa.schema(columns, metadata={"format": str(FORMAT)})


def fly_case(study: Study, number: int, cause_of_death: str | None = None) -> Flown:
    """A run that fails is a row with its cause. With `cause_of_death`, nothing is flown and every run has failed."""
    case, flown = draw_case(study, number), Flown([], [])
    judge = judge_for(study, case.kind)
    for index, arm in enumerate(arms_of(study)):
        row = _inputs(study, case, arm) | dict.fromkeys(_FLAGS, False) | {"arm": index, "outcome": "error"}
        scenario = None
        try:
            scenario = scenario_of(study, case, arm)
            row = _setting(study, scenario) | row
            if cause_of_death:
                raise ChildProcessError(cause_of_death)
            judgement = within_limit(study, scenario, judge.judge)
            row |= findings(judgement)
            if number < CASES_WITH_PATHS:
                flown.path_points.extend({"case": number, "arm": index} | point for point in _path(judgement.result))
        except (Exception, SystemExit) as error:
            row["error"] = describe_failure(error)
            # A failure in a recoverable encounter has to count against protection.
            with suppress(Exception):
                row |= within_limit(study, scenario, judge.unprotected)._asdict() if scenario else {}
        flown.rows.append(row)
    return flown


def describe_failure(error: BaseException) -> str:
    """The cause, for a row. Trouble with the machine is no property of the case, so it stops the study instead."""
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno in _MACHINE_TROUBLE):
        raise error
    return str(error) if isinstance(error, InputError | ChildProcessError) else f"{type(error).__name__}: {error}"


def _inputs(study: Study, case: DrawnCase, arm: Arm) -> Row:
    values = drawn_values(study, case) | arm.swept
    for key, value in values.items():
        if _column_type(study.vary[key]) == pa.string() and not isinstance(value, str):
            values[key] = json.dumps(value)
    return {"case": case.number, "predictor": arm.predictor, "kind": case.kind} | values


def _setting(study: Study, scenario: Scenario) -> Row:
    drawn = {key: attrgetter(key)(scenario) for key in (INPUTS if study.encounters else ())}
    script = ", ".join(entry.fly for entry in scenario.pilot)
    return drawn | {"pilot_script": script, "turbulence": scenario.wind.turbulence, "scenario_seed": scenario.seed}


def _column_type(variation: Variation) -> pa.DataType:
    kinds = set(map(type, variation.landmarks))
    if kinds == {bool}:
        return pa.bool_()
    return pa.int64() if kinds == {int} else pa.float64() if kinds <= {int, float} else pa.string()


def _path(result: FlownRun) -> list[Row]:
    return [
        {"time_s": cycle.time_s, "flyup_active": cycle.flying_up}
        | {name: getattr(cycle.state, name) for name in ("latitude_deg", "longitude_deg", "altitude_msl_m")}
        | {"terrain_msl_m": cycle.contact.terrain_msl_m}
        for cycle in [*result.cycles[:-1:_PATH_STRIDE_CYCLES], result.cycles[-1]]
    ]
