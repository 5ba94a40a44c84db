"""One band of a raster file, and which of its posts hold data.

GDAL gives 0, and calls it valid, for a block that a sparse GeoTIFF leaves out and for ground that no source of a VRT
covers. It heeds only one of a mask, a nodata value and an alpha band, and only an unsigned alpha band.
"""

import math
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.io import DatasetReader

from gcas.world.terrain import ascii_grid, gdal
from gcas.world.terrain.grid import Grid
from gcas.world.terrain.posts import Box

_MOST_POSTS_AT_ONCE = 8_000_000

Indices = NDArray[np.int64]


class Stored(NamedTuple):
    """Values as the file holds them, and which of them are data."""

    values: NDArray[Any]
    known: NDArray[np.bool_]


class Band:
    """Use it only inside `gdal.reading`, and a VRT only once it has passed `gdal.vrt_sources`."""

    def __init__(self, name: str, number: int = 1) -> None:
        self.name, self.number = name, number
        self.copies = ascii_grid.tidied_copies(name)

    def open(self) -> DatasetReader:
        return gdal.open_dataset(self.copies[self.name].name if self.copies else self.name)

    @cached_property
    def sources(self) -> list["Source"]:
        """What a VRT paints into this band, in order."""
        if self._vrt is None:
            return []
        if (warp := self._vrt.find("GDALWarpOptions")) is not None:
            mapping = warp.find(f"BandList/BandMapping[@dst='{self.number}']")
            number = self.number if mapping is None else int(mapping.get("src", self.number))
            return [Source(self._named(file, number), warp) for file in warp.iter("SourceDataset")]
        return [
            Source(self._named(file, int(entry.findtext("SourceBand", "1").split(",")[-1])), entry)
            for entry in self._vrt.findall("VRTRasterBand")[self.number - 1]
            if entry.tag.endswith("Source") and (file := entry.find("SourceFilename")) is not None
        ]

    def read(self, box: Box) -> Stored:
        dataset, window = _kept_open(self), ((box.top, box.bottom), (box.left, box.right))
        values, known = dataset.read(self.number, window=window), np.ones(box.shape, np.bool_)
        flags, nodata = dataset.mask_flag_enums[self.number - 1], dataset.nodatavals[self.number - 1]
        if MaskFlags.all_valid not in flags:
            known &= dataset.read_masks(self.number, window=window) > 0
        if nodata is not None and MaskFlags.nodata not in flags:
            known &= values != nodata
        if ColorInterp.alpha in dataset.colorinterp:
            known &= dataset.read(dataset.colorinterp.index(ColorInterp.alpha) + 1, window=window) > 0
        if dataset.driver == "GTiff" and not values.all():
            known &= self._written(dataset, box)
        elif self._vrt is not None and self._vrt.find("GDALWarpOptions") is not None:
            rows, columns = np.nonzero(known & (values == 0))
            known[rows, columns] = self._warped_from_data(dataset, rows + box.top, columns + box.left)
        elif self._vrt is not None and self._vrt.find("*[@subClass='VRTRawRasterBand']") is None:
            known &= self._painted(box)
        return Stored(values, known)

    def at(self, rows: Indices, columns: Indices) -> Stored:
        """The posts at flat arrays of places, which may lie off the raster."""
        height, width = _kept_open(self).shape
        found = Stored(np.full(rows.shape, np.nan), np.zeros(rows.shape, np.bool_))
        pending = [np.flatnonzero((rows >= 0) & (rows < height) & (columns >= 0) & (columns < width))]
        while pending:
            if not (points := pending.pop()).size:
                continue
            down, across = rows[points], columns[points]
            box = Box(int(down.min()), int(across.min()), int(down.max()) + 1, int(across.max()) + 1)
            if box.size > _MOST_POSTS_AT_ONCE:
                pending += np.array_split(points, 2)
                continue
            for whole, part in zip(found, self.read(box), strict=True):
                whole[points] = part[down - box.top, across - box.left]
        return found

    @cached_property
    def _vrt(self) -> ElementTree.Element | None:
        return ElementTree.parse(self.name).getroot() if gdal.is_vrt(self.name) else None

    def _named(self, file: ElementTree.Element, number: int) -> "Band":
        return Band(gdal.source_name(self.name, file), number)

    def _written(self, dataset: DatasetReader, box: Box) -> NDArray[np.bool_]:
        height, width = dataset.block_shapes[self.number - 1]
        written = np.ones(box.shape, np.bool_)
        tops = range(box.top // height * height, box.bottom, height)
        for top, left in product(tops, range(box.left // width * width, box.right, width)):
            if not dataset.get_tag_item(f"BLOCK_OFFSET_{left // width}_{top // height}", "TIFF", self.number):
                written[Box(top, left, top + height, left + width).overlap(box).within(box)] = False
        return written

    def _painted(self, box: Box) -> NDArray[np.bool_]:
        known = np.zeros(box.shape, np.bool_)
        for source in self.sources:
            if (shared := source.place.overlap(box)).size:
                source.paint(known[shared.within(box)], shared)
        return known

    def _warped_from_data(self, dataset: DatasetReader, rows: Indices, columns: Indices) -> NDArray[np.bool_]:
        source = self.sources[0].band
        pair = dataset, _kept_open(source)
        if not all(raster.crs for raster in pair):
            return np.zeros(rows.shape, np.bool_)
        here, there = (Grid.of_pixels(raster.crs.to_wkt(), tuple(raster.transform), *raster.shape) for raster in pair)
        across, down = np.nan_to_num(np.round(there.position(*here.place(columns, rows))), nan=-1).astype(np.int64)
        return source.at(down, across).known


class Source:
    """A band that a VRT draws on, with the entry that says how."""

    def __init__(self, band: Band, entry: ElementTree.Element) -> None:
        self.band, self.entry = band, entry

    @cached_property
    def place(self) -> Box:
        """The posts of the VRT whose middles it covers."""
        if (self.entry.find("SrcRect") is None) != (self.entry.find("DstRect") is None):
            return Box(0, 0, 0, 0)  # GDAL draws nothing
        top, left, height, width = self._rectangle("DstRect")
        return Box(*(math.ceil(edge - 0.5) for edge in (top, left, top + height, left + width)))

    def paint(self, known: NDArray[np.bool_], box: Box) -> None:
        """Mark which posts of a box hold data after this source has been drawn over those before it."""
        origin, target = self._rectangle("SrcRect"), self._rectangle("DstRect")
        rows, columns = (
            np.floor(origin[axis] + (posts + 0.5 - target[axis]) * origin[axis + 2] / target[axis + 2]).astype(np.int64)
            for axis, posts in enumerate((np.arange(box.top, box.bottom), np.arange(box.left, box.right)))
        )
        found = self.band.at(rows.repeat(columns.size), np.tile(columns, rows.size))
        drawn = ~np.isnan(found.values)
        if (nodata := self.entry.findtext("NODATA")) is not None:
            drawn &= ~np.isclose(found.values, float(nodata), rtol=1e-7)
        if self.entry.findtext("UseMaskBand") == "true":
            drawn &= found.known
        np.copyto(known, found.known.reshape(box.shape), where=drawn.reshape(box.shape))

    def _rectangle(self, tag: str) -> list[float]:
        if (stated := self.entry.find(tag)) is None:
            return [0, 0, *_kept_open(self.band).shape]
        return [float(stated.get(name, 0)) for name in ("yOff", "xOff", "ySize", "xSize")]


_kept_open = lru_cache(maxsize=16)(Band.open)
