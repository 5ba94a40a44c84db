"""A finished study, as it is stored."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from gcas.core.settings import parse_table, read_toml
from gcas.studies.files import STUDY_FILE
from gcas.studies.folder import read_summary
from gcas.studies.reported import Reported
from gcas.studies.schema import Study
from gcas.studies.store import PATHS_FOLDER, RUNS_FILE
from gcas.studies.summary import read_arms


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult(Reported):
    folder: Path
    summary: dict[str, Any]
    """As summary.json."""

    @cached_property
    def study(self) -> Study:
        return parse_table(Study, read_toml(self.folder / STUDY_FILE), str(self.folder / STUDY_FILE))

    @cached_property
    def runs(self) -> pd.DataFrame:
        """As runs.parquet."""
        return pd.read_parquet(self.folder / RUNS_FILE)

    @cached_property
    def paths(self) -> pd.DataFrame:
        """Points along the paths of the first cases, by `case` and `arm`. Empty if none of them flew."""
        files = sorted((self.folder / PATHS_FOLDER).glob("[0-9]*.parquet"))
        return pd.concat(map(pd.read_parquet, files), ignore_index=True) if files else pd.DataFrame()

    def arm(self, index: int, *columns: str) -> pd.DataFrame:
        """Some columns of one arm, indexed by case."""
        return read_arms(self.folder / RUNS_FILE, len(self.summary["results"]), columns)[index]


def load_study_result(folder: str | os.PathLike[str]) -> StudyResult:
    return StudyResult(Path(folder), read_summary(Path(folder), "study"))
