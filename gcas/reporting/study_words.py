"""What a study or a comparison found, in sentences, and the commands that fly its runs again."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

from gcas.reporting.findings import counted
from gcas.reporting.page import Command, Text
from gcas.reporting.style import Units
from gcas.studies.summary_types import (
    ArmSummary,
    BoundUse,
    ComparisonSummary,
    PartSource,
    StudySummary,
    Summary,
    WorstCase,
)

_MOST_ARMS_DESCRIBED = 4
_UNFINISHED = {"error": "ended in an error", "diverged": "diverged", "left_terrain": "left the map"}


def study_verdict(summary: StudySummary) -> tuple[str, Literal["good", "bad", "neutral"]]:
    """The headline, and its tone."""
    statuses = [requirement.status for requirement in summary.requirements]
    if failed := statuses.count("failed"):
        return f"Failed {failed} of {counted(len(statuses), 'requirement')}", "bad"
    if unsettled := statuses.count("not yet shown"):
        return f"Not yet shown: {unsettled} of {counted(len(statuses), 'requirement')}", "neutral"
    if statuses:
        return "Every requirement is met", "good"
    if induced := sum(entry.induced_impact.count for entry in summary.results):
        return f"The system caused {counted(induced, 'impact')} in flights that were safe without it", "bad"
    if len(summary.results) == 1 and (hours := (only := summary.results[0]).flight_hours):
        losses, nuisances = (only.per_hour[name].count for name in ("losses", "nuisance_flyups"))
        if summary.counted_by_hour:
            return f"Lost {losses:,} aircraft in {hours:,.2f} flight hours", "neutral" if losses else "good"
        if only.missions and not only.encounters:
            words = f"{counted(nuisances, 'nuisance fly-up')} in {counted(only.safe_flights, 'safe flight')}"
            return words, "neutral" if nuisances else "good"
    saves = [entry.protection for entry in summary.results if entry.protection.of]
    if not saves:
        return f"No recoverable encounter in {counted(summary.cases, 'case')}", "neutral"
    lowest, highest = (pick(saved.count / saved.of for saved in saves) for pick in (min, max))
    words = f"Protection is {highest:.1%} " + (
        f"at best and {lowest:.1%} at worst" if lowest < highest else "throughout"
    )
    if len(summary.results) == 1:
        words = f"Saved {saves[0].count:,} of {counted(saves[0].of, 'recoverable encounter')}"
    lost = any(entry.losses_by_cause for entry in summary.results)
    return words, "good" if lowest == 1 and not lost else "neutral"


def study_findings(summary: StudySummary) -> Iterator[str]:
    entries = summary.results
    if len(entries) <= _MOST_ARMS_DESCRIBED and not entries[0].swept:
        yield from filter(None, map(_arm_finding, entries))
    if bounds := [entry.protection.interval[0] for entry in entries if entry.protection.of]:
        yield f"With this many cases, the 95% interval of the protection reaches down to {min(bounds):.1%}."
    yield from own_part_sentences(summary)


def own_part_sentences(summary: Summary) -> list[str]:
    named = [f"the {part.kind} {part.name}" for part in summary.own_parts]
    return [f"Parts that are not built in: {', '.join(named)}."] if named else []


def cautions_of(summary: Summary) -> Iterator[str]:
    if isinstance(summary, ComparisonSummary):
        yield from _unequal_bounds(summary.predictors)
    if isinstance(summary, StudySummary):
        yield from _unequal_bounds({entry.predictor: entry for entry in summary.results})
        for outcome, words in _UNFINISHED.items():
            if count := sum(entry.outcomes.get(outcome, 0) for entry in summary.results):
                yield f"{count:,} of the {summary.rows:,} runs {words}. None of them counts as saved."


def worst_first(summary: StudySummary) -> list[tuple[ArmSummary, WorstCase]]:
    return sorted(
        ((entry, case) for entry in summary.results for case in entry.worst_cases), key=lambda one: one[1].rank
    )


def what_happened(case: WorstCase, units: Units) -> str:
    if case.outcome == "no_impact":
        return f"came within {units.height.text(case.min_clearance_m or 0)} of the ground"
    if case.outcome != "impact":
        return _UNFINISHED.get(case.outcome, case.outcome) + (f" ({case.error})" if case.error else "")
    cause = f" (cause: {case.cause.replace('_', ' ')})" if case.cause else ""
    return f"hit the ground at {case.end_s:.1f} s{', though safe with the system off' * case.induced}{cause}"


def replay_command(words: Iterable[object], parts: Sequence[PartSource], in_python: str) -> Command | str:
    """With the options that find the user's parts. One that cannot be imported can be flown only from Python."""
    if any(not (part.installed or part.source) for part in parts):
        return in_python
    options = [word for part in parts if part.source for word in ("--part", f"{part.kind}.{part.name}={part.source}")]
    return Command([*words, *options])


def how_to_replay(summary: Summary) -> Text:
    if missing := [part.name for part in summary.own_parts if not (part.installed or part.source)]:
        return Text(
            f"No command can import {', '.join(missing)}. To fly a run again, register your parts in Python as before, "
            "and use its line in the folder of these results."
        )
    return Text("Run a command in the folder of these results to fly that run again, with a report of its own.")


def _unequal_bounds(arms: Mapping[str, BoundUse]) -> Iterator[str]:
    if len(arms) > 1 and (names := [name for name, bound in arms.items() if bound.calibrated is False]):
        yield (
            f"The error bound of {', '.join(names)} is not calibrated, so a later or earlier fly-up may come from "
            "the bound rather than from the prediction. Use `gcas calibrate` to compare on equal terms."
        )


def _arm_finding(entry: ArmSummary) -> str:
    saved, nuisance = entry.protection, entry.nuisance
    parts = [f"saved {saved.count:,} of {saved.of:,}"] if saved.of else []
    if nuisance.of:
        harms = f"nuisance in {nuisance.count:,} and impact in {entry.induced_impact.count:,}"
        parts.append(f"{harms} of {counted(nuisance.of, 'safe flight')}")
    return f"{entry.label}: {'; '.join(parts)}." if parts else ""
