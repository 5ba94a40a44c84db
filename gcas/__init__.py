"""Automatic ground collision avoidance, in simulation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gcas.assessment.verdict import Verdict as Verdict
    from gcas.errors import InputError as InputError
    from gcas.flight.exchange import Corridor as Corridor
    from gcas.flight.exchange import Prediction as Prediction
    from gcas.flight.exchange import Situation as Situation
    from gcas.flight.state import Controls as Controls
    from gcas.flight.state import State as State
    from gcas.forecasting.experiment import forecast as forecast
    from gcas.forecasting.forecaster import load_forecaster as load_forecaster
    from gcas.forecasting.replay import replay as replay
    from gcas.predictors import register_predictor as register_predictor
    from gcas.reaction_time import UnprotectedFlight as UnprotectedFlight
    from gcas.reporting.run.recording import load_recording as load_recording
    from gcas.result import Result as Result
    from gcas.scenario.files import load_scenario as load_scenario
    from gcas.scenario.schema import Scenario as Scenario
    from gcas.simulation import Simulation as Simulation
    from gcas.simulation import simulate as simulate
    from gcas.studies.comparison import compare as compare
    from gcas.studies.comparison import compare_study as compare_study
    from gcas.studies.comparison import load_comparison as load_comparison
    from gcas.studies.files import load_study as load_study
    from gcas.studies.rare import estimate_rare_failures as estimate_rare_failures
    from gcas.studies.rare import load_rare_result as load_rare_result
    from gcas.studies.replay import case_scenarios as case_scenarios
    from gcas.studies.results import load_study_result as load_study_result
    from gcas.studies.runner import run_study as run_study

# Each is imported on first use, so that `gcas --help` loads neither numba nor JSBSim.
_HOMES = {
    "Controls": "flight.state",
    "Corridor": "flight.exchange",
    "InputError": "errors",
    "Prediction": "flight.exchange",
    "Result": "result",
    "Scenario": "scenario.schema",
    "Simulation": "simulation",
    "Situation": "flight.exchange",
    "State": "flight.state",
    "UnprotectedFlight": "reaction_time",
    "Verdict": "assessment.verdict",
    "case_scenarios": "studies.replay",
    "compare": "studies.comparison",
    "compare_study": "studies.comparison",
    "estimate_rare_failures": "studies.rare",
    "forecast": "forecasting.experiment",
    "load_comparison": "studies.comparison",
    "load_forecaster": "forecasting.forecaster",
    "load_rare_result": "studies.rare",
    "load_recording": "reporting.run.recording",
    "load_scenario": "scenario.files",
    "load_study": "studies.files",
    "load_study_result": "studies.results",
    "register_predictor": "predictors",
    "replay": "forecasting.replay",
    "run_study": "studies.runner",
    "simulate": "simulation",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gcas' has no attribute '{name}'")
    return getattr(import_module(f"gcas.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
