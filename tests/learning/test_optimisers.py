import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gcas.core.errors import InputError
from gcas.learning.optimisers import CrestedPorcupine, RandomSearch, SparrowSearch
from gcas.learning.optimisers.sparrow_search import sine_map

ROOT = Path(__file__).parents[2]
BENCHMARK = runpy.run_path(str(ROOT / "tools" / "measure_optimisers.py"))
OPTIMISERS = [CrestedPorcupine(8, 4), SparrowSearch(10), SparrowSearch(10, sine_seeding=True), RandomSearch()]


@pytest.mark.parametrize(
    ("name", "function", "reference", "factor"),
    [
        ("CPO", "sphere", 7e-5, 10),
        ("CPO", "rastrigin", 7.7, 2),
        ("CPO", "ackley", 0.007, 4),
        ("SSA", "sphere", 3e-5, 30),
        ("SSA", "rastrigin", 25, 2),
        ("Sine-SSA", "rastrigin", 29, 2),
        ("Random search", "sphere", 5000, 1.5),
    ],
)
def test_matches_an_independent_implementation(name, function, reference, factor):
    median = BENCHMARK["median_best"](BENCHMARK["OPTIMISERS"][name], BENCHMARK[function], seeds=3)
    assert reference / factor < median < reference * factor


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("optimiser", OPTIMISERS, ids=repr)
@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(1, 4), st.integers(1, 120), st.integers(0, 1000), st.sampled_from([0.0, 1.0, 1e6]))
def test_spends_its_budget_in_the_box_and_repeats(optimiser, dimensions, evaluations, seed, width):
    lower = np.arange(dimensions) - 2.0
    upper, points = lower + width, []

    def rugged(point):
        points.append(point)
        return np.nan if np.sin(37 * point[0]) > 0.7 else np.sin(point).sum()

    optimum = optimiser.minimise(rugged, lower, upper, evaluations, np.random.default_rng(seed))
    tried = np.array(points)
    values = np.nan_to_num([rugged(point) for point in tried], nan=np.inf)
    assert len(tried) == evaluations
    assert ((lower <= tried) & (tried <= upper)).all()
    assert optimum.history == list(np.minimum.accumulate(values))
    assert optimum.value == values.min()
    assert (optimum.point == tried[values.argmin()]).all()
    assert optimiser.minimise(rugged, lower, upper, evaluations, np.random.default_rng(seed)).history == optimum.history


def test_porcupine_population_shrinks_and_regrows():
    assert [CrestedPorcupine(30, 10).active_members(used, 1000) for used in (0, 250, 499, 500)] == [30, 20, 10, 30]


def test_sine_map_follows_its_rule():
    orbit = sine_map((30, 20), np.random.default_rng(0)).ravel()
    assert orbit[1:] == pytest.approx(np.sin(np.pi * orbit[:-1]))
    assert len(set(orbit)) == orbit.size


@pytest.mark.parametrize(
    ("lower", "upper", "evaluations"), [([0], [1, 2], 5), ([1], [0], 5), ([0], [np.inf], 5), ([0], [1], 0), (0, 1, 5)]
)
def test_refuses_a_bad_box_or_budget(lower, upper, evaluations):
    with pytest.raises(InputError):
        RandomSearch().minimise(np.sum, lower, upper, evaluations, np.random.default_rng(0))


def test_the_manuals_example_finds_the_minimum():
    example = (ROOT / "docs/reference/optimisers.md").read_text(encoding="utf-8").split("```python")[1].split("```")[0]
    names = {}
    exec(example, names)
    assert names["optimum"].point == pytest.approx([3, -1], abs=0.01)
