"""Telling whether a predictor is the one that was calibrated, by its name and by what it answers."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.exchange import Predictor, Situation, WayOut
from gcas.core.state import HISTORY_CYCLES, State, states_of
from gcas.system.prediction.plugin import retimed_m

_TIMES_S = np.array([2.0, 5.0, 10.0])
_ROUNDING_M = 0.5
# A predictor that samples answers differently each time.
_REPEATS, _SPREADS_ALLOWED = 5, 3.0


def signature_of(make: Callable[[], Predictor], situations: Sequence[Situation]) -> dict[str, Any]:
    """A few questions and the predictor's answers, as JSON."""
    questions = [
        {"state": situation.state._asdict(), "way_out": situation.way_out._asdict()} for situation in situations
    ]
    answers_m = np.array([_answers_m(make(), questions) for _ in range(_REPEATS)])
    within_m = _ROUNDING_M + _SPREADS_ALLOWED * float(np.ptp(answers_m, axis=0).max())
    return {"questions": questions, "answers_m": answers_m.mean(axis=0).round(2).tolist(), "within_m": within_m}


def answers_as_signed(predictor: Predictor, signature: dict[str, Any]) -> bool:
    differences_m = _answers_m(predictor, signature["questions"]) - signature["answers_m"]
    return bool(np.abs(differences_m).max() <= signature["within_m"])


def _answers_m(predictor: Predictor, questions: Sequence[dict[str, Any]]) -> Floats:
    """Zeros stand for an answer that yields, which is not the predictor's own."""
    answers_m = np.zeros((len(questions), len(_TIMES_S), 3))
    for row, question in enumerate(questions):
        state = State(**question["state"])
        answer = predictor.predict(
            Situation(state, states_of(*[state] * HISTORY_CYCLES), WayOut(**question["way_out"]))
        )
        if not answer.fallback:
            answers_m[row] = retimed_m(answer, _TIMES_S)
    return answers_m
