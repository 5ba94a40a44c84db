"""What both papers' experiments share: predicting the next row of a series of time and three coordinates."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.tracks.forecasting.findings import FORMAT, Findings

PROTOCOLS = ("published", "corrected")
TRIVIAL = "trivial"
TARGETS = 4
MOST_SEEDS = 100
_VALIDATION_SHARE = 0.2
_FIRST_TARGET_ROW = 10


class Split(NamedTuple):
    """Scaled windows and targets, and the way back from scaled answers for `test_x` to rows of the series."""

    train_x: Floats
    train_y: Floats
    valid_x: Floats
    valid_y: Floats
    test_x: Floats
    restore: Callable[[Floats], Floats]


class Trial(NamedTuple):
    case: str
    protocol: str
    method: str
    predicted: Floats
    """The test rows."""
    losses: Sequence[float] = ()


def first_test_row(series: Floats, training_share: float) -> int:
    return round(training_share * len(series))


def require_seeds(seeds: int) -> None:
    if not 1 <= seeds <= MOST_SEEDS:
        raise InputError(f"--seeds must be from 1 to {MOST_SEEDS}, not {seeds}.")


def split(series: Floats, protocol: str, window: int, training_share: float, lowest: float) -> Split:
    """Min-max scaled from `lowest` to 1.

    As published: coordinates, scaled over all rows, with the test rows as validation. Corrected: displacements from
    the last row seen, scaled over the training rows, the last of which validate.
    """
    test = first_test_row(series, training_share) - _FIRST_TARGET_ROW
    corrected = protocol == "corrected"
    # One row alone has no displacement, so it is given the one before.
    rows = max(window, 2) if corrected else window
    x = sliding_window_view(series[_FIRST_TARGET_ROW - rows : -1], rows, axis=0).swapaxes(1, 2).copy()
    origin = x[:, -1, :TARGETS] * corrected
    x[..., :TARGETS] -= origin[:, None]
    x, y = x[:, :window], series[_FIRST_TARGET_ROW:, :TARGETS] - origin

    end = round((1 - _VALIDATION_SHARE) * test) if corrected else test
    seen, valid = (slice(end), slice(end, test)) if corrected else (slice(None), slice(test, None))
    (x_least, x_range), (y_least, y_range) = (_extent(part[seen].reshape(-1, part.shape[-1])) for part in (x, y))
    x, y = (lowest + (1 - lowest) * share for share in ((x - x_least) / x_range, (y - y_least) / y_range))

    def restore(answers: Floats) -> Floats:
        return np.asarray((answers - lowest) / (1 - lowest) * y_range + y_least + origin[test:])

    return Split(x[:end], y[:end], x[valid], y[valid], x[test:], restore)


def _extent(rows: Floats) -> tuple[Floats, Floats]:
    spread = np.ptp(rows, axis=0)
    return rows.min(axis=0), np.where(spread > 1e-9, spread, 1.0)


def gather(
    summary: dict[str, Any], cases: Mapping[str, Floats], training_share: float, trials: Sequence[Trial]
) -> Findings:
    """Each method's measures by axis, for every seed. The table holds the series and the first seed's predictions."""
    results, tables, columns = [], [], ["time", *summary["axes"]]
    for case, series in cases.items():
        first = first_test_row(series, training_share)
        truth, last, before = (series[first - lag : len(series) - lag, :TARGETS] for lag in range(3))
        grouped = {
            (TRIVIAL, method): [Trial(case, TRIVIAL, method, predicted)]
            for method, predicted in (("last-position", last), ("constant-velocity", 2 * last - before))
        }
        for trial in trials:
            if trial.case == case:
                grouped.setdefault((trial.protocol, trial.method), []).append(trial)
        tables.append(pd.DataFrame(series[:, :TARGETS], columns=columns).assign(case=case, protocol="", method="truth"))
        for (protocol, method), seeds in grouped.items():
            names = {"case": case, "protocol": protocol, "method": method}
            errors = np.abs(np.array([trial.predicted for trial in seeds]) - truth)[..., 1:]
            sizes = np.abs(truth[:, 1:])
            measures = {
                "mse": np.square(errors).mean(axis=1),
                "rmse": np.sqrt(np.square(errors).mean(axis=1)),
                "mae": errors.mean(axis=1),
                "mape_percent": 100 * np.divide(errors, sizes, out=np.zeros_like(errors), where=sizes > 0).mean(axis=1),
            }
            listed = {name: values.tolist() for name, values in measures.items()}
            results.append(names | listed | {"losses": list(seeds[0].losses)})
            # Drawn against the true time, since a predicted one may be far out.
            shown = np.column_stack([truth[:, 0], seeds[0].predicted[:, 1:]])
            tables.append(pd.DataFrame(shown, columns=columns).assign(**names))
    return Findings({"format": FORMAT, "type": "paper", **summary, "results": results}, pd.concat(tables))
