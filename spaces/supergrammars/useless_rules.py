"""Finding the useless rules of a supergrammar: those that no grammar uses in a parse of any length.

Such a rule is most often misspelt, and the space would then silently lack its forms. The rules that are used
are read off the chart's forests by an inside pass and an outside pass, whose values are sets of grammars.
"""

import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from learnability.spaces.cubes import Cubes, GrammarSet
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.files.doubts.words import similar_pairs
from learnability.spaces.supergrammars.categories import categories_below, daughters_of
from learnability.spaces.supergrammars.chart import Chart, Forest
from learnability.spaces.supergrammars.features import Graph, canonical
from learnability.spaces.supergrammars.rules import Rule, Supergrammar

MAX_UNIFICATIONS = 100_000  # for forms of every length, where only short ones are wanted


class Usage(NamedTuple):
    """Some of a supergrammar's rules, by number."""

    built: set[int]  # those whose whole right side some grammar derives
    used: set[int]  # those that are also in one of that grammar's parses


def check_usage(grammar: Supergrammar, cubes: Cubes, *, may_recurse: bool) -> None:
    """Refuse a useless rule, unless it is spare: an unlabelled one for words or for an unused category.

    A rule that is only in inconsistent parses passes too, since a learner may use those. But it does not if
    that is so of every rule with its label.
    """

    def having(rule: Rule) -> GrammarSet:
        if rule.label is None:
            return cubes.legal
        return cubes.having[cubes.bit[rule.label]]

    try:
        chart = Chart(_restricted(grammar), MAX_UNIFICATIONS) if may_recurse else Chart(grammar)
        forests = chart.every_forest()
    except LimitError:  # the forms may be within the limits only because their length is
        chart = Chart(_without_features(grammar))
        forests = chart.every_forest()
    roots = [forest for forest in forests if chart.items[forest.item].symbol == grammar.start.left]
    built, used = usage(chart, roots, forests, having)
    unused = [number for number in range(len(grammar.rules)) if number not in used]
    if unused:
        labels = {None, *(chart.rules[number].label for number in used)}
        any_parse = usage(chart, roots, roots, lambda rule: 1).used
        inconsistent = {n for n in unused if n in any_parse and grammar.rules[n].label in labels}
        _refuse_unless_spare(grammar, [number for number in unused if number not in inconsistent], built)
        below = categories_below(grammar.start.right[0].name, grammar.rules)
        # An unused category has a note of its own.
        if lines := {grammar.rules[n].line for n in unused if grammar.rules[n].left.name in below}:
            logging.getLogger("learnability").warning(
                "%s: no grammar uses the rules on these lines, since features or labels clash: %s.",
                grammar.path.name,
                ", ".join(map(str, sorted(lines))),
            )


def _restricted(grammar: Supergrammar) -> Supergrammar:
    """The supergrammar less the variables within nested features, so that no feature grows without end.

    It has every parse that the supergrammar has, so a rule that is useless in it is useless in both.
    """

    def restricted(rule: Rule) -> Rule:
        roots, nodes = rule.graph.roots, list(rule.graph.nodes)
        for position, node in enumerate(nodes):
            if node and position not in roots:
                nodes[position] = tuple((f, term) for f, term in node if term < 0 or nodes[term] is not None)
        return replace(rule, graph=canonical(roots, nodes, {}))

    return replace(grammar, rules=tuple(map(restricted, grammar.rules)))


def _without_features(grammar: Supergrammar) -> Supergrammar:
    """The supergrammar with only the names of its categories, and its labels."""
    rules = (replace(rule, graph=Graph((0,) * len(rule.graph.roots), ((),))) for rule in grammar.rules)
    return replace(grammar, rules=tuple(rules))


def usage(
    chart: Chart, roots: list[Forest], forests: list[Forest], having: Callable[[Rule], GrammarSet]
) -> Usage:
    """The rules that are built within `forests`, and those that are used under `roots`."""
    inside = _inside(forests, having)
    outside: dict[Forest, GrammarSet] = defaultdict(int, {root: inside[root] for root in roots})
    agenda = dict.fromkeys(roots)
    while agenda:
        forest, _ = agenda.popitem()
        for before, after in forest.ways:
            grammars = outside[forest] & inside[before] & inside[after]
            for part in (before, after):
                if grammars & ~outside[part]:
                    outside[part] |= grammars
                    agenda[part] = None

    found = Usage(set(), set())
    for forest in list(inside):
        for before, after in forest.ways:
            if grammars := inside[before] & inside[after]:
                rules = chart.completed(forest, before, after)
                found.built.update(rules)
                if grammars & outside[forest]:
                    found.used.update(rules)
    return found


def _inside(forests: list[Forest], having: Callable[[Rule], GrammarSet]) -> dict[Forest, GrammarSet]:
    """The grammars that derive each of these forests and their parts. A forest may contain itself."""
    inside: dict[Forest, GrammarSet] = dict.fromkeys(forests, 0)
    mothers: dict[Forest, list[tuple[Forest, Forest]]] = defaultdict(list)  # each with the other part
    met = list(inside)
    for forest in met:  # the list grows as it is read
        for before, after in forest.ways:
            for part, other in ((before, after), (after, before)):
                mothers[part].append((forest, other))
                if part not in inside:
                    inside[part] = 0
                    met.append(part)

    agenda = dict.fromkeys(forest for forest in met if forest.leaf is not None)
    for forest in agenda:
        inside[forest] = having(forest.leaf) if isinstance(forest.leaf, Rule) else -1  # every grammar
    while agenda:
        part, _ = agenda.popitem()
        for mother, other in mothers[part]:
            if new := inside[part] & inside[other] & ~inside[mother]:
                inside[mother] |= new
                agenda[mother] = None
    return inside


def _refuse_unless_spare(grammar: Supergrammar, useless: list[int], built: set[int]) -> None:
    """Raise the error for the useless rule that is likeliest to be the cause, if any is not spare."""
    below = categories_below(grammar.start.right[0].name, grammar.rules)
    derived = {rule.left.name for number, rule in enumerate(grammar.rules) if number in built}
    faults: list[tuple[int, int, str]] = []  # each with its rank and its line
    for number in useless:
        rule = grammar.rules[number]
        name, daughters = rule.left.name, daughters_of(rule)
        if name not in below:
            meant = [other for other in sorted(below) if any(similar_pairs([name, other]))]
            if meant:
                faults.append((0, rule.line, f"the start does not lead to {name}. Did you mean {meant[0]}?"))
            elif rule.label:
                faults.append((2, rule.line, f"the start does not lead to {name}."))
        elif number not in built:
            reason = "nothing fits its right side, since features or labels clash."
            faults.append((1 if derived.issuperset(daughters) else 4, rule.line, reason))
        elif rule.label or daughters or not rule.right:
            faults.append((3, rule.line, f"its features or labels clash with those of every use of {name}."))
    if faults:
        _, line, reason = min(faults)
        problem = (
            f"no grammar can use this rule: {reason} Correct the spelling, or put # before a spare rule."
        )
        raise InputError(problem, grammar.path, line)
