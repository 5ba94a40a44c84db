"""The spellings of units, and their factors to SI. Angles stay in degrees."""

import math
import re

from gcas.core.errors import InputError, suggest
from gcas.core.units import M_PER_FT, MPS_PER_KT

_METRES_A_SECOND = "mps ms msec ms1 mpersec meterspersecond metrespersecond"
_SPEEDS = {_METRES_A_SECOND: 1.0, "kt kts kn knot knots": MPS_PER_KT, "fps fts ftsec": M_PER_FT}
_SPELLINGS = {
    "height": {"ft feet foot": M_PER_FT, "m meter meters metre metres": 1.0, "km": 1000.0},
    "speed": _SPEEDS | {"kmh kph kmph kmhr": 1 / 3.6, "mph": 0.44704},
    "rate": {"fpm ftmin ftpermin feetperminute": M_PER_FT / 60, "fps fts ftsec": M_PER_FT, _METRES_A_SECOND: 1.0},
    "component": _SPEEDS,
    "angle": {"deg degs degree degrees": 1.0, "rad radians": 180 / math.pi},
    "time": {"s sec secs seconds": 1.0, "ms millis": 1e-3, "us": 1e-6, "ns": 1e-9}
    | {"min minutes": 60.0, "h hours": 3600.0},
    "load": {"g": 1.0},
}
UNITS = {
    kind: {word: factor for words, factor in spellings.items() for word in words.split()}
    for kind, spellings in _SPELLINGS.items()
}
KINDS_TO_ASK = ("height", "speed", "rate")
"""The kinds of quantity that have no usual unit."""


def plain(text: str) -> str:
    """In lower case and without punctuation, as names and units are compared."""
    return re.sub(r"[^\w\0]|_", "", text.lower())


def parse_units(units: str) -> dict[str, float]:
    """The factor for each kind that a list such as "ft,kt,fpm" names. `mps` serves both speeds, unless another does."""
    factors: dict[str, float] = {}
    metric = False
    for word in filter(None, map(plain, units.split(","))):
        kinds = [kind for kind in KINDS_TO_ASK if word in UNITS[kind]]
        if not kinds:
            known = {word for kind in KINDS_TO_ASK for word in UNITS[kind]}
            raise InputError(f"units: unknown unit '{word}'. {suggest(word, known)}")
        kind = kinds[-1]
        if word in _METRES_A_SECOND.split():
            metric = True
        elif factors.setdefault(kind, UNITS[kind][word]) != UNITS[kind][word]:
            raise InputError(f"units: {units!r} gives two units of {kind}. Keep one.")
    return {"speed": 1.0, "rate": 1.0, **factors} if metric else factors
