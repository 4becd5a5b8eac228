"""Checks that the categories of a supergrammar hang together, from its start category down."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.supergrammars.rules import Rule

USUAL_START = "S"


def check_categories(rules: Sequence[Rule], start: Rule, path: Path, *, assumed: bool) -> None:
    """Refuse a category without a rule, and a start that leaves out rules which matter.

    `assumed` says that the file names no start. An unused category may be misspelt, so it gets a note.
    """
    defined = {rule.left.name: rule.line for rule in reversed(rules)}  # the first line of each
    used = {name: rule.line for rule in [start, *reversed(rules)] for name in daughters_of(rule)}
    if undefined := used.keys() - defined:
        name = min(undefined, key=lambda name: (used[name], name))
        problem = unknown_name("category", name, sorted(defined)).message
        raise InputError(f"{problem} If it is a word, put it in quotes.", path, used[name])
    if doubt := _doubt_about_start(rules, start.right[0].name, assumed):
        raise InputError(doubt, path, start.line)
    for name in sorted(defined.keys() - used):
        logging.getLogger("learnability").warning(
            "%s, line %d: no rule uses %s, so its rules play no part.", path.name, defined[name], name
        )


def _doubt_about_start(rules: Sequence[Rule], start: str, assumed: bool) -> str | None:
    """The reason, if there is one, to think that the author meant another start category."""
    mothers = defaultdict(set)
    for rule in rules:
        for name in daughters_of(rule):
            mothers[name].add(rule.left.name)
    below, above = categories_below(start, rules), _reachable(start, mothers)
    labelled = [rule for rule in rules if rule.label]
    unreached = [rule for rule in labelled if rule.left.name not in below]
    none_reached = bool(labelled) and len(unreached) == len(labelled)
    if not assumed:
        if none_reached:
            return f"no labelled rule can be reached from the start, {start}. Name another start category."
        return None

    outer = [rule.left.name for rule in rules if rule.left.name in above - below]
    if none_reached:
        reason = "no labelled rule can be reached from it"
    elif unreached:
        reason = f"the labelled rule on line {unreached[0].line} cannot be reached from it"
    elif outer:
        reason = f"it is only a part of {outer[0]}"
    elif start != USUAL_START and USUAL_START in {rule.left.name for rule in rules} - (below - above):
        reason = f"there is also a category {USUAL_START}"
    else:
        return None
    return (
        f"the file names no start, so it would be {start}, the category of the first rule. But {reason}. "
        f"Name the start in a line such as: % start {USUAL_START}"
    )


def categories_below(start: str, rules: Sequence[Rule]) -> set[str]:
    """The categories that the rules lead to from one, whatever their features, and that one itself."""
    daughters = defaultdict(set)
    for rule in rules:
        daughters[rule.left.name].update(daughters_of(rule))
    return _reachable(start, daughters)


def daughters_of(rule: Rule) -> list[str]:
    """The names of the categories on a rule's right side."""
    return [symbol.name for symbol in rule.right if not symbol.is_word]


def _reachable(first: str, successors: dict[str, set[str]]) -> set[str]:
    """The categories that some steps, or none, lead to from the first."""
    found, stack = {first}, [first]
    while stack:
        new = successors.get(stack.pop(), set()) - found
        found |= new
        stack += new
    return found
