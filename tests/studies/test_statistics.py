import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from gcas.studies.statistics import hourly_rate, influence, mean_difference, paired_rate_difference, rate


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 300), st.integers(1, 300))
def test_intervals_and_tests_match_scipy(first, second):
    for count in (first, first + second):
        reference = stats.binomtest(count, first + second)
        assert rate(count, first + second).interval == pytest.approx(reference.proportion_ci(method="exact"))
        paired = paired_rate_difference(count, first + second - count, 1000)
        assert paired.p_value == pytest.approx(reference.pvalue, rel=1e-5)


@pytest.mark.parametrize(("gain", "loss"), [(0.01, 0.0), (0.1, 0.05), (0.5, 0.5), (0.0, 0.9)])
def test_the_paired_interval_covers_by_enumeration(gain, loss):
    pairs, covered = 25, 0.0
    for gains in range(pairs + 1):
        for losses in range(pairs + 1 - gains):
            low, high = paired_rate_difference(gains, losses, pairs).interval
            chance = stats.multinomial.pmf(
                [gains, losses, pairs - gains - losses], pairs, [gain, loss, 1 - gain - loss]
            )
            covered += chance * (low <= gain - loss <= high)
    assert covered >= 0.95


def test_a_mean_difference_matches_the_paired_t_test():
    first, second = np.random.default_rng(1).normal(size=(2, 30))
    expected = stats.ttest_rel(second, first).confidence_interval()
    assert mean_difference(pd.Series([*(second - first), np.nan])).interval == pytest.approx(expected)


def test_drivers_are_found_even_where_the_effect_rises_and_falls():
    steady, bearing, idle = map(pd.Series, np.random.default_rng(2).uniform(-1, 1, (3, 3000)))
    response = np.cos(np.pi * bearing) - 0.7 * steady
    shares = [influence(values, response).explained_share for values in (bearing, steady, idle)]
    assert shares == pytest.approx([0.5 / 0.663, 0.163 / 0.663, 0], abs=0.05)
    found, expected = influence(idle, response), stats.spearmanr(idle, response)
    assert (found.rank_correlation, found.p_value) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("count", [0, 1, 40])
def test_the_ends_of_an_hourly_rate_leave_a_poisson_tail_of_two_and_a_half_percent(count):
    low, high = hourly_rate(count, 8.0, independent=True).interval
    assert stats.poisson.cdf(count, 8 * high) == pytest.approx(0.025)
    assert stats.poisson.sf(count - 1, 8 * low) == pytest.approx(0.025) if count else low == 0
