"""The `describe` command: a space's sizes, equivalent grammars, subset languages and triggers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from inspect import getdoc
from itertools import islice
from math import prod
from typing import Any, overload

import numpy as np

from learnability.spaces import bits, relations
from learnability.spaces.arguments import command
from learnability.spaces.bits import Mask
from learnability.spaces.catalog import BUILT_IN, SpaceLike, built_in, defaults, load_space, open_space
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.grammars import Grammar, label, show
from learnability.spaces.patterns import parse, tokens_of
from learnability.spaces.regular.refinement import matching_forms
from learnability.spaces.regular.space import RegularSpace
from learnability.spaces.space import Space
from learnability.verify.core.figures import Bars, Plot
from learnability.verify.core.results import HIDDEN, Result
from learnability.verify.core.tables import Part, Table, Value
from learnability.verify.core.text import WIDTH, count

MAX_SHOWN = 8  # items of each list, without --all
ENDLESS = "infinitely many"


@dataclass(frozen=True)
class Catalog(Result):
    """The built-in spaces: each one's name, options and summary."""

    spaces: list[dict[str, Any]]

    def contents(self) -> Iterator[Part]:
        yield f"There are {count(len(self.spaces), 'built-in space')}."
        rows = [(s["name"], show(s["options"]), s["summary"]) for s in self.spaces]
        yield Table("spaces", ["space", "options", "what it is"], rows, shown=None)


@dataclass(frozen=True)
class Forms:
    """The forms that are evidence for a grammar or a value: their number, and the shortest of them."""

    about: Grammar
    count: int | None  # None if they are infinitely many
    forms: list[str]
    grammars: int  # how many grammars generate one of them

    def __str__(self) -> str:
        quoted = [f"“{form}”" for form in self.forms]
        if self.count is None or self.count > len(self.forms):
            quoted.append("…")
        return ", ".join(quoted)


@dataclass(frozen=True)
class Match:
    """The forms that a pattern matches, and the grammars that generate one of them."""

    pattern: str
    forms: list[str]  # in a space that is not listed in full, the shortest of each class
    grammars: list[Grammar]
    implies: Grammar  # the values that all of those grammars have
    count: int | None  # of all the forms that it matches; None if they are infinitely many


