"""The types of a supergrammar and of its rules."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from learnability.spaces.supergrammars.features import Graph


class Symbol(NamedTuple):
    """The name of a category, or a word."""

    name: str
    is_word: bool = False


@dataclass(frozen=True)
class Rule:
    """A phrase-structure rule with features. It is universal if it has no label."""

    left: Symbol
    right: tuple[Symbol, ...]
    graph: Graph  # a root for the left side, then one for each symbol on the right
    label: tuple[str, str] | None  # the parameter and value that the rule expresses
    line: int


@dataclass(frozen=True)
class Supergrammar:
    """The rules of every grammar in a space. A grammar has the universal ones and those of its values."""

    parameters: dict[str, tuple[str, ...]]
    rules: tuple[Rule, ...]
    start: Rule  # rewrites a nameless category, which stands for a whole form, as the start category
    path: Path

    @cached_property
    def words(self) -> list[str]:
        """The tokens that forms are made of."""
        return sorted({symbol.name for rule in self.rules for symbol in rule.right if symbol.is_word})

    def values_without_rules(self) -> list[tuple[str, str]]:
        """The declared values that are in no rule's label, each with its parameter."""
        labels = {rule.label for rule in self.rules}
        declared = ((name, value) for name, values in self.parameters.items() for value in values)
        return [pair for pair in declared if pair not in labels]
