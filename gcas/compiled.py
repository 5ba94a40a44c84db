"""The decorator for numba kernels, and the array types that they exchange."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. No fastmath: NaN must stay visible."""
    # numba files a kernel by its name, and would go on using it after a change to what it imports.
    function.__qualname__ += "_" + _source_digest(Path(function.__code__.co_filename))
    return cast(Function, numba.njit(cache=True, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """For a few lines of arithmetic: compiled into kernels, and left as Python elsewhere, where a call costs more."""
    return cast(Function, register_jitable(error_model="numpy")(function))


@cache
def _source_digest(source: Path) -> str:
    """Of a file and, in turn, of each of this package's modules that it imports from."""
    text = source.read_text(encoding="utf-8")
    modules = re.findall(r"^from gcas\.([\w.]+) import", text, re.MULTILINE)
    imported = [Path(__file__).parent.joinpath(*module.split(".")).with_suffix(".py") for module in modules]
    return hashlib.sha256((text + "".join(map(_source_digest, filter(Path.exists, imported)))).encode()).hexdigest()[:8]
