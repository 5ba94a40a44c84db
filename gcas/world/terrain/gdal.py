"""Opening rasters with GDAL, kept off the network."""

import gzip
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import RLock
from typing import IO, cast
from xml.etree import ElementTree

import rasterio
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader

from gcas.core.errors import InputError

# Formats that describe a web service, or name other files in ways that are not checked here.
_INDIRECT_DRIVERS = {
    "DAAS", "DERIVED", "EEDA", "EEDAI", "GTI", "HTTP", "KMLSUPEROVERLAY", "MRF", "NGW", "OGCAPI", "PLMOSAIC",
    "PostGISRaster", "STACIT", "STACTA", "VRT", "WCS", "WMS", "WMTS",
}  # fmt: skip
_REMOTE = re.compile(r"://|/vsi(?!zip/|gzip/|tar/)[a-z0-9_]+[/?]", re.IGNORECASE)
_OPTIONS = {
    # GDAL also follows names in side files. These two make any request fail before it connects.
    "CPL_VSIL_CURL_ALLOWED_FILENAME": "none",
    "GDAL_HTTP_PROXY": "offline://offline",
    "GDAL_HTTPS_PROXY": "offline://offline",
    "GDAL_VRT_ENABLE_PYTHON": "NO",
    "GDAL_CACHEMAX": 64 * 2**20,
    "GDAL_DISABLE_READDIR_ON_OPEN": "TRUE",  # listing a folder for each of its tiles takes quadratic time
    "GTIFF_REPORT_COMPD_CS": "YES",  # the vertical part holds the unit of the heights
    "AAIGRID_DATATYPE": "Float64",  # among whole numbers, NaN would be read as 0
    "CPL_VSIL_GZIP_WRITE_PROPERTIES": "NO",
}
_CURES = {
    ".hgt": "An SRTM tile must be whole and keep its name, such as N42E001.hgt.",
    ".asc": "An ASCII grid must begin with ncols, with no title before it.",
    ".vrt": "Check that every file that it names is there.",
}
_IN_ZIP = re.compile(r"/vsizip/(.+?\.zip)/(.+)", re.IGNORECASE)
_DAMAGE = RasterioError, ElementTree.ParseError, OSError, UnicodeDecodeError, EOFError, zipfile.BadZipFile, zlib.error
_ONE_THREAD = RLock()


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Every call to GDAL is made in here."""
    try:
        with _ONE_THREAD, rasterio.Env(**_OPTIONS), warnings.catch_warnings():
            warnings.simplefilter("ignore", NotGeoreferencedWarning)
            yield
    except _DAMAGE as error:
        cure = _CURES.get(Path(name).suffix.lower(), "Fetch it again, or export it as GeoTIFF.")
        raise InputError(
            f"{name} cannot be read: it is truncated, damaged or not an elevation raster. {cure} "
            f"({error.__cause__ or error})"
        ) from error


@cache
def _local_drivers() -> list[str]:
    with rasterio.Env() as environment:
        return [driver for driver in environment.drivers() if driver not in _INDIRECT_DRIVERS]


def is_vrt(name: str) -> bool:
    return name.lower().endswith(".vrt")


def open_dataset(name: str) -> DatasetReader:
    """Open a raster. The sources of a VRT must have passed `vrt_sources` first."""
    return DatasetReader(name, driver=["VRT"] if is_vrt(name) else _local_drivers())


def open_bytes(name: str) -> IO[bytes]:
    """Open a file by GDAL's name for it, whether it is loose, gzipped or in a zip archive."""
    if packed := _IN_ZIP.fullmatch(name):
        with zipfile.ZipFile(packed[1]) as archive:
            if packed[2] not in archive.namelist():
                raise FileNotFoundError(name)
            return archive.open(packed[2])
    if name.startswith("/vsigzip/"):
        return cast(IO[bytes], gzip.open(name.removeprefix("/vsigzip/")))
    return Path(name).open("rb")


def source_name(vrt: str, element: ElementTree.Element) -> str:
    """The file that an element of a VRT names."""
    source = (element.text or "").strip()
    if _REMOTE.search(source):
        raise InputError(f"{vrt} draws on {source!r}, which is not a local file. Download that and name the copy.")
    if element.get("relativeToVRT") == "1" and not source.startswith("/"):
        return str((Path(vrt).resolve().parent / source).resolve())
    return source


def vrt_sources(name: str, parents: tuple[str, ...] = ()) -> list[str]:
    """The rasters that a VRT draws on, each before any VRT that names it; none for another format."""
    if not is_vrt(name):
        return []
    if name in parents:
        raise InputError(f"{name} names itself as a source. Build the VRT again from its tiles.")
    root = ElementTree.parse(name).getroot()
    raw = {child for band in root.iter() if band.get("subClass") == "VRTRawRasterBand" for child in band}
    sources: dict[str, None] = {}
    for element in root.iter():
        if not element.tag.lower().endswith(("sourcefilename", "sourcedataset")):
            continue
        source = source_name(name, element)
        if element not in raw and source not in sources:
            sources |= dict.fromkeys([*vrt_sources(source, (*parents, name)), source])
    return list(sources)
