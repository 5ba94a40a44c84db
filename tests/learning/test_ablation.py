from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest

import gcas
from gcas.learning.ablation_table import paired_difference
from gcas.learning.flights import fly_batch
from gcas.learning.samples import sense_flights


def test_the_interval_covers_the_true_difference_when_both_seeds_and_flights_vary():
    rng, covered, halves_m = np.random.default_rng(0), [], []
    for _ in range(150):
        flights = rng.normal(size=(2, 60))
        own_m, control_m = (rng.normal(rms_m, 0.3, (4, 1)) * flights[side] for side, rms_m in enumerate((5, 7)))
        difference_m, half_m = paired_difference(own_m, control_m)
        covered.append(abs(difference_m + 2) < half_m)
        halves_m.append(half_m)
    assert 0.92 < np.mean(covered) < 1
    assert np.mean(halves_m) < 2


def test_pairing_cancels_what_both_sides_share():
    control_m = np.tile(np.random.default_rng(0).normal(0, 10, 200), (3, 1))
    difference_m, half_m = paired_difference(1.01 * control_m, control_m)
    assert difference_m == pytest.approx(0.01 * np.sqrt(np.mean(control_m**2)))
    assert half_m < difference_m / 5


def test_a_longer_history_is_more_of_the_same_flights(f16):
    usual, longer = fly_batch(f16, (5,), 4), fly_batch(f16, (5,), 4, history_cycles=30)
    assert np.array_equal(usual.path_m, longer.path_m)
    assert np.array_equal(usual.history, longer.history[:, 20:])
    assert {len(case.situation.history) for share in (0, 1) for case in sense_flights(longer, share, 0, 30)} == {30}


@pytest.mark.skipif(not find_spec("tensorflow"), reason="needs the train extra")
def test_an_ablation_writes_both_tables(work, tmp_path):
    size = {"flights": 100, "epochs": 1, "seeds": 2, "learning_rates": [0.003], "workers": 1, "work": work}
    table = gcas.ablate(tmp_path, ["dense:1", "dense:10"], **size)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "ablations.csv"), table)
    control, other = (rows.set_index("condition") for _, rows in table.groupby("variant"))
    assert np.allclose(other["difference_m"], other["lowest_rms_m"] - control["lowest_rms_m"])
    assert set(other["weights"] - control["weights"]) == {9 * 52 * 192}
    assert (tmp_path / "ablations.tex").read_text().count(r"$\pm$") == len(other)


@pytest.mark.parametrize("variants", [["cla:10"], ["dense:1", "gru:10"], ["dense:1", "cla:0"], ["dense", "cla"]])
def test_variants_that_cannot_be_compared_are_refused(tmp_path, variants):
    with pytest.raises(gcas.InputError, match="--variants"):
        gcas.ablate(tmp_path, variants)
