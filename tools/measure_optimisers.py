"""Write docs/measured/optimisers.md: the median best value on three shifted test functions."""

import argparse

import numpy as np

from gcas.learning.optimisers import CrestedPorcupine, RandomSearch, SparrowSearch

DIMENSIONS, EVALUATIONS = 10, 10_000
AUTHORS_SPARROWS = {"producer_share": 0.2, "safety_threshold": 0.8, "starving_share": 0.625}
OPTIMISERS = {
    "CPO": CrestedPorcupine(),
    "SSA": SparrowSearch(**AUTHORS_SPARROWS),
    "Sine-SSA": SparrowSearch(**AUTHORS_SPARROWS, sine_seeding=True),
    "SSA, defaults": SparrowSearch(),
    "Random search": RandomSearch(),
}


def sphere(x):
    return x @ x


def rastrigin(x):
    return x @ x + 10 * (x.size - np.cos(2 * np.pi * x).sum())


def ackley(x):
    return 20 + np.e - 20 * np.exp(-0.2 * np.sqrt(x @ x / x.size)) - np.exp(np.cos(2 * np.pi * x).sum() / x.size)


BOUNDS = {sphere: 100.0, rastrigin: 5.12, ackley: 32.0}


def median_best(optimiser, function, seeds):
    bound = np.full(DIMENSIONS, BOUNDS[function])
    # Sparrows are drawn to the origin and the diagonal, so the optimum is moved off both.
    shift = 0.6 * bound * np.sin(np.arange(1, DIMENSIONS + 1))
    optima = [
        optimiser.minimise(lambda x: function(x - shift), -bound, bound, EVALUATIONS, np.random.default_rng(seed))
        for seed in range(seeds)
    ]
    return np.median([optimum.value for optimum in optima])


if __name__ == "__main__":
    # Only a script can import its neighbours, and the tests read the functions above.
    from measured import write_measured

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30)
    seeds = parser.parse_args().seeds
    rows = [
        [function.__name__.capitalize(), *(f"{median_best(one, function, seeds):.3g}" for one in OPTIMISERS.values())]
        for function in BOUNDS
    ]
    method = (
        f"The median best value over {seeds} seeds, in {DIMENSIONS} dimensions with {EVALUATIONS:,} evaluations, of "
        "functions whose minimum is 0 and lies off the origin. SSA and Sine-SSA have the settings of SSA's authors."
    )
    write_measured("optimisers", method, [["Function", *OPTIMISERS], *rows])
