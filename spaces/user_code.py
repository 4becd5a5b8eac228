"""The boundary through which every call of a user's Python code goes.

A verdict must not rest on code that failed. So whatever goes wrong in such code becomes an `InputError`
that names the file, the line and the function: an exception, a call of `sys.exit` (whose exit code would
pass for a verdict), or a value of the wrong type. A `Signal` that the code caught is raised again.

The package's own functions may cross the boundary too. Their faults are left as they are.
"""

import inspect
import reprlib
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from functools import partial
from numbers import Integral
from pathlib import Path
from re import Match
from traceback import walk_tb
from types import CodeType, FrameType, FunctionType
from typing import ParamSpec, TypeVar

import numpy as np

from learnability.spaces.errors import InputError, Signal, raised_signals

P = ParamSpec("P")
T = TypeVar("T")

OWN_PACKAGES = ("learnability.spaces.", "learnability.learners.", "learnability.verify.")


class running:
    """A block that calls `function` and checks what it returns.

    An `InputError` that is raised in the block, as by such a check, is given the function's place.
    The block must not span a `yield`. To run a whole file, give its `Path` as the function.
    """

    __slots__ = ("_function", "_signals", "_token")

    def __init__(self, function: object) -> None:
        self._function = function

    def __enter__(self) -> None:
        self._signals: list[Signal] = []
        self._token = raised_signals.set(self._signals)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        raised_signals.reset(self._token)
        if isinstance(error, KeyboardInterrupt | MemoryError):
            return
        fault = next((s for s in self._signals if s is not error and _was_caught_by_user(s)), error)
        if fault is None:
            return
        reported = _attributed(fault, self._function)
        if isinstance(reported, Signal):
            reported.record()  # the caller may be a user's function too
        if reported is not error:
            raise reported from (None if isinstance(fault, InputError | Signal) else fault)


def call(function: Callable[P, T], /, *arguments: P.args, **options: P.kwargs) -> T:
    """Call a user's function. To check its value as well, use `running`."""
    with running(function):
        return function(*arguments, **options)


def iterate(function: object, items: object, check: Callable[[object], T]) -> Iterator[T]:
    """Lazily run the iterable that `function` returned, and pass each item through `check`."""
    with running(function):
        if isinstance(items, str) or not isinstance(items, Iterable):
            raise wrong_value(items, "Yield each item, or return a list")
        iterator = iter(items)
    while True:
        with running(function):
            try:
                item = next(iterator)
            except StopIteration as end:
                _require_no_value(end.value)
                return
            checked = check(item)
        yield checked


def yielded(items: Iterable[T]) -> Iterator[T]:
    """The items of an iterable. It is an error if a generator also returns some, which Python would drop."""
    _require_no_value((yield from items))  # type: ignore[func-returns-value]


def _require_no_value(returned: object) -> None:
    if returned is not None and not (isinstance(returned, Sized) and len(returned) == 0):
        raise wrong_value(returned, "A function that yields loses what it returns. Yield that too")


def wrong_value(value: object, advice: str) -> InputError:
    """The error for a value of the wrong type. Raise it within `running`, which names the function."""
    if isinstance(value, Iterator):
        shown = "a generator" if inspect.isgenerator(value) else "an iterator"
    elif inspect.iscoroutine(value):
        value.close()  # or Python warns that it was never awaited
        shown = "a coroutine"
    else:
        shown = reprlib.repr(value)
    return InputError(f"it gave {shown}. {advice}.")


def require_no_labels(value: object, advice: str) -> None:
    """Refuse a pandas Series or data frame, of which either the labels or the values may be meant."""
    if hasattr(value, "iloc"):
        raise InputError(f"it gave a {type(value).__name__}. {advice}: use its tolist() or to_dict().")


def require_argument_order(function: object, expected: Sequence[str], subject: str) -> None:
    """Refuse a function that has an argument of an expected name in another place, and would misread it."""
    code = function.__code__ if inspect.isfunction(function) else None
    names = code.co_varnames[: code.co_argcount] if code else ()
    for name, due in zip(names, expected, strict=False):
        if name in expected and name != due:
            raise InputError(
                f"{subject} takes {name} in the place of {due}. "
                f"Give its arguments in the order {', '.join(expected)}."
            )


def truth_value(value: object) -> bool:
    """What a user's predicate returned, if it is a Boolean, 0 or 1.

    Python would take any value as true or false, and so would hide a missing `return` or `any(...)`.
    """
    if isinstance(value, np.ndarray) and value.ndim == 0:  # as from `np.where` or `np.vectorize`
        value = value.item()
    if isinstance(value, bool | np.bool_) or (isinstance(value, Integral) and value in (0, 1)):
        return bool(value)
    if value is None or isinstance(value, Match):
        raise wrong_value(value, "Return True or False on every path, and put bool(...) around a match")
    raise wrong_value(value, "Return True or False")


def is_users(function: object) -> bool:
    """Whether a function, method or class was defined outside this package's library."""
    return not str(getattr(_unwrapped(function), "__module__", "")).startswith(OWN_PACKAGES)


def _unwrapped(function: object) -> object:
    """The function behind any `partial` and decorators."""
    while isinstance(function, partial):
        function = function.func
    return inspect.unwrap(function) if callable(function) else function


def _is_users_frame(frame: FrameType) -> bool:
    return not str(frame.f_globals.get("__name__")).startswith(OWN_PACKAGES)


def _was_caught_by_user(signal: Signal) -> bool:
    """Whether it stopped in a user's code. A traceback starts at the frame that caught the exception."""
    return signal.__traceback__ is not None and _is_users_frame(signal.__traceback__.tb_frame)


def _attributed(error: BaseException, function: object) -> BaseException:
    """The error to report for a fault in `function`."""
    if not is_users(function) or (isinstance(error, Signal) and not isinstance(error, InputError)):
        return error
    place = _place(_unwrapped(function), error)
    if isinstance(error, InputError):
        return error if error.function else error.at(*place)
    if isinstance(error, SystemExit):
        return InputError("it called sys.exit, which is no verdict. Remove that call.", *place)
    return InputError(f"{type(error).__name__}: {error}. Correct the code there.", *place)


def _place(function: object, error: BaseException) -> tuple[str | None, int | None, str | None]:
    """The file, line and name of a function: the line that failed, or else the one that defines it."""
    if isinstance(function, Path):
        line = error.lineno if isinstance(error, SyntaxError) else None
        return str(function), _last_line(error, str(function)) or line, None
    name = getattr(function, "__qualname__", type(function).__name__).rpartition("<locals>.")[2]
    body = body_of(function)
    if body is None:
        return None, None, name
    file = _file(body.__code__, body.__globals__)
    return file, _last_line(error, file) or body.__code__.co_firstlineno, name


def _last_line(error: BaseException, file: str) -> int | None:
    frames = walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if _file(frame.f_code, frame.f_globals) == file]
    return lines[-1] if lines else None


def _file(code: CodeType, namespace: dict[str, object]) -> str:
    """The file that some code is from. cloudpickle hides that in the code that it sends to a worker."""
    return str(namespace.get("__file__") or code.co_filename)


def body_of(function: object) -> FunctionType | None:
    """The Python function that runs when a function, a method, a class or a callable object is called."""
    function = _unwrapped(function)
    special = getattr(function, "__init__" if isinstance(function, type) else "__call__", None)
    for candidate in (function, special):
        body = getattr(candidate, "__func__", candidate)
        if isinstance(body, FunctionType):
            return body
    return None
