"""A run as a page, and as a notebook's cell."""

from collections.abc import Sequence

from gcas.reporting.page import Block, Command, Page, Picture, Section, Table, Text
from gcas.reporting.run import conditions, moments, narrative
from gcas.reporting.run.figures import run_figure
from gcas.reporting.run.recording import Recording
from gcas.reporting.run.viewer import viewer
from gcas.reporting.style import SI, Units

_MOST_FLYUPS = 50
_MOST_CONDITIONS = 50
_MOST_NOTEBOOK_FLYUPS = 5


def run_page(recording: Recording, units: Units) -> Page:
    sections = [Section("", [viewer(recording, units)]), *_details(recording, units, _MOST_FLYUPS)]
    if parts := conditions.parts(recording):
        sections.append(Section("What flew", [Text(" ".join(parts))]))
    if not recording.stand_ins:
        again: list[Block] = [Text("From the folder of these results:"), Command(["gcas", "run", "scenario.toml"])]
        sections.append(Section("Repeat this run", again))
    return _page(recording, units, sections)


def notebook_html(recording: Recording) -> str:
    overview = Section("", [Picture.of(run_figure(recording, "overview", SI), dpi=100)])
    return _page(recording, SI, [overview, *_details(recording, SI, _MOST_NOTEBOOK_FLYUPS)]).fragment()


def _page(recording: Recording, units: Units, sections: Sequence[Section]) -> Page:
    outcome = recording.summary["outcome"]
    return Page(
        title=recording.summary["title"],
        subtitle=narrative.setting(recording),
        verdict=narrative.headline(recording),
        tone="good" if outcome == "no_impact" else "bad" if outcome == "impact" else "neutral",
        findings=[*narrative.findings(recording, units), *moments.impact_sites(recording, units)],
        cautions=list(narrative.cautions(recording.summary, recording.stand_ins)),
        sections=sections,
    )


def _details(recording: Recording, units: Units, most_flyups: int) -> list[Section]:
    sections = _flyups(recording, units, most_flyups)
    if sentences := conditions.air_and_faults(recording, units):
        sections.insert(0, Section("The air and the faults", list(map(Text, sentences[:_MOST_CONDITIONS]))))
    return sections


def _flyups(recording: Recording, units: Units, most: int) -> list[Section]:
    flyups = recording.summary["flyups"]
    if not flyups:
        return []
    blocks: list[Block] = [
        Text(narrative.explain_flyup(recording, index, units)) for index in range(len(flyups))[:most]
    ]
    if len(flyups) > most:
        blocks.append(Text(f"The summary lists all {len(flyups)}."))
    rows = [
        [
            f"{narrative.flyup_label(recording, index)}, at {flyup['start_s']:.1f} s",
            *(
                None if size_m is None else f"{units.height(size_m):,.1f}"
                for size_m in (
                    *(flyup["buffer"][item] for item in narrative.BUFFER_ITEMS),
                    flyup["buffer_m"],
                    flyup["predicted_clearance_m"],
                )
            ),
        ]
        for index, flyup in enumerate(flyups[:most])
        if flyup["buffer_m"] is not None
    ]
    sections = [Section("Fly-ups", blocks)]
    if rows:
        header = map(units.height.label, [*narrative.BUFFER_ITEMS.values(), "Whole buffer", "Predicted clearance"])
        meaning = Text("The system fires once the predicted clearance is no more than the sum of these items.")
        sections.append(Section("The buffer", [meaning, Table(["Fly-up", *header], rows)]))
    return sections
