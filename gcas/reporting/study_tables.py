"""A study's summary as tables of plain text, for a terminal or a page."""

from collections.abc import Callable, Iterable, Sequence

from gcas.reporting.comparison_tables import ACCURACY_TITLE, accuracy, accuracy_header, bound_scale, height
from gcas.reporting.style import SI, Units
from gcas.studies.measure_types import Difference, Interval, Measures, Rate
from gcas.studies.measures import FINISHED
from gcas.studies.summary_types import ArmSummary, PairSummary, Requirement, StudySummary
from gcas.studies.tables import TitledTable, number

CLEARANCE_LABELS = {"min_clearance_m": "Least clearance", "recovery_clearance_m": "Recovery clearance"}
_LISTED = 3
_HOURLY = {"flyups": "Fly-ups", "nuisance_flyups": "Nuisance: fly-ups", "warnings": "Warnings"}


def study_tables(summary: StudySummary, units: Units = SI) -> list[TitledTable]:
    return [*main_tables(summary, units), *answer_tables(summary), *detail_tables(summary, units)]


def answer_tables(summary: StudySummary) -> list[TitledTable]:
    """The requirements, the failed ones first, and what caused each loss."""
    judged = sorted(summary.requirements, key=lambda one: ("failed", "not yet shown", "met").index(one.status))
    rows = [[one.statement, *_judgement(one), *_arm(summary.results[one.arm])] for one in judged]
    header = ["Requirement", "Verdict", "Observed", "Share, %: (95% interval)", "More cases: needed", *_names(summary)]
    causes = _by_arm(summary, "Losses and induced impacts, by cause", ["Result", "Cause", "Runs"], _causes)
    return _filled([TitledTable("Requirements", header, rows), causes])


def main_tables(summary: StudySummary, units: Units) -> list[TitledTable]:
    hourly = ["Hours flown", "Losses: (95% interval)", *_HOURLY.values()]
    return _filled(
        [
            _by_arm(
                summary,
                f"{summary.title}: {summary.cases:,} cases",
                [*_measure_header(summary, units), "Bound: scale"],
                lambda entry: [[*_measures(entry, summary, units), bound_scale(entry)]],
            ),
            _by_arm(summary, "By mission", _mission_header(units), lambda entry: _missions(entry, units)),
            _by_arm(summary, "By the flight hour", hourly, _hourly),
        ]
    )


def detail_tables(summary: StudySummary, units: Units) -> list[TitledTable]:
    def divided(name: str) -> TitledTable:
        def rows(entry: ArmSummary) -> list[list[str]]:
            parts = {} if entry.swept else getattr(entry, f"by_{name}")
            return [[label, *_measures(part, summary, units)] for label, part in parts.items()]

        return _by_arm(summary, f"By {name}", [name.capitalize(), *_measure_header(summary, units)], rows)

    def errors(entry: ArmSummary) -> list[list[str]]:
        return [accuracy(entry.prediction_error | dict(entry), units)] if entry.cost_per_call_us else []

    paired = ["Against", "Protection, points", f"Clearance, {units.height.symbol}", "Reaction time, s"]
    traced = ["Worst", "Lost", "Induced", "Nuisance", "What drives the clearance"]
    return _filled(
        [
            *map(divided, ("kind", "turbulence")),
            TitledTable(
                "Paired differences: the first predictor less the second (95% interval)",
                [*_names(summary), *paired],
                [[*_arm(pair), pair.less, *_differences(pair, summary, units)] for pair in summary.differences],
            ),
            _by_arm(summary, ACCURACY_TITLE, accuracy_header("RMS error", units), errors),
            _by_arm(summary, "The numbers of cases to replay with --case and --arm", ["Arm", *traced], _traces),
            _by_arm(summary, "Runs that ended early, none of them a save", ["Outcome", "Runs", "First cause"], _early),
        ]
    )


def _by_arm(
    summary: StudySummary, title: str, header: list[str], rows_of: Callable[[ArmSummary], list[list[str]]]
) -> TitledTable:
    rows = [[*_arm(entry), *row] for entry in summary.results for row in rows_of(entry)]
    return TitledTable(title, [*_names(summary), *header], rows)


def _filled(tables: Iterable[TitledTable]) -> list[TitledTable]:
    return [table.without_empty_columns() for table in tables if table.rows]


def _names(summary: StudySummary) -> list[str]:
    return ["Predictor", *summary.results[0].swept]


def _arm(entry: ArmSummary | PairSummary) -> list[str]:
    return [entry.predictor, *map(str, entry.swept.values())]


