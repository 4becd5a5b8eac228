"""Supergrammars in NLTK's `.fcfg` notation. NLTK reads the rules, and can parse with the same file.

Two conventions are added. The feature `SETS=[v2=yes]` on a rule's left side is its label, and a comment
`#% parameter v2 no yes` declares a parameter with its values in order. A `.cfg` file is read in
NLTK's plain notation, which has no features and so no parameters.

NLTK takes about a second to import, so it is imported only when a file is read.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import shorten
from typing import Any

from learnability.spaces.building import checked
from learnability.spaces.errors import InputError
from learnability.spaces.files.doubts.words import corrections, similar_pairs
from learnability.spaces.files.text import read_text
from learnability.spaces.grammars import spelled, tidy
from learnability.spaces.limits import within
from learnability.spaces.supergrammars.categories import check_categories
from learnability.spaces.supergrammars.features import Graph, Node, Term, canonical
from learnability.spaces.supergrammars.rules import Rule, Supergrammar, Symbol

LABEL = "SETS"
DECLARATION = re.compile(r"#(?:%|\s+%(?=\s*parameter\b))([^#]*)", re.IGNORECASE)  # up to any comment
NO_VALUE = re.compile(r".*[()\[\]{}|].*|--+|[/—]|or")  # a part of a remark, or a separator
# What a label may mean by each constant that NLTK reads. The first is the default.
CONSTANTS = {True: ["yes", "True", "+"], False: ["no", "False", "-"], None: ["None"]}
EXAMPLE = f"VP[{LABEL}=[comp=final]] -> 'V' 'O'"
PLAIN_EXAMPLE = "VP -> 'sees' NP"


def read_supergrammar(path: Path, encoding: str | None = None) -> Supergrammar:
    """Read a `.fcfg` or `.cfg` file. The supergrammar has no parameters if the file names none."""
    reader, line = _Reader(plain=path.suffix.lower() == ".cfg"), None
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
        if not pending:
            first = number
        pending += line
        if pending.endswith("\\") and not pending.startswith("#"):
            pending = pending[:-1] + " "
            continue
        if pending.strip() and (DECLARATION.match(pending) or not pending.startswith("#")):
            yield first, pending.strip()
        pending = ""


class _Reader:
    """Collects a file's statements one at a time, so that an error can name its line."""

    def __init__(self, plain: bool) -> None:
        from nltk.featstruct import SLASH, TYPE, FeatStructReader
        from nltk.grammar import FeatStructNonterminal

        self.plain = plain  # whether this is a .cfg file
        self.slash, self.type = SLASH, TYPE
        self.feature_reader = FeatStructReader((SLASH, TYPE), FeatStructNonterminal)
        self.declared: dict[str, tuple[str, ...]] = {}
        self.declared_on: dict[str, int] = {}  # the line of each
        self.productions: list[tuple[int, Any]] = []  # each with its line
        self.start: tuple[int, Any] | None = None  # the line and the category of `% start`
        self.numbers: dict[Hashable, int] = {}  # of features and atoms
        self.slashed = False  # whether any category may have a slash

    def read(self, text: str, line: int) -> None:
        """Read one rule, directive or declaration."""
        from nltk.grammar import read_grammar

        if declaration := DECLARATION.match(text):
            self._declare(declaration[1], line)
            return
        self.slashed |= "/" in text or "*slash*" in text
        directive = text.startswith("%")
        try:
            lines = [text, "S ->"] if directive else [text]  # NLTK refuses a grammar without a rule
            start, productions = read_grammar(lines, self._read_category)
        except (ValueError, RecursionError) as error:
            cause = shorten(tidy(str(error).splitlines()[-1]).lstrip("^ ").rstrip("."), 80)
            raise InputError(f"NLTK cannot read this ({cause}). {self._advice(text)}") from None
        if not directive:
            self.productions += [(line, production) for production in productions]
        elif self.start:
            raise InputError(f"the start is already given on line {self.start[0]}. Keep one.")
        else:
            self.start = line, start

    def _read_category(self, text: str, position: int) -> tuple[Any, int]:
        """The category that starts at this position, and where it ends."""
        from nltk.grammar import FeatStructNonterminal, standard_nonterm_parser

        if not self.plain:
            category, end = self.feature_reader.read_partial(text, position)
            return category, end
        name, end = standard_nonterm_parser(text, position)  # which allows names such as NP^S and S/NP
        return FeatStructNonterminal({self.type: name.symbol()}), end

    def _advice(self, text: str) -> str:
        """How to write a statement that NLTK could not read."""
        if text.startswith("%"):
            return "Write it like % start S."
        if self.plain and "[" in text:
            return "A .cfg file has no features. To use them, end the file's name in .fcfg."
        if re.search(r"\w->", text):
            return "Put a space on each side of ->."
        example = PLAIN_EXAMPLE if self.plain else EXAMPLE
        advice = f"Write it like {example}, with straight quotes and no comment after it."
        if "=" in text:
            advice += " Quote a value that has more than a–z, digits and _, as in 'head-first'."
        return advice

    def _declare(self, text: str, line: int) -> None:
        """Read what follows `#%`: the word `parameter`, a name and its values."""
        words = re.findall(r"[^\s,:=]+", text)
        if len(words) < 3 or words[0].casefold() != "parameter":
            raise InputError("a line that starts with #% declares a parameter. Write: #% parameter v2 no yes")
        if words[1] in self.declared:
            raise InputError(f"the parameter {words[1]} is declared twice. Keep one.")
        self.declared |= checked({words[1]: words[2:]})
        self.declared_on[words[1]] = line

    def finish(self, path: Path) -> Supergrammar:
        """Check what has been read as a whole, and make a supergrammar of it."""
        if not self.productions:
            raise InputError(
                f"there are no rules. Write one like {PLAIN_EXAMPLE if self.plain else EXAMPLE}."
            )
        rules: dict[Rule, Rule] = {}
        for line, production in self.productions:
            try:
                rule = self._rule(production.lhs(), production.rhs(), line)
            except InputError as error:
                raise error.at(path, line) from None
            rules.setdefault(replace(rule, line=0), rule)  # keeps the first of a repeated rule
        line, start = self.start or self._assumed_start(path)
        try:
            whole = Rule(Symbol(""), (self._symbol(start),), self._graph([{}, start]), None, line)
        except InputError as error:
            raise error.at(path, line) from None
        check_categories(list(rules.values()), whole, path, assumed=self.start is None)
        parameters = self.declared or _inferred_parameters(list(rules.values()), path)
        self._check_for_misspelt_labels(parameters, path)
        grammar = Supergrammar(parameters, tuple(rules.values()), whole, path)
        self._check_for_misspelt_features(grammar)
        for name, value in grammar.values_without_rules():
            if NO_VALUE.fullmatch(value):
                problem = f"{value!r} would be a value of {name}, and no rule has it in its label."
                remedy = "Put only spaces between the values, and # before a remark."
                raise InputError(f"{problem} {remedy}", path, self.declared_on.get(name))
        return grammar

    def _assumed_start(self, path: Path) -> tuple[int, Any]:
        """The line and the left side of the first rule, which is NLTK's start where a file names none.

        Its features come with it, and would silently shut out the category's other rules.
        """
        from nltk import Variable

        line, first = self.productions[0]
        start, symbol = self._unlabelled(first.lhs()), self._symbol(first.lhs())
        values = [value for feature, value in start.items() if feature != self.type]
        variables = {value for value in values if isinstance(value, Variable)}
        if len(variables) < len(values):  # some feature is constrained
            for other_line, other in self.productions:
                if self._symbol(other.lhs()) == symbol and self._unlabelled(other.lhs()) != start:
                    raise InputError(
                        f"the file names no start, so it would be this rule's {symbol.name}, whose features "
                        f"differ from those on line {other_line}. Add a line such as: % start {symbol.name}",
                        path,
                        line,
                    )
        return line, start

    def _rule(self, left: Any, right: Sequence[Any], line: int) -> Rule:
        """The rule for one of NLTK's productions."""
        categories: list[Any] = [{} if isinstance(symbol, str) else symbol for symbol in right]
        if any(_labels(category) for category in categories):
            raise InputError(f"{LABEL} is on the right of the arrow. Put it on the left: {EXAMPLE}.")
        graph = self._graph([self._unlabelled(left), *categories])
        return Rule(self._symbol(left), tuple(map(self._symbol, right)), graph, self._label(left), line)

    def _symbol(self, symbol: Any) -> Symbol:
        """One of NLTK's words or categories, without its features."""
        if isinstance(symbol, str):
            if symbol.split() != [symbol] or symbol in ("ε", "ϵ"):
                raise InputError(
                    f"{symbol!r} is not one word. Quote each word, or write nothing for an empty category."
                )
            return Symbol(symbol, True)
        if not isinstance(name := symbol.get(self.type), str):
            raise InputError("a category has no name. Write its name directly before any [features].")
        return Symbol(name)

    def _unlabelled(self, category: Any) -> Any:
        """The features of a category, less its label."""
        labels = _labels(category)
        return {feature: value for feature, value in category.items() if feature not in labels}

    def _label(self, left: Any) -> tuple[str, str] | None:
        """The parameter and value that a rule's left side expresses, if it has a label."""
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

    def _check_for_misspelt_labels(self, parameters: dict[str, tuple[str, ...]], path: Path) -> None:
        """Refuse a feature that names a parameter and that no rule reads: its rule would be universal."""
        read: set[Hashable] = set()
        for _, production in self.productions:
            for symbol in production.rhs():
                if isinstance(symbol, dict):
                    read.update(symbol)
        for line, production in self.productions:
            if _labels(production.lhs()):
                continue
            for feature, value in production.lhs().items():
                names = [feature, *value] if isinstance(value, dict) else [feature]
                if feature not in read and any(name in parameters for name in names):
                    problem = f"no rule reads the feature {feature}, which names a parameter."
                    raise InputError(f"{problem} Write a label like {EXAMPLE}.", path, line)

    def _check_for_misspelt_features(self, grammar: Supergrammar) -> None:
        """Refuse a feature that is on one line only, and is spelt nearly as another or as a parameter.

        Unification passes over a feature that the other side lacks, so its rule would fit too much.
        """
        names = {number: name for name, number in self.numbers.items()}
        lines: dict[str, set[int]] = defaultdict(set)
        for rule in [*grammar.rules, grammar.start]:
            for node in rule.graph.nodes:
                for feature, _ in node or ():
                    lines[str(names[feature])].add(rule.line)
        known = [*lines, *grammar.parameters]
        capitalized = {name.capitalize() for name in known}
        for slip in (name for name in lines if len(lines[name]) == 1):
            near = [slip.capitalize(), *corrections(slip.capitalize(), capitalized)]
            if meant := [name for name in known if name != slip and name.capitalize() in near]:
                problem = f"no other line has the feature {slip}, which may be a slip for {meant[0]}."
                raise InputError(f"{problem} Correct it, or rename it.", grammar.path, min(lines[slip]))

    def _graph(self, categories: Sequence[Any]) -> Graph:
        """The features of some of NLTK's categories, as one graph with a root for each."""
        from nltk import Variable

        nodes: list[Node] = []
        places: dict[Hashable, Term] = {}

        def term(value: Any, depth: int) -> Term:
            within("levels of nesting", depth)
            if value is None or isinstance(value, str | int):
                return ~self.numbers.setdefault(value, len(self.numbers))
            if not isinstance(value, Variable | dict):
                raise InputError(
                    f"the value {tidy(str(value))[:40]} is not an atom, a ?variable or [features]. "
                    "Remove that feature."
                )
            if depth and isinstance(value, dict) and _labels(value):
                raise InputError(f"{LABEL} is inside another feature. Move it out, as in {EXAMPLE}.")
            key = value if isinstance(value, Variable) else id(value)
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
    """The features of a category that spell `SETS`, in any letter case."""
    return [feature for feature in category if isinstance(feature, str) and feature.upper() == LABEL]


def _inferred_parameters(rules: list[Rule], path: Path) -> dict[str, tuple[str, ...]]:
    """The parameters of a file that declares none: those of its labels, as they first appear."""
    lines: dict[str, dict[str, int]] = {}
    for rule in rules:
        if rule.label:
            lines.setdefault(rule.label[0], {}).setdefault(rule.label[1], rule.line)
    for name, values in lines.items():
        if len(values) == 1:
            [(value, line)] = values.items()
            remedy = f"Check its spelling, or declare every parameter: #% parameter {name} {value} OTHER"
            raise InputError(f"the labels give {name} only the value {value}. {remedy}", path, line)
        spelt = list(values)
        for meant, slip in ((spelt[a], spelt[b]) for a, b in similar_pairs(spelt) if a < b):
            if len(values) > 2 or meant.casefold() == slip.casefold():
                problem = f"the labels give {name} both {meant} and {slip}, and one may be a slip."
                remedy = f"Correct it, or declare every parameter: #% parameter {name} {' '.join(values)}"
                raise InputError(f"{problem} {remedy}", path, values[slip])
    return checked({name: list(values) for name, values in lines.items()}) if lines else {}
