"""Just-in-time compilation with Numba: `compiled` for kernels, and `inlined` for the functions they call.

Numba's own disk cache has two faults here. It watches only a kernel's own file, so it serves stale machine
code after a function or constant in another file changes. And it raises if the cache cannot be written.
So a kernel is cached under a digest of all that may be compiled into it, and a cache that fails is ignored.
"""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from numbers import Number
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache, NullCache

from learnability.verify.parallel import progress

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile a function on its first call, to machine code that releases the GIL and is cached on disk."""
    return _kernel(function)


def compiled_in_place(function: Function) -> Function:
    """Like `compiled`, for a kernel that neither makes nor returns an array. It compiles much sooner."""
    return _kernel(function, _nrt=False)


def subroutine(function: Function) -> Function:
    """Compile a function that only `compiled_in_place` kernels call. Python must not call it."""
    options: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def _kernel(function: Function, **options: Any) -> Function:
    kernel = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    kernel._cache = _KernelCache(function)
    return cast(Function, kernel)


def inlined(function: Function) -> Function:
    """Compile a function into each kernel that calls it, which saves counting references to its arrays."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


class _KernelCache(NullCache):  # type: ignore[misc]
    """Numba's disk cache for one kernel, under the kernel's digest. Any failure counts as a miss."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @cached_property
    def _files(self) -> Any:
        # This waits for the first call, by when the kernel's module has defined all its names.
        original = self._function
        renamed = FunctionType(original.__code__, original.__globals__, closure=original.__closure__)
        renamed.__qualname__ = f"{original.__qualname__}_{_digest(sys.modules[original.__module__])}"
        return FunctionCache(renamed)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):  # there is no folder for a cache, or a file in it is damaged
            if (cached := self._files.load_overload(sig, target_context)) is not None:
                return cached
        progress.say_once("Compiling the fast loops. This takes a few seconds, and is kept for later runs.")
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        with suppress(Exception):  # the same, or the disk is full
            self._files.save_overload(sig, cres)


def _digest(home: ModuleType) -> str:
    """Hash the source and constants of a module, and of each module that Numba may compile into it."""
    package = home.__name__.partition(".")[0]
    digest = sha256(Path(__file__).read_bytes())  # the compiler's options are in this file
    modules = [home]
    for module in modules:  # the list grows as it is read
        if source := getattr(module, "__file__", None):
            digest.update(Path(source).read_bytes())
        for name, value in sorted(vars(module).items()):
            if name.startswith("__"):
                continue
            digest.update(repr(_frozen(value)).encode())
            used = _module_behind(value, package)
            if used is not None and used not in modules:
                modules.append(used)
    return digest.hexdigest()[:16]


def _module_behind(value: object, package: str) -> ModuleType | None:
    """The module that this global brings into a kernel: a Numba function's, or a module of the package."""
    if isinstance(value, ModuleType):
        return value if value.__name__.partition(".")[0] == package else None
    if type(value).__module__.startswith("numba.") and hasattr(value, "__wrapped__"):
        return inspect.getmodule(value.__wrapped__)
    return None


def _frozen(value: object) -> object:
    """What Numba fixes in machine code of a global: a constant's value, or the order of a tuple's fields."""
    if isinstance(value, Number | str | bytes | np.generic):
        return value
    if isinstance(value, np.ndarray):
        return value.dtype, value.tolist()
    if isinstance(value, tuple):
        return [_frozen(item) for item in value]
    if isinstance(value, type) and issubclass(value, tuple):
        return getattr(value, "_fields", None)
    return None
