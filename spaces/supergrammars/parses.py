"""The superparser: every parse of a form, with the parameter values that each one uses (section 6.1)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from learnability.spaces.cubes import Coding, ValueSet
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Parameters
from learnability.spaces.space import Space
from learnability.spaces.supergrammars.chart import Chart, Forest
from learnability.spaces.supergrammars.notation import read_supergrammar
from learnability.spaces.supergrammars.parse_counts import NONE, ParseCountDiagram, ParseCounts
from learnability.spaces.supergrammars.rules import Rule, Supergrammar

ALL_VALUES: ValueSet = -1  # every bit is set
MAX_KEPT_CELLS = 20_000  # of the chart, from one form to the next


@dataclass(frozen=True)
class Parse:
    """One parse tree, as its rules and words in preorder."""

    steps: tuple[Rule | str, ...]

    @property
    def values(self) -> set[tuple[str, str]]:
        """The parameter values that it uses."""
        return {step.label for step in self.steps if isinstance(step, Rule) and step.label}

    @property
    def brackets(self) -> str:
        """The tree on one line."""
        return str(self._built(lambda name, children: f"({' '.join([name, *children])})", "[{}={}]"))

    def tree(self) -> Any:
        """The `nltk.Tree`."""
        from nltk import Tree

        return self._built(Tree, "\n{}={}")

    def drawing(self) -> str:
        """The tree in lines of text, with ∅ under each empty category."""
        from nltk.tree import Tree, TreePrettyPrinter

        tree = self._built(lambda name, children: Tree(name, children or ["∅"]), "\n{}={}")
        text = TreePrettyPrinter(tree).text(unicodelines=True, maxwidth=None)
        return "\n".join(map(str.rstrip, text.splitlines()))

    def _built(self, branch: Callable[[str, list[Any]], Any], label: str) -> Any:
        """Build the tree from the bottom up, with `branch` for each node and `label` to format a label."""
        stack: list[Any] = []
        for step in reversed(self.steps):
            if isinstance(step, Rule):
                name = step.left.name + (label.format(*step.label) if step.label else "")
                stack.append(branch(name, [stack.pop() for _ in step.right]))
            else:
                stack.append(step)
        return stack.pop()


class Superparser:
    """Parses with all of a supergrammar's rules at once.

    A parse may use two values of one parameter only if `inconsistent`. `parameters` sets another order
    for the parameters and values.
    """

    def __init__(
        self, grammar: Supergrammar, *, inconsistent: bool = False, parameters: Parameters | None = None
    ) -> None:
        self.grammar, self.chart = grammar, Chart(grammar)
        self.coding = Coding(parameters or grammar.parameters)
        self.diagram = ParseCountDiagram(self.coding, inconsistent)
        self._known: dict[Forest, ParseCounts] = {}

    def parse_counts(self, form: str) -> ParseCounts:
        """All parses of a form, as a node of `diagram`."""
        if len(self.chart.cells) > MAX_KEPT_CELLS:
            self.chart.cells, self._known = {}, {}
        self.diagram.trim_memos()
        total = NONE
        for root in self.chart.forests(tuple(form.split())):
            total = self.diagram.plus(total, self.chart.fold(root, self._known, self._leaf, self._join))
        return total

    def count(self, form: str) -> int:
        """The number of parses of a form."""
        return self.diagram.summary(self.parse_counts(form), self.coding.everything)[0]

    def parses(self, form: str, values: ValueSet = ALL_VALUES) -> Iterator[Parse]:
        """The parses that use only these values. The first few come fast, however many follow."""
        for used, _ in self.diagram.combinations(self.diagram.only(self.parse_counts(form), values)):
            for root in self.chart.forests(tuple(form.split())):
                for steps in self._derivations(root, used):
                    parse = Parse(steps[1:])  # less the start rule
                    if sum(self.coding.bit[value] for value in parse.values) == used:
                        yield parse

    def _value(self, leaf: Rule | str) -> ValueSet:
        """The value that a leaf expresses, or the empty set."""
        return self.coding.bit[leaf.label] if isinstance(leaf, Rule) and leaf.label else 0

    def _leaf(self, leaf: Rule | str) -> ParseCounts:
        return self.diagram.using(self._value(leaf))

    def _join(self, ways: list[tuple[ParseCounts, ParseCounts]]) -> ParseCounts:
        total = NONE
        for before, after in ways:
            total = self.diagram.plus(total, self.diagram.times(before, after))
        return total

    def _derivations(self, root: Forest, values: ValueSet) -> Iterator[tuple[Rule | str, ...]]:
        """The derivations in a forest that use only these values. No dead end is ever followed."""
        possible: dict[Forest, bool] = {}
        self.chart.fold(root, possible, partial(self._allowed, values), lambda ways: any(map(all, ways)))
        if not possible[root]:
            return
        stack: list[tuple[tuple[Rule | str, ...], tuple[Forest, ...]]] = [((), (root,))]
        while stack:
            done, to_do = stack.pop()
            if not to_do:
                yield done
            elif (leaf := to_do[0].leaf) is not None:
                stack.append(((*done, leaf) if leaf else done, to_do[1:]))
            else:
                ways = [way for way in to_do[0].ways if possible[way[0]] and possible[way[1]]]
                stack += [(done, way + to_do[1:]) for way in ways]

    def _allowed(self, values: ValueSet, leaf: Rule | str) -> bool:
        return not self._value(leaf) & ~values


def superparser_of(space: Space, *, inconsistent: bool = False) -> Superparser:
    """The superparser for a space's forms, with the parameters in the space's order."""
    if space.supergrammar is None:
        raise InputError(
            f"{space.name} has no supergrammar. Use gibson-wexler, six-parameter or a .fcfg file."
        )
    grammar = read_supergrammar(space.supergrammar, space.encoding)
    for rule in grammar.rules:
        if rule.label and rule.label[1] not in space.parameters.get(rule.label[0], ()):
            problem = f"no grammar of {space.name} has {'='.join(rule.label)}. Correct the label."
            raise InputError(problem, grammar.path, rule.line)
    return Superparser(grammar, inconsistent=inconsistent, parameters=space.parameters)
