"""Rates with exact intervals, paired differences, and spreads. Every interval is two-sided, at 95%."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtr, betaincinv, gammaincinv, stdtr, stdtrit

from gcas.studies.measure_types import Difference, HourlyRate, Influence, Interval, Rate, RateDifference, Spread

_TAIL = 0.025
_PERCENTILES = {"min": 0, "p05": 5, "median": 50, "p95": 95, "max": 100}


def exact_interval(count: float, total: float, tail: float = _TAIL) -> Interval:
    """Clopper and Pearson's, for a share."""
    low = float(betaincinv(count, total - count + 1, tail)) if count else 0.0
    high = float(betaincinv(count + 1, total - count, 1 - tail)) if count < total else 1.0
    return low, high


def rate(count: int, total: int) -> Rate:
    return Rate(count=count, of=total, rate=count / total if total else None, interval=exact_interval(count, total))


def hourly_rate(count: int, hours: float, independent: bool) -> HourlyRate:
    """Only independent events get an interval, which is Garwood's exact one. Fly-ups come in bunches."""
    low, high = (float(gammaincinv(count, _TAIL)) if count else 0.0), float(gammaincinv(count + 1, 1 - _TAIL))
    return HourlyRate(count=count, rate=count / hours, interval=(low / hours, high / hours) if independent else None)


def paired_rate_difference(gains: int, losses: int, pairs: int) -> RateDifference:
    """The second rate less the first, with McNemar's exact test.

    The interval joins exact intervals on the shares of gains and of losses, so it covers at least as often as stated.
    """
    gained, lost = (exact_interval(count, pairs, _TAIL / 2) for count in (gains, losses))
    return RateDifference(
        pairs=pairs,
        gains=gains,
        losses=losses,
        difference=(gains - losses) / pairs if pairs else None,
        interval=(gained[0] - lost[1], gained[1] - lost[0]),
        p_value=min(2 * float(bdtr(min(gains, losses), gains + losses, 0.5)), 1.0),
    )


def student_quantile(degrees_of_freedom: float) -> float:
    return float(stdtrit(degrees_of_freedom, 1 - _TAIL))


def mean_difference(differences: "pd.Series[float]") -> Difference:
    """The mean of paired differences, with Student's interval."""
    known = differences.dropna()
    if len(known) < 2:
        return Difference(pairs=len(known), difference=float(known.iloc[0]) if len(known) else None)
    mean, margin = float(known.mean()), student_quantile(len(known) - 1) * math.sqrt(np.var(known, ddof=1) / len(known))
    return Difference(pairs=len(known), difference=mean, interval=(mean - margin, mean + margin))


def spread(values: "pd.Series[float]") -> Spread:
    known = values.dropna().to_numpy()
    if not len(known):
        return Spread()
    levels = np.percentile(known, list(_PERCENTILES.values())).round(6).tolist()
    return Spread(count=len(known), mean=float(known.mean()), **dict(zip(_PERCENTILES, levels, strict=True)))


def influence(values: "pd.Series[Any]", response: "pd.Series[float]") -> Influence | None:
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
    share = max(1 - unexplained / float(np.var(ranks, ddof=1)), 0.0)
    if not is_number:
        return Influence(explained_share=share)
    correlation = float(values.rank().corr(ranks))
    t = abs(correlation) * math.sqrt((len(ranks) - 2) / max(1 - correlation**2, 1e-300))
    return Influence(explained_share=share, rank_correlation=correlation, p_value=2 * float(stdtr(len(ranks) - 2, -t)))