def _judgement(requirement: Requirement) -> list[str]:
    seen, unsettled = requirement.observed, requirement.status == "not yet shown"
    needed = f"{requirement.cases_needed:,}" if requirement.cases_needed else "unknown" if unsettled else "-"
    return [requirement.status, f"{seen.count}/{seen.of}", with_interval(seen.rate, seen.interval, 100), needed]


def _causes(entry: ArmSummary) -> list[list[str]]:
    return [
        [result, cause.replace("_", " "), f"{count:,}"]
        for result, causes in (("induced impact", entry.induced_by_cause), ("loss", entry.losses_by_cause))
        for cause, count in sorted(causes.items(), key=lambda item: -item[1])
    ]


def _measure_header(summary: StudySummary, units: Units) -> list[str]:
    return [
        *("Saved", "Protection, %: (95% interval)", "Warning: share, %", "Warning lead, s: 5% / median"),
        *("Induced", "Nuisance", f"{CLEARANCE_LABELS[summary.clearance_shown]}, {units.height.symbol}: 5% / median"),
        "Reaction time, s: median / 95%",
    ]


def _measures(entry: Measures, summary: StudySummary, units: Units) -> list[str]:
    clearance, reaction, lead = getattr(entry, summary.clearance_shown), entry.reaction_time_s, entry.warning_lead_s
    return [
        count_of(entry.protection),
        with_interval(entry.protection.rate, entry.protection.interval, 100),
        number(None if entry.warning_share is None else 100 * entry.warning_share),
        f"{lead.p05:.1f} / {lead.median:.1f}" if lead.count else "-",
        count_of(entry.induced_impact),
        count_of(entry.nuisance),
        f"{height(clearance.p05, units)} / {height(clearance.median, units)}" if clearance.count else "-",
        f"{reaction.median:.1f} / {reaction.p95:.1f}" if reaction.count else "-",
    ]


def _mission_header(units: Units) -> list[str]:
    rates = [f"{name}: for each" for name in ("Fly-ups", "Nuisance fly-ups", "Warnings")]
    clearance = f"Nuisance: clearance, {units.height.symbol}"
    return ["Mission", "Flown", *rates, "Warning: share, %", "Impacts", clearance, "Pilot alone: within it"]


def _missions(entry: ArmSummary, units: Units) -> list[list[str]]:
    return [
        [
            name,
            f"{one.flown:,.2f} hours"
            if one.counted_by == "hour"
            else f"{one.flown:,.0f} pass{'es' * (one.flown != 1)}",
            *(f"{rate:.2f}" for rate in (one.flyups, one.nuisance_flyups, one.warnings)),
            number(None if one.warning_share is None else 100 * one.warning_share),
            *(str(one.impacts), height(one.nuisance_clearance_m, units), str(one.unsafe_flights)),
        ]
        for name, one in entry.missions.items()
    ]


def _hourly(entry: ArmSummary) -> list[list[str]]:
    if not (losses := entry.per_hour.get("losses")):
        return []
    others = [number(entry.per_hour[name].rate if name in entry.per_hour else None) for name in _HOURLY]
    return [[number(entry.flight_hours, ",.2f"), with_interval(losses.rate, losses.interval, 1, ".2f"), *others]]


def count_of(rate: Rate) -> str:
    return f"{rate.count}/{rate.of}" if rate.of else "-"


def with_interval(value: float | None, interval: Interval | None, scale: float, form: str = ".1f") -> str:
    if value is None:
        return "-"
    ends = f" ({scale * interval[0]:{form}} to {scale * interval[1]:{form}})" if interval else ""
    return f"{scale * value:{form}}{ends}"


def _differences(pair: PairSummary, summary: StudySummary, units: Units) -> list[str]:
    shown: list[tuple[Difference, float, str]] = [
        (pair.protection, 100, "+.1f"),
        (getattr(pair, summary.clearance_shown), units.height(1), "+.0f"),
        (pair.reaction_time_s, 1, "+.2f"),
    ]
    return [with_interval(one.difference, one.interval, scale, form) for one, scale, form in shown]


def _traces(entry: ArmSummary) -> list[list[str]]:
    first = entry.first_cases
    cases = [[row.case for row in entry.worst_cases], first.lost, first.induced_impact, first.nuisance]
    drivers = [f"{one.key} {one.explained_share:.0%}" for one in entry.drivers[:2] if one.explained_share >= 0.01]
    lists: list[Sequence[object]] = [*cases, drivers]
    return [[str(entry.arm), *(", ".join(map(str, listed[:_LISTED])) or "-" for listed in lists)]]


def _early(entry: ArmSummary) -> list[list[str]]:
    return [
        [outcome, str(count), (entry.first_error or "-") if outcome == "error" else "-"]
        for outcome, count in entry.outcomes.items()
        if outcome not in FINISHED
    ]
