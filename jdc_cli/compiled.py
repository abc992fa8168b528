"""The one way in which jdc compiles a hot loop."""

import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use and cache on disk. Sums may be reordered, but infinities and NaNs keep their meaning."""
    # numba's cache notices a change to the function's own file only, so the other files go into its name.
    others = _files_called(function, set()) - {inspect.getfile(function)}
    if others:
        function.__qualname__ += f"_{zlib.crc32(b''.join(Path(file).read_bytes() for file in sorted(others))):x}"
    options: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}
    return cast(Function, numba.njit(cache=True, nogil=True, **options)(function))


def _files_called(function: Callable[..., Any], found: set[str]) -> set[str]:
    if (file := inspect.getfile(function)) not in found:
        found.add(file)
        for callee in filter(is_jitted, list(function.__globals__.values())):
            _files_called(callee.py_func, found)
    return found
