"""How lmseg's hot loops are compiled.

A kernel allocates nothing: its caller passes the arrays that it fills. That lets numba drop
reference counting, which would otherwise cost more than the work and make threads contend.
"""

import contextlib
import logging
import os
import zlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

FULL = -1  # what a kernel returns when its output does not fit

_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _sources_stamp() -> str:
    """Fingerprint the modules whose helpers and records other modules' kernels build in."""
    package = os.path.dirname(os.path.dirname(__file__))
    times = [
        entry.stat().st_mtime_ns
        for folder in ("compiled", "text", "scorers", "lattice")
        for entry in os.scandir(os.path.join(package, folder))
        if entry.name.endswith(".py")
    ]
    return f"{zlib.crc32(repr((max(times), numba.config.BOUNDSCHECK)).encode()):08x}"


_STAMP = _sources_stamp()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep its machine code on disk."""
    # numba's cache watches the function's own file alone, so an upgrade would leave it stale.
    function.__qualname__ += f"_{_STAMP}"
    dispatcher = numba.njit(**_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # nowhere to write: compile in each process
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def announce_compiling(first: Callable[..., Any]) -> None:
    """Log a notice if `first`, the kernel that every use of lmseg starts with, is not cached."""

    class Listener(event.Listener):
        def on_start(self, started: event.Event) -> None:
            if started.data["dispatcher"] is first:
                logging.getLogger("lmseg").info(
                    "compiling for this machine; later runs start at once"
                )

        def on_end(self, ended: event.Event) -> None:
            pass

    event.register("numba:compile", Listener())


def inline(function: Function) -> Function:
    """Compile a helper into the kernels that call it."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def record(**fields: Any) -> np.dtype[Any]:
    """Describe an array element with named fields."""
    return np.dtype(list(fields.items()), align=True)


def with_room(attempt: Callable[[int], Result | None], room: int) -> Result:
    """Repeat an attempt with ever more room for its output, until it returns a result."""
    while (result := attempt(room)) is None:
        room *= 4
    return result
