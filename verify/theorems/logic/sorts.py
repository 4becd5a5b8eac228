"""Checking the arguments of the vocabulary's methods against their annotations.

In a finite model every element is a number, so a parameter would pass for a grammar. The statement would
then say something else, and that might be proved.
"""

from collections.abc import Callable, Sequence
from functools import cache, wraps
from inspect import getfullargspec
from itertools import chain, repeat
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from learnability.spaces.errors import InputError
from learnability.verify.theorems.logic.truth import SORTS, Element, Grammar

R = TypeVar("R")
E = TypeVar("E", bound=Element)
UNIONS = (Union, UnionType)
WHOLE = (int, np.integer, np.bool_)
WORDS = {bool: "True or False", int: "a whole number", Callable: "a function"}


def checked(method: Callable[..., R], declaration: Callable[..., object]) -> Callable[..., R]:
    """A method that first checks its arguments against the annotations of `declaration`."""
    accepted: set[tuple[type, ...]] = set()

    @wraps(method)
    def checking(*arguments: Any, **options: Any) -> R:
        if options or tuple(map(type, arguments)) not in accepted:
            names, rest, annotations = _signature(declaration)
            positional = zip(chain(names, repeat(rest)), arguments, strict=False)
            for name, value in chain(positional, options.items()):
                if name in annotations and not _fits(value, annotations[name]):
                    raise _wrong_sort(value, annotations[name], f"the argument {name} of {method.__name__}")
            if not any(issubclass(type(value), list | tuple) for value in arguments):
                accepted.add(tuple(map(type, arguments)))  # the type of a list says nothing of its items
        return method(*arguments, **options)

    return checking


def takes_function(method: Callable[..., object]) -> bool:
    """Whether one of a method's arguments may be a function, by its annotation."""
    _, _, annotations = _signature(method)
    return any(_admits_function(annotations[name]) for name in annotations.keys() - {"return"})


def _admits_function(annotation: Any) -> bool:
    origin = get_origin(annotation)
    return any(map(_admits_function, get_args(annotation))) if origin in UNIONS else origin is Callable


def of_sort(value: E, sort: type[Element]) -> E:
    """The argument of a test that the vocabulary returned, as `reach` does, if it has that sort."""
    if type(value) is not sort:
        raise _wrong_sort(value, sort, "the argument of this test")
    return value


def of_sorts(values: Sequence[Element], sorts: Sequence[type[Element]]) -> list[Element]:
    """The arguments of such a test, if there is one of each sort in turn."""
    if len(values) != len(sorts):
        raise InputError(
            f"this test needs the arguments ({', '.join(s.__name__ for s in sorts)}). Give those."
        )
    return list(map(of_sort, values, sorts))


@cache
def _signature(method: Callable[..., object]) -> tuple[list[str], str, dict[str, Any]]:
    """The names of a method's arguments, the name for any further ones, and their annotations."""
    arguments = getfullargspec(getattr(method, "__wrapped__", method))
    return arguments.args, arguments.varargs or "", get_type_hints(method)


def _fits(value: Any, annotation: Any) -> bool:
    """Whether a value may be of the annotated type. Types that the logic knows nothing of admit anything."""
    if isinstance(annotation, type) and issubclass(annotation, Element):
        return type(value) is annotation
    if annotation in (bool, int):
        return issubclass(type(value), WHOLE)
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in UNIONS:
        return any(_fits(value, part) for part in parts)
    if origin is Sequence:
        return issubclass(type(value), list | tuple) and all(_fits(item, parts[0]) for item in value)
    return origin is not Callable or callable(value)


def _described(annotation: Any) -> str:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in UNIONS:
        return " or ".join(map(_described, parts))
    if origin is Sequence:
        return f"a list of {parts[0].__name__}s"
    return WORDS.get(origin or annotation, f"a {annotation.__name__}")


def _wrong_sort(value: Any, annotation: Any, place: str) -> InputError:
    given = type(value).__name__
    if issubclass(type(value), list | tuple):
        given = f"[{', '.join(type(item).__name__ for item in value)}]"
    advice = "Check the order of the arguments, and that none is missing."
    if type(value) is Grammar and annotation in SORTS.values():
        advice += f" An argument of a theorem is a Grammar unless it is annotated {annotation.__name__}."
    return InputError(f"{place} must be {_described(annotation)}, but has the type {given}. {advice}")
