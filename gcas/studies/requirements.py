"""Judging each limit of a study's [require] table as met, failed or not yet shown."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from gcas.studies.measures import FINISHED, is_safe
from gcas.studies.schema import RequireSettings
from gcas.studies.statistics import exact_interval, rate
from gcas.studies.summary_types import Requirement, Status

_HARMS = (("induced_impact", "induced", "Induced impacts"), ("nuisance", "nuisance", "Nuisance fly-ups"))
_MOST_CASES = 10**10


class _Evidence(NamedTuple):
    """A requirement as a limit on the share of trials in which something happens."""

    measure: str
    statement: str
    share: float
    is_floor: bool
    """Whether the share must be at least this, rather than at most."""
    events: int
    trials: int
    unknown: int = 0
    """Trials that did not finish. They stand in the way of "met", and never bring about "failed"."""

    def status(self, growth: float = 1.0) -> Status:
        """With `growth` times the evidence, in the same proportions."""
        low, _ = exact_interval(self.events * growth, self.trials * growth)
        _, high = exact_interval((self.events + self.unknown) * growth, self.trials * growth)
        # No number of trials can show a share of exactly 0 or 1.
        if not self.trials or low <= self.share <= high:
            return "not yet shown"
        return "met" if (low > self.share) == self.is_floor else "failed"


def judge_requirements(limits: RequireSettings | None, arms: list[pd.DataFrame]) -> list[Requirement]:
    """`arms` holds each arm's rows, with the columns that `measures` reads."""
    if limits is None:
        return []
    return [
        Requirement(
            arm=arm,
            measure=evidence.measure,
            limit=getattr(limits, evidence.measure),
            statement=evidence.statement,
            observed=rate(evidence.events, evidence.trials),
            status=evidence.status(),
            cases_needed=_cases_needed(evidence, len(rows)),
        )
        for arm, rows in enumerate(arms)
        for evidence in _evidence(limits, rows)
    ]


def _evidence(limits: RequireSettings, rows: pd.DataFrame) -> Iterator[_Evidence]:
    if (share := limits.protection) is not None:
        saved = rows["saved"][rows["recoverable"]]
        yield _Evidence("protection", f"Protection of at least {_percent(share)}", share, True, saved.sum(), len(saved))
    safe = rows[is_safe(rows)]
    unfinished = ~safe["outcome"].isin(FINISHED)
    for name, column, words in _HARMS:
        if (share := getattr(limits, name)) is not None:
            statement, harmed = f"{words} in at most {_percent(share)} of safe flights", safe[column]
            yield _Evidence(name, statement, share, False, harmed.sum(), len(safe), (unfinished & ~harmed).sum())
    if (limit_s := limits.reaction_time_s) is not None:
        share, times_s = limits.reaction_time_share, rows["reaction_time_s"].dropna()
        statement = f"Reaction time of at most {limit_s:g} s in {_percent(share)} of timed encounters"
        yield _Evidence("reaction_time_s", statement, share, True, (times_s <= limit_s).sum(), len(times_s))


def _cases_needed(evidence: _Evidence, cases: int) -> int | None:
    """The fewest further cases that would settle it either way, by bisection."""
    too_few, enough = cases, _MOST_CASES
    if evidence.status() != "not yet shown" or evidence.status(enough / cases) == "not yet shown":
        return None
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (middle, enough) if evidence.status(middle / cases) == "not yet shown" else (too_few, middle)
    return enough - cases


def _percent(share: float) -> str:
    return f"{100 * share:.8g}%"
