"""ESRI ASCII grids, which are text that people edit."""

import re
from codecs import BOM_UTF8
from contextlib import suppress
from io import TextIOWrapper
from itertools import dropwhile
from pathlib import PurePath
from uuid import uuid4

from rasterio.io import DatasetReader, MemoryFile

from gcas.core.errors import InputError
from gcas.world.terrain.gdal import open_bytes

_HEADER_LINE = re.compile(r"\s*(ncols|nrows|[xy]ll|cellsize|d[xy]|nodata|$)", re.IGNORECASE)
_NO_PART_OF_A_NUMBER = re.compile(r"[^-+.,0-9e\s]")


def unmarked_copies(name: str) -> dict[str, MemoryFile]:
    """GDAL cannot read past a byte-order mark. A grid that has one is copied without it, and so is its .prj file."""
    if not name.lower().endswith(".asc"):
        return {}
    with open_bytes(name) as file:
        if file.read(len(BOM_UTF8)) != BOM_UTF8:
            return {}
    folder, copies = uuid4().hex, {}
    for part in (name, f"{name[: -len('.asc')]}.prj"):
        with suppress(FileNotFoundError), open_bytes(part) as file:
            copies[part] = MemoryFile(file.read().removeprefix(BOM_UTF8), dirname=folder, filename=PurePath(part).name)
    return copies


def posts_by_name(name: str, dataset: DatasetReader) -> dict[str, int]:
    """What `require_numbers` needs for this file, and nothing if it is not an ASCII grid."""
    return {name: dataset.width * dataset.height} if dataset.driver == "AAIGrid" else {}


def require_numbers(name: str, posts: int) -> None:
    """GDAL reads a word as height 0, and a wrong number of values as shifted ground."""
    values = 0
    with TextIOWrapper(open_bytes(name), encoding="utf-8-sig", errors="replace") as file:
        for number, line in dropwhile(lambda entry: _HEADER_LINE.match(entry[1]), enumerate(file, 1)):
            digits = line.lower().replace("nan", "0").replace("null", "0")
            if _NO_PART_OF_A_NUMBER.search(digits) or " - " in f" {digits.rstrip()} ":
                raise InputError(f"{name}, line {number}: not every value is a number. Write a void as NODATA_value.")
            values += len(line.split())
    if values != posts:
        raise InputError(
            f"{name} holds {values:,} values, but ncols and nrows call for {posts:,}. It is truncated, its header is "
            "wrong, or its values are not separated by spaces."
        )
