"""Reading stored files, and writing them so that an interruption leaves the old one or the new one, never half."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gcas.core.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_json(path: Path, document: Any) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(document, indent=1, allow_nan=False) + "\n", encoding="utf-8")


@contextmanager
def reading_stored(path: Path, cure: str = "Restore it, or make the results again elsewhere.") -> Iterator[Path]:
    """Turn a library's complaint about a missing, truncated or damaged file into one message that names it."""
    try:
        yield path
    except InputError:
        raise
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{path}: missing, truncated or damaged. {cure} ({error})") from error


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
