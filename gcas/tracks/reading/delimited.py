"""CSV and its relatives: find the header, the separator and the decimal mark."""

import csv
import io
import re
from itertools import islice

import pandas as pd

from gcas.core.errors import InputError
from gcas.tracks.reading.columns import FIELDS, recognise
from gcas.tracks.reading.layouts import layout_of
from gcas.tracks.reading.sheet import TrackSheet
from gcas.tracks.reading.units import UNITS, plain

SEPARATORS = ",;\t| "
HEADER_LINES = 100
HEADER_CHARACTERS = 20_000
SAMPLE_ROWS = 5_000


def read_delimited(source: str, data: bytes) -> TrackSheet:
    """The cells under the header, with the units that a line above or below it gives."""
    lines = [line[:HEADER_CHARACTERS] for line in islice(_text(data), HEADER_LINES)]
    header_line, separator, headers = _find_header(source, lines)
    text = _text(_without_torn_line(data, separator))
    skipped = header_line + 1
    below = _split(lines[skipped], separator) if skipped < len(lines) else []
    above = _split(lines[header_line - 1], separator) if header_line else []
    layout, units = layout_of(headers), []
    numbers = sum(map(_is_number, below))
    if (not numbers and "ground" not in below) or _unit_count(below) > 2 * numbers:
        units, skipped = below, skipped + 1
    elif _unit_count(above) > 1 + sum(map(_is_number, above)):
        units = above
    found = recognise(headers, units, layout.meanings)
    wording = [column.index for field in found if FIELDS[field][0] == "text" for column in found[field]]

    def parse(decimal: str, rows: int | None = None) -> pd.DataFrame:
        text.seek(0)
        for _ in range(skipped):
            text.readline()
        try:
            cells = pd.read_csv(
                text,
                sep=separator,
                names=range(len(headers) + 1),
                dtype=str if rows else dict.fromkeys(wording, str),
                decimal=decimal,
                nrows=rows,
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
            )
        except pd.errors.ParserError as error:
            if place := re.search(r"in line (\d+), saw", str(error)):
                raise _too_many_cells(source, int(place[1]) + skipped) from error
            raise InputError(f"{source}: a quotation mark is never closed. Close it or remove it.") from error
        if not isinstance(cells.index, pd.RangeIndex):
            raise _too_many_cells(source, skipped + 1)
        cells.index += skipped + 1
        if (line := cells[len(headers)].first_valid_index()) is not None:
            raise _too_many_cells(source, line)
        return cells

    numeric = {field: columns[0].index for field, columns in found.items() if FIELDS[field][0] in UNITS}
    sample = parse(".", SAMPLE_ROWS)[list(set(numeric.values()))]
    decimal = _decimal_mark(sample, numeric.get("latitude_deg"))
    # Flightradar24's heights are whole feet, so a point in one groups thousands.
    if layout.name == "Flightradar24" and sample[numeric["altitude_m"]].str.fullmatch(r"[1-9]\d?\.\d{3}").any():
        decimal = ","
    cells = parse(decimal)
    # Files that were joined end to end repeat their header.
    first = next(iter(found.values()))[0].index
    cells = cells[~cells[first].isin([headers[first], *filter(None, units[first : first + 1])])]
    return TrackSheet(source, headers, cells, layout, decimal=decimal, units=units)


def _text(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors="replace")


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _find_header(source: str, lines: list[str]) -> tuple[int, str, list[str]]:
    """The line that names the most fields. A title can mention some of them too, so spaces are the last resort."""
    for separators in (SEPARATORS[:-1], SEPARATORS[-1]):
        best, most = None, 1
        for number, line in enumerate(lines):
            for separator in separators:
                headers = _split(line, separator)
                if len(headers) > most and (count := len(recognise(headers))) > most:
                    best, most = (number, separator, headers), count
        if best:
            return best
    raise InputError(
        f"{source}: found no header in the first {HEADER_LINES} lines. Save the track as CSV in UTF-8, with a line "
        "that names its columns, such as time,latitude,longitude,altitude_ft."
    )


def _without_torn_line(data: bytes, separator: str) -> bytes:
    """A logger that loses power leaves a last line with too few cells, and often a tail of zero bytes."""
    data = data.rstrip(b"\0")
    whole, _, last = data.rpartition(b"\n")
    before, mark = whole[whole.rfind(b"\n") + 1 :], separator.encode()
    torn = separator != " " and b'"' not in before and 0 < last.count(mark) < before.count(mark)
    return whole if torn else data


def _unit_count(cells: list[str]) -> int:
    """How many cells of a line have a unit among their words."""
    units = {word for spellings in UNITS.values() for word in spellings}
    return sum(any(plain(word) in units for word in cell.split()) and not _is_number(cell) for cell in cells)


def _is_number(cell: str) -> bool:
    return plain(cell)[:1].isdigit()


def _decimal_mark(sample: pd.DataFrame, latitude: int | None) -> str:
    """The commoner mark. A cell such as 35,000 could group thousands, so it counts only in a latitude."""
    commas = points = 0
    for index in sample:
        cells = sample[index].dropna().str.strip()
        if index != latitude:
            cells = cells[~cells.str.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")]
        commas += cells.str.fullmatch(r"[+-]?\d*,\d+").sum()
        points += cells.str.fullmatch(r"[+-]?\d*\.\d+").sum()
    return "," if commas > points else "."


def _too_many_cells(source: str, line: object) -> InputError:
    return InputError(
        f"{source}, line {line}: more cells than the header has names. Put quotation marks round any value that holds "
        "the separator, or name the extra column."
    )