@dataclass(frozen=True)
class Description(Result):
    """What a space contains.

    The counts are complete. They are None if the space is too large to list, and so is a count of
    infinitely many forms. The lists may be cut short.
    """

    name: str
    scope: str
    parameters: dict[str, tuple[str, ...]]
    grammars: int | None = None
    languages: int | None = None
    forms: int | None = None
    proper_subset_pairs: int | None = None
    classes: int | None = None
    unique_forms: int | None = None  # forms that just one language has
    settled_length: int | None = None  # in a space that is not listed in full: longer forms add no class
    equivalents: list[list[Grammar]] = field(default_factory=list)
    subsets: list[tuple[Grammar, Grammar]] = field(default_factory=list)
    unique: list[Forms] = field(default_factory=list)
    triggers: list[Forms] = field(default_factory=list)
    match: Match | None = None
    shown: int | None = field(default=MAX_SHOWN, metadata=HIDDEN)
    space: Space | None = field(default=None, metadata=HIDDEN, compare=False)

    def contents(self) -> Iterator[Part]:
        values = [f"{parameter}: {', '.join(values)}" for parameter, values in self.parameters.items()]
        combinations = prod(map(len, self.parameters.values()))
        if self.grammars is None:
            yield f"{self.name}: {combinations:,} combinations, too large to list."
            yield self._section("Parameters", values, self.shown)
            return
        head = (
            f"{self.name}: {count(self.grammars, 'grammar')}, {count(self.languages or 0, 'language')}, "
            f"{_forms(self.forms)} in {count(self.classes or 0, 'class', 'classes')}."
        )
        if self.grammars < combinations:
            head += f"\n{self.grammars:,} of {combinations:,} combinations are legal."
        if self.scope:
            head += f"\nScope: {self.scope}."
        if self.settled_length:
            head += f"\nFrom length {self.settled_length} on nothing changes: longer forms add no class."
        yield head
        yield from self._matched(self.match) if self.match else self._structure(values)

    @property
    def headline(self) -> str:
        return super().headline.replace(f"{self.name}: ", f"{self.name} has ", 1)

    def appendices(self) -> Iterator[Table]:
        if self.match:
            rows = [[grammar] for grammar in self.match.grammars]
            title = "The grammars that generate a form that matches"
            yield Table("grammars", ["grammar"], rows, title=title, main=True)
            yield Table(
                "forms", ["form"], [[form] for form in self.match.forms], title="The forms that match"
            )
        elif self.space is not None:
            yield _grammars_table(self.space)
            if self.shown is None:
                yield Table("subsets", ["subset", "superset"], self.subsets, title="Proper subset pairs")
        else:
            values = [(parameter, value) for parameter, values in self.parameters.items() for value in values]
            yield Table("values", ["parameter", "value"], values, title="The values")

    def figures(self) -> Iterator[Plot]:
        if self.triggers:
            title = f"The grammars of {self.name} that have an unambiguous trigger for each value."
            yield Bars(
                "triggers", title, "grammars", {"": {show(t.about): t.grammars for t in self.triggers}}
            )

    def _structure(self, values: list[str]) -> Iterator[Part]:
        """The sections on the space as a whole."""
        repeats = (self.grammars or 0) - (self.languages or 0)
        equivalents = [self._joined([label(g) for g in group]) for group in self.equivalents]
        subsets = [_related("⊂", [label(small), label(large)]) for small, large in self.subsets]
        unique = [f"{label(u.about)} has {_number(u.count)}: {u}" for u in self.unique]
        yield self._section("Parameters", values)
        yield self._section(f"Grammars equivalent to an earlier one: {repeats:,}", equivalents)
        yield self._section(f"Proper subset pairs: {self.proper_subset_pairs:,}", subsets)
        yield self._section(f"Forms unique to one language: {_number(self.unique_forms)}", unique)
        columns = ["Value", "Forms", "Grammars with one", "Shortest"]
        rows = [(show(t.about), t.count, t.grammars, str(t)) for t in self.triggers]
        yield Table("triggers", columns, rows, title="Unambiguous triggers", shown=None, missing=ENDLESS)
        if self.shown is not None:
            yield f"Lists show the first {self.shown}; --all shows everything."

    def _matched(self, match: Match) -> list[str]:
        """The sections of the text on a pattern."""
        if not match.forms:
            return [f"{match.pattern} matches 0 forms. A pattern must match a whole form; .* is any tokens."]
        grammars = [label(grammar) for grammar in match.grammars]
        title = f"{match.pattern} matches {_forms(match.count)}"
        if match.count != len(match.forms):
            title += "; the shortest of each class:"
        return [
            self._section(title, match.forms, self.shown),
            self._section(f"Grammars that generate one: {len(grammars):,}", grammars, self.shown),
            f"Seeing it implies {show(match.implies) or 'no value'}.",
        ]

    def _joined(self, group: list[str]) -> str:
        """A group of equivalent grammars on one line."""
        if self.shown is None or len(group) <= 2:
            return _related("=", group)
        return f"{_related('=', group[:2])}  and {len(group) - 2:,} more"

    @staticmethod
    def _section(title: str, lines: Sequence[str], most: int | None = None) -> str:
        """A title over some indented lines, cut short after `most` of them."""
        if most is not None and len(lines) > most:
            lines = [*lines[:most], "…"]
        return "\n  ".join([title, *lines])


def _related(sign: str, grammars: list[str]) -> str:
    """Grammars with a sign between them, each on a line of its own if they would not fit on one."""
    line = f"  {sign}  ".join(grammars)
    return line if len(line) + 2 <= WIDTH else f"\n    {sign} ".join(grammars)


def _grammars_table(space: Space) -> Table:
    """A row for each grammar, with how its language stands to the others."""
    sizes = [space.count_forms(space.generates(g)) for g in space.language_grammar]
    subsets, supersets = np.zeros((2, len(space)), np.intp)  # of each language, at its first grammar
    for small, above in relations.proper_supersets(space):
        supersets[small] = len(above)
        subsets[above] += 1
    rows: list[list[Value]] = []
    for g, language in enumerate(space.language_of.tolist()):
        first = space.language_grammar[language]
        rows.append(
            [space.grammar(g), language + 1, sizes[language], int(subsets[first]), int(supersets[first])]
        )
    columns = ["grammar", "language", "forms", "proper subsets", "proper supersets"]
    title = "The grammars, of which those with the same language number are equivalent"
    return Table("grammars", columns, rows, title=title, main=True, missing=ENDLESS)


