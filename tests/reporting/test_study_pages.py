import pytest

import gcas
from gcas.reporting.study_pages import rare_page
from gcas.reporting.style import SI
from gcas.studies.summary_types import RareSummary


@pytest.fixture(scope="module")
def comparison(dive):
    return gcas.compare(dive({"duration_s": 3}), ["kinematic"])


def test_a_comparison_shows_in_a_notebook(comparison):
    html = comparison._repr_html_()
    assert "No impact in 1 of 1 runs" in html
    assert html.count("<img") == 1
    assert "<b id=" not in html


def test_a_figure_is_found_by_the_name_of_its_file(comparison):
    assert "(ft)" in comparison.plot("errors", units="aviation").axes[0].get_ylabel()
    with pytest.raises(gcas.InputError, match="Did you mean 'flights'"):
        comparison.plot("flight")


@pytest.mark.parametrize(("probability", "words"), [(2e-5, "is 2.0e-05"), (0.0, "is below 3.0e-04")])
def test_a_search_that_finds_nothing_claims_only_its_bound(probability, words):
    failures = [{"outcome": "impact", "error": None, "scenario": "failures/0/a b.toml"}] * bool(probability)
    entry = {
        "arm": 0,
        "predictor": "cla",
        "probability": probability,
        "interval": [0, 3e-4],
        "runs": 9,
        "failures": failures,
    }
    page = rare_page(RareSummary(title="Gusts", seed=1, samples=50, max_levels=8, results=[entry]), [], SI)
    assert words in page.verdict
    assert ("gcas run &#39;failures/0/a b.toml&#39;" in page.fragment()) == bool(probability)
