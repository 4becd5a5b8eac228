"""Every parse of a form, and the parameter values that they force."""

from dataclasses import dataclass, field
from itertools import islice
from os import PathLike, fspath
from pathlib import Path

from learnability.spaces.catalog import SpaceLike, load_space
from learnability.spaces.cubes import singles
from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files.guard import guarding
from learnability.spaces.grammars import Grammar, Values, read_values, show, tidy
from learnability.spaces.supergrammars import Parse, Superparser, read_supergrammar, superparser_of
from learnability.verify.core.results import HIDDEN, Result, count
from learnability.verify.core.truncation import and_more

DRAWN = 120  # the most rules and words in a tree that is drawn; a larger one is shown in brackets


@dataclass(frozen=True)
class Tree:
    """One parse."""

    values: dict[str, list[str]]  # those that it uses; two for one parameter only if it is inconsistent
    brackets: str
    parse: Parse = field(metadata=HIDDEN, repr=False)

    def __str__(self) -> str:
        return self.brackets if len(self.parse.steps) > DRAWN else self.parse.drawing()


@dataclass(frozen=True)
class Parsing(Result):
    """The parses of one form."""

    form: str
    parses: int
    forced: Grammar  # the values that every parse uses; "a/b" if each is inconsistent and uses both
    ruled_out: dict[str, list[str]]  # the values of which every parse uses a rival
    trees: list[Tree]  # the first few

    @property
    def exit_code(self) -> int:
        """1 if there is no parse."""
        return int(not self.parses)

    def __str__(self) -> str:
        lines = [f"“{self.form}” has {count(self.parses, 'parse') if self.parses else 'no parse'}."]
        if self.parses:
            lines.append(f"Forced: {show(self.forced) or 'nothing'}")
        if others := {p: "/".join(values) for p, values in self.ruled_out.items() if p not in self.forced}:
            lines.append(f"Ruled out: {show(others)}")
        for number, tree in enumerate(self.trees, 1):
            uses = show({parameter: "/".join(values) for parameter, values in tree.values.items()})
            lines += ["", f"Parse {number} uses {uses or 'universal rules only'}", str(tree)]
        if self.trees and self.parses > len(self.trees):
            lines += ["", *and_more(self.parses, len(self.trees), "; raise --trees to see them.")]
        return "\n".join(lines)


@guarding()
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
    for parameter, value in read_values(coding.parameters, given or {}).items():
        values &= ~sum(
            coding.bit[parameter, rival] for rival in coding.parameters[parameter] if rival != value
        )
    counts = parser.parse_counts(form)
    total, kept = parser.diagram.summary(counts, values)
    needed = sum(v for v in singles(values) if total and not parser.diagram.summary(counts, values & ~v)[0])
    forced = {parameter: "/".join(used) for parameter, used in coding.named(needed).items() if used}
    ruled_out = {p: lost for p, lost in coding.named(values & ~kept).items() if lost and total}
    built = [_tree(parser, found) for found in islice(parser.parses(form, values), min(trees, total, 2**62))]
    return Parsing(form, total, forced, ruled_out, built)


def _superparser(space: SpaceLike, inconsistent: bool, encoding: str | None, base: Path) -> Superparser:
    """A supergrammar file is not listed first, so it may be recursive or have any number of grammars."""
    if isinstance(space, str | PathLike) and fspath(space).endswith(".fcfg"):
        return Superparser(read_supergrammar(base / space, encoding), inconsistent=inconsistent)
    return superparser_of(load_space(space, base=base, encoding=encoding), inconsistent=inconsistent)


def _tree(parser: Superparser, found: Parse) -> Tree:
    used = parser.coding.named(sum(parser.coding.bit[value] for value in found.values))
    return Tree({parameter: values for parameter, values in used.items() if values}, found.brackets, found)
