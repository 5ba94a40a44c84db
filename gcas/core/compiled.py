"""The decorator for numba kernels, and the array types that they exchange."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from gcas.core.kernel_cache import cached_njit

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Record = Any
"""One row of a structured array. A kernel reads its fields by name, as `row.bank_rad`."""
Records = NDArray[np.void]
Boxed = NDArray[np.void]
"""A structured array of one row. A kernel takes it five times as fast as it takes the bare row."""

Function = TypeVar("Function", bound=Callable[..., object])

_CONSTANTS = (int, float, str, tuple, np.dtype, np.ndarray)


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. No fastmath: NaN must stay visible."""
    # numba files a kernel by its name, and would go on using it after a change to what it calls.
    function.__qualname__ += "_" + _module_digest(function.__module__)
    try:
        return cast(Function, cached_njit(function, error_model="numpy"))
    except RuntimeError:  # No folder can be written, so each process compiles for itself.
        return cast(Function, numba.njit(error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """For a few lines of arithmetic: compiled into kernels, and left as Python elsewhere, where a call costs more."""
    function.is_inlined = True  # type: ignore[attr-defined]
    return cast(Function, register_jitable(error_model="numpy")(function))


def floats_named(names: str, *others: tuple[Any, ...]) -> np.dtype[np.void]:
    """The type of a record with a float for each of the names, followed by any other NumPy fields."""
    return np.dtype([*((name, np.float64) for name in names.split()), *others])


def boxed(kind: np.dtype[np.void], /, **fields: object) -> Boxed:
    """A record that is zero but for the fields given."""
    box = np.zeros(1, kind)
    for name, value in fields.items():
        box[name] = value
    return box


@cache
def _module_digest(name: str) -> str:
    """Of a module's source and of everything that its kernels could compile in, however that was imported."""
    module = sys.modules[name]
    digest = hashlib.sha256(Path(inspect.getfile(module)).read_bytes())
    for key, value in sorted(vars(module).items()):
        function = getattr(value, "py_func", value)
        if function is not value or hasattr(value, "is_inlined"):
            digest.update(_module_digest(function.__module__).encode() if function.__module__ != name else b"")
        elif isinstance(value, type) and issubclass(value, tuple):
            digest.update(repr(getattr(value, "_fields", ())).encode())
        elif isinstance(value, _CONSTANTS) and not key.startswith("__"):
            digest.update(value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode())
    return digest.hexdigest()[:8]
