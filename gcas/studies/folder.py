"""A results folder belongs to one study, and to one command at a time."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gcas.core.errors import InputError
from gcas.core.storage import read_json, replacing, write_json
from gcas.studies.files import STUDY_FILE, study_toml
from gcas.studies.schema import Study

FORMAT = 1
SUMMARY_FILE = "summary.json"
_FINGERPRINT_FILE = "fingerprint.json"


@contextmanager
def claim(folder: Path, fingerprint: dict[str, Any], names: Iterable[str]) -> Iterator[None]:
    """Hold a folder that has work with the same fingerprint, or else nothing under the names to be written."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file. Give --out a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"{folder}: another command is writing here. Wait for it, or choose another --out.") from None
    try:
        _check_or_mark(folder, fingerprint, names)
        yield
    finally:
        lock.release()


def write_study(folder: Path, study: Study) -> None:
    with replacing(folder / STUDY_FILE) as scratch:
        scratch.write_text(study_toml(study), encoding="utf-8")


def read_summary(folder: Path, kind: str) -> dict[str, Any]:
    try:
        summary: dict[str, Any] = read_json(folder / SUMMARY_FILE)
        found, written_in = summary.get("type"), summary["format"]
    except (OSError, ValueError, KeyError, AttributeError) as error:
        raise InputError(f"{folder}: holds no finished {kind}. Run the command that writes it again.") from error
    if found != kind:
        raise InputError(f"{folder}: holds a {found or 'run'}, not a {kind}.")
    if written_in != FORMAT:
        raise InputError(f"{folder}: its format is {written_in}, and this release reads {FORMAT}. Upgrade gcas.")
    return summary


def _check_or_mark(folder: Path, fingerprint: dict[str, Any], names: Iterable[str]) -> None:
    path = folder / _FINGERPRINT_FILE
    if not path.exists():
        for name in (SUMMARY_FILE, *names):
            if (folder / name).exists():
                raise InputError(f"{folder}: already holds {name}, which would be lost. Choose another --out.")
        write_json(path, fingerprint)
        return
    try:
        stored = dict(read_json(path))
    except (ValueError, TypeError) as error:
        raise InputError(f"{path}: damaged, so the study cannot be resumed. Choose another --out.") from error
    if changed := [name for name in fingerprint | stored if stored.get(name) != fingerprint.get(name)]:
        raise InputError(
            f"{folder}: holds the results of a different study. What has changed: {', '.join(changed[:4])}. "
            "Choose another --out, or delete the folder."
        )
