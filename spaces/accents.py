"""Checking that a user's code does not miss an accent because of how it is spelled.

Forms are kept in Unicode's composed form (NFC), in which "a" and U+0301 become the one character "á". Code
that looks for U+0301 would silently miss it. So where the space's rule writes accents apart from their
letters, or the code has a sign of looking for such an accent, the code is tried on both spellings.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from types import CodeType, FunctionType
from typing import NoReturn
from unicodedata import combining, is_normalized, normalize

from learnability.spaces.errors import InputError
from learnability.spaces.repeatability import reachable
from learnability.spaces.user_code import body_of, is_users, running

MAX_ITEMS = 200  # a longer collection is data, of which only the first strings are searched for accents
# How a regular expression or a call of `unicodedata` asks for an accent that is apart from its letter.
_SEEKS_ACCENT = re.compile(r"\\u03[0-6]|\\p\{M|\bCOMBINING\b|^(combining|Mn)$", re.MULTILINE)


def other_spellings(forms: Iterable[str], function: object, decomposed: bool) -> dict[str, str]:
    """The forms on which `function` must be tried again, each with its accents apart.

    `decomposed` says whether the space's rule wrote some form in that way.
    """
    others = {form: normalize("NFD", form) for form in forms if not is_normalized("NFD", form)}
    if not (others and is_users(function)):
        return {}
    text = "\n".join(_texts(function))
    return others if decomposed or any(map(combining, set(text))) or _SEEKS_ACCENT.search(text) else {}


def refuse_spelling(function: object, form: str) -> NoReturn:
    """Raise the error for a function that treats two spellings of a form differently."""
    with running(function):
        raise InputError(
            f"its answer for “{form}” depends on whether an accent is a character of its own. Forms "
            'reach it with accents composed. Begin with form = unicodedata.normalize("NFD", form), '
            'or with "NFC" if you look for whole letters such as á.'
        )


def _texts(function: object) -> Iterator[str]:
    """The strings and names in a function's code, and in the values and functions that it can reach."""
    values = [body_of(function), *reachable(function)]
    seen: set[int] = set()
    while values:
        if id(value := values.pop()) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, str):
            yield value
        elif isinstance(value, re.Pattern):
            values.append(value.pattern)
        elif isinstance(value, FunctionType):
            values.append(value.__code__)
        elif isinstance(value, CodeType):
            values += value.co_consts + value.co_names
        elif isinstance(value, tuple | list | set | frozenset | dict):
            values += [
                item for item in islice(value, MAX_ITEMS) if len(value) <= MAX_ITEMS or type(item) is str
            ]
