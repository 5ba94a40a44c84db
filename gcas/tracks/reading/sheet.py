"""A file's cells before they have a meaning, and their reading as numbers, words and flags."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.tracks.reading.columns import Column, recognise
from gcas.tracks.reading.layouts import Layout, layout_of
from gcas.tracks.track import Flags

BLANKS = ("", "-", "--", "–", "—", "?", "nan", "na", "n/a", "#n/a", "null", "none", "\\n", "ground")
NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?"
YES, NO = ("true", "t", "yes", "y", "1", "1.0"), ("false", "f", "no", "n", "0", "0.0")
Found = dict[str, Column]
"""The column chosen for each field."""


@dataclass(frozen=True, eq=False)
class TrackSheet:
    """`cells` has the columns' positions as its labels, and the line or row numbers as its index."""

    source: str
    headers: list[str]
    cells: pd.DataFrame
    layout: Layout
    row_word: str = "line"
    decimal: str = "."
    units: Sequence[str] = ()

    @classmethod
    def of_table(cls, source: str, table: pd.DataFrame, row_word: str, layout: Layout | None = None) -> "TrackSheet":
        headers = [str(name) for name in table.columns]
        cells = table.set_axis(range(len(headers)), axis="columns").set_axis(range(1, len(table) + 1))
        return cls(source, headers, cells, layout or layout_of(headers), row_word)

    def candidates(self) -> dict[str, list[Column]]:
        """The columns that could fill each field, best first."""
        return recognise(self.headers, self.units, self.layout.meanings)

    def refuse(self, column: Column, bad: Flags, cure: str) -> InputError:
        """The error for the first bad cell of a column."""
        row = int(bad.argmax())
        value = str(self.cells[column.index].iloc[row])[:60]
        place = f"{self.source}, {self.row_word} {self.cells.index[row]}"
        return InputError(f"{place}: {column.header.strip()!r} holds {value!r}. {cure}")

    def words(self, column: Column) -> "pd.Series[str]":
        """Trimmed and in lower case, with a blank cell as the empty string."""
        return self.cells[column.index].astype("string[pyarrow]").fillna("").str.strip().str.lstrip("'").str.lower()

    def is_numeric(self, column: Column) -> bool:
        return self.cells[column.index].dtype.kind in "iuf"

    def numbers(self, column: Column) -> Floats:
        if self.is_numeric(column):
            values = self.cells[column.index].to_numpy(np.float64, na_value=np.nan)
            return np.where(np.isfinite(values), values, np.nan)
        return self.parse_numbers(column, self.words(column), self.decimal)

    def parse_numbers(self, column: Column, words: "pd.Series[str]", decimal: str) -> Floats:
        marks = f"[{',' if decimal == '.' else '.'}'’ \u00a0\u202f]"
        words = words.str.replace("−", "-").str.removesuffix("°")
        grouped = words.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}({marks}\d{{3}})+([{decimal}]\d*)?")
        if grouped.any():
            words = words.mask(grouped, words.str.replace(marks, "", regex=True))
        words, blank = words.str.replace(decimal, "."), words.isin(BLANKS)
        if (bad := ~(blank | words.str.fullmatch(NUMBER))).any():
            cure = f"Write a plain number, with '{decimal}' as the decimal mark, or leave the cell empty."
            raise self.refuse(column, bad.to_numpy(np.bool_), cure)
        values = words.mask(blank).astype("float64[pyarrow]").to_numpy(np.float64, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)

    def flags(self, column: Column) -> Flags:
        words = self.words(column)
        if (bad := ~words.isin(YES + NO + BLANKS)).any():
            raise self.refuse(column, bad.to_numpy(np.bool_), "Write true or false.")
        return words.isin(YES).to_numpy(np.bool_)
