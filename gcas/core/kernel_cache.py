"""Loading compiled kernels from disk without starting numba's compiler."""

from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """numba's own cache first imports all of its compiler, and SciPy, which costs every process a third of a second.

    Compiled code needs only the memory manager. If a kernel is not in the cache, compiling it imports the rest.
    A kernel must not hash text, because the secret for that is set up with the compiler.
    """

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)


def cached_njit(function: Any, **options: Any) -> Any:
    """As `numba.njit(cache=True, **options)(function)`."""
    dispatcher = numba.njit(**options)(function)
    dispatcher._cache = _QuickCache(function)
    return dispatcher
