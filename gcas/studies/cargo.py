"""What a cluster's worker needs of the client's disk, and the check that it would fly over the same ground."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from gcas.core.errors import InputError
from gcas.studies.cases import landmark_scenarios
from gcas.studies.inputs import digest, files_by_path, package_digest, terrain_sources
from gcas.studies.schema import Study

MOST_SENT_BYTES = 512 * 2**20
_MOST_HASHED_BYTES = 8 * 2**30
_PROBES = np.random.default_rng(0).uniform(size=(16, 2))
_SAME_HEIGHT_M = 0.01
_ARCHIVE_PREFIX = re.compile(r"(/vsi\w+/)?(.*)", re.DOTALL)


class Cargo:
    """Made on the client. Each file is copied to its own path, under a folder of the worker's."""

    def __init__(self, study: Study) -> None:
        self._study, self._code = study, package_digest()
        self._contents: dict[Path, bytes] = {}
        self._mosaic_folders: dict[Path, Path] = {}
        self._sent: list[str] = []
        # What is not sent must be there already: the files that come with gcas, and very large maps.
        self._expected: dict[str, str] = {}
        for name, files in files_by_path(landmark_scenarios(study)).items():
            if Path(name).is_absolute() and sum(file.stat().st_size for file in files) <= MOST_SENT_BYTES:
                self._sent.append(name)
                self._pack(files)
            else:
                self._expected[name] = _stamp(files)
        self._heights_m = _probe(study)

    def _pack(self, files: Iterable[Path]) -> None:
        for file in files:
            # A link becomes a file in the link's own place, which is where a folder of tiles has it.
            if (place := Path(os.path.normpath(file))) in self._contents:
                continue
            self._contents[place] = content = file.read_bytes()
            if file.suffix.lower() == ".vrt":
                self._mosaic_folders[place] = folder = file.resolve().parent
                for _, _, source in _mosaic_sources(ElementTree.fromstring(content), folder):
                    self._pack(next(([path] for path in (source, *source.parents) if path.is_file()), []))

    def unload(self, root: Path) -> dict[str, str]:
        """On a worker: write the files. Returns where each path of the study has been copied to."""
        for place, content in self._contents.items():
            if place in self._mosaic_folders:
                mosaic = ElementTree.fromstring(content)
                for element, archive, source in _mosaic_sources(mosaic, self._mosaic_folders[place]):
                    element.text = f"{archive}{_under(root, source)}"
                    element.set("relativeToVRT", "0")
                content = ElementTree.tostring(mosaic)
            _under(root, place).parent.mkdir(parents=True, exist_ok=True)
            _under(root, place).write_bytes(content)
        self._contents = {}
        return {name: str(_under(root, Path(name))) for name in self._sent}

    def check(self, copies: Mapping[str, str]) -> None:
        """On a worker: raise InputError unless it would fly the same flights as the client."""
        if self._code != package_digest():
            raise _lacking("release of gcas")
        study = relocated(self._study, copies)
        try:
            files, heights_m = files_by_path(landmark_scenarios(study)), _probe(study)
        except InputError as error:
            raise InputError(f"--scheduler: a worker cannot open the study's files: {error}") from error
        for name, stamp in self._expected.items():
            if _stamp(files[name]) != stamp:
                raise _lacking(name)
        for name, here_m in self._heights_m.items():
            there_m = heights_m[copies.get(name, name)]
            if len(here_m) != len(there_m) or not np.allclose(here_m, there_m, 0, _SAME_HEIGHT_M, equal_nan=True):
                raise _lacking(f"terrain {name}")


def relocated(value: Any, paths: Mapping[str, str]) -> Any:
    """A job or its answer, with each of these paths exchanged wherever it stands."""
    if not paths:
        return value
    match value:
        case str():
            return re.sub("|".join(map(re.escape, sorted(paths, key=len, reverse=True))), lambda m: paths[m[0]], value)
        case dict():
            return {key: relocated(inner, paths) for key, inner in value.items()}
        case list() | tuple():
            return getattr(value, "_make", type(value))(relocated(inner, paths) for inner in value)
        case partial():
            return partial(value.func, *relocated(value.args, paths), **value.keywords)
        case Study():
            return Study.model_validate(relocated(value.model_dump(mode="json", exclude_none=True), paths))
    return value


def _mosaic_sources(mosaic: ElementTree.Element, folder: Path) -> Iterator[tuple[ElementTree.Element, str, Path]]:
    """Each element of a VRT that names a file, with GDAL's prefix for an archive, and the file's whole path."""
    for element in mosaic.iter():
        if element.tag.lower().endswith(("sourcefilename", "sourcedataset")):
            written = _ARCHIVE_PREFIX.fullmatch((element.text or "").strip())
            assert written
            yield element, written[1] or "", folder / written[2]


def _under(root: Path, path: Path) -> Path:
    return root.joinpath(*Path(os.path.normpath(path)).parts[1:])


def _stamp(files: set[Path]) -> str:
    sizes = sorted(file.stat().st_size for file in files)
    return str(sizes) if sum(sizes) > _MOST_HASHED_BYTES else digest(files, _MOST_HASHED_BYTES)


def _probe(study: Study) -> dict[str, list[float]]:
    """For each terrain of the user's, its number of tiles and its heights at fixed points."""
    return {
        name: [len(terrain.tiles), *(float(terrain.heights_on(*terrain.interior_point(*shares))) for shares in _PROBES)]
        for name, terrain in terrain_sources(landmark_scenarios(study)).items()
        if Path(name).is_absolute()
    }


def _lacking(what: str) -> InputError:
    return InputError(f"--scheduler: a worker lacks this machine's {what}. Put the same on each.")
