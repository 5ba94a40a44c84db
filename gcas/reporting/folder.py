"""Replacing a set of result files together, and never a file of the user's."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock

from gcas.core.errors import InputError
from gcas.core.storage import read_json, write_json

MANIFEST = "gcas-files.json"
"""The name and checksum of each file that belongs to the results."""
_WORK = ".gcas-work"
_LOCK = ".gcas-lock"


class ResultFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.set_aside: list[Path] = []
        """The new names of files that were in the way, and that the user had written or edited."""

    def require_room_for(self, names: Iterable[str]) -> None:
        """Raise InputError if a file of the user's has one of these names."""
        nearest = next(folder for folder in (self.path, *self.path.absolute().parents) if folder.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file, not a folder. Choose another folder for the results.")
        ours = self._manifest()
        if taken := [name for name in names if name not in ours and (self.path / name).exists()]:
            raise InputError(
                f"{self.path} already holds {', '.join(taken)}, which no single run wrote there. "
                "Move what you want to keep, or choose another folder for the results."
            )

    @contextmanager
    def writing(self, *, keep_others: bool = False) -> Iterator[Path]:
        """Yield an empty folder, whose files replace the earlier results once the block has succeeded.

        With `keep_others` they join the earlier results, and replace only those of the same name.
        """
        work = self.path / _WORK
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / _LOCK):
            shutil.rmtree(work, ignore_errors=True)
            try:
                for part in ("new", "old"):
                    (work / part).mkdir(parents=True)
                yield work / "new"
                self._swap(work / "new", work / "old", keep_others)
            finally:
                shutil.rmtree(work, ignore_errors=True)

    def _swap(self, new: Path, old: Path, keep_others: bool) -> None:
        arriving = {file.name: _checksum(file) for file in sorted(new.iterdir())}
        present = self._manifest()
        staying = {name: checksum for name, checksum in present.items() if keep_others and name not in arriving}
        write_json(new / MANIFEST, {"format": 1, "sha256": dict(sorted((staying | arriving).items()))})

        leaving = [file for name in present | arriving if name not in staying and (file := self.path / name).exists()]
        aside = {
            file: _free_name(file)
            for file in leaving
            if file.name not in present or _checksum(file) != present[file.name]
        }
        # All of one run leaves before any of the next arrives, so that not even a power cut can mix them.
        moves = [(file, aside.get(file, old / file.name)) for file in leaving]
        if (self.path / MANIFEST).exists():
            moves.append((self.path / MANIFEST, old / MANIFEST))
        _move_all([*moves, *((new / name, self.path / name) for name in (MANIFEST, *arriving))])
        self.set_aside += aside.values()

    def _manifest(self) -> dict[str, str]:
        """The checksums that the results now in the folder were written with."""
        path = self.path / MANIFEST
        if not path.exists():
            return {}
        try:
            listed = dict(read_json(path)["sha256"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged. Choose another folder for the results.") from error
        return {file.name: listed[file.name] for file in self.path.iterdir() if file.name in listed and file.is_file()}


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """Make every move, or none."""
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _free_name(path: Path) -> Path:
    candidates = (path.with_stem(f"{path.stem}.kept-{number}") for number in count(1))
    return next(candidate for candidate in candidates if not candidate.exists())
