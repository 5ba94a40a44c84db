"""The `gcas` command. Each sub-command imports what it needs when it runs, so that help is instant."""

import io
import os
import sys

import typer

from gcas.cli import (
    ablate,
    aircraft,
    calibrate,
    catalogue,
    chart,
    compare,
    forecast,
    paper,
    replay,
    report,
    run,
    sensitivity,
    study,
    terrain,
    train,
)
from gcas.cli.terminal import plain
from gcas.core.errors import InputError

app = typer.Typer(
    help="Simulate automatic ground collision avoidance.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(run.run)
app.command()(compare.compare)
app.command()(study.study)
app.command()(sensitivity.sensitivity)
app.command()(chart.chart)
app.command()(train.train)
app.command()(calibrate.calibrate)
app.command()(ablate.ablate)
app.command()(forecast.forecast)
app.command()(replay.replay)
app.add_typer(paper.app, name="paper")
app.command()(report.report)
app.command()(aircraft.aircraft)
app.command("list")(catalogue.list_bundled)
app.command()(catalogue.new)
app.command()(catalogue.schema)
app.add_typer(terrain.app, name="terrain")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A Windows pipe cannot encode every title.
    try:
        app()
    except (InputError, OSError) as error:
        print(f"Error: {plain(error)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        if "--json" in sys.argv:
            os.dup2(2, 1)  # A user's part may yet print as the process ends.
