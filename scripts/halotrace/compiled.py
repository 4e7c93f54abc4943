"""The one way in which the library compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile with numba, cached on disk and without the GIL.

    Sums may be reordered so that they vectorise, but NaN and infinity keep their meaning.
    numba's cache watches one file, so compiled functions that call each other share a module.
    """
    relaxed = {"reassoc", "contract", "arcp", "nsz"}
    jit = numba.njit(cache=True, nogil=True, fastmath=relaxed, error_model="numpy")
    return cast(Function, jit(function))
