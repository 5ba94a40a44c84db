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

_KEYWORD = "ncols|nrows|[xy]ll|cellsize|d[xy]|nodata"
_HEADER_LINE = re.compile(rf"\s*({_KEYWORD}|$)", re.IGNORECASE)
_INDENT = re.compile(rf"(?<=[\r\n])[ \t]\s*(?={_KEYWORD})".encode(), re.IGNORECASE)
_HEADER_BYTES = 1024
_NO_PART_OF_A_NUMBER = re.compile(r"[^-+.,0-9e\s]")


def tidied_copies(name: str) -> dict[str, MemoryFile]:
    """Copies of a grid and its .prj file if it has a byte-order mark, which stops GDAL, or an indent in its header."""
    if not name.lower().endswith(".asc") or _tidied(header := _header(name)) == header:
        return {}
    folder, copies = uuid4().hex, {}
    for part in (name, f"{name[: -len('.asc')]}.prj"):
        with suppress(FileNotFoundError), open_bytes(part) as file:
            copies[part] = MemoryFile(_tidied(file.read()), dirname=folder, filename=PurePath(part).name)
    return copies


def _header(name: str) -> bytes:
    with open_bytes(name) as file:
        return file.read(_HEADER_BYTES)


def _tidied(text: bytes) -> bytes:
    return _INDENT.sub(b"", text[:_HEADER_BYTES].removeprefix(BOM_UTF8)) + text[_HEADER_BYTES:]


def posts_by_name(name: str, dataset: DatasetReader) -> dict[str, int]:
    """What `require_numbers` needs for this file, and nothing if it is not an ASCII grid."""
    if dataset.driver != "AAIGrid":
        return {}
    # GDAL would read the rest of such a header as heights.
    if dataset.name == name and _INDENT.search(_header(name)):
        raise InputError(f"{name}: a line of its header begins with a space. Remove it.")
    return {name: dataset.width * dataset.height}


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
