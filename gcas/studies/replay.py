"""Any case of a study as a scenario of its own, and whether flying it now repeats its row."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gcas.core.errors import InputError
from gcas.scenario.schema import Scenario
from gcas.studies.cases import Arm, arms_of, draw_case, scenario_of
from gcas.studies.files import STUDY_FILE, StudySource, load_study
from gcas.studies.findings import judge_for
from gcas.studies.fingerprint import flown_keys
from gcas.studies.results import stored_study
from gcas.studies.rows import Row
from gcas.studies.schema import MAX_ROWS, Study
from gcas.studies.store import read_case

_SAME_WITHIN = 1e-6


def case_scenarios(source: StudySource, case: int, arm: int | None = None) -> list[tuple[Arm, Scenario]]:
    """The scenarios of one case of a study, each lasting as long as the study judged it.

    Args:
        source: A study, as `load_study` takes it, or the folder of its results.
        case: The case's number, from 0.
        arm: The number of one arm, from 0. By default, every arm.

    Returns:
        For each arm, its `predictor` and `swept` values, and the scenario that repeats its row.
    """
    study = load_study(source)
    arms = arms_of(study)
    if not 0 <= case < MAX_ROWS:
        raise InputError(f"case: cases are numbered from 0 to {MAX_ROWS - 1:,} at most.")
    if arm is not None and not 0 <= arm < len(arms):
        raise InputError(f"arm: this study's arms are numbered from 0 to {len(arms) - 1}.")
    drawn = draw_case(study, case)
    judge = judge_for(study, drawn.kind, reaction_time=False)
    return [(one, judge.as_judged(scenario_of(study, drawn, one))) for one in (arms if arm is None else [arms[arm]])]


def stored_row(folder: Path, study: Study, case: int, arm: Arm) -> Row | None:
    """The row of this very run, if the folder holds one."""
    if not (folder / STUDY_FILE).is_file():
        return None
    stored, aside = stored_study(folder), {"rare", "reaction_time", "predictors"}
    if flown_keys(stored, aside) != flown_keys(study, aside):
        return None
    swept = [
        one.swept for one in arms_of(stored if stored.predictors else study.model_copy(update={"predictors": ("",)}))
    ]
    rows = read_case(folder, case)
    return next((row for row in rows if (row["predictor"], swept[row["arm"]]) == arm), None)


def departures(row: Row, summary: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Each column in which a run, given by its summary, differs from a stored row, with both values."""
    flyups = summary["flyups"]
    now = {key: summary[key] for key in ("outcome", "end_s", "min_clearance_m")}
    now |= {"flyups": len(flyups), "first_flyup_s": flyups[0]["start_s"] if flyups else None}
    return {
        key: {"stored": row[key], "now": value} for key, value in now.items() if not _same(row.get(key, value), value)
    }


def _same(stored: Any, now: Any) -> bool:
    if isinstance(stored, float) and isinstance(now, float):
        return math.isclose(stored, now, abs_tol=_SAME_WITHIN)
    return bool(stored == now)
