"""A folder of results: claiming it, writing it and opening it. No file of the user's is ever replaced.

Results that are made at once, as a run's are, arrive together through `writing`. Those that grow, as a study's do, are
written under `claim`, which marks the folder as theirs. Both take the same lock.
"""

import hashlib
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gcas.core.errors import InputError
from gcas.core.storage import read_json, write_json

FORMAT = 1
SUMMARY_FILE = "summary.json"
MANIFEST = "gcas-files.json"
"""The name and checksum of each file that arrived through `writing`."""
FINGERPRINT_FILE = "fingerprint.json"
_WORK = ".gcas-work"
_LOCK = ".gcas-lock"
_LONGEST_WRITE_S = 120


class ResultFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.set_aside: list[Path] = []
        """The new names of files that were in the way, and that the user had written or edited."""

    def kind(self) -> str:
        """What the folder holds, such as "run" or "study"."""
        return _kind_of(self.summary())

    def summary(self, kind: str | None = None) -> dict[str, Any]:
        """The stored summary, refused unless it is of that kind and of a format that this release reads."""
        try:
            summary = dict(read_json(self.path / SUMMARY_FILE))
            written_in = summary["format"]
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            raise InputError(
                f"{self.path}: no readable {SUMMARY_FILE}. Name a folder that a gcas command has finished writing."
            ) from error
        if kind not in (None, _kind_of(summary)):
            raise InputError(f"{self.path}: holds a {_kind_of(summary)}, not a {kind}.")
        if written_in != FORMAT:
            raise InputError(f"{self.path}: its format is {written_in}, and this release reads {FORMAT}. Upgrade gcas.")
        return summary

    def fingerprint(self) -> dict[str, Any] | None:
        """That with which the folder was claimed, if it was."""
        path = self.path / FINGERPRINT_FILE
        try:
            return dict(read_json(path)) if path.exists() else None
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(f"{path}: damaged, so nothing can be added here. Choose another --out.") from error

    def require_room_for(self, names: Iterable[str]) -> None:
        """Raise InputError if the folder is claimed, or a file of the user's has one of these names."""
        self._require_folder()
        self._require_unclaimed()
        ours = self._manifest()
        if taken := [name for name in names if name not in ours and (self.path / name).exists()]:
            raise InputError(
                f"{self.path} already holds {', '.join(taken)}, which no single run wrote there. "
                "Move what you want to keep, or choose another folder for the results."
            )

    @contextmanager
    def claim(self, fingerprint: Mapping[str, Any], names: Iterable[str]) -> Iterator[dict[str, Any]]:
        """Hold the folder, and yield the fingerprint of the work in it, for the caller to compare with its own.

        A folder that has none takes this one, provided that it has nothing under the names to be written.
        """
        with self._locked():
            if (stored := self.fingerprint()) is None:
                if taken := [name for name in (SUMMARY_FILE, *names) if (self.path / name).exists()]:
                    raise InputError(
                        f"{self.path}: already holds {taken[0]}, which would be lost. Choose another --out."
                    )
                write_json(self.path / FINGERPRINT_FILE, stored := dict(fingerprint))
            yield stored

    @contextmanager
    def writing(self, *, keep_others: bool = False) -> Iterator[Path]:
        """Yield an empty folder, whose files replace the earlier results once the block has succeeded.

        With `keep_others` they join the earlier results, and replace only those of the same name.
        """
        work = self.path / _WORK
        with self._locked():
            shutil.rmtree(work, ignore_errors=True)
            try:
                for part in ("new", "old"):
                    (work / part).mkdir(parents=True)
                yield work / "new"
                if (work / "new" / SUMMARY_FILE).exists():
                    self._require_unclaimed()
                self._swap(work / "new", work / "old", keep_others)
            finally:
                shutil.rmtree(work, ignore_errors=True)

    def put_aside(self, name: str) -> None:
        """Keep a file that the user has edited, under another name."""
        self.set_aside.append((self.path / name).rename(_free_name(self.path / name)))

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Writers take turns, but nobody waits for a claim, which may last for days."""
        self._require_folder()
        self.path.mkdir(parents=True, exist_ok=True)
        patience_s = 0 if (self.path / FINGERPRINT_FILE).exists() else _LONGEST_WRITE_S
        try:
            held = FileLock(self.path / _LOCK).acquire(patience_s)
        except Timeout:
            raise InputError(
                f"{self.path}: another command is writing here. Wait for it, or choose another --out."
            ) from None
        with held:
            yield

    def _require_folder(self) -> None:
        nearest = next(folder for folder in (self.path, *self.path.absolute().parents) if folder.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file, not a folder. Choose another folder for the results.")

    def _require_unclaimed(self) -> None:
        if (stored := self.fingerprint()) is not None:
            raise InputError(
                f"{self.path} already holds a {stored.get('type', 'study')}, which would be lost. "
                "Choose another folder for the results."
            )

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


def _kind_of(summary: Mapping[str, Any]) -> str:
    return str(summary.get("type", "run"))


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
