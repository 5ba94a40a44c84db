"""What the commands on recorded tracks share: their options, and showing their findings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gcas.cli.run import mention_set_aside
from gcas.cli.study_terminal import print_tables
from gcas.cli.terminal import plain, print_json

if TYPE_CHECKING:
    from gcas.core.folder import ResultFolder
    from gcas.tracks import CleanTrack
    from gcas.tracks.forecasting.findings import Findings

TrackFile = Annotated[Path, typer.Argument(metavar="TRACK", help="A CSV, Parquet, GPX or JSON file of a flight.")]
FileUnits = Annotated[
    str, typer.Option("--units", help='The units of columns whose names give none, such as "ft,kt,fpm" or "m,mps".')
]
Aircraft = Annotated[str | None, typer.Option(help="An ICAO address or callsign, if the file holds several aircraft.")]
Seed = Annotated[int, typer.Option(help="Seeds the starting weights and the searches.")]


def open_track(path: Path, units: str, aircraft: str | None = None) -> "CleanTrack":
    from gcas.tracks import clean_track, read_track

    return clean_track(read_track(path, units, aircraft))


def folder_with_room(path: Path) -> "ResultFolder":
    from gcas.core.folder import ResultFolder
    from gcas.reporting.findings import FINDINGS_FILES

    folder = ResultFolder(path)
    folder.require_room_for(FINDINGS_FILES)
    return folder


def show(folder: "ResultFolder", findings: "Findings", as_json: bool) -> None:
    """Save the findings with their figures and report, and print them."""
    from gcas.reporting.findings import write_findings
    from gcas.reporting.forecast import PRESENTERS
    from gcas.reporting.page import REPORT_FILE
    from gcas.reporting.style import SI, one_line

    presenter = PRESENTERS[findings.summary["type"]]
    write_findings(folder, findings, presenter, SI)
    mention_set_aside(folder)
    if as_json:
        print_json(findings.summary)
        return
    account = presenter.account(findings.summary, SI)
    lines = [account.title, f"{account.verdict}.", *(f"  {finding}" for finding in account.findings)]
    print("\n".join(map(one_line, [*lines, *(f"Caution: {caution}" for caution in account.cautions)])), end="\n\n")
    print_tables(account.tables)
    print(plain(f"Results are in {folder.path}. Open {REPORT_FILE} there to see the figures."))
