"""The errors that reach a user as one message."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file, the key or line, and the cure."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else lists them all."""
    options = sorted(known)
    nearest = get_close_matches(word, options, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Known: {', '.join(options)}."
