"""The pages of a study, a comparison and a rare-failure search, each made from its summary and figures."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from gcas.reporting import study_words as words
from gcas.reporting.comparison_tables import comparison_tables, height, rare_event, rare_tables
from gcas.reporting.page import Command, Page, Section, Table, Text
from gcas.reporting.run.narrative import cautions
from gcas.reporting.study_tables import answer_tables, detail_tables, main_tables
from gcas.reporting.style import Units
from gcas.studies.arm_names import arm_keys
from gcas.studies.summary_types import ArmSummary, ComparedRun, ComparisonSummary, RareSummary, StudySummary, WorstCase
from gcas.studies.tables import TitledTable

_WORST_CASES = 10
_FAILURES_AN_ARM = 3
_SHARED_TERMS = (
    "Recovery clearance is the least height above the ground from the first fly-up on. "
    "Reaction time is how much later the fly-up could have begun and still been safe: lower means less in the "
    "pilot's way, and below zero is too late. "
    "Bound scale is the share of the predictor's error bound that the system allows for."
)
_STUDY_TERMS = (
    "Saved counts the recoverable encounters, which hit the ground with the system off but could have been flown out "
    "of. Induced impacts and nuisance fly-ups are counted among the flights that are safe with the system off. "
    "Warning share is the part of the pilot's flying time in which the warning sounds, and warning lead is how long "
    "it had sounded when a fly-up began. "
)


def study_page(summary: StudySummary, figures: Sequence[Section], units: Units) -> Page:
    def command(entry: ArmSummary, case: WorstCase) -> Command | str:
        in_python = f'gcas.simulate(gcas.case_scenarios(".", {case.case}, arm={entry.arm})[0][1])'
        typed = ["gcas", "study", ".", "--case", case.case, "--arm", entry.arm]
        return words.replay_command(typed, summary.own_parts, in_python)

    worst, lead, listed = words.worst_first(summary)[:_WORST_CASES], [], []
    if worst:
        entry, case = worst[0]
        account = Text(f"Case {case.case} with {entry.label} {words.what_happened(case, units)}.")
        replay = line if isinstance(line := command(entry, case), Command) else Text(line)
        lead.append(Section("The worst case", [account, words.how_to_replay(summary), replay]))
        rows = [[one.case, arm.label, words.what_happened(one, units), command(arm, one)] for arm, one in worst]
        listed.append(Section("The worst cases, worst first", [Table(["Case", "Predictor", "Result", "Replay"], rows)]))
    (first, *hourly), (verdict, tone) = table_sections(main_tables(summary, units)), words.study_verdict(summary)
    return Page(
        title=summary.title,
        subtitle=f"Study of {summary.cases:,} cases, {summary.rows:,} runs, seed {summary.seed}",
        verdict=verdict,
        tone=tone,
        findings=list(words.study_findings(summary)),
        cautions=list(words.cautions_of(summary)),
        sections=[
            *table_sections(answer_tables(summary)),
            *lead,
            Section("Results", [*first.blocks, Text(_STUDY_TERMS + _SHARED_TERMS)]),
            *hourly,
            *figures,
            *listed,
            *table_sections(detail_tables(summary, units)),
        ],
    )


def comparison_page(summary: ComparisonSummary, figures: Sequence[Section], units: Units) -> Page:
    runs, off = summary.predictors, summary.unprotected
    clear = {name: run for name, run in runs.items() if run.outcome == "no_impact"}
    findings = [f"With the system off, the least clearance is {units.height.text(off.min_clearance_m or 0)}."]
    if off.outcome == "impact":
        findings = [f"With the system off, it hits the ground at {off.end_s:.1f} s."]
    if timed := {name: run.reaction_time_s for name, run in clear.items() if run.reaction_time_s is not None}:
        least_s = min(timed.values())
        latest = ", ".join(name for name, spare_s in timed.items() if spare_s == least_s)
        findings.append(f"Of those that stayed clear, {latest} waited longest, with {least_s:.1f} s to spare.")
    replays = [
        [name, run.outcome.replace("_", " "), height(run.min_clearance_m, units), _run_again(summary, name, run)]
        for name, run in sorted(runs.items(), key=lambda item: item[1].min_clearance_m or 0)
    ]
    header = ["Predictor", "Outcome", units.height.label("Least clearance"), "Replay"]
    first, *others = table_sections(comparison_tables(summary, units))
    return Page(
        title=summary.title,
        subtitle="Comparison in the same air",
        verdict=f"No impact in {len(clear)} of {len(runs)} runs",
        tone="good" if len(clear) == len(runs) else "neutral",
        findings=[*findings, *words.own_part_sentences(summary)],
        cautions=[
            *words.cautions_of(summary),
            *(f"{name}: {caution}" for name, run in runs.items() for caution in cautions(run.as_dict())),
        ],
        sections=[
            Section("Results", [*first.blocks, Text(_SHARED_TERMS)]),
            *figures,
            *others,
            Section("Each run, closest first", [words.how_to_replay(summary), Table(header, replays)]),
        ],
    )


def rare_page(summary: RareSummary, figures: Sequence[Section], units: Units) -> Page:
    entries = summary.results
    highest = max(entry.probability or 0 for entry in entries)
    estimate = f"{highest:.1e}{' at worst' * (len(entries) > 1)}"
    if not highest:
        estimate = f"below {max(entry.interval[1] for entry in entries):.1e}: the search found no case"
    failures = [
        [
            entry.label,
            "induced impact" if run.induced_impact else "loss" if run.loss else run.outcome.replace("_", " "),
            (run.cause or "-").replace("_", " "),
            words.replay_command(["gcas", "run", run.scenario], summary.own_parts, f"gcas.simulate({run.scenario!r})"),
        ]
        for entry in entries
        for run in [failure for failure in entry.failures if failure.scenario][:_FAILURES_AN_ARM]
    ]
    header = ["Predictor", "Outcome", "Cause", "Replay"]
    replays = Section("Failures", [words.how_to_replay(summary), Table(header, failures)])
    return Page(
        title=summary.title,
        subtitle=f"Rare-failure search, {sum(entry.runs for entry in entries):,} runs, seed {summary.seed}",
        verdict=f"The probability of {rare_event(summary, units)} is {estimate}",
        findings=words.own_part_sentences(summary),
        sections=[
            Section("Results", table_sections(rare_tables(summary, units))[0].blocks),
            *figures,
            *([replays] if failures else []),
        ],
    )


def table_sections(found: Iterable[TitledTable]) -> list[Section]:
    return [
        Section(table.title, [Table([name.replace(": ", "\n") for name in table.header], table.rows)])
        for table in found
    ]


def _run_again(summary: ComparisonSummary, name: str, run: ComparedRun) -> Command | str:
    keys = {"gcas.predictor": run.predictor, "gcas.trigger": run.trigger} if run.predictor else arm_keys(name)
    typed = [word for key, value in keys.items() for word in ("--set", f"{key}={value}")]
    out = f"run-{Path(name).name.replace(':', '-')}"
    in_python = f"gcas.simulate(gcas.load_scenario('scenario.toml', {keys!r}))"
    return words.replay_command(["gcas", "run", "scenario.toml", *typed, "--out", out], summary.own_parts, in_python)
