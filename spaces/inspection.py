"""Refusing users' code that inspects a symbol, which is a value that stands for many at once.

A symbol overrides every operator, so as to give a symbol again or an error. But no class can override `is`,
`id`, `type` or `isinstance`. They look at the symbol itself, so they give one answer for all the values that
it stands for, and a false statement would be proved. Running the code on a known space would not show that,
since there too a truth value is an object of ours. So the code is watched as it runs, in whatever file it is.

A NumPy Boolean, such as `space.parsers(form)[g]`, is the same trap: it never `is` True or False.
"""

import dis
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial, update_wrapper
from inspect import getattr_static
from itertools import pairwise
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple, TypeVar

import numpy as np

from learnability.spaces.errors import InputError, Undetermined
from learnability.spaces.user_code import OWN_PACKAGES, body_of, is_users

T = TypeVar("T")

ADVICE = (
    "cannot see into a truth value, a grammar or a parameter, so code that is given one may not use it. "
    "Use each value as it is, or compare with == or !=."
)
NUMPY_ADVICE = "never matches a NumPy Boolean with True or False. Write “if x” or “if not x”."
# Libraries that look at the types of values only to decide how to store them, and so are not watched.
LIBRARIES = sys.stdlib_module_names | {"numpy", "pandas"}
_MASKS = {"parsers", "generates", "generators", "having", "select"}  # methods of a space
_LOADS = ("LOAD_CONST", "LOAD_FAST", "LOAD_FAST_CHECK", "LOAD_DEREF", "LOAD_GLOBAL")


class Opaque:
    """The base class of all that a rule or a statement is given or builds: it cannot be tested or compared.

    An ordinary object counts as true and equals only itself, whatever it stands for. So `a and b` would
    drop `a`. A subclass may give either operation a meaning.
    """

    __slots__ = ()

    def _misuse(self) -> str:
        """The message for code that tests or compares it."""
        return f"a {type(self).__name__.lower()} cannot be tested or compared. Use the truth values in it."

    def __bool__(self) -> bool:
        raise Undetermined(self._misuse())

    def __eq__(self, other: object) -> bool:
        if other is None or isinstance(other, type):  # `inspect.signature` compares it with types
            return False
        raise Undetermined(self._misuse())

    __hash__ = object.__hash__


class Uncalled(Opaque, partial[T]):
    """A method that refuses to be tested or compared."""

    def _misuse(self) -> str:
        return f"“{self.func.__name__}” is a method, and was not called. Add its brackets."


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


class Symbol(Opaque):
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
        while frame.f_back and _is_library(frame.f_globals.get("__name__")):
            frame = frame.f_back  # as for `str(form.values())`
        if is_printing(frame):
            return f"<{type(self).__name__} {getattr(self, 'name', '…')}>"
        _report_if_watched(construct, frame)
        return f"<{type(self).__name__}>"


class Watch:
    """A block that calls `function`, and then raises `InputError` if any code in it inspected a symbol.

    Unless it is `symbolic`, it is given no symbol, and only its own file is watched, for NumPy's Booleans.
    """

    def __init__(self, function: object, symbolic: bool = True) -> None:
        self._is_users, self._symbolic = is_users(function), symbolic
        self._own_file = getattr(body_of(function), "__globals__", None)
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

    def __call__(self, frame: FrameType, event: str, argument: object) -> "Watch | None":
        """Look at a function that has just been called, and at each of its lines if it inspects anything."""
        is_own = frame.f_globals is self._own_file
        if not (is_own or (self._symbolic and is_users_module(frame.f_globals.get("__name__")))):
            return None
        inspections = _inspections(frame.f_code)
        for construct, line, operands, of_mask in inspections:
            values = [_stored(frame, path) for path in operands or ()]
            is_computed = operands is None or any(hasattr(type(value), "__get__") for value in values)
            may_be_symbol = is_computed and self._symbolic and event == "call"
            if _has_symbol(frame.f_locals.values()) if may_be_symbol else _has_symbol(values, depth=0):
                self.report(construct, frame.f_code, line)
            if is_own and (of_mask or np.bool_ in map(type, values)):
                self.report(construct, frame.f_code, line, NUMPY_ADVICE)
        return self if inspections else None

    def report(self, construct: str, code: CodeType, line: int | None, advice: str = ADVICE) -> None:
        """Record that some code inspects a symbol. Only the first such place is kept."""
        if self._fault is None:
            self._fault = InputError(f"“{construct}” {advice}", code.co_filename, line, code.co_name)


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
    if type(watch := sys.gettrace()) is Watch and is_users_module(frame.f_globals.get("__name__")):
        watch.report(construct, frame.f_code, frame.f_lineno)


