"""The Crested Porcupine Optimizer (CPO): four defences, and a population that shrinks and regrows."""

import math
from dataclasses import dataclass

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.learning.optimisers.interface import Proposals, ProposingOptimiser, evaluate_all

CONVERGENCE_RATE = 0.2
ODOUR_SHARE = 0.8
CYCLES = 2


@dataclass(frozen=True)
class CrestedPorcupine(ProposingOptimiser):
    """`min_population` is four fifths of `population` unless given."""

    population: int = 30
    min_population: int | None = None

    def __post_init__(self) -> None:
        if not 2 <= self._fewest <= self.population:
            raise InputError(f"CPO needs 2 <= min_population <= population, not {self._fewest} and {self.population}.")

    @property
    def _fewest(self) -> int:
        return round(0.8 * self.population) if self.min_population is None else self.min_population

    def active_members(self, used: int, evaluations: int) -> int:
        """How many members take part in the sweep that starts after `used` evaluations."""
        phase = (used * CYCLES % evaluations) / evaluations
        return math.floor(self._fewest + (self.population - self._fewest) * (1 - phase))

    def propose(self, lower: Floats, upper: Floats, evaluations: int, rng: np.random.Generator) -> Proposals:
        members = rng.uniform(lower, upper, (self.population, lower.size))
        values = yield from evaluate_all(members)
        used = active = self.population
        while True:
            pull = CONVERGENCE_RATE + (1 - CONVERGENCE_RATE) * rng.random()
            for member in range(active):
                best = members[values.argmin()]
                candidate = _defend(member, members[:active], values[:active], best, pull, used / evaluations, rng)
                outside = (candidate < lower) | (candidate > upper)
                if outside.any():
                    candidate[outside] = rng.uniform(lower[outside], upper[outside])
                value = yield candidate
                used += 1
                if value <= values[member]:
                    members[member], values[member] = candidate, value
            active = self.active_members(used, evaluations)


def _defend(
    member: int, members: Floats, values: Floats, best: Floats, pull: float, progress: float, rng: np.random.Generator
) -> Floats:
    """One member's next candidate, by sight, sound, odour or attack."""
    own = members[member]
    predator, first, second = members[rng.integers(len(members), size=3)]
    midpoint = (own + predator) / 2
    defence = rng.random()
    if defence < 0.25:
        return np.asarray(own + rng.standard_normal() * np.abs(2 * rng.random() * best - midpoint))
    moves = rng.random(own.size) > rng.random()
    if defence < 0.5:
        return np.asarray(np.where(moves, midpoint + rng.random() * (first - second), own))

    signs = np.where(rng.random(own.size) < 0.5, -1.0, 1.0)
    # Magnitudes in the sum change nothing for a loss, and keep the factor bounded where values differ in sign.
    diffusion = math.exp(values[member] / (np.abs(values).sum() + np.finfo(np.float64).tiny))
    jitter = rng.random() * signs * 2 * rng.random() * (1 - progress) ** progress * diffusion
    if defence < 0.5 + ODOUR_SHARE / 2:
        return np.asarray(np.where(moves, predator + diffusion * (first - second) - jitter, own))
    return np.asarray(best + pull * (signs * best - own) - jitter * rng.random(own.size) * (predator - own))
