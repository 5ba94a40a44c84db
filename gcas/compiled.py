"""The decorator for numba kernels, and the array types that they exchange."""

from collections.abc import Callable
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
    return cast(Function, numba.njit(cache=True, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """For a few lines of arithmetic: compiled into kernels, and left as Python elsewhere, where a call costs more."""
    return cast(Function, register_jitable(error_model="numpy")(function))
