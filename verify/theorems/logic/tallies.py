"""Noticing a test that keeps a tally: a list of what it is given, or a count of its calls.

On an unknown space a quantifier runs its test on all that the space may have, or just once on a variable.
So a tally says nothing of the space, and the statement is treated as plain Python.
"""

from collections.abc import Callable
from functools import wraps
from types import CellType, FunctionType
from typing import Any, TypeVar

from learnability.spaces.inspection import is_users_module, is_watched, unwatched
from learnability.verify.theorems.logic.sorts import takes_function
from learnability.verify.theorems.logic.truth import NeedsSpace

R = TypeVar("R")


def refusing_tallies(method: Callable[..., R], declaration: Callable[..., object]) -> Callable[..., R]:
    """A method of a model that raises `NeedsSpace` if a user's test keeps a tally on an unknown space."""
    if not takes_function(declaration):
        return method

    @wraps(method)
    def refusing(model: Any, /, *arguments: Any, **options: Any) -> R:
        if model.known or not is_watched():
            return method(model, *arguments, **options)
        with unwatched():
            cells = _cells([*arguments, *options.values()])
            before = _tallies(cells)
        result = method(model, *arguments, **options)
        with unwatched():
            if _tallies(cells) != before:
                raise NeedsSpace("keeps a list or a count from within a quantifier")
        return result

    return refusing


def _cells(values: list[object]) -> list[CellType]:
    """The outer variables of the users' functions among these values, and of those that they hold."""
    cells: list[CellType] = []
    functions = [value for value in values if type(value) is FunctionType]
    for function in functions:
        if is_users_module(function.__module__):
            for cell in function.__closure__ or ():
                cells.append(cell)
                if type(value := _contents(cell)) is FunctionType and value not in functions:
                    functions.append(value)
    return cells


def _tallies(cells: list[CellType]) -> list[object]:
    """What those variables hold that could be a tally. A dictionary is left out, as it may be a cache."""
    tallies: list[object] = []
    for value in map(_contents, cells):
        if type(value) in (list, tuple, set):
            tallies.append(list(map(id, value)))
        elif type(value) in (int, bool):
            tallies.append(value)
    return tallies


def _contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # the variable has no value yet
        return None
