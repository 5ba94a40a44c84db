"""ESRI ASCII grids, which are text that people edit."""

import re
from codecs import BOM_UTF8
from itertools import dropwhile
from pathlib import Path
from uuid import uuid4

from rasterio.io import MemoryFile

from gcas.core.errors import InputError

_HEADER_LINE = re.compile(r"\s*(ncols|nrows|[xy]ll|cellsize|d[xy]|nodata|$)", re.IGNORECASE)
_NO_PART_OF_A_NUMBER = re.compile(r"[^-+.,0-9e\s]")


def unmarked_copies(path: Path) -> dict[str, MemoryFile]:
    """GDAL cannot read past a byte-order mark. A grid that has one is copied without it, and so is its .prj file."""
    if path.suffix.lower() != ".asc" or not path.is_file():
        return {}
    with path.open("rb") as file:
        if file.read(len(BOM_UTF8)) != BOM_UTF8:
            return {}
    folder = uuid4().hex
    return {
        str(part): MemoryFile(part.read_bytes().removeprefix(BOM_UTF8), dirname=folder, filename=part.name)
        for part in (path, path.with_suffix(".prj"))
        if part.is_file()
    }


def require_numbers(path: Path, posts: int) -> None:
    """GDAL reads a word as height 0, and a wrong number of values as shifted ground."""
    values = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in dropwhile(lambda entry: _HEADER_LINE.match(entry[1]), enumerate(file, 1)):
            digits = line.lower().replace("nan", "0").replace("null", "0")
            if _NO_PART_OF_A_NUMBER.search(digits) or " - " in f" {digits.rstrip()} ":
                raise InputError(f"{path}, line {number}: not every value is a number. Write a void as NODATA_value.")
            values += len(line.split())
    if values != posts:
        raise InputError(
            f"{path} holds {values:,} values, but ncols and nrows call for {posts:,}. It is truncated, its header is "
            "wrong, or its values are not separated by spaces."
        )
