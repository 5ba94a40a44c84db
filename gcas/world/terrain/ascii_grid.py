"""A check of ESRI ASCII grids. GDAL reads a word as height 0, and a wrong number of values as shifted ground."""

import re
from itertools import dropwhile
from pathlib import Path

from gcas.errors import InputError

_HEADER_LINE = re.compile(r"\s*(ncols|nrows|[xy]ll|cellsize|d[xy]|nodata|$)", re.IGNORECASE)
_NO_PART_OF_A_NUMBER = re.compile(r"[^-+.,0-9e\s]")


def require_numbers(path: Path, posts: int) -> None:
    values = 0
    with path.open(encoding="latin-1") as file:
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
