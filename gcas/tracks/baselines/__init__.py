"""Forecasts that need no network, for the networks to be judged against."""

from gcas.tracks.baselines.constant import ConstantTurn, ConstantVelocity
from gcas.tracks.baselines.imm import Imm
from gcas.tracks.baselines.tuning import Baseline, Forecaster, tune

BASELINES: dict[str, Baseline] = {
    "constant-velocity": ConstantVelocity(),
    "constant-turn": ConstantTurn(),
    "imm": Imm(),
}

__all__ = ["BASELINES", "Baseline", "ConstantTurn", "ConstantVelocity", "Forecaster", "Imm", "tune"]
