"""`gcas run`."""

import atexit
import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gcas.cli.own_parts import OwnParts, register_parts
from gcas.cli.terminal import (
    RESULTS_FOLDER,
    AsJson,
    Assignments,
    announcing_compilation,
    overrides_from,
    plain,
    print_json,
)

if TYPE_CHECKING:
    from gcas.core.folder import ResultFolder
    from gcas.reporting.run.recording import Recording
    from gcas.reporting.style import Units

DisplayUnits = Annotated[
    Literal["si", "aviation"],
    typer.Option(case_sensitive=False, help="The units of the text and figures. Data files are always SI."),
]
_MOST_FLYUPS = 3
_MOST_CONDITIONS = 10


def run(
    scenario: Annotated[str, typer.Argument(help="A scenario file, or a bundled name such as loop.")],
    assignments: Assignments = None,
    parts: OwnParts = None,
    out: Annotated[
        Path | None, typer.Option(help=f"The folder for the results. By default {RESULTS_FOLDER}/NAME.")
    ] = None,
    units: DisplayUnits = "si",
    as_json: AsJson = False,
) -> None:
    """Fly a scenario, and write its results, figure and report."""
    # A fifth of a short run would go on searching numba's and matplotlib's long-lived objects for cycles.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its other threads would only spin.
    from gcas.scenario.files import load_scenario

    register_parts(parts)
    loaded = load_scenario(scenario, overrides_from(assignments))

    from gcas.api.runs import simulate
    from gcas.core.folder import ResultFolder
    from gcas.reporting.page import REPORT_FILE
    from gcas.reporting.run.files import RUN_FILES, save_run
    from gcas.reporting.style import UNITS

    folder = ResultFolder(out or RESULTS_FOLDER / Path(scenario).stem)
    folder.require_room_for(RUN_FILES)
    with announcing_compilation():
        result = simulate(loaded)
        save_run(result, result.recording, folder, UNITS[units])
    mention_set_aside(folder)
    if as_json:
        print_json(result.summary)
    else:
        print(_verdict(result.recording, UNITS[units]))
        print(plain(f"\nResults are in {folder.path}. Open {REPORT_FILE} there to see the flight."))


def mention_set_aside(folder: "ResultFolder") -> None:
    for path in folder.set_aside:
        print(plain(f"A file that you had written or edited was in the way. It is now {path}."), file=sys.stderr)


def _verdict(recording: "Recording", units: "Units") -> str:
    from gcas.reporting.run import conditions, moments, narrative
    from gcas.reporting.style import one_line

    count = len(recording.flyup_rows)
    details = [*narrative.findings(recording, units), *moments.impact_sites(recording, units)]
    details += conditions.air_and_faults(recording, units)[:_MOST_CONDITIONS]
    details += [narrative.explain_flyup(recording, index, units) for index in range(min(count, _MOST_FLYUPS))]
    if count > _MOST_FLYUPS:
        details.append(f"The summary lists all {count} fly-ups.")
    lines = [
        f"{recording.summary['title']} ({narrative.setting(recording)})",
        f"{narrative.headline(recording)}.",
        *(f"  {detail}" for detail in details),
        *(f"Caution: {caution}" for caution in narrative.cautions(recording.summary, recording.stand_ins)),
    ]
    return "\n".join(map(one_line, lines))
