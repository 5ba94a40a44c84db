"""Uniform random search: the control that any cleverer optimiser has to beat."""

from dataclasses import dataclass

import numpy as np

from gcas.core.compiled import Floats
from gcas.learning.optimisers.interface import Proposals, ProposingOptimiser


@dataclass(frozen=True)
class RandomSearch(ProposingOptimiser):
    def propose(self, lower: Floats, upper: Floats, evaluations: int, rng: np.random.Generator) -> Proposals:
        while True:
            yield rng.uniform(lower, upper)
