"""`gcas report`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gcas.cli.run import DisplayUnits, mention_set_aside
from gcas.cli.terminal import AsJson, plain, print_json
from gcas.core.errors import InputError

_FINDINGS = ("forecast", "replay", "paper", "recovery chart")


class FigureFormat(StrEnum):
    PNG = "png"
    SVG = "svg"
    PDF = "pdf"


def report(
    path: Annotated[Path, typer.Argument(metavar="DIR", help="A folder of results, such as a run's or a study's.")],
    units: DisplayUnits = "si",
    figures: Annotated[
        list[FigureFormat] | None,
        typer.Option(case_sensitive=False, help="Also save each figure for a paper, in this format. May be repeated."),
    ] = None,
    animation: Annotated[bool, typer.Option("--animation", help="Also save a run as flight.gif.")] = False,
    as_json: AsJson = False,
) -> None:
    """Draw the report, figures and exports again from stored results, without flying."""
    from gcas.core.folder import ResultFolder

    kind = ResultFolder(path).kind()
    if animation and kind != "run":
        raise InputError(f"--animation is for a single run, and {path} holds a {kind}. Replay one of its cases first.")

    from gcas.reporting.style import UNITS

    folder, formats = ResultFolder(path), [file_format.value for file_format in figures or []]
    if kind == "run":
        from gcas.reporting.run.files import redraw_run

        names = redraw_run(folder, UNITS[units], formats, animation)
    elif kind in _FINDINGS:
        from gcas.reporting.findings import write_findings
        from gcas.reporting.forecast import PRESENTERS
        from gcas.tracks.forecasting.findings import load_findings

        names = write_findings(folder, load_findings(path), PRESENTERS[kind], UNITS[units], formats, redrawing=True)
    else:
        from gcas.reporting.study_files import load_results, write_report

        names = write_report(folder, load_results(path, kind), UNITS[units], formats, keep_others=True)
    mention_set_aside(folder)
    if as_json:
        print_json({"type": kind, "files": [str(path / name) for name in names]})
    else:
        print(plain(f"Wrote {', '.join(names)} in {path}"))
