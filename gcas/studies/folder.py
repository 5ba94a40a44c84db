"""A results folder belongs to one study, flown by one version of the code."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import tomli_w

from gcas.core.errors import InputError
from gcas.core.folder import ResultFolder
from gcas.core.storage import replacing
from gcas.studies.files import STUDY_FILE, load_study, study_toml
from gcas.studies.fingerprint import differences, is_of_the_release
from gcas.studies.schema import Study
from gcas.studies.summary_types import Summary

_LINES_EDITED = ("runs", "title", "time_limit_s")


@contextmanager
def claim_for_study(
    folder: ResultFolder, fingerprint: Mapping[str, Any], names: Iterable[str], kind: type[Summary]
) -> Iterator[bool]:
    """Hold a folder that is free or has the same study. Yields whether another release of gcas flew what is there."""
    with folder.claim(fingerprint, names) as stored:
        found, wanted = stored.get("type"), kind.model_fields["type"].default
        if found not in (None, wanted):
            raise InputError(f"{folder.path}: holds a {found}, not a {wanted}. Choose another --out.")
        changed = differences(stored, fingerprint)
        by_other_release = is_of_the_release(changed)
        if changed and not by_other_release:
            raise InputError(
                f"{folder.path}: holds the results of a different study. What has changed: {', '.join(changed[:4])}. "
                "Undo that to carry on, or choose another --out."
            )
        yield by_other_release


def refusal_to_mix(folder: ResultFolder) -> InputError:
    return InputError(
        f"{folder.path}: was begun with another version of gcas or JSBSim, whose runs cannot be mixed with this "
        "version's. What it holds is kept. Carry on with that version, or choose another --out."
    )


def mention_other_release(folder: ResultFolder) -> None:
    print(
        f"{folder.path} was flown with another version of gcas or JSBSim. These are its stored results. "
        "To fly it with this version, choose another --out.",
        file=sys.stderr,
    )


def write_study(folder: ResultFolder, study: Study) -> None:
    """Bring study.toml up to date. The user's comments stay in it or, where a whole table changes, beside it."""
    path = folder.path / STUDY_FILE
    old = path.read_bytes().decode(errors="replace") if path.exists() else ""
    if old and _holds(path, study):
        return
    with replacing(path) as scratch:
        scratch.write_bytes(_with_lines_edited(old, study).encode())
        if not (old and _holds(scratch, study)):
            scratch.write_text(study_toml(study), encoding="utf-8")
            if "#" in old:
                folder.put_aside(STUDY_FILE)
                print(f"{path} has changed. Your comments are kept in {folder.set_aside[-1]}.", file=sys.stderr)


def _holds(path: Path, study: Study) -> bool:
    with suppress(InputError):
        return load_study(path) == study
    return False


def _with_lines_edited(text: str, study: Study) -> str:
    for key in _LINES_EDITED:
        if (value := getattr(study, key)) is not None:
            line = tomli_w.dumps({key: value}).strip()
            found = re.search(rf'^{key}\s*=\s*("(\\.|[^"\\])*"|[\w.+-]+)', text, re.MULTILINE)
            text = text[: found.start()] + line + text[found.end() :] if found else f"{line}\n{text}"
    return text
