"""Refusing users' code that inspects a symbol, which is a value that stands for many at once.

A symbol overrides every operator, so as to give a symbol again or an error. But no class can override `is`,
`type` or `isinstance`. They look at the symbol itself, so they give one answer for all the values that it
stands for, and a false statement would be proved. Running the code on a known space would not show that,
since there too a truth value is an object of ours. So the code is watched as it runs, in whatever file it is.
"""

import dis
import sys
from collections.abc import Callable, Iterable
from functools import cache, partial, update_wrapper
from inspect import getattr_static
from itertools import pairwise
from types import CodeType, FrameType, FunctionType
from typing import Any, NoReturn, TypeVar

from learnability.spaces.errors import InputError, Undetermined
from learnability.spaces.user_code import OWN_PACKAGES, is_users

T = TypeVar("T")

ADVICE = (
    "cannot see into a truth value, a grammar or a parameter, so code that is given one may not use it. "
    "Use each value as it is, or compare with == or !=."
)


class Uncalled(partial[T]):
    """A method that refuses to be tested or compared. An ordinary one would count as true."""

    def __bool__(self) -> NoReturn:
        raise Undetermined(f"“{self.func.__name__}” is a method, and was not called. Add its brackets.")

    def __eq__(self, other: object) -> bool:
        return False if isinstance(other, type) else bool(self)  # `inspect.signature` compares it with types

    __hash__ = object.__hash__


class _Method:
    """The descriptor that binds a function to an object as an `Uncalled`."""

    def __init__(self, name: str, function: FunctionType) -> None:
        self._name, self._function = name, function
        update_wrapper(self, function)  # type: ignore[arg-type]

    def __get__(self, instance: object, owner: type) -> Callable[..., object]:
        if instance is None:
            return self._function
        bound = Uncalled(self._function, instance)
        if owner.__dictoffset__ and getattr(owner, self._name) is self._function:  # and so not by `super`
            vars(instance)[self._name] = bound  # later look-ups need no Python call
        return bound


class Symbol:
    """The base class of the values that users' rules and statements are given.

    Each public method of a subclass is an `Uncalled`.
    """

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name in dir(cls):
            if not name.startswith("_") and isinstance(method := getattr_static(cls, name), FunctionType):
                setattr(cls, name, _Method(name, method))

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """The class, which `isinstance` asks for before it answers no."""
        _report_if_watched("isinstance", sys._getframe(1))
        return type(self)

    def __repr__(self) -> str:
        """The class's name. `str` of a list, a tuple or a dictionary asks for this."""
        return self._text("repr", sys._getframe(1))

    def __str__(self) -> str:
        return self._text("str", sys._getframe(1))

    def _text(self, construct: str, frame: FrameType) -> str:
        while frame.f_back and _is_standard_module(frame.f_globals.get("__name__")):
            frame = frame.f_back  # as for `str(form.values())`
        _report_if_watched(construct, frame)
        return f"<{type(self).__name__}>"


class Watch:
    """A block that calls `function`, and then raises `InputError` if any code in it inspected a symbol."""

    def __init__(self, function: object) -> None:
        self._is_users = is_users(function)
        self._fault: InputError | None = None
        self._displaced: list[Any] = []  # the tracer of a debugger or of a coverage tool

    def __enter__(self) -> None:
        if self._is_users:
            self._displaced.append(sys.gettrace())
            sys.settrace(self)

    def __exit__(self, *_: object) -> None:
        if self._displaced:
            sys.settrace(self._displaced.pop())
        if self._fault is not None:
            raise self._fault from None

    def __call__(self, frame: FrameType, event: str, argument: object) -> None:
        """Look at a function that has just been called."""
        if _is_users_module(frame.f_globals.get("__name__")):
            inspection = _first_inspection(frame.f_code)
            if inspection and _has_symbol(frame.f_locals.values()):
                self.report(inspection[0], frame.f_code, inspection[1])

    def report(self, construct: str, code: CodeType, line: int | None) -> None:
        """Record that some code inspects a symbol. Only the first such place is kept."""
        if self._fault is None:
            self._fault = InputError(f"“{construct}” {ADVICE}", code.co_filename, line, code.co_name)


class unwatched:
    """A block that no `Watch` slows down. A user's code in it needs a `Watch` of its own."""

    __slots__ = ("_watch",)

    def __enter__(self) -> None:
        self._watch = sys.gettrace()
        if type(self._watch) is Watch:
            sys.settrace(None)

    def __exit__(self, *_: object) -> None:
        if type(self._watch) is Watch:
            sys.settrace(self._watch)


def is_watched() -> bool:
    """Whether a user's rule or statement is running."""
    return type(sys.gettrace()) is Watch


def _report_if_watched(construct: str, frame: FrameType) -> None:
    """Report the code that is running in a frame, if it is a user's and is being watched."""
    if type(watch := sys.gettrace()) is Watch and _is_users_module(frame.f_globals.get("__name__")):
        watch.report(construct, frame.f_code, frame.f_lineno)


@cache
def _is_users_module(name: object) -> bool:
    """Whether a module is neither this package's nor the standard library's."""
    return not (str(name).startswith(OWN_PACKAGES) or _is_standard_module(name))


def _is_standard_module(name: object) -> bool:
    return str(name).partition(".")[0] in sys.stdlib_module_names


@cache
def _first_inspection(code: CodeType) -> tuple[str, int | None] | None:
    """The first use of `type`, or of `is` with anything but None, in some code or in the code within it."""
    for before, instruction in pairwise(dis.get_instructions(code)):
        line = instruction.positions.lineno if instruction.positions else None
        if instruction.opname == "IS_OP" and (before.opname, before.argval) != ("LOAD_CONST", None):
            return "is", line
        if (instruction.opname, instruction.argval) == ("LOAD_GLOBAL", "type"):
            return "type", line
        if instruction.opcode in dis.hasname and instruction.argval in ("is_", "is_not"):
            return "is", line
    nested = (_first_inspection(inner) for inner in code.co_consts if isinstance(inner, CodeType))
    return next(filter(None, nested), None)


def _has_symbol(values: Iterable[object], depth: int = 3) -> bool:
    """Whether one of a function's arguments is a symbol, or is a collection or an object that holds one."""
    return any(
        issubclass(type(value), Symbol) or (depth > 0 and _has_symbol(_parts(value), depth - 1))
        for value in values
    )


def _parts(value: object) -> Iterable[object]:
    if isinstance(value, list | tuple):
        return value
    return (value if isinstance(value, dict) else getattr(value, "__dict__", {})).values()
