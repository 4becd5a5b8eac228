"""Every parse of a form, and the parameter values that they force."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from os import PathLike, fspath
from pathlib import Path

from learnability.spaces.arguments import command
from learnability.spaces.catalog import SpaceLike, load_space
from learnability.spaces.cubes import singles
from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files.guard import guarding
from learnability.spaces.grammars import Grammar, Values, read_values, show, tidy
from learnability.spaces.supergrammars import Parse, Superparser, read_supergrammar, superparser_of
from learnability.verify.core.results import HIDDEN, Result
from learnability.verify.core.tables import Part, Table, Value
from learnability.verify.core.text import Verbatim, count, folded
from learnability.verify.core.truncation import and_more

MAX_DRAWN_STEPS = 120  # rules and words; a larger tree is shown in brackets


@dataclass(frozen=True)
class Tree:
    """One parse of the form, as it is reported."""

    values: dict[str, list[str]]  # those that it uses; two for one parameter only if it is inconsistent
    brackets: str
    parse: Parse = field(metadata=HIDDEN, repr=False)

    @property
    def uses(self) -> Grammar:
        """The values that it uses, with two of one parameter written `a/b`."""
        return {parameter: "/".join(values) for parameter, values in self.values.items()}

    def __str__(self) -> str:
        return self.brackets if len(self.parse.steps) > MAX_DRAWN_STEPS else self.parse.drawing()


@dataclass(frozen=True)
class Parsing(Result):
    """The parses of one form."""

    form: str
    parses: int
    forced: Grammar  # the values that every parse uses; "a/b" if each is inconsistent and uses both
    ruled_out: dict[str, list[str]]  # the values of which every parse uses a rival
    trees: list[Tree]  # the first few
    has_parameters: bool = field(default=True, metadata=HIDDEN, repr=False)  # a plain grammar has none

    @property
    def exit_code(self) -> int:
        """1 if there is no parse."""
        return int(not self.parses)

    def contents(self) -> Iterator[Part]:
        lines = [f"“{self.form}” has {count(self.parses, 'parse') if self.parses else 'no parse'}."]
        if self.parses and self.has_parameters:
            lines.append(f"Forced: {show(self.forced) or 'nothing'}")
        if others := {p: "/".join(values) for p, values in self.ruled_out.items() if p not in self.forced}:
            lines.append(f"Ruled out: {show(others)}")
        yield "\n".join(lines)
        for number, tree in enumerate(self.trees, 1):
            heading = f"Parse {number}"
            if self.has_parameters:
                heading += f" uses {show(tree.uses) or 'universal rules only'}"
            yield Verbatim(f"{folded(heading)}\n{tree}")
        if self.trees:
            yield from and_more(self.parses, len(self.trees), "; raise --trees to see them.")

    def appendices(self) -> Iterator[Table]:
        rows: list[list[Value]] = [[n, tree.uses, tree.brackets] for n, tree in enumerate(self.trees, 1)]
        yield Table("parses", ["parse", "uses", "tree"], rows, title="The parses that are drawn")


@guarding()
@command
def parse(
    space: SpaceLike,
    form: str,
    *,
    given: Values | None = None,
    inconsistent: bool = False,
    trees: int = 10,
    encoding: str | None = None,
    base: Path = Path(),
) -> Parsing:
    """Parse a form with a space's supergrammar, less the rules for rivals of the `given` values.

    All parses are counted, and the first `trees` are built.

    >>> found = parse("gibson-wexler", "V S")
    >>> found.parses, found.forced
    (1, {'spec': 'final', 'v2': 'no'})
    """
    parser, form = _superparser(space, inconsistent, encoding, base), tidy(form)
    coding, values = parser.coding, parser.coding.everything
    if not form or trees < 0:
        raise InputError("give a form of one or more words, and a number of trees that is not negative.")
    for word in form.split():
        if word not in parser.grammar.words:
            raise unknown_name("word", word, parser.grammar.words)
    if given and not coding.parameters:
        raise InputError("this grammar has no parameters. Leave out --given.")
    for parameter, value in read_values(coding.parameters, given or {}).items():
        for rival in coding.parameters[parameter]:
            if rival != value:
                values &= ~coding.bit[parameter, rival]

    counts = parser.parse_counts(form)
    total, left_open = parser.diagram.summary(counts, values)
    if not total:
        return Parsing(form, 0, {}, {}, [], bool(coding.parameters))
    needed = 0  # the values without which no parse is left
    for one in singles(values):
        parses_without, _ = parser.diagram.summary(counts, values & ~one)
        if not parses_without:
            needed |= one
    forced = {parameter: "/".join(used) for parameter, used in coding.named(needed).items() if used}
    ruled_out = {parameter: lost for parameter, lost in coding.named(values & ~left_open).items() if lost}
    first = islice(parser.parses(form, values), min(trees, total, sys.maxsize))
    built = [_tree(parser, found) for found in first]
    return Parsing(form, total, forced, ruled_out, built, bool(coding.parameters))


def _superparser(space: SpaceLike, inconsistent: bool, encoding: str | None, base: Path) -> Superparser:
    """The parser for a space. A file's grammars are not listed, so it may be recursive or of any size."""
    if isinstance(space, str | PathLike) and fspath(space).lower().endswith((".fcfg", ".cfg")):
        return Superparser(read_supergrammar(base / space, encoding), inconsistent=inconsistent)
    return superparser_of(load_space(space, base=base, encoding=encoding), inconsistent=inconsistent)


def _tree(parser: Superparser, found: Parse) -> Tree:
    """A parse with the values that it uses, in the order of the parameters."""
    used = parser.coding.named(sum(parser.coding.bit[value] for value in found.values))
    return Tree({parameter: values for parameter, values in used.items() if values}, found.brackets, found)
