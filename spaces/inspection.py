"""Refusing users' code that inspects a symbol, which is a value that stands for many at once.

A symbol overrides every operator, so as to give a symbol again or an error. But no class can override `is`,
`type` or `isinstance`. They look at the symbol itself, so they give one answer for all the values that it
stands for, and a false statement would be proved. Running the code on a known space would not show that,
since there too a truth value is an object of ours. So the code is watched as it runs, in whatever file it is.
"""

import dis
import sys
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from math import inf
from types import CodeType, FrameType, FunctionType
from typing import Any

from learnability.spaces.errors import InputError
from learnability.spaces.user_code import OWN_PACKAGES, is_users

ADVICE = "cannot see into a truth value, a grammar or a parameter. Use it as it is, or compare with == or !=."


class Symbol:
    """The base class of the values that users' rules and statements are given."""

    __slots__ = ()

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """The class, which `isinstance` asks for before it answers no."""
        if type(watch := sys.gettrace()) is Watch and _may_be_users(frame := sys._getframe(1)):
            watch.report("isinstance", frame.f_code, frame.f_lineno)
        return type(self)


class Watch:
    """A block that calls `function`, and then raises `InputError` if any code in it inspected a symbol.

    Watching is slow. So one `Watch` serves all the calls of a function, and once it has seen `max_calls`
    Python calls it leaves later blocks alone.
    """

    def __init__(self, function: object, max_calls: float = inf) -> None:
        self._calls_left = max_calls if is_users(function) else 0
        self._fault: InputError | None = None
        self._displaced: list[Any] = []  # the tracer of a debugger or of a coverage tool

    def __enter__(self) -> None:
        if self._calls_left > 0:
            self._displaced.append(sys.gettrace())
            sys.settrace(self)

    def __exit__(self, *_: object) -> None:
        if self._displaced:
            sys.settrace(self._displaced.pop())
        if self._fault is not None:
            raise self._fault from None

    def __call__(self, frame: FrameType, event: str, argument: object) -> None:
        """Look at a function that has just been called."""
        self._calls_left -= 1
        if _may_be_users(frame):
            inspection = _first_inspection(frame.f_code)
            if inspection and _has_symbol(frame.f_locals.values()):
                self.report(inspection[0], frame.f_code, inspection[1])
            for variable, name, line in _tested_attributes(frame.f_code):
                kind = type(frame.f_locals.get(variable))
                if issubclass(kind, Symbol) and isinstance(getattr(kind, name, None), FunctionType):
                    advice = "is a method, which counts as true until it is called. Add its brackets."
                    self.report(name, frame.f_code, line, advice)

    def report(self, construct: str, code: CodeType, line: int | None, advice: str = ADVICE) -> None:
        """Record that some code inspects a symbol. Only the first such place is kept."""
        if self._fault is None:
            self._fault = InputError(f"“{construct}” {advice}", code.co_filename, line, code.co_name)


def _may_be_users(frame: FrameType) -> bool:
    """Whether the code is neither this package's nor the standard library's."""
    module = str(frame.f_globals.get("__name__"))
    return not (module.startswith(OWN_PACKAGES) or module.partition(".")[0] in sys.stdlib_module_names)


@cache
def _first_inspection(code: CodeType) -> tuple[str, int | None] | None:
    """The first use of `type`, or of `is` with anything but None, in some code or in the code within it."""
    for before, instruction in pairwise(dis.get_instructions(code)):
        line = instruction.positions.lineno if instruction.positions else None
        if instruction.opname == "IS_OP" and (before.opname, before.argval) != ("LOAD_CONST", None):
            return "is", line
        if (instruction.opname, instruction.argval) == ("LOAD_GLOBAL", "type"):
            return "type", line
    nested = (_first_inspection(inner) for inner in code.co_consts if isinstance(inner, CodeType))
    return next(filter(None, nested), None)


@cache
def _tested_attributes(code: CodeType) -> list[tuple[str, str, int | None]]:
    """The variable, last attribute and line of each `x.a` or `x.a.b` that is taken as true or false."""
    found, variable = [], ""
    instructions = (
        each for each in dis.get_instructions(code) if each.opname not in ("COPY", "EXTENDED_ARG")
    )
    for load, use in pairwise(instructions):
        if load.opname != "LOAD_ATTR":
            variable = str(load.argval[-1] if isinstance(load.argval, tuple) and load.argval else load.argval)
        elif use.opname in ("UNARY_NOT", "TO_BOOL") or "IF_TRUE" in use.opname or "IF_FALSE" in use.opname:
            found.append((variable, load.argval, load.positions.lineno if load.positions else None))
    return found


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
