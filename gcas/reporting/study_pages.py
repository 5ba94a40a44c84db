"""The pages of a study, a comparison and a rare-failure search, each made from its summary and figures."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from gcas.reporting.page import Command, Page, Section, Table, Text
from gcas.reporting.run.narrative import cautions
from gcas.reporting.style import Units
from gcas.studies import tables
from gcas.studies.cases import contender_keys
from gcas.studies.tables import Summary, arm_label

_MOST_FINDINGS = 4
_WORST_CASES = 3
_FROM_HERE = "Run a command in the folder of these results to fly that case again, with a report of its own."
_TERMS = (
    "Saved counts the recoverable encounters, which hit the ground with the system off but could have been flown out "
    "of. Induced impacts and nuisance fly-ups are counted among the flights that are safe with the system off. "
    "Recovery clearance is the least from the first fly-up on. "
    "Reaction time is how much later the fly-up could have begun: lower is better."
)


def study_page(summary: Summary, figures: Sequence[Section], units: Units) -> Page:
    entries = summary["results"]
    saves = [entry["protection"] for entry in entries]
    verdict = f"Saved {sum(s['count'] for s in saves):,} of {sum(s['of'] for s in saves):,} recoverable encounters"
    if not any(rate["of"] for rate in saves):
        verdict = f"No recoverable encounter in {summary['cases']:,} cases"
    elif len(entries) > 1:
        lowest, highest = (pick(rate["rate"] for rate in saves if rate["of"]) for pick in (min, max))
        verdict = f"Protection is {highest:.1%} " + (
            f"at best and {lowest:.1%} at worst" if lowest < highest else "throughout"
        )
    worst = [
        [
            arm_label(entry),
            case["error"] or case["outcome"].replace("_", " "),
            case["case"],
            None if case["min_clearance_m"] is None else f"{units.height(case['min_clearance_m']):,.0f}",
            Command(["gcas", "study", ".", "--case", case["case"]]),
        ]
        for entry in entries
        for case in entry["worst_cases"][:_WORST_CASES]
    ]
    header = ["Predictor", "Outcome", "Case", units.height.label("Least clearance"), "Replay"]
    first, *others = _sections(tables.study_tables(summary))
    faultless = all(rate["count"] == rate["of"] > 0 for rate in saves) and not any(
        entry["induced_impact"]["count"] for entry in entries
    )
    return Page(
        title=summary["title"],
        subtitle=f"Study of {summary['cases']:,} cases, {summary['rows']:,} runs, seed {summary['seed']}",
        verdict=verdict,
        tone="good" if faultless else "neutral",
        findings=list(_study_findings(entries)),
        cautions=list(_study_cautions(summary)),
        sections=[
            Section("Results", [*first.blocks, Text(_TERMS)]),
            *figures,
            *([Section("The worst cases", [Text(_FROM_HERE), Table(header, worst)])] if worst else []),
            *others,
        ],
    )


def comparison_page(summary: Summary, figures: Sequence[Section], units: Units) -> Page:
    runs, off = summary["predictors"], summary["unprotected"]
    clear = [name for name, run in runs.items() if run["outcome"] == "no_impact"]
    findings = [f"With the system off, the least clearance is {units.height.text(off['min_clearance_m'])}."]
    if off["outcome"] == "impact":
        findings = [f"With the system off, it hits the ground at {off['end_s']:.1f} s."]
    if timed := {name: runs[name]["reaction_time_s"] for name in clear if runs[name]["reaction_time_s"] is not None}:
        least_s = min(timed.values())
        latest = ", ".join(name for name, spare_s in timed.items() if spare_s == least_s)
        findings.append(f"Of those that stayed clear, {latest} waited longest, with {least_s:.1f} s to spare.")
    replays = [
        [
            name,
            run["outcome"].replace("_", " "),
            f"{units.height(run['min_clearance_m']):,.0f}",
            Command(["gcas", "run", "scenario.toml", *_settings(name), "--out", f"run-{Path(name).name}"]),
        ]
        for name, run in sorted(runs.items(), key=lambda item: item[1]["min_clearance_m"])
    ]
    header = ["Predictor", "Outcome", units.height.label("Least clearance"), "Replay"]
    first, *others = _sections(tables.comparison_tables(summary))
    return Page(
        title=summary["title"],
        subtitle="Comparison in the same air",
        verdict=f"No impact in {len(clear)} of {len(runs)} runs",
        tone="good" if len(clear) == len(runs) else "neutral",
        findings=findings,
        cautions=[f"{name}: {caution}" for name, run in runs.items() for caution in cautions(run)],
        sections=[
            Section("Results", first.blocks),
            *figures,
            *others,
            Section("Each run, closest first", [Text(_FROM_HERE), Table(header, replays)]),
        ],
    )


def rare_page(summary: Summary, figures: Sequence[Section], units: Units) -> Page:
    entries = summary["results"]
    event = f"coming within {units.height.text(summary['clearance_m'])} of the ground"
    highest = max(entry["probability"] or 0 for entry in entries)
    estimate = f"{highest:.1e}{' at worst' * (len(entries) > 1)}"
    if not highest:
        estimate = f"below {max(entry['interval'][1] for entry in entries):.1e}: the search found no case"
    failures = [
        [arm_label(entry), failure["outcome"].replace("_", " "), Command(["gcas", "run", failure["scenario"]])]
        for entry in entries
        for failure in [failure for failure in entry["failures"] if failure["scenario"]][:_WORST_CASES]
    ]
    replays = Section("Failures", [Text(_FROM_HERE), Table(["Predictor", "Outcome", "Replay"], failures)])
    return Page(
        title=summary["title"],
        subtitle=f"Rare-failure search, {sum(entry['runs'] for entry in entries):,} runs, seed {summary['seed']}",
        verdict=f"The probability of {event if summary['clearance_m'] else 'an impact'} is {estimate}",
        sections=[
            Section("Results", _sections(tables.rare_tables(summary))[0].blocks),
            *figures,
            *([replays] if failures else []),
        ],
    )


def _sections(found: Iterable[tables.Table]) -> list[Section]:
    return [
        Section(table.title, [Table([name.replace(": ", "\n") for name in table.header], table.rows)])
        for table in found
    ]


def _settings(contender: str) -> list[str]:
    return [word for key, value in contender_keys(contender).items() for word in ("--set", f"{key}={value}")]


def _study_findings(entries: Sequence[Summary]) -> Iterator[str]:
    if bounds := [entry["protection"]["interval"][0] for entry in entries if entry["protection"]["of"]]:
        yield f"With this many cases, the 95% interval of the protection reaches down to {min(bounds):.1%}."
    if len(entries) <= _MOST_FINDINGS and not entries[0]["swept"]:
        yield from map(_arm_finding, entries)


def _arm_finding(entry: Summary) -> str:
    saved, nuisance, induced = (entry[name] for name in ("protection", "nuisance", "induced_impact"))
    parts = [f"saved {saved['count']:,} of {saved['of']:,}"] if saved["of"] else []
    if nuisance["of"]:
        parts.append(
            f"nuisance in {nuisance['count']:,} and impact in {induced['count']:,} of {nuisance['of']:,} safe flights"
        )
    return f"{arm_label(entry)}: {'; '.join(parts)}." if parts else ""


def _study_cautions(summary: Summary) -> Iterator[str]:
    for outcome, words in (("error", "ended in an error"), ("diverged", "diverged"), ("left_terrain", "left the map")):
        if count := sum(entry["outcomes"].get(outcome, 0) for entry in summary["results"]):
            yield f"{count:,} of the {summary['rows']:,} runs {words}. None of them counts as saved."
