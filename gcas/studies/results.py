"""A finished study or search for rare failures, as it is stored."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from gcas.core.folder import ResultFolder
from gcas.core.settings import parse_table, read_toml
from gcas.studies.files import STUDY_FILE
from gcas.studies.schema import Study
from gcas.studies.store import PATHS_FOLDER, RUNS_FILE, read_arms, read_table
from gcas.studies.summary_types import RareSummary, StudySummary, Summary


@dataclass(frozen=True, eq=False, repr=False)
class Summarised:
    typed_summary: Summary

    @cached_property
    def summary(self) -> dict[str, Any]:
        """As summary.json."""
        return self.typed_summary.as_dict()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} title={self.typed_summary.title!r}>"


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult(Summarised):
    typed_summary: StudySummary
    folder: Path

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read stored results, without flying.

        Args:
            folder: Where they were written.

        Returns:
            The results.
        """
        return cls(StudySummary.read(ResultFolder(folder)), folder)

    @cached_property
    def study(self) -> Study:
        """As study.toml."""
        return stored_study(self.folder)

    @cached_property
    def runs(self) -> pd.DataFrame:
        """As runs.parquet."""
        return read_table(self.folder / RUNS_FILE)

    @cached_property
    def paths(self) -> pd.DataFrame:
        """Points along the paths of the first cases, by `case` and `arm`. Empty if none of them flew."""
        files = sorted((self.folder / PATHS_FOLDER).glob("[0-9]*.parquet"))
        return pd.concat(map(read_table, files), ignore_index=True) if files else pd.DataFrame()

    def arm(self, index: int, *columns: str) -> pd.DataFrame:
        """Read part of one arm's rows.

        Args:
            index: The arm's number, from 0.
            columns: Names of columns of `runs`.

        Returns:
            Those columns, indexed by case.
        """
        return read_arms(self.folder / RUNS_FILE, len(self.typed_summary.results), columns)[index]


@dataclass(frozen=True, eq=False, repr=False)
class RareResult(Summarised):
    typed_summary: RareSummary
    folder: Path

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read stored results, without flying.

        Args:
            folder: Where they were written.

        Returns:
            The results.
        """
        return cls(RareSummary.read(ResultFolder(folder)), folder)


def stored_study(folder: Path) -> Study:
    return parse_table(Study, read_toml(folder / STUDY_FILE), str(folder / STUDY_FILE))
