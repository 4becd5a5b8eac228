"""Calling the rule of a space for each grammar, and checking that its answers can be trusted."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import pairwise, product, zip_longest
from typing import Any, NamedTuple, NoReturn, SupportsFloat, TypeAlias

import numpy as np

from learnability.spaces.bits import Indices
from learnability.spaces.constant_tests import Trials, idle_parameters
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Grammar, Parameters, show
from learnability.spaces.repeatability import Snapshot, draws, is_checkpoint, reachable
from learnability.spaces.user_code import is_users, running, truth_value, yielded

Language: TypeAlias = Iterable[str] | Iterable[tuple[str, float]] | Mapping[str, float]
NO_GRAMMAR = "the space has no legal grammar. It needs at least one."


class _Answer(NamedTuple):
    """What is kept of the language that a rule first gave a grammar, to compare with later calls."""

    grammar: Grammar
    digest: int
    size: int


def languages(
    parameters: Parameters,
    settings: Indices,
    rule: Callable[[Grammar], Language],
    legal: Callable[[Grammar], bool] | None,
) -> Iterator[tuple[Indices, tuple[list[str], list[float]]]]:
    """Each legal grammar's values as positions, with the texts and any weights that the rule gives it.

    `settings` has every combination of values, in order.
    """
    if not (callable(rule) and (legal is None or callable(legal))):
        raise InputError("the rule, and `legal` if it is given, must be functions of a grammar.")
    first: tuple[Grammar, list[str]] | None = None
    kept, answers = array("q"), array("q")  # each legal grammar's number, and the hash of its language
    snapshot = Snapshot(rule)
    sample: list[_Answer] = []
    for number, values in enumerate(product(*parameters.values())):
        grammar = dict(zip(parameters, values, strict=True))
        if legal is None or _is_legal(legal, grammar):
            with running(rule):
                language = _listed(rule(dict(grammar)), grammar)
            first = first or (grammar, language[0])
            kept.append(number)
            answers.append(hash((*language[0], *language[1])))
            if is_users(rule) and is_checkpoint(len(kept)):
                sample.append(_Answer(grammar, _digest(language), len(language[0])))
            yield settings[number], language
    if first is None:
        raise InputError(NO_GRAMMAR)

    def digest_of(grammar: Grammar) -> int:
        return _digest(_listed(rule(dict(grammar)), grammar))

    affected = snapshot.first_affected([(partial(digest_of, each.grammar), each.digest) for each in sample])
    if affected is not None:
        _refuse_memory(rule, sample[affected].grammar)
    if is_users(rule) and _remembers(rule, *first):
        _refuse_memory(rule, first[0])
    if is_users(rule) and any(isinstance(value, Iterator) for value in reachable(rule)):
        _check_iterators(rule, sample)
    if legal is not None and is_users(legal):
        trials = Trials(legal, lambda grammar: truth_value(legal(grammar)), parameters, range(len(settings)))
        trials.require_varying_tests(list(parameters), any_text=False)
    if is_users(rule):
        trials = Trials(rule, lambda grammar: _listed(rule(grammar), grammar), parameters, kept)
        trials.require_varying_tests(idle_parameters(parameters, kept, answers), any_text=True)


def _digest(language: tuple[list[str], list[float]]) -> int:
    """A hash of some forms and their weights, whatever their order."""
    return hash(frozenset(zip_longest(*language)))


def _refuse_memory(rule: object, grammar: Grammar) -> NoReturn:
    with running(rule):
        raise InputError(
            f"it gave other forms for {show(grammar)} when it was called again, so one grammar's forms "
            "depend on another's. Keep nothing between calls, and copy a shared list or set to change it."
        )


def _check_iterators(rule: Callable[[Grammar], Language], sample: list[_Answer]) -> None:
    """Refuse a rule that now gives a grammar fewer forms each time, as it will if it used up an iterator."""
    for grammar, _, size in sample:
        again = partial(_size, rule, grammar)
        try:
            has_shrunk = all(again() < size for _ in range(16)) and not draws(rule, again)
        except Exception:  # it may take one item for each grammar, and have none left
            return
        if has_shrunk:
            with running(rule):
                raise InputError(
                    f"it gave fewer forms for {show(grammar)} when it was called again, so it may have "
                    "used up an iterator that other grammars need too. Put list(...) around that iterator."
                )


def _size(rule: Callable[[Grammar], Language], grammar: Grammar) -> int:
    """How many forms the rule gives a grammar."""
    return len(_listed(rule(dict(grammar)), grammar)[0])


def _remembers(rule: Callable[[Grammar], Language], grammar: Grammar, forms: list[str]) -> bool:
    """Whether the rule, which gave these forms for the grammar, has been changed by its calls since.

    This finds what is kept out of a `Snapshot`'s reach, if it only grows.
    A space takes one call for each grammar, so a rule may draw its forms at random, or use up a list of
    languages. Such a rule fails or soon loses a form when it is called on and on, and one that remembers
    does neither.
    """

    def again() -> Counter[str]:
        return Counter(_listed(rule(dict(grammar)), grammar)[0])

    with suppress(Exception):
        if (later := again()) != Counter(forms) and not draws(rule, again):
            return all(
                one <= following for one, following in pairwise([later, *(again() for _ in range(16))])
            )
    return False


def _is_legal(legal: Callable[[Grammar], bool], grammar: Grammar) -> bool:
    with running(legal):
        return truth_value(legal(dict(grammar)))


def _listed(language: Language, grammar: Grammar) -> tuple[list[str], list[float]]:
    """What a rule gave, as forms and their weights, if any."""
    if isinstance(language, str) or not isinstance(language, Iterable):
        raise InputError(
            f"the rule gave {language!r} for {show(grammar)}. Yield each form, or return a list."
        )
    if hasattr(language, "columns"):  # a data frame would give its headings
        raise InputError(f"the rule gave a whole table for {show(grammar)}. Return only its column of forms.")
    items: list[Any] = list(language.items() if isinstance(language, Mapping) else yielded(language))
    if set(map(type, items)) <= {str, np.str_}:
        return items, []
    if all(isinstance(item, str) for item in items):  # such as the members of a StrEnum
        return list(map(str.__str__, items)), []
    for item in sorted(items, key=lambda item: isinstance(item, str)):  # a string is the last to be blamed
        paired = isinstance(item, tuple) and len(item) == 2
        if not (paired and isinstance(item[0], str) and isinstance(item[1], SupportsFloat)):
            raise InputError(
                f"the rule gave {item!r} for {show(grammar)}. Give every form as a string of tokens, "
                "or every form as a (string, weight) pair."
            )
    return [str.__str__(text) for text, _ in items], [float(weight) for _, weight in items]
