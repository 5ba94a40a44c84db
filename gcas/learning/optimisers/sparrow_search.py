"""Sparrow Search (SSA), and Sine-SSA, which seeds the flock from the sine map."""

import math
from dataclasses import dataclass

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.learning.optimisers.interface import Proposals, ProposingOptimiser, evaluate_all

LARGEST_EXPONENT = 50.0


@dataclass(frozen=True)
class SparrowSearch(ProposingOptimiser):
    """The defaults are the Sine-SSA-BP paper's. `starving_share` is of the birds that are not producers."""

    population: int = 30
    producer_share: float = 0.7
    scout_share: float = 0.2
    safety_threshold: float = 0.6
    starving_share: float = 0.5
    sine_seeding: bool = False

    def __post_init__(self) -> None:
        if self.population < 2:
            raise InputError(f"Sparrow Search needs a population of at least 2, not {self.population}.")
        for name in ("producer_share", "scout_share", "safety_threshold", "starving_share"):
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"Sparrow Search needs '{name}' from 0 to 1, not {getattr(self, name)}.")

    @property
    def _scouts(self) -> int:
        return round(self.scout_share * self.population)

    def evaluations_for(self, iterations: int) -> int:
        """The budget that seeds the flock and then moves it this many times."""
        return self.population + iterations * (self.population + self._scouts)

    def propose(self, lower: Floats, upper: Floats, evaluations: int, rng: np.random.Generator) -> Proposals:
        iterations = max(1, math.ceil((evaluations - self.population) / (self.population + self._scouts)))
        producers = max(1, round(self.producer_share * self.population))
        shape = (self.population, lower.size)
        perches = lower + (upper - lower) * (sine_map(shape, rng) if self.sine_seeding else rng.random(shape))
        values = yield from evaluate_all(perches)
        while True:
            ranking = np.argsort(values, kind="stable")
            perches, values = perches[ranking], values[ranking]

            produced = self._produce(perches[:producers], iterations, rng).clip(lower, upper)
            produced_values = yield from evaluate_all(produced)
            followed = self._follow(perches, producers, produced[produced_values.argmin()], rng).clip(lower, upper)
            followed_values = yield from evaluate_all(followed)
            scouts = rng.choice(self.population, self._scouts, replace=False)
            scouted = _scout(perches, values, scouts, rng).clip(lower, upper)
            scouted_values = yield from evaluate_all(scouted)

            moved, moved_values = np.vstack([produced, followed]), np.concatenate([produced_values, followed_values])
            moved[scouts], moved_values[scouts] = scouted, scouted_values
            better = moved_values < values
            perches[better], values[better] = moved[better], moved_values[better]

    def _produce(self, perches: Floats, iterations: int, rng: np.random.Generator) -> Floats:
        count = len(perches)
        if rng.random() >= self.safety_threshold:
            return perches + rng.standard_normal((count, 1))
        ranks = np.arange(1, count + 1)
        return np.asarray(perches * np.exp(-ranks / ((1 - rng.random(count)) * iterations))[:, None])

    def _follow(self, ranked: Floats, producers: int, leader: Floats, rng: np.random.Generator) -> Floats:
        perches = ranked[producers:]
        ranks = np.arange(producers + 1, self.population + 1)[:, None]
        signs = np.where(rng.random(perches.shape) < 0.5, -1.0, 1.0)
        beside_leader = leader + (signs * np.abs(perches - leader)).mean(axis=1, keepdims=True)
        exponents = np.minimum((ranked[-1] - perches) / ranks**2, LARGEST_EXPONENT)
        elsewhere = rng.standard_normal(ranks.shape) * np.exp(exponents)
        return np.asarray(
            np.where(ranks > self.population - self.starving_share * len(perches), elsewhere, beside_leader)
        )


def _scout(ranked: Floats, values: Floats, scouts: np.ndarray, rng: np.random.Generator) -> Floats:
    """Scouts fly in round the best bird, which itself steps aside."""
    perches, own_values = ranked[scouts], values[scouts, None]
    towards_best = ranked[0] + rng.standard_normal(perches.shape) * np.abs(perches - ranked[0])
    lead = np.maximum(values[-1] - own_values, 1e-50)
    aside = perches + rng.uniform(-1, 1, lead.shape) * np.abs(perches - ranked[-1]) / lead
    return np.asarray(np.where(own_values > values[0], towards_best, aside))


def sine_map(shape: tuple[int, int], rng: np.random.Generator) -> Floats:
    """One orbit of s <- sin(pi s), restarted wherever rounding would collapse it onto 0."""
    orbit, state = np.empty(shape), 0.0
    for index in np.ndindex(shape):
        state = math.sin(math.pi * state)
        if not 1e-12 < state < 1:
            state = rng.uniform(0.05, 0.45)
        orbit[index] = state
    return orbit
