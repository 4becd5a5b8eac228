"""Supergrammars in NLTK's `.fcfg` notation. NLTK reads the rules, and can parse with the same file.

Two conventions are added. The feature `SETS=[v2=yes]` on a rule's left side is its label, and a comment
`#% parameter v2 no yes` declares a parameter with its values in order.
"""

import logging
import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import shorten
from typing import Any

from learnability.spaces.building import checked
from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files.text import read_text
from learnability.spaces.grammars import spelled, tidy
from learnability.spaces.limits import within
from learnability.spaces.supergrammars.features import Graph, Node, Term, canonical
from learnability.spaces.supergrammars.rules import Rule, Supergrammar, Symbol
from learnability.spaces.supergrammars.toolkit import toolkit

LABEL = "SETS"
DECLARATION = re.compile(r"#(?:%|\s+%(?=\s*parameter\b))([^#]*)", re.IGNORECASE)  # up to any comment
# What a label may mean by each constant that NLTK reads. The first is the default.
CONSTANTS = {True: ["yes", "True", "+"], False: ["no", "False", "-"], None: ["None"]}
EXAMPLE = f"VP[{LABEL}=[comp=final]] -> 'V' 'O'"


def read_supergrammar(path: Path, encoding: str | None = None) -> Supergrammar:
    """The supergrammar in a file."""
    reader, line = _Reader(), None
    statements = list(_statements(read_text(path, encoding)))
    try:
        for line, text in statements:
            reader.read(text, line)
        line = None
        return reader.finish(path)
    except InputError as error:
        raise error.at(path, line or error.line) from None


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Each rule and directive with its first line. A backslash continues one on the next line."""
    first, pending = 0, ""
    for number, line in enumerate([*map(tidy, text.split("\n")), ""], 1):
        first, pending = first if pending else number, pending + line
        if pending.endswith("\\") and not pending.startswith("#"):
            pending = pending[:-1] + " "
            continue
        if pending.strip() and (DECLARATION.match(pending) or not pending.startswith("#")):
            yield first, pending.strip()
        pending = ""


class _Reader:
    def __init__(self) -> None:
        self.nltk = nltk = toolkit()
        self.slash, self.type = special = nltk.featstruct.SLASH, nltk.featstruct.TYPE
        self.category = nltk.featstruct.FeatStructReader(special, nltk.grammar.FeatStructNonterminal)
        self.declared: dict[str, tuple[str, ...]] = {}
        self.productions: list[tuple[int, Any]] = []
        self.start: tuple[int, Any] | None = None
        self.numbers: dict[Hashable, int] = {}  # of features and atoms
        self.slashed = False

    def read(self, text: str, line: int) -> None:
        if declaration := DECLARATION.match(text):
            return self._declare(declaration[1])
        self.slashed |= "/" in text or "*slash*" in text
        directive = text.startswith("%")
        try:
            lines = [text, "S ->"] if directive else [text]
            start, productions = self.nltk.grammar.read_grammar(lines, self.category.read_partial)
        except (ValueError, RecursionError) as error:
            cause = tidy(str(error).splitlines()[-1]).lstrip("^ ").rstrip(".")
            form = "% start S" if directive else f"{EXAMPLE}, with straight quotes and no comment after it"
            problem = f"NLTK cannot read this ({shorten(cause, 80)}). Write it like {form}."
            hint = " Quote a value that has more than a–z, digits and _, as in 'head-first'." * ("=" in text)
            raise InputError(problem + hint) from None
        if not directive:
            self.productions += [(line, production) for production in productions]
        elif self.start:
            raise InputError(f"the start is already given on line {self.start[0]}. Keep one.")
        else:
            self.start = line, start
        return None

    def _declare(self, text: str) -> None:
        words = re.findall(r"[^\s,:=]+", text)
        if len(words) < 3 or words[0].casefold() != "parameter":
            raise InputError("a line that starts with #% declares a parameter. Write: #% parameter v2 no yes")
        if words[1] in self.declared:
            raise InputError(f"the parameter {words[1]} is declared twice. Keep one.")
        self.declared |= checked({words[1]: words[2:]})

    def finish(self, path: Path) -> Supergrammar:
        if not self.productions:
            raise InputError(f"there are no rules. Write one like {EXAMPLE}.")
        rules: dict[Rule, Rule] = {}
        for line, production in self.productions:
            try:
                rule = self._rule(production.lhs(), production.rhs(), line)
            except InputError as error:
                raise error.at(path, line) from None
            rules.setdefault(replace(rule, line=0), rule)  # a repeated rule is no second parse
        line, start = self.start or (self.productions[0][0], self._unlabelled(self.productions[0][1].lhs()))
        try:
            whole = Rule(Symbol(""), (self._symbol(start),), self._graph([{}, start]), None, line)
        except InputError as error:
            raise error.at(path, line) from None
        _check_categories(list(rules.values()), whole, path)
        parameters = self.declared or _inferred(list(rules.values()), path)
        self._no_lost_labels(parameters, path)
        return Supergrammar(parameters, tuple(rules.values()), whole, path)

    def _rule(self, left: Any, right: Sequence[Any], line: int) -> Rule:
        categories: list[Any] = [{} if isinstance(symbol, str) else symbol for symbol in right]
        if any(_labels(category) for category in categories):
            raise InputError(f"{LABEL} is on the right of the arrow. Put it on the left: {EXAMPLE}.")
        graph = self._graph([self._unlabelled(left), *categories])
        return Rule(self._symbol(left), tuple(map(self._symbol, right)), graph, self._label(left), line)

    def _symbol(self, symbol: Any) -> Symbol:
        if isinstance(symbol, str):
            if symbol.split() != [symbol]:
                raise InputError(
                    f"{symbol!r} is not one word. Quote each word, or write nothing for an empty category."
                )
            return Symbol(symbol, True)
        if not isinstance(name := symbol.get(self.type), str):
            raise InputError("a category has no name. Write its name directly before any [features].")
        return Symbol(name)

    def _unlabelled(self, category: Any) -> Any:
        labels = _labels(category)
        return {feature: value for feature, value in category.items() if feature not in labels}

    def _label(self, left: Any) -> tuple[str, str] | None:
        labels = [left[feature] for feature in _labels(left)]
        if not labels:
            return None
        pairs = [pair for label in labels if isinstance(label, dict) for pair in label.items()]
        if len(labels) != 1 or len(pairs) != 1 or not isinstance(pairs[0][1], str | int | None):
            raise InputError(f"a label gives exactly one value of one parameter, as in {EXAMPLE}.")
        name, value = pairs[0]
        texts = CONSTANTS[value] if isinstance(value, bool | None) else [str(value)]
        if not self.declared:
            return str(name), texts[0]
        parameter = spelled("parameter", str(name), self.declared)
        text = next((text for text in texts if text in self.declared[parameter]), texts[0])
        return parameter, spelled(f"value of {parameter}", text, self.declared[parameter])

    def _no_lost_labels(self, parameters: dict[str, tuple[str, ...]], path: Path) -> None:
        """A misspelt label would quietly make its rule universal."""
        read = {f for _, rule in self.productions for s in rule.rhs() if isinstance(s, dict) for f in s}
        for line, rule in self.productions:
            for feature, value in ({} if _labels(rule.lhs()) else rule.lhs()).items():
                names = [feature, *(value if isinstance(value, dict) else [])]
                if feature not in read and any(name in parameters for name in names):
                    problem = f"no rule reads the feature {feature}, which names a parameter."
                    raise InputError(f"{problem} Write a label like {EXAMPLE}.", path, line)

    def _graph(self, categories: Sequence[Any]) -> Graph:
        variable = self.nltk.logic.Variable
        nodes: list[Node] = []
        places: dict[Hashable, Term] = {}

        def term(value: Any, depth: int) -> Term:
            within("levels of nesting", depth)
            if value is None or isinstance(value, str | int):
                return ~self.numbers.setdefault(value, len(self.numbers))
            if not isinstance(value, variable | dict):
                raise InputError(
                    f"the value {tidy(str(value))[:40]} is not an atom, a ?variable or [features]. "
                    "Remove that feature."
                )
            key = value if isinstance(value, variable) else id(value)
            if key not in places:
                places[key] = len(nodes)
                nodes.append(None)
                if isinstance(value, dict):
                    # As in NLTK, a category without a slash does not unify with one that has a slash.
                    features = ({self.slash: False} if self.slashed else {}) | dict(value.items())
                    pairs = [
                        (self.numbers.setdefault(f, len(self.numbers)), term(v, depth + 1))
                        for f, v in features.items()
                        if depth or f != self.type
                    ]
                    nodes[places[key]] = tuple(sorted(pairs))
            return places[key]

        return canonical(tuple([term(category, 0) for category in categories]), nodes, {})


def _labels(category: Any) -> list[str]:
    return [feature for feature in category if isinstance(feature, str) and feature.upper() == LABEL]


def _check_categories(rules: list[Rule], start: Rule, path: Path) -> None:
    """A category without a rule is an error. One that nothing uses may be misspelt, so it gets a note."""
    defined = {rule.left.name: rule.line for rule in reversed(rules)}
    used = {s.name: rule.line for rule in [start, *reversed(rules)] for s in rule.right if not s.is_word}
    for name in sorted(used.keys() - defined, key=used.__getitem__):
        problem = unknown_name("category", name, sorted(defined)).message
        raise InputError(f"{problem} If it is a word, put it in quotes.", path, used[name])
    for name in sorted(defined.keys() - used):
        logging.getLogger("learnability").warning(
            "%s, line %d: no rule uses %s, so its rules play no part.", path.name, defined[name], name
        )


def _inferred(rules: list[Rule], path: Path) -> dict[str, tuple[str, ...]]:
    """The parameters of a file that declares none: those of its labels, as they first appear."""
    lines: dict[str, dict[str, int]] = {}
    for rule in rules:
        if rule.label:
            lines.setdefault(rule.label[0], {}).setdefault(rule.label[1], rule.line)
    if not lines:
        raise InputError(f"no rule expresses a parameter value. Label those that do, as in {EXAMPLE}.")
    for name, values in lines.items():
        if len(values) == 1:
            [(value, line)] = values.items()
            remedy = f"Check its spelling, or declare every parameter: #% parameter {name} {value} OTHER"
            raise InputError(f"the labels give {name} only the value {value}. {remedy}", path, line)
    return checked({name: list(values) for name, values in lines.items()})
