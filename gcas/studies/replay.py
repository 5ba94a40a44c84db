"""Any case of a study as a scenario of its own."""

from gcas.core.errors import InputError
from gcas.scenario.schema import Scenario
from gcas.studies.cases import Arm, arms_of, draw_case, scenario_of
from gcas.studies.files import StudySource, load_study
from gcas.studies.judging import Judge


def case_scenarios(source: StudySource, case: int) -> list[tuple[Arm, Scenario]]:
    """The scenario of one case in each arm, lasting as long as the study judged it. Flying it repeats the row."""
    study, judge = load_study(source), Judge(reaction_time=False)
    if case < 0:
        raise InputError(f"case: cases are numbered from 0, so there is no case {case}.")
    drawn = draw_case(study, case)
    return [(arm, judge.judged(scenario_of(study, drawn, arm))) for arm in arms_of(study)]
