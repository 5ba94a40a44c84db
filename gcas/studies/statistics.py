"""Rates with exact intervals, paired differences, and spreads. Every interval is two-sided, at 95%."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtr, betaincinv, stdtr, stdtrit

_TAIL = 0.025
_PERCENTILES = {"min": 0, "p05": 5, "median": 50, "p95": 95, "max": 100}


def rate(count: int, total: int, tail: float = _TAIL) -> dict[str, Any]:
    """With its Clopper-Pearson interval."""
    low = float(betaincinv(count, total - count + 1, tail)) if count else 0.0
    high = float(betaincinv(count + 1, total - count, 1 - tail)) if count < total else 1.0
    return {"count": count, "of": total, "rate": count / total if total else None, "interval": [low, high]}


def paired_rate_difference(gains: int, losses: int, pairs: int) -> dict[str, Any]:
    """The second rate less the first, with McNemar's exact test.

    The interval joins exact intervals on the shares of gains and of losses, so it covers at least as often as stated.
    """
    gained, lost = (rate(count, pairs, _TAIL / 2)["interval"] for count in (gains, losses))
    return {
        "pairs": pairs,
        "gains": gains,
        "losses": losses,
        "difference": (gains - losses) / pairs if pairs else None,
        "interval": [gained[0] - lost[1], gained[1] - lost[0]],
        "p_value": min(2 * float(bdtr(min(gains, losses), gains + losses, 0.5)), 1.0),
    }


def student_quantile(degrees_of_freedom: float) -> float:
    return float(stdtrit(degrees_of_freedom, 1 - _TAIL))


def mean_difference(differences: "pd.Series[float]") -> dict[str, Any]:
    """The mean of paired differences, with Student's interval."""
    known = differences.dropna()
    if len(known) < 2:
        return {"pairs": len(known), "difference": float(known.iloc[0]) if len(known) else None, "interval": None}
    mean, margin = float(known.mean()), student_quantile(len(known) - 1) * math.sqrt(np.var(known, ddof=1) / len(known))
    return {"pairs": len(known), "difference": mean, "interval": [mean - margin, mean + margin]}


def spread(values: "pd.Series[float]") -> dict[str, Any]:
    known = values.dropna().to_numpy()
    if not len(known):
        return {"count": 0, "mean": None} | dict.fromkeys(_PERCENTILES)
    levels = np.percentile(known, list(_PERCENTILES.values())).round(6).tolist()
    return {"count": len(known), "mean": float(known.mean())} | dict(zip(_PERCENTILES, levels, strict=True))


def influence(values: "pd.Series[Any]", response: "pd.Series[float]") -> dict[str, Any] | None:
    """The share of the variance in the response's rank that one input explains alone.

    Numbers are cut into ten bins of equal count, so that an effect that rises and falls, as a wind direction's does,
    is seen too. The share is corrected for what chance would explain. Spearman's correlation gives the direction.
    """
    known = values.notna() & response.notna()
    values, ranks = values[known], response[known].rank()
    if len(ranks) < 10 or ranks.nunique() < 2 or values.nunique() < 2:
        return None
    is_number, bins = pd.api.types.is_numeric_dtype(values), min(10, len(ranks) // 5)
    groups = ranks.groupby((values.rank() - 1) * bins // len(ranks) if is_number else values)
    if groups.ngroups == len(ranks):
        return None
    unexplained = float(((ranks - groups.transform("mean")) ** 2).sum()) / (len(ranks) - groups.ngroups)
    found: dict[str, Any] = {"explained_share": max(1 - unexplained / float(np.var(ranks, ddof=1)), 0.0)}
    if not is_number:
        return found | {"rank_correlation": None, "p_value": None}
    correlation = float(values.rank().corr(ranks))
    t = abs(correlation) * math.sqrt((len(ranks) - 2) / max(1 - correlation**2, 1e-300))
    return found | {"rank_correlation": correlation, "p_value": 2 * float(stdtr(len(ranks) - 2, -t))}
