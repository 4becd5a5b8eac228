"""The space that a supergrammar generates: the chart is run on forms whose words are left open."""

import logging
from pathlib import Path
from typing import TypeAlias

import numpy as np

from learnability.spaces.building import every_setting
from learnability.spaces.cubes import Cubes, GrammarSet
from learnability.spaces.errors import InputError, LimitError, listed
from learnability.spaces.files.text import notice
from learnability.spaces.limits import within
from learnability.spaces.space import Space
from learnability.spaces.supergrammars.chart import Chart, CycleError, Forest
from learnability.spaces.supergrammars.notation import EXAMPLE, read_supergrammar
from learnability.spaces.supergrammars.rules import Rule, Supergrammar
from learnability.spaces.supergrammars.useless_rules import check_usage

Phrases: TypeAlias = dict[str, GrammarSet]  # the grammars that derive each phrase; a space follows each word


def read_space(path: Path, encoding: str | None = None, *, length: int | None = None) -> Space:
    """The space of a supergrammar file. A recursive one needs `length`, the most words in a form."""
    grammar = read_supergrammar(path, encoding)
    space = space_of(grammar, encoding, length=length)
    parameters = [f"{name} ({listed(values)})" for name, values in grammar.parameters.items()]
    reading = (
        f"read {len(space):,} {'grammar' if len(space) == 1 else 'grammars'} of {listed(parameters, 30)}."
    )
    if bare := [f"{name}={value}" for name, value in grammar.values_without_rules()]:
        reading += f" Values with no rule of their own: {listed(bare, 30)}."
    notice(reading, path, logging.INFO)
    return space


def space_of(
    grammar: Supergrammar, encoding: str | None = None, *, length: int | None = None, useless: bool = False
) -> Space:
    """The space of a supergrammar, which may have rules that are in no parse only if `useless`."""
    path = grammar.path
    try:
        if not grammar.parameters:
            raise InputError(
                f"no rule expresses a parameter value, so only `parse` can use this file. In a .fcfg file, "
                f"label the rules that do, as in {EXAMPLE}."
            )
        if length is not None and length < 1:
            raise InputError("the length must be at least 1.")
        limit = longest_form(grammar) if length is None else length
        within("words in a parsed form", limit, "Give a smaller length.")
        cubes = Cubes(grammar.parameters, every_setting(grammar.parameters))
        forms = generated_forms(grammar, cubes, limit)
        if not useless:
            check_usage(grammar, cubes, may_recurse=length is not None)
        if not forms:
            raise InputError("no form comes from the start category. Check its rules, or raise the length.")
        width = -(-len(cubes.settings) // 64)
        packed = b"".join(grammars.to_bytes(8 * width, "little") for grammars in forms.values())
        name, scope = path.name, []
        if length is not None:
            name += f":length={length}"
            scope.append("forms of at most 1 word" if length == 1 else f"forms of at most {length} words")
        return Space.from_members(
            grammar.parameters,
            cubes.settings,
            list(forms),
            np.frombuffer(packed, np.uint64).reshape(-1, width),
            name=name,
            scope=tuple(scope),
            supergrammar=path.resolve(),
            encoding=encoding,
        )
    except InputError as error:
        raise error.at(path) from None


def longest_form(grammar: Supergrammar) -> int:
    """The most words that any derivation has."""
    remedy = f"Limit the length of forms, as in {grammar.path.name}:length=6."
    chart = Chart(grammar)
    known: dict[Forest, int] = {}
    try:
        lengths = [
            chart.fold(root, known, _words, lambda ways: max(map(sum, ways))) for root in chart.unbounded()
        ]
    except CycleError as error:
        raise InputError(f"this rule is recursive. {remedy}", error.file, error.line) from None
    except LimitError as error:
        problem = "this rule builds too many categories, and may be recursive."
        raise LimitError(f"{problem} {remedy}", error.file, error.line) from None
    return max(lengths, default=0)


def _words(leaf: Rule | str) -> int:
    """The number of words that a leaf adds to a phrase."""
    return int(isinstance(leaf, str) and leaf != "")


def generated_forms(grammar: Supergrammar, cubes: Cubes, limit: int) -> Phrases:
    """Each form of at most `limit` words, with the grammars that derive it."""

    def leaf(leaf: Rule | str) -> Phrases:
        if isinstance(leaf, str):
            return {f"{leaf} " if leaf else "": cubes.legal}
        return {"": cubes.having[cubes.bit[leaf.label]] if leaf.label else cubes.legal}

    def join(ways: list[tuple[Phrases, Phrases]]) -> Phrases:
        phrases: Phrases = {}
        for heads, tails in ways:
            for head, first in heads.items():
                for tail, second in tails.items():
                    if grammars := first & second:
                        phrases[head + tail] = phrases.get(head + tail, 0) | grammars
                within("forms", len(phrases), "Give a smaller length.")
                within("grammars × forms", len(phrases) * len(cubes.settings), "Give a smaller length.")
        return phrases

    chart, known = Chart(grammar), dict[Forest, Phrases]()
    roots = [root for length in range(limit + 1) for root in chart.forests((None,) * length)]
    first, last = 1, 1 << (len(cubes.settings) - 1)  # two grammars, each as a set
    for one in {first, last}:
        within("forms", _forms_lower_bound(chart, roots, cubes, one), "Give a smaller length.")
    forms = join([(leaf(""), chart.fold(root, known, leaf, join)) for root in roots])
    return {form.rstrip(): grammars for form, grammars in forms.items()}


def _forms_lower_bound(chart: Chart, roots: list[Forest], cubes: Cubes, grammar: GrammarSet) -> int:
    """A quick lower bound on the forms of one grammar, so that too many are refused before any is built.

    A forest's value counts its phrases by their first word. All have one length, so two are distinct if their
    first words differ, or if one way builds them from different parts.
    """

    def leaf(leaf: Rule | str) -> dict[str, int]:
        if isinstance(leaf, str):
            return {leaf: 1}
        allowed = leaf.label is None or cubes.having[cubes.bit[leaf.label]] & grammar
        return {"": 1} if allowed else {}

    def join(ways: list[tuple[dict[str, int], dict[str, int]]]) -> dict[str, int]:
        counts: dict[str, int] = {}
        for heads, tails in ways:
            if not tails:
                continue
            firsts, times = (tails, 1) if "" in heads else (heads, sum(tails.values()))
            for word, count in firsts.items():
                counts[word] = max(counts.get(word, 0), count * times)
        return counts

    known: dict[Forest, dict[str, int]] = {}
    return sum(sum(chart.fold(root, known, leaf, join).values()) for root in roots)
