"""How lmseg's hot loops are compiled.

A *kernel* allocates nothing: its caller passes the arrays that it fills. That lets numba drop
reference counting, which would otherwise cost more than the work and make threads contend.
A *stage* allocates those arrays and calls kernels. It runs as plain Python, unless a *driver*
compiles several stages into one call, which is what makes a short text quick.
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

FULL = -1  # what a kernel returns when its output does not fit

_ALLOCATING: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": True,
}
_UNCOUNTED = {**_ALLOCATING, "_nrt": False}
INLINED: Any = {**_UNCOUNTED, "forceinline": True}


def _sources_stamp() -> str:
    """Fingerprint the modules whose helpers and records other modules' kernels build in."""
    package = os.path.dirname(os.path.dirname(__file__))
    newest = max(
        entry.stat().st_mtime_ns
        for folder in ("compiled", "text", "scorers", "lattice")
        for entry in os.scandir(os.path.join(package, folder))
        if entry.name.endswith(".py")
    )
    checked = os.environ.get("NUMBA_BOUNDSCHECK")
    return f"{zlib.crc32(f'{newest} {checked}'.encode()):08x}"


_STAMP = _sources_stamp()


def _compiled(function: Function, options: dict[str, Any]) -> Function:
    # numba's cache watches the function's own file alone, so an upgrade would leave it stale.
    function.__qualname__ += f"_{_STAMP}"
    dispatcher: Any = numba.njit(**options)(function)
    with contextlib.suppress(RuntimeError):  # nowhere to write: compile in each process
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    return _compiled(function, _UNCOUNTED)


def driver(function: Function) -> Function:
    return _compiled(function, _ALLOCATING)


def stage(function: Function) -> Function:
    return cast(Function, register_jitable(**_ALLOCATING)(function))


def inline(function: Function) -> Function:
    """Compile a helper into the kernels that call it."""
    return cast(Function, register_jitable(**INLINED)(function))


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


def record(**fields: Any) -> np.dtype[Any]:
    """Describe an array element with named fields."""
    return np.dtype(list(fields.items()), align=True)
