"""Open a track file with the reader for its format."""

import gzip
import io
import re
import zlib
from pathlib import Path

import pandas as pd
import pyarrow
import pyarrow.parquet

from gcas.core.errors import InputError
from gcas.tracks.reading.delimited import read_delimited
from gcas.tracks.reading.gpx import read_gpx
from gcas.tracks.reading.json_files import read_json
from gcas.tracks.reading.sheet import TrackSheet

MOST_BYTES = 2**30
MOST_PARQUET_ROWS = 20_000_000
# Each format's suffixes, and how its files begin.
_FORMATS = {
    "Parquet": ("", rb"PAR1"),
    "GPX": (".gpx", rb"<(.*<)?gpx\b"),
    "KML": (".kml .kmz", rb"<(.*<)?kml\b"),
    "IGC": (".igc", rb"A\w{3}.*\nHFDTE"),
    "Tacview ACMI": (".acmi", rb"FileType=text/acmi"),
    "a zip archive or a workbook": (".zip .xlsx .ods", rb"PK\x03\x04"),
    "JSON": (".json", rb"\{|\[\s*\{"),
}


def open_sheet(path: Path) -> TrackSheet:
    """The cells of a file, which may be gzipped. Its contents decide its format, and failing that its name."""
    try:
        data = _contents(path)
        start = data[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        by_name = [name for name, (suffixes, _) in _FORMATS.items() if suffix in suffixes.split()]
        by_start = [name for name, (_, begins) in _FORMATS.items() if re.match(begins, start, re.DOTALL)]
        name = (by_name if suffix == ".kmz" else by_start or by_name or ["CSV"])[0]
        readers = {"CSV": read_delimited, "Parquet": _read_parquet, "GPX": read_gpx, "JSON": read_json}
        if name not in readers:
            raise InputError(f"{path}: this is {name}, which is not read. Convert it to CSV or GPX.")
        return readers[name](str(path), data)
    except (OSError, EOFError, zlib.error, pyarrow.ArrowException) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read ({reason}). Check the path, and that the file is whole.") from error


def sheet_of_frame(source: str, frame: pd.DataFrame) -> TrackSheet:
    """The cells of a data frame, with its index if that has a name."""
    named_index = any(name is not None and name not in frame for name in frame.index.names)
    return TrackSheet.of_table(source, frame.reset_index() if named_index else frame, "row")


def _contents(path: Path) -> bytes:
    if path.stat().st_size > MOST_BYTES:
        raise _too_large(str(path))
    with path.open("rb") as file:
        # readsb stores its traces gzipped under the name .json.
        data = (gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file).read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise _too_large(str(path))
    return data


def _read_parquet(source: str, data: bytes) -> TrackSheet:
    parquet = pyarrow.parquet.ParquetFile(io.BytesIO(data))
    if parquet.metadata.num_rows > MOST_PARQUET_ROWS:
        raise _too_large(source)
    return sheet_of_frame(source, parquet.read().to_pandas())


def _too_large(source: str) -> InputError:
    return InputError(f"{source}: over the limit of 1 GiB or {MOST_PARQUET_ROWS:,} Parquet rows. Split it by flight.")
