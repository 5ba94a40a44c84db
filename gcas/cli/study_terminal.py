"""What `gcas study` and `gcas compare` share: options, the progress bar and tables."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gcas.cli.run import mention_set_aside
from gcas.cli.terminal import RESULTS_FOLDER, allow_arms, plain, print_json
from gcas.core.errors import InputError

if TYPE_CHECKING:
    from gcas.studies.results import Summarised
    from gcas.studies.tables import TitledTable

_REQUIREMENT_FAILED, _INTERRUPTED = 3, 130
_PIPED_WIDTH = 200

Out = Annotated[Path | None, typer.Option(help=f"The folder for the results. By default, one in {RESULTS_FOLDER}.")]
Predictors = Annotated[
    str | None,
    typer.Option(metavar="A,B,...", help="Predictors, triggers, model folders or module:factory paths."),
]
Runs = Annotated[int | None, typer.Option(help="The number of cases.")]
Seed = Annotated[int | None, typer.Option(help="The seed.")]
WorkerCount = Annotated[int | None, typer.Option("--workers", min=1, help="Local processes. By default, one a core.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]


def given_options(predictors: str | None, **others: int | None) -> dict[str, Any]:
    """The options that were given, as overrides. An import path is honoured here, because the user typed it."""
    options: dict[str, Any] = {name: value for name, value in others.items() if value is not None}
    if predictors is not None:
        options["predictors"] = names = [name.strip() for name in predictors.split(",") if name.strip()]
        if not names:
            raise InputError("--predictors: name at least one, as in --predictors kinematic,c-cla.")
        with redirect_stdout(sys.stderr):
            allow_arms(names)
    return options


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[int, int], None]]:
    """Whatever a user's predictor prints meanwhile goes to standard error, clear of any JSON."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        refresh_per_second=2,
        disable=not console.is_terminal,
    )
    try:
        with bar, redirect_stdout(sys.stderr):
            task = bar.add_task(unit, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
    except KeyboardInterrupt:
        print("Interrupted. Run the same command again: a study carries on from where it stopped.", file=sys.stderr)
        raise typer.Exit(_INTERRUPTED) from None


def show(folder: Path, results: "Summarised", as_json: bool, keep_others: bool = False) -> None:
    """Save the figures and the report beside the results, and print the summary."""
    from gcas.core.folder import ResultFolder
    from gcas.reporting.page import REPORT_FILE
    from gcas.reporting.study_files import tables_of, write_report
    from gcas.reporting.study_words import cautions_of, study_verdict
    from gcas.studies.summary_types import StudySummary

    write_report(written := ResultFolder(folder), results, keep_others=keep_others)
    mention_set_aside(written)
    summary = results.typed_summary
    if as_json:
        print_json(results.summary)
    else:
        print_tables(tables_of(results))
        for caution in cautions_of(summary):
            print(plain(f"Caution: {caution}"))
        if isinstance(summary, StudySummary):
            print(f"{study_verdict(summary)[0]}.")
        print(plain(f"Results are in {folder}. Open {REPORT_FILE} there to see the figures."))
    if isinstance(summary, StudySummary) and summary.fails:
        raise typer.Exit(_REQUIREMENT_FAILED)


def print_tables(tables: Iterable["TitledTable"]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else _PIPED_WIDTH)
    for title, header, rows in tables:
        columns = [Column(plain(name).replace(": ", "\n"), overflow="fold") for name in header]
        grid = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for row in rows:
            grid.add_row(*map(plain, row))
        console.print(plain(title), style="bold")
        console.print(grid, "")
