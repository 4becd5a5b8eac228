"""Patterns as deterministic automata, and the spaces whose languages are given by patterns."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from learnability.spaces.bits import Indices
from learnability.spaces.building import every_setting
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Grammar, Parameters, tidy
from learnability.spaces.limits import LIMITS
from learnability.spaces.patterns import ACCEPT, Pattern, parse
from learnability.spaces.regular.automata import Automata, Numbering, determinize
from learnability.spaces.regular.space import from_automata
from learnability.spaces.rules import languages
from learnability.spaces.space import Space, phrases

Place: TypeAlias = tuple[int, int]  # the number of a pattern, and a state of its nondeterministic automaton
ANYTHING = parse(".*")


def each_of(patterns: Sequence[Pattern], tokens: Sequence[str]) -> Automata:
    """A minimal automaton for each pattern, over these tokens."""
    starts = [[(number, state) for state in p.automaton.start] for number, p in enumerate(patterns)]
    found = determinize(
        len(tokens), starts, _moves(patterns, tokens), lambda places: any(s == ACCEPT for _, s in places)
    )
    return found.minimized()


def outcomes_of(patterns: Sequence[Pattern], tokens: Sequence[str]) -> Automata:
    """One automaton that accepts every word, with an output for each set of patterns that a word matches."""
    patterns, outcomes = [ANYTHING, *patterns], Numbering[frozenset[int]]([frozenset()])
    start = [(number, state) for number, p in enumerate(patterns) for state in p.automaton.start]

    def output(places: list[Place]) -> int:
        return outcomes[frozenset(number for number, state in places if state == ACCEPT)]

    return determinize(len(tokens), [start], _moves(patterns, tokens), output).minimized()


def _moves(
    patterns: Sequence[Pattern], tokens: Sequence[str]
) -> Callable[[Place], Iterator[tuple[int, Place]]]:
    """The moves of the patterns' nondeterministic automata, with each token as its place in `tokens`."""
    letter_of = {token: letter for letter, token in enumerate(tokens)}

    def moves(place: Place) -> Iterator[tuple[int, Place]]:
        number, state = place
        automaton = patterns[number].automaton
        if reads := automaton.reads[state]:
            read = [t for t in (tokens if reads.negated else reads.tokens) if t in reads and t in letter_of]
            following = automaton.closure([automaton.moves[state][0]])
            yield from ((letter_of[token], (number, to)) for token in read for to in following)

    return moves


def from_patterns(
    parameters: Parameters,
    rule: Callable[[Grammar], Iterable[str]],
    *,
    legal: Callable[[Grammar], bool] | None = None,
    tokens: Collection[str] | None = None,
    name: str = "space",
    scope: str | Sequence[str] = (),
) -> Space:
    """The space in which each legal grammar generates every form that matches a pattern of `rule(grammar)`.

    `.` and `!` range over `tokens`, which are by default those that the patterns name.

    >>> space = from_patterns({"adjectives": ["before", "after"]},
    ...                       lambda g: ["A* N" if g["adjectives"] == "before" else "N A*"])
    >>> space.forms, space.parsers("N A A A").tolist()
    (('N', 'A N', 'N A'), [False, True])
    """
    if tokens is not None:
        if isinstance(tokens, str) or not all(isinstance(t, str) and len(t.split()) == 1 for t in tokens):
            raise InputError("`tokens` must be a list of tokens, each without a space, like ['A', 'N'].")
        tokens = set(map(tidy, tokens))
    texts, settings, choices = Numbering[str](), [], []
    for setting, (given, weights) in languages(parameters, every_setting(parameters), rule, legal):
        if weights:
            raise InputError("a pattern takes no weight. Give each as a string alone.")
        settings.append(setting)
        choices.append([texts[text] for text in given])
    patterns = [parse(text, tokens) for text in texts]
    return from_choices(
        parameters, np.array(settings), patterns, choices, tokens, name=name, scope=phrases(scope)
    )


def from_choices(
    parameters: Parameters,
    settings: Indices,
    patterns: Sequence[Pattern],
    choices: Sequence[Sequence[int]],
    tokens: Collection[str] | None = None,
    **details: Any,
) -> Space:
    """The space in which grammar `settings[g]` has the forms that match a pattern numbered in `choices[g]`.

    It is an ordinary listed space if it has few enough forms. `details` are those of `from_automata`.
    """
    alphabet = sorted({token for p in patterns for token in p.tokens} if tokens is None else tokens)
    if not alphabet:
        raise InputError(
            "the patterns name no token, so they match no form. Name the tokens in some pattern."
        )
    each = each_of(patterns, alphabet)
    starts = (each.starts[list(numbers)].tolist() for numbers in choices)
    unions = determinize(len(alphabet), starts, each.moves, lambda states: bool(each.output[states].any()))
    space = from_automata(parameters, settings, alphabet, unions, **details)
    forms = space.count_forms(np.ones(len(space.classes), np.bool_))
    if forms is None or forms > LIMITS["forms"] or forms * len(space) > LIMITS["grammars × forms"]:
        return space
    return replace(space.up_to(len(space.classifier.next)), scope=space.scope[:-1])