def _number(forms: int | None) -> str:
    return ENDLESS if forms is None else f"{forms:,}"


def _forms(forms: int | None) -> str:
    return "infinitely many forms" if forms is None else count(forms, "form")


@overload
def describe(space: None = None) -> Catalog: ...
@overload
def describe(
    space: SpaceLike,
    *,
    pattern: str | None = None,
    everything: bool = False,
    encoding: str | None = None,
    format: str | None = None,
    parameters: str | Sequence[str] | None = None,
) -> Description: ...
@command
def describe(
    space: SpaceLike | None = None,
    *,
    pattern: str | None = None,
    everything: bool = False,
    encoding: str | None = None,
    format: str | None = None,
    parameters: str | Sequence[str] | None = None,
) -> Description | Catalog:
    """A space's sizes, equivalents, subsets, unique forms and triggers; with no space, the built-in ones.

    >>> described = describe("gibson-wexler", pattern=".* O V .*")
    >>> described.forms, described.unique_forms, described.match.implies
    (72, 46, {})
    """
    if space is None:
        if pattern is not None:
            raise InputError("a pattern is matched against a space. Name one.")
        return Catalog([_entry(name) for name in BUILT_IN])
    opened: Any = open_space(space, encoding=encoding, format=format, parameters=parameters)
    shown = None if everything else MAX_SHOWN
    try:
        listed = load_space(opened)
    except LimitError:
        if pattern is not None:
            raise
        return Description(opened.name, "; ".join(opened.scope), dict(opened.parameters), shown=shown)
    return _described(listed, pattern, shown)


def _entry(name: str) -> dict[str, Any]:
    """A built-in space's row in the catalog."""
    function = built_in(name)
    return {
        "name": name,
        "options": defaults(function),
        "summary": (getdoc(function) or "").partition("\n")[0],
    }


def _described(space: Space, pattern: str | None, shown: int | None) -> Description:
    """Describe a listed space, with `shown` items in each list, or with all if that is None."""

    def forms(about: Grammar, classes: Mask, most: int) -> Forms:
        numbers = np.flatnonzero(classes[space.form_class])
        grammars = int(np.bitwise_count(np.bitwise_or.reduce(space.classes[classes])).sum())
        examples = numbers if shown is None else numbers[:most]
        return Forms(about, space.count_forms(classes), [space.forms[f] for f in examples], grammars)

    match = None if pattern is None else _match(space, pattern)
    supersets, sole = list(relations.proper_supersets(space)), relations.sole_language(space)
    grammar = cache(space.grammar)  # each may be in very many pairs
    pairs = ((grammar(small), grammar(large)) for small, above in supersets for large in above)
    groups = (group for group in space.by_language(range(len(space))) if len(group) > 1)
    return Description(
        name=space.name,
        scope="; ".join(space.scope),
        parameters=space.parameters,
        grammars=len(space),
        languages=len(space.language_grammar),
        forms=space.count_forms(np.ones(len(space.classes), np.bool_)),
        proper_subset_pairs=sum(len(above) for _, above in supersets),
        classes=len(space.classes),
        unique_forms=space.count_forms(sole >= 0),
        settled_length=space.settled_length if isinstance(space, RegularSpace) else None,
        equivalents=[[space.grammar(g) for g in group] for group in islice(groups, shown)],
        subsets=list(islice(pairs, shown)),
        unique=[
            forms(space.grammar(space.language_grammar[language]), sole == language, 2)
            for language in np.unique(sole[sole >= 0])[:shown]
        ],
        triggers=[
            forms({parameter: value}, relations.unambiguous_triggers(space, parameter, value), 1)
            for parameter, values in space.parameters.items()
            for value in values
        ],
        match=match,
        shown=shown,
        space=space,
    )


def _match(space: Space, pattern: str) -> Match:
    """Match a pattern against every form of a space."""
    forms, total = matching_forms(space, parse(pattern, set(tokens_of(space))))
    classes = list({found for form in forms if (found := space.class_of(form)) is not None})
    having = bits.unpack(np.bitwise_or.reduce(space.classes[classes]), len(space))
    grammars = [space.grammar(g) for g in np.flatnonzero(having)]
    implies = {p: grammars[0][p] for p in space.parameters if len({grammar[p] for grammar in grammars}) == 1}
    return Match(pattern, forms, grammars, implies, total)
