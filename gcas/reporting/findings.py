"""The files and the page of a forecast, a replay or a paper's experiment."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from gcas.core.folder import ResultFolder
from gcas.reporting import page
from gcas.reporting.style import Units
from gcas.studies.tables import TitledTable
from gcas.tracks.forecasting.findings import SUMMARY_FILE, TABLE_FILE, Findings

FINDINGS_FILES = (SUMMARY_FILE, TABLE_FILE, page.REPORT_FILE)


class Drawing(NamedTuple):
    name: str
    heading: str
    caption: str
    figure: Figure


class Account(NamedTuple):
    """Findings in words, for a terminal or a page. The first table is the main one."""

    title: str
    verdict: str
    findings: list[str]
    cautions: list[str]
    tables: list[TitledTable]


class Presenter(NamedTuple):
    account: Callable[[dict[str, Any], Units], Account]
    drawings: Callable[[Findings, Units], Iterable[Drawing]]


def write_findings(
    folder: ResultFolder,
    findings: Findings,
    presenter: Presenter,
    units: Units,
    paper_formats: Sequence[str] = (),
    *,
    redrawing: bool = False,
) -> list[str]:
    """Save the findings, each figure and the page. Returns the names of the files."""
    account = presenter.account(findings.summary, units)
    tables = [page.Section(title, [page.Table(header, rows)]) for title, header, rows in account.tables]
    with folder.writing(keep_others=redrawing) as new:
        if not redrawing:
            findings.save(new)
        pictures = []
        for name, heading, caption, figure in presenter.drawings(findings, units):
            picture = page.Picture.saved(figure, caption, new / name, paper_formats)
            pictures.append(page.Section(heading, [picture]))
        page.Page(
            account.title,
            account.verdict,
            findings=account.findings,
            cautions=account.cautions,
            sections=[*tables[:1], *pictures, *tables[1:]],
        ).write(new / page.REPORT_FILE)
        return sorted(file.name for file in new.iterdir())


def track_sentences(track: dict[str, Any]) -> list[str]:
    """How a track was read and cleaned, from its entry in a summary."""
    report = track["cleaning"]
    sentences = [
        f"Kept {report['rows_kept']:,} of {report['rows_read']:,} rows, in {counted(report['segments'], 'segment')} "
        f"and {counted(report['legs'], 'leg')} ({track['layout']} layout, {track['height_kind']} heights)."
    ]
    for fate in ("dropped", "changed"):
        if counts := [f"{count:,} {reason.replace('_', ' ')}" for reason, count in report[fate].items()]:
            sentences.append(f"{fate.capitalize()}: {', '.join(counts)}.")
    return [*sentences, *track["notes"]]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
