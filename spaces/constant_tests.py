"""Finding a test in a space's rule, or in `legal`, that gives one answer for every grammar.

`grammar["drop"] == "Yes"` is such a test if the values are `no` and `yes`, and so is `if grammar["drop"]`.
A *stranger* is a value that a parameter does not have. The function is called with some likely strangers.
If it treats one of them unlike the value that it may stand for, and unlike nonsense, then it has a branch
that no grammar takes.

That can be meant, since one rule may serve several spaces with different values. So a stranger is tried only
where there is a sign of a slip: it is spelt like a real value, or the parameter makes no difference.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from math import prod
from random import Random
from types import CodeType, FunctionType
from typing import Any, TypeAlias

import numpy as np

from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Parameters
from learnability.spaces.repeatability import draws, reachable
from learnability.spaces.user_code import body_of, is_users, running

Trial: TypeAlias = dict[str, Any]  # a grammar, which may have a stranger or lack a parameter

MAX_GRAMMARS, MAX_NUMBERS = 32, 8  # that are tried
MAX_TEXTS, MAX_TEXT_LENGTH = 200, 40  # of the strings in a function's file that may be meant as values
NONSENSE = "\N{REPLACEMENT CHARACTER}"  # a stranger that no function looks for
FAILED = object()


def idle_parameters(parameters: Parameters, numbers: Sequence[int], answers: Sequence[int]) -> list[str]:
    """The parameters in which some neighbours differ, though none of those differ in their answers.

    `numbers` are the places of the legal grammars among all combinations of values.

    >>> idle_parameters({"a": ["no", "yes"], "b": ["no", "yes"]}, [0, 1, 2], [7, 7, 8])
    ['b']
    """
    shape = [len(values) for values in parameters.values()]
    is_legal, grid = np.zeros(prod(shape), np.bool_), np.zeros(prod(shape), np.int64)
    is_legal[numbers], grid[numbers] = True, answers
    idle, stride = [], len(grid)
    for parameter, size in zip(parameters, shape, strict=True):
        stride //= size
        lines, legal = grid.reshape(-1, size, stride), is_legal.reshape(-1, size, stride)
        highest = lines.max(axis=1, where=legal, initial=np.iinfo(np.int64).min, keepdims=True)
        if not (legal & (lines != highest)).any() and (legal.sum(axis=1) > 1).any():
            idle.append(parameter)
    return idle


class _Watched(dict[str, Any]):
    """A grammar that records the keys given to `get` and `in`, and the dictionaries compared with it."""

    def __init__(self, grammar: Trial) -> None:
        super().__init__(grammar)
        self.asked: list[object] = []
        self.compared: list[Trial] = []

    def get(self, key: str, default: Any = None, /) -> Any:
        self.asked.append(key)
        return super().get(key, default)

    def __contains__(self, key: object) -> bool:
        self.asked.append(key)
        return super().__contains__(key)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, dict):
            self.compared.append(other)
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class Trials:
    """Calls of a user's function of a grammar, on some grammars with strangers put in.

    `answer` calls the function, and gives its value in a form that can be compared. `numbers` are the
    places of the grammars that it may be given, among all combinations of values.
    """

    def __init__(
        self,
        function: object,
        answer: Callable[[Trial], object],
        parameters: Parameters,
        numbers: Sequence[int],
    ) -> None:
        self._function, self._call = function, answer
        self._parameters = {name: list(values) for name, values in parameters.items()}
        self._texts = _texts(function)
        if len(numbers) > MAX_GRAMMARS:
            numbers = [numbers[0], numbers[-1], *Random(0).sample(numbers, MAX_GRAMMARS - 2)]
        shape = [len(values) for values in parameters.values()]
        self._grammars = [
            {name: values[v] for (name, values), v in zip(self._parameters.items(), row, strict=True)}
            for row in zip(*np.unravel_index(numbers, shape), strict=True)
        ]

    def require_varying_tests(self, doubted: Collection[str], *, any_text: bool) -> None:
        """Raise `InputError` if the function is seen to look for a name or a value that no grammar has.

        Near spellings are tried for every parameter. Those that are `doubted` also get Booleans and numbers
        and, with `any_text`, every string in the function's file.
        """
        for parameter, values in self._parameters.items():
            self._require_no_respelt_name(parameter)
            strangers: dict[object, list[str]] = {}  # each with the values that it may stand for
            for value in values:
                for text in respellings(self._texts, value):
                    strangers.setdefault(text, []).append(value)
            if parameter in doubted and any(self._reads(g, parameter) for g in self._contexts(parameter)):
                numbers = [int(value) for value in values[:MAX_NUMBERS] if value.isdecimal()]
                for stranger in [*numbers, True, False, *(self._texts if any_text else [])]:
                    strangers.setdefault(stranger, values)
            if strangers := {other: meant for other, meant in strangers.items() if other not in values}:
                self._require_no_branch(parameter, strangers)
        if doubted:
            self._require_whole_comparisons()

    def _require_no_respelt_name(self, parameter: str) -> None:
        for name in respellings(self._texts, parameter):
            if name in self._parameters:
                continue
            for grammar in self._grammars:
                with_name = grammar | {name: grammar[parameter]}
                if self._differ(grammar, with_name) and name in self._watch(grammar).asked:
                    self._refuse(f"it looks up {name!r}, which is no parameter. Did you mean {parameter!r}?")

    def _require_no_branch(self, parameter: str, strangers: dict[object, list[str]]) -> None:
        values = self._parameters[parameter]
        for context in self._contexts(parameter):
            real = {value: self._answer(context | {parameter: value}) for value in values}
            usual = self._answer(context | {parameter: NONSENSE})
            if usual is FAILED or usual not in real.values():
                continue  # the function knows every real value, or puts values into its forms
            for stranger, meant in strangers.items():
                trial = context | {parameter: stranger}
                is_new = self._answer(trial) not in [usual, *(real[value] for value in meant)]
                if is_new and self._differ(trial, context | {parameter: NONSENSE}):
                    self._refuse(
                        f"it has a case for {parameter} being {stranger!r}, which no grammar reaches. "
                        f"Compare {parameter} with one of its values: {', '.join(map(repr, values))}."
                    )

    def _require_whole_comparisons(self) -> None:
        for other in self._watch(self._grammars[0]).compared:
            if other and other.keys() < self._parameters.keys():
                self._refuse(
                    f"it compares a grammar with {other!r}, which lacks a parameter and so equals none. "
                    "Test each value by itself."
                )

    def _contexts(self, parameter: str) -> Iterable[Trial]:
        """The grammars that are tried, less those that differ from another only in this parameter."""
        return {tuple((grammar | {parameter: ""}).values()): grammar for grammar in self._grammars}.values()

    def _reads(self, grammar: Trial, parameter: str) -> bool:
        """Whether the function asks for a parameter's value in this grammar."""
        watched = _Watched({name: value for name, value in grammar.items() if name != parameter})
        return self._attempt(watched) is FAILED or parameter in watched.asked

    def _watch(self, grammar: Trial) -> _Watched:
        self._attempt(watched := _Watched(grammar))
        return watched

    def _differ(self, one: Trial, other: Trial) -> bool:
        """Whether two trials get different answers, and not through a failure, a memory or a random draw."""
        first = [self._answer(one), self._answer(other)]
        if FAILED in first or first[0] == first[1] or draws(self._function, lambda: self._answer(one)):
            return False
        return all([self._answer(other), self._answer(one)] == first[::-1] for _ in range(8))

    def _answer(self, trial: Trial) -> object:
        return self._attempt(dict(trial))  # a copy, since the function may change it

    def _attempt(self, trial: Trial) -> object:
        try:
            return self._call(trial)
        except (Exception, SystemExit):  # a function may well refuse a stranger
            return FAILED

    def _refuse(self, problem: str) -> None:
        with running(self._function):
            raise InputError(problem)


