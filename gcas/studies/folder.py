"""A results folder belongs to one study, and to one command at a time."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gcas.core.errors import InputError
from gcas.core.folder import FORMAT as FORMAT
from gcas.core.folder import SUMMARY_FILE as SUMMARY_FILE
from gcas.core.folder import ResultFolder
from gcas.core.storage import replacing
from gcas.studies.files import STUDY_FILE, study_toml
from gcas.studies.schema import Study


@contextmanager
def claim(folder: Path, fingerprint: dict[str, Any], names: Iterable[str]) -> Iterator[None]:
    """Hold a folder that has work with the same fingerprint, or else nothing under the names to be written."""
    with ResultFolder(folder).claim(fingerprint, names) as stored:
        if changed := [name for name in fingerprint | stored if stored.get(name) != fingerprint.get(name)]:
            raise InputError(
                f"{folder}: holds the results of a different study. What has changed: {', '.join(changed[:4])}. "
                "Choose another --out."
            )
        yield


def write_study(folder: Path, study: Study) -> None:
    with replacing(folder / STUDY_FILE) as scratch:
        scratch.write_text(study_toml(study), encoding="utf-8")


def read_summary(folder: Path, kind: str) -> dict[str, Any]:
    return ResultFolder(folder).summary(kind)
