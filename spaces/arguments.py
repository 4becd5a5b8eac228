"""Checks on the arguments that the Python API is given."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

import numpy as np

from learnability.spaces.errors import InputError
from learnability.spaces.files.python import loading_once

P = ParamSpec("P")
T = TypeVar("T")


def require_flag(name: str, value: object) -> None:
    """Refuse a value such as "no" for a Boolean argument, which Python would take as true."""
    if not (value is None or (isinstance(value, int | np.bool_ | np.integer) and value in (0, 1))):
        raise InputError(f"{name} must be True or False, and not {value!r}.")


def command(function: Callable[P, T]) -> Callable[P, T]:
    """Make a function check its Boolean keywords, and run each of the user's files once in each call."""
    annotations = inspect.get_annotations(function)
    flags = {name for name, kind in annotations.items() if kind in (bool, bool | None, "bool")}

    @wraps(function)
    def checked(*arguments: P.args, **options: P.kwargs) -> T:
        for name in flags & options.keys():
            require_flag(name, options[name])
        with loading_once():
            return function(*arguments, **options)

    return checked