def _texts(function: object) -> list[str]:
    """The short strings in a function's code, and then in the functions and small collections of its file."""
    if (body := body_of(function)) is None:
        return []

    def strings(value: object, depth: int) -> Iterator[str]:
        if isinstance(value, str):
            yield str.__str__(value)
        elif isinstance(value, FunctionType) and is_users(value):
            yield from strings(value.__code__, depth)
        elif isinstance(value, CodeType):
            for constant in value.co_consts:
                yield from strings(constant, depth)
        elif isinstance(value, tuple | list | set | frozenset | dict) and depth and len(value) <= MAX_TEXTS:
            items = value.items() if isinstance(value, dict) else value
            yield from sorted({text for item in items for text in strings(item, depth - 1)})

    found = (text for value in [body, *reachable(function)] for text in strings(value, 3))
    return list(dict.fromkeys(text for text in found if 0 < len(text) <= MAX_TEXT_LENGTH))[:MAX_TEXTS]


def respellings(texts: list[str], name: str) -> list[str]:
    """The texts that differ from a name only in case and separators or, in a longer word, by about a letter.

    >>> respellings(["Final", "finl", "nonfinal", "first", "final"], "final")
    ['Final', 'finl']
    """
    word = _plain(name)

    def is_near(text: str) -> bool:
        if len(word) < 5 or not (word + text).isalpha() or text[:1] != word[0]:
            return text == word
        return abs(len(word) - len(text)) < 2 and SequenceMatcher(None, word, text).ratio() >= 0.8

    return [text for text in texts if text != name and is_near(_plain(text))]


@lru_cache(maxsize=4 * MAX_TEXTS)
def _plain(text: str) -> str:
    """A text in lower case, without what separates its words."""
    return re.sub(r"(?<=\w)[\s_-](?=\w)", "", text.strip().casefold())
