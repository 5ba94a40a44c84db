import numpy as np
import pytest

from gcas.core.errors import InputError
from gcas.learning import backprop
from gcas.learning.backprop import WeightLayout, fit_backprop, normal_equations


def teacher_rows(rng, count, noise=0.0):
    inputs = rng.uniform(-1, 1, (count, 3))
    targets = np.tanh(inputs @ [[1, -0.5], [0.3, 0.8], [-0.7, 0.2]] + 0.1) @ [[0.5, -0.4], [0.2, 0.6]]
    return inputs, targets + noise * rng.standard_normal(targets.shape)


def test_normal_equations_match_a_finite_difference_jacobian(monkeypatch):
    monkeypatch.setattr(backprop, "BLOCK_ROWS", 7)
    rng, layout = np.random.default_rng(0), WeightLayout(3, 4, 2)
    inputs, targets = teacher_rows(rng, 20)
    weights = rng.standard_normal(layout.size)

    def outputs(weights):
        hidden, output = layout.layers(weights)
        return (np.tanh(inputs @ hidden[:-1] + hidden[-1]) @ output[:-1] + output[-1]).ravel()

    jacobian = np.array([outputs(weights + step) - outputs(weights - step) for step in 1e-6 * np.eye(layout.size)]).T
    jacobian /= 2e-6
    curvature, descent = normal_equations(layout, weights, inputs, targets)
    assert curvature == pytest.approx(jacobian.T @ jacobian / 20, abs=1e-7)
    assert descent == pytest.approx(jacobian.T @ (targets.ravel() - outputs(weights)) / 20, abs=1e-7)


@pytest.mark.parametrize("start", ["uniform", "ssa", "sine-ssa", "random-search"])
def test_recovers_a_network_that_it_can_represent(start):
    rng = np.random.default_rng(1)
    fit = fit_backprop(*teacher_rows(rng, 200), *teacher_rows(rng, 50), 4, start, rng, 100)
    inputs, targets = teacher_rows(rng, 100)
    assert fit.predict(inputs) == pytest.approx(targets, abs=1e-3)
    assert (np.diff(fit.train_loss) < 0).all()
    if start == "uniform":
        assert fit.search_history == []
    else:
        assert fit.search_history[-1] == pytest.approx((fit.train_loss[0] + fit.valid_loss[0]) / 2, rel=1e-4)


def test_keeps_the_best_validation_weights_when_it_overfits():
    rng = np.random.default_rng(2)
    inputs, targets = teacher_rows(rng, 100, noise=0.2)
    fit = fit_backprop(*teacher_rows(rng, 25, noise=0.2), inputs, targets, 10, "uniform", rng, 40)
    assert fit.valid_loss[-1] > 2 * min(fit.valid_loss)
    assert np.mean((fit.predict(inputs) - targets) ** 2) == pytest.approx(min(fit.valid_loss))


def test_refuses_rows_with_nan():
    rng = np.random.default_rng(3)
    inputs, targets = teacher_rows(rng, 10)
    with pytest.raises(InputError, match="validation part holds NaN"):
        fit_backprop(inputs, targets, inputs * np.nan, targets, 3, "uniform", rng, 5)
