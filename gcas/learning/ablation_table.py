"""The paired intervals of an ablation, and its tables."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from gcas.core.compiled import Floats
from gcas.core.storage import replacing

_CONFIDENCE = 0.95
_RESAMPLES = 1000
_FEWEST_FLIGHTS = 2


def paired_difference(errors_m: Floats, control_m: Floats) -> tuple[float, float]:
    """The mean difference in RMS error, and the half-width of its 95% interval. Errors are (seeds, flights).

    Chance enters twice. Student's t covers the seeds, and resampling covers the flights, which both sides share.
    """
    seeds, flights = errors_m.shape
    by_seed_m = _rms(errors_m) - _rms(control_m)
    shares = np.random.default_rng(0).multinomial(flights, np.full(flights, 1 / flights), _RESAMPLES).T / flights
    resampled_m = (np.sqrt(errors_m**2 @ shares) - np.sqrt(control_m**2 @ shares)).mean(axis=0)
    tail = (1 + _CONFIDENCE) / 2
    half_m = np.hypot(stats.t.ppf(tail, seeds - 1) * stats.sem(by_seed_m), stats.norm.ppf(tail) * resampled_m.std())
    return float(by_seed_m.mean()), float(half_m)


def compared(errors_m: Mapping[str, Floats], conditions: Mapping[str, NDArray[np.bool_]]) -> pd.DataFrame:
    """Each variant against the first, in each condition that has flights."""
    control_m, rows = next(iter(errors_m.values())), []
    for variant, own_m in errors_m.items():
        for condition, among in conditions.items():
            if among.sum() >= _FEWEST_FLIGHTS:
                difference_m, half_m = paired_difference(own_m[:, among], control_m[:, among])
                rows.append(
                    {
                        "variant": variant,
                        "condition": condition,
                        "seeds": len(own_m),
                        "flights": int(among.sum()),
                        "lowest_rms_m": float(_rms(own_m[:, among]).mean()),
                        "difference_m": difference_m,
                        "difference_low_m": difference_m - half_m,
                        "difference_high_m": difference_m + half_m,
                    }
                )
    return pd.DataFrame(rows)


def side_by_side(table: pd.DataFrame) -> pd.DataFrame:
    """As text, with a row for each variant and a column for each condition."""
    rows: dict[str, dict[str, str]] = {}
    for one in table.to_dict("records"):
        about = {
            "Variant": one["variant"],
            "Weights": f"{one['weights']:,}",
            "Learning rate": f"{one['learning_rate']:g}",
        }
        row, half_m = rows.setdefault(one["variant"], about), one["difference_high_m"] - one["difference_m"]
        paired = f" ({one['difference_m']:+.1f} ± {half_m:.1f})" if len(rows) > 1 else ""
        row[one["condition"].replace("_", " ").capitalize()] = f"{one['lowest_rms_m']:.1f}{paired}"
    return pd.DataFrame(rows.values())


def write_tables(table: pd.DataFrame, folder: Path) -> None:
    caption = (
        f"RMS error of the lowest point in metres, as a mean over {table['seeds'].iloc[0]} seeds. In brackets is the "
        r"difference from the first row, with its paired 95\% interval."
    )
    latex = side_by_side(table).to_latex(index=False, caption=caption, label="tab:ablations").replace("±", r"$\pm$")
    for name, text in (("ablations.csv", table.to_csv(index=False, lineterminator="\n")), ("ablations.tex", latex)):
        with replacing(folder / name) as scratch:
            scratch.write_text(text, encoding="utf-8")


def _rms(errors_m: Floats) -> Floats:
    return np.asarray(np.sqrt(np.mean(errors_m**2, axis=-1)))
