import json
import math

import numpy as np
import pandas as pd
import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import gcas
from gcas.studies.measures import COLUMNS
from gcas.studies.requirements import judge_requirements
from gcas.studies.schema import RequireSettings
from gcas.studies.store import completed


def judged(count, limits, **columns):
    flags = dict.fromkeys(("encounter", "recoverable", "saved", "induced", "nuisance"), False)
    rows = pd.DataFrame(flags | {"outcome": "no_impact", "unprotected_outcome": "no_impact"} | columns, range(count))
    (requirement,) = judge_requirements(RequireSettings(**limits), [completed(rows, COLUMNS)])
    return requirement


@settings(max_examples=30)
@given(st.integers(0, 200), st.integers(1, 200), st.floats(0.02, 0.98))
def test_a_verdict_agrees_with_scipys_exact_tests(saved, lost, limit):
    count = saved + lost
    above, below = (stats.binomtest(saved, count, limit, side).pvalue < 0.025 for side in ("greater", "less"))
    flags = np.arange(count) < saved
    protection = judged(count, {"protection": limit}, encounter=True, recoverable=True, saved=flags)
    assert protection.status == ("met" if above else "failed" if below else "not yet shown")
    nuisance = judged(count, {"nuisance": limit}, nuisance=flags)
    assert nuisance.status == ("failed" if above else "met" if below else "not yet shown")


def test_the_cases_still_needed_follow_the_closed_form_and_count_those_that_are_no_encounter():
    saves_needed = math.log(0.025) / math.log(0.99)
    half = np.arange(100) < 50
    requirement = judged(100, {"protection": 0.99}, encounter=half, recoverable=half, saved=half)
    assert requirement.cases_needed == math.ceil(2 * saves_needed) - 100


def test_a_limit_of_zero_can_fail_but_never_be_met():
    assert judged(1000, {"induced_impact": 0}, induced=np.arange(1000) == 7).status == "failed"
    unseen = judged(1000, {"induced_impact": 0})
    assert (unseen.status, unseen.cases_needed) == ("not yet shown", None)


def test_runs_that_did_not_finish_show_nothing():
    assert judged(100, {"nuisance": 0.1}).status == "met"
    assert judged(100, {"nuisance": 0.1}, outcome="error").status == "not yet shown"


def test_a_limit_on_reaction_time_turns_its_measurement_on(brief):
    assert gcas.load_study(brief | {"require": {"reaction_time_s": 1}}).reaction_time
    times_s = np.linspace(0, 1, 200)
    statuses = [judged(200, {"reaction_time_s": limit_s}, reaction_time_s=times_s).status for limit_s in (0.5, 1)]
    assert statuses == ["failed", "met"]


@pytest.mark.parametrize(("floor_m", "status", "exit_status"), [(5, "failed", 3), (400, "not yet shown", 0)])
def test_only_a_failure_gives_exit_status_3(dive, command, tmp_path, monkeypatch, floor_m, status, exit_status):
    monkeypatch.setattr("gcas.reporting.study_files.write_report", lambda *_, **__: None)
    study = {"scenario": dive, "runs": 1, "predictors": ["altitude-floor"], "require": {"protection": 0.99}}
    (tmp_path / "s.toml").write_text(tomli_w.dumps(study))
    ran = command("study", tmp_path / "s.toml", "--set", f"gcas.floor_m={floor_m}", "--out", tmp_path / "out", "--json")
    assert (json.loads(ran.stdout)["requirements"][0]["status"], ran.exit_code) == (status, exit_status)
