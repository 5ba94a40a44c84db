"""What a forecast, a replay or a paper's experiment found, and its two files."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from gcas.core.errors import InputError
from gcas.core.storage import read_json, write_json
from gcas.tracks import CleanTrack

FORMAT = 1
SUMMARY_FILE, TABLE_FILE = "summary.json", "table.parquet"


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    summary: dict[str, Any]
    table: pd.DataFrame

    def save(self, folder: Path) -> None:
        write_json(folder / SUMMARY_FILE, self.summary)
        self.table.to_parquet(folder / TABLE_FILE, index=False)


def load_findings(folder: Path) -> Findings:
    try:
        summary = read_json(folder / SUMMARY_FILE)
        if summary["format"] != FORMAT:
            raise ValueError(f"their format is {summary['format']}, and this release reads {FORMAT}")
        return Findings(summary, pd.read_parquet(folder / TABLE_FILE))
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"{folder}: the results cannot be read ({error}). Run their command again.") from error


def describe_track(track: CleanTrack) -> dict[str, Any]:
    """How a track was read and cleaned, for a summary."""
    return {
        "source": track.source,
        "layout": track.layout,
        "height_kind": track.height_kind,
        "start_utc": track.start_utc and track.start_utc.isoformat(),
        "notes": list(track.notes),
        "cleaning": asdict(track.report),
    }
