"""Rows on disk. They are written in case order and in whole files, so what is stored is always the first N cases."""

import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from gcas.core.storage import reading_stored, replacing
from gcas.studies.rows import Flown, Row

RUNS_FILE, PARTS_FOLDER, PATHS_FOLDER = "runs.parquet", "parts", "paths"
_PARTS = f"{PARTS_FOLDER}/{'[0-9]' * 8}.parquet"
_IMPLYING = ("induced_impact", "recoverable", "outcome")
_FLUSH_S = 2.0
_PART_ROWS = 500
_GROUP_ROWS = 4096


class RowStore:
    """New rows go to parts/, named for their first case. `gather` moves them into runs.parquet."""

    def __init__(self, folder: Path, schema: pa.Schema, arms: int, before_writing: Callable[[], None]) -> None:
        self._folder, self._schema, self._arms, self._before_writing = folder, schema, arms, before_writing
        self._waiting: list[Row] = []
        self._flushed_s = time.monotonic()
        self._files: list[Path] = []
        self.cases = 0
        for pattern in (f".*.{RUNS_FILE}", f"{PARTS_FOLDER}/.*.parquet", f"{PATHS_FOLDER}/.*.parquet"):
            for half_written in folder.glob(pattern):
                half_written.unlink()
        for file in [*folder.glob(RUNS_FILE), *sorted(folder.glob(_PARTS))]:
            self._adopt(file)

    def _adopt(self, file: Path) -> None:
        with reading_stored(file, "Delete it, and its cases will be flown again."):
            rows = pq.read_metadata(file).num_rows if file.name == RUNS_FILE or int(file.stem) == self.cases else 0
        if rows:
            self._files.append(file)
            self.cases += rows // self._arms
        else:  # already gathered, or after a gap
            file.unlink()

    def add(self, flown: Flown) -> None:
        if flown.path_points:
            with _durably(self._folder / PATHS_FOLDER / f"{self.cases:08}.parquet") as scratch:
                pq.write_table(pa.Table.from_pylist(flown.path_points), scratch)
        self._waiting += flown.rows
        self.cases += 1
        if len(self._waiting) >= _PART_ROWS or time.monotonic() - self._flushed_s >= _FLUSH_S:
            self.flush()

    def flush(self) -> None:
        rows, self._waiting, self._flushed_s = self._waiting, [], time.monotonic()
        if rows:
            self._before_writing()
            file = self._folder / PARTS_FOLDER / f"{rows[0]['case']:08}.parquet"
            with _durably(file) as scratch:
                pq.write_table(pa.Table.from_pylist(rows, self._schema), scratch)
            self._files.append(file)

    def batches(self) -> Iterator[pa.RecordBatch]:
        for file in self._files:
            with reading_stored(file), pq.ParquetFile(file) as reader:
                yield from reader.iter_batches(_GROUP_ROWS, use_threads=False)

    def gather(self) -> None:
        self.flush()
        runs = self._folder / RUNS_FILE
        if self._files in ([], [runs]):
            return
        with _durably(runs) as scratch, pq.ParquetWriter(scratch, self._schema) as writer:
            group: list[pa.RecordBatch] = []
            for batch in self.batches():
                if sum(map(len, group)) >= _GROUP_ROWS:
                    writer.write_table(pa.Table.from_batches(group))
                    group = []
                group.append(batch)
            writer.write_table(pa.Table.from_batches(group))
        self._files = [runs]
        shutil.rmtree(self._folder / PARTS_FOLDER)


def read_table(file: Path) -> pd.DataFrame:
    with reading_stored(file):
        return pd.read_parquet(file)


def read_arms(runs_file: Path, arms: int, columns: Iterable[str]) -> list[pd.DataFrame]:
    """Some columns of each arm, indexed by case."""
    wanted = list(dict.fromkeys(columns))
    with reading_stored(runs_file), pq.ParquetFile(runs_file) as reader:
        present = [name for name in reader.schema_arrow.names if name in (*wanted, *_IMPLYING)]
        table = reader.read(present, use_threads=False)
    runs = completed(table.to_pandas(strings_to_categorical=True, use_threads=False), wanted)
    return [runs.iloc[arm::arms].reset_index(drop=True) for arm in range(arms)]


def read_case(folder: Path, case: int) -> list[Row]:
    """The stored rows of one case, whether or not the study has finished."""
    for file in [*folder.glob(RUNS_FILE), *folder.glob(_PARTS)]:
        with reading_stored(file):
            rows: list[Row] = pq.read_table(file, filters=[("case", "=", case)]).to_pylist()
        if rows:
            return rows
    return []


def completed(runs: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Just these columns. One that the rows were stored without is worked out from others, or else is empty."""
    flags: dict[str, Callable[[], pd.Series[bool]]] = {
        "induced": lambda: runs["induced_impact"],
        "loss": lambda: runs["recoverable"] & (runs["outcome"] == "impact"),
    }
    found = {name: (runs[name] if name in runs else flags[name]()).eq(True) for name in flags if name in columns}
    return runs.assign(**found).reindex(columns=columns)


@contextmanager
def _durably(path: Path) -> Iterator[Path]:
    """As `replacing`, and the contents reach the disk before the name does."""
    with replacing(path) as scratch:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