@cache
def is_users_module(name: object) -> bool:
    """Whether a module is neither this package's nor one of the `LIBRARIES`."""
    return not (str(name).startswith(OWN_PACKAGES) or _is_library(name))


def _is_library(name: object) -> bool:
    return str(name).partition(".")[0] in LIBRARIES


def is_printing(frame: FrameType) -> bool:
    """Whether a frame is within a call of `print`, where any text that it makes is only for show."""
    start = None
    for instruction in dis.get_instructions(frame.f_code):
        if instruction.offset >= frame.f_lasti:
            break
        place = instruction.positions and (instruction.positions.lineno, instruction.positions.col_offset)
        if (instruction.opname, instruction.argval) == ("LOAD_GLOBAL", "print"):
            start = place
        elif place == start and instruction.opname.startswith(("CALL", "STORE", "POP")):
            start = None
    return start is not None


class _Inspection(NamedTuple):
    """A use of `type` or `id`, or of `is` with anything but None."""

    construct: str
    line: int | None
    operands: list[list[str]] | None = None  # each as a variable and its attributes, unless one is computed
    of_mask: bool = False  # whether it compares a Boolean with what may be an item of a space's mask


@cache
def _inspections(code: CodeType) -> list[_Inspection]:
    """The inspections in some code, and those in the code within it whose operands are computed."""
    found, instructions = [], list(dis.get_instructions(code))
    for k, instruction in enumerate(instructions):
        line = instruction.positions.lineno if instruction.positions else None
        if instruction.opname == "IS_OP":
            left, right = instructions[k - 2 : k]
            of_item = left.opname == "BINARY_SUBSCR" and instructions[k - 3].opname != "LOAD_CONST"
            of_mask = of_item and type(right.argval) is bool and not _MASKS.isdisjoint(code.co_names)
            if (right.opname, right.argval) != ("LOAD_CONST", None):
                found.append(_Inspection("is", line, _operands(instructions[: k + 1]), of_mask))
        elif instruction.opname == "LOAD_GLOBAL" and instruction.argval in ("type", "id"):
            found.append(_Inspection(instruction.argval, line))
        elif instruction.opcode in dis.hasname and instruction.argval in ("is_", "is_not"):
            found.append(_Inspection("is", line))
    nested = [each for inner in code.co_consts if isinstance(inner, CodeType) for each in _inspections(inner)]
    return found + [each for each in nested if each.operands is None]


def _operands(instructions: Sequence[dis.Instruction]) -> list[list[str]] | None:
    """The last instruction's variable operands, such as `["self", "strict"]`, unless one is computed."""
    paths: list[list[str]] = []
    attributes: list[str] = []
    for following, load in pairwise(reversed(instructions)):
        if following.is_jump_target or load.opname not in ("LOAD_ATTR", *_LOADS):
            break
        if load.opname == "LOAD_ATTR":
            attributes.insert(0, load.argval)
            continue
        paths.append([] if load.opname == "LOAD_CONST" else [load.argval, *attributes])
        attributes = []
        if len(paths) == 2:
            return [path for path in paths if path]
    return None


def _stored(frame: FrameType, path: Sequence[str]) -> object:
    """What a variable or its attribute now holds. A symbol or a descriptor on the way stands for that."""
    value = frame.f_locals.get(path[0], frame.f_globals.get(path[0]))
    for name in path[1:]:
        if not issubclass(type(value), Symbol):
            value = getattr_static(value, name, property())
    return value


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
