"""One stream of random numbers for each source, so that changing one source never disturbs another."""

import math
from typing import Literal, get_args

import numpy as np

from gcas.core.compiled import Floats, kernel

Source = Literal["wind", "sensors", "map"]


def stream(seed: int, source: Source) -> np.random.Generator:
    return np.random.default_rng([get_args(Source).index(source), seed])


@kernel
def gauss_markov(draws: Floats, step_s: float, correlation_s: float) -> Floats:
    """First-order Gauss-Markov processes of unit variance, one a column, stationary from the first row."""
    memory = math.exp(-step_s / correlation_s)
    process = draws.copy()
    for row in range(1, len(draws)):
        for column in range(draws.shape[1]):
            process[row, column] = memory * process[row - 1, column] + math.sqrt(1.0 - memory**2) * draws[row, column]
    return process
