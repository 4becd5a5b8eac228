"""Refusing `is True` and `is False` in a statement.

A class cannot override `is`, so such a test of a `Truth` is a constant, and a false theorem would be proved.
"""

import dis
import inspect
from collections.abc import Iterator
from itertools import pairwise
from types import CodeType, FunctionType

from learnability.spaces.errors import InputError
from learnability.spaces.user_code import is_users


def refuse_identity_tests(function: object) -> None:
    """Raise `InputError` if a user's function, or a function of its file that it names, has such a test."""
    for code in _code_of(function, set()):
        for operand, operator in pairwise(dis.get_instructions(code)):
            if operator.opname == "IS_OP" and isinstance(operand.argval, bool):
                raise InputError(
                    f"{code.co_name} has “is {operand.argval}” or “is not {operand.argval}”, which cannot "
                    "see into a truth value. Use the value itself, or compare it with == or !=."
                )


def _code_of(function: object, seen: set[FunctionType]) -> Iterator[CodeType]:
    """The code of a function, of those nested in it, and of the functions of its file that they name."""
    body = inspect.unwrap(function) if callable(function) else None
    if not isinstance(body, FunctionType) or body in seen or not is_users(body):
        return
    seen.add(body)
    codes = [body.__code__]
    for code in codes:
        yield code
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        for named in map(body.__globals__.get, code.co_names):
            if isinstance(named, FunctionType) and named.__module__ == body.__module__:
                yield from _code_of(named, seen)
