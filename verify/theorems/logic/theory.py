"""A many-sorted first-order theory under construction, as SMT-LIB text. It knows nothing of learners.

A variable is `x` and a number, a constant `c` and a number, and no number is used twice. A formula that is
made inside a quantifier may mention that quantifier's variable. It is then said of every value of it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from learnability.verify.smt.queries import Query
from learnability.verify.theorems.logic.sorts import of_sorts
from learnability.verify.theorems.logic.truth import FALSE, TRUE, Element, Truth, Truthy, truth

E = TypeVar("E", bound=Element)
NAME = re.compile(r"\b[xc]\d+\b")
NAME_OR_BINDER = re.compile(r"(\()?\b([xc]\d+)\b")  # only a binder has a name straight after a bracket

# A definition is needed only to unfold a symbol. A witness axiom names new elements, perhaps without end.
Role: TypeAlias = Literal["fact", "premise", "definition", "witness"]
# For each attempt: the roles of the axioms that it leaves out, and whether it reverses the rest.
PORTFOLIO: list[tuple[set[Role], bool]] = [
    ({"witness"}, False),
    ({"definition"}, False),
    ({"premise", "witness"}, False),
    ({"definition", "witness"}, False),
    ({"witness"}, True),
    (set(), False),
]


class Axiom(NamedTuple):
    """An assertion, with what decides which queries get it."""

    term: str
    role: Role = "fact"
    about: str | None = None  # the symbol that it defines


@dataclass(frozen=True, eq=False)
class Formula:
    """A formula with places for some elements. Calling it fills them.

    It keeps what a test said at one time, since the Python variables that the test reads may change later.
    """

    places: Sequence[Element]
    body: Truth

    def __call__(self, *elements: Element) -> Truth:
        sorts = [type(place) for place in self.places]
        given = {place.name: e.name for place, e in zip(self.places, of_sorts(elements, sorts), strict=True)}
        term = NAME.sub(lambda found: given.get(found[0], found[0]), self.body.term)
        return self.body if term == self.body.term else Truth(term)


@dataclass
class Theory:
    """Symbols and axioms. A space shares them with its edited version."""

    signature: Query  # the declarations, which are never solved themselves
    axioms: list[Axiom] = field(default_factory=list)
    numbers: Iterator[int] = field(default_factory=count)
    bound: list[Element] = field(default_factory=list)  # the variables of the enclosing quantifiers
    constants: list[Element] = field(default_factory=list)
    symbols: dict[str, str] = field(default_factory=dict)  # for each definition, in a normal form
    failed: list[list[str]] = field(default_factory=list)  # the assertions of each query that proved nothing

    def constant(self, sort: type[E]) -> E:
        """Declare an uninterpreted constant, which stands for an arbitrary element."""
        name = f"c{next(self.numbers)}"
        self.signature.declare(name, sort=sort.__name__)
        self.constants.append(constant := sort(name))
        return constant

    def variable(self, sort: type[E]) -> E:
        """A new variable."""
        return sort(f"x{next(self.numbers)}")

    def declare(self, symbol: str, arguments: Sequence[str], result: str = "Bool") -> None:
        """Declare a function between the sorts with these names."""
        self.signature.lines.append(f"(declare-fun {symbol} ({' '.join(arguments)}) {result})")

    def declares(self, symbol: str) -> bool:
        """Whether a function of this name is declared."""
        return any(line.startswith(f"(declare-fun {symbol} ") for line in self.signature.lines)

    def relation(self, name: str, *sorts: type[Element]) -> Callable[..., Truth]:
        """Declare an uninterpreted relation."""
        symbol = f"{name}{next(self.numbers)}"
        self.declare(symbol, [sort.__name__ for sort in sorts])
        return lambda *elements: Truth(applied(symbol, *of_sorts(elements, sorts)))

    @contextmanager
    def binding(self, variables: Sequence[Element]) -> Iterator[None]:
        """A block that is inside a quantifier over these variables."""
        outer = self.bound
        self.bound = [*outer, *variables]
        try:
            yield
        finally:
            self.bound = outer

    def formula(self, test: Callable[..., Truthy], *sorts: type[Element]) -> Formula:
        """Evaluate a test of elements of these sorts to a formula."""
        places = list(map(self.variable, sorts))
        with self.binding(places):
            return Formula(places, truth(test(*places)))

    def some(self, sort: type[E], test: Callable[[E], Truthy]) -> Truth:
        """Some element of the sort passes the test. No sort is empty."""
        formula = self.formula(test, sort)
        return _exists(formula.places, formula.body)

    def every(self, test: Callable[..., Truthy], *sorts: type[Element]) -> Truth:
        """All elements of these sorts pass the test."""
        formula = self.formula(test, *sorts)
        return for_all(formula.places, formula.body)

    def generalized(self, sentence: Truth) -> Truth:
        """The sentence, said of every value of the enclosing quantifiers' variables."""
        return for_all(mentioned(self.bound, sentence.term), sentence)

    def symbol_for(
        self, kind: str, definition: Sequence[Formula], *own: type[Element], result: str = "Bool"
    ) -> tuple[str, list[Element], bool]:
        """A symbol for the thing that these formulas define, its parameters, and whether it is new.

        The parameters are the constants and outer variables that the formulas mention, and the symbol takes
        them before arguments of the sorts `own`. Definitions that differ only in names share a symbol.
        """
        text = " ".join(f"{_binders(each.places)} {each.body.term}" for each in definition)
        parameters = mentioned(self.constants + self.bound, text)
        sorts = [sort.__name__ for sort in (*map(type, parameters), *own)]
        key = f"{kind} {sorts} {_normal_form(text, parameters)}"
        new = key not in self.symbols
        if new:
            self.symbols[key] = f"{kind}{next(self.numbers)}"
            self.declare(self.symbols[key], sorts, result)
        return self.symbols[key], parameters, new

    def defined(self, sentence: Truth) -> Truth:
        """An atom that is defined to mean the sentence. Lemmas apply to it without unfolding it."""
        if "(exists " not in sentence.term:
            return sentence
        symbol, parameters, new = self.symbol_for("defined", [Formula([], sentence)])
        atom = Truth(applied(symbol, *parameters))
        if new:
            fresh = [self.variable(type(parameter)) for parameter in parameters]
            self.assume(for_all(fresh, Formula(parameters, atom.iff(sentence))(*fresh)), "definition", symbol)
        return atom

    def assume(self, axiom: Truth, role: Role = "fact", about: str | None = None) -> None:
        """Add an axiom. If it is `about` a symbol, a query that does not mention the symbol leaves it out."""
        if axiom is not TRUE:
            self.axioms.append(Axiom(self.generalized(axiom).term, role, about))

    @contextmanager
    def supposing(self, *sentences: Truth) -> Iterator[None]:
        """A block in which the sentences are assumed. Whatever else the block assumes goes with them."""
        outer = self.axioms
        self.axioms = list(outer)
        try:
            for sentence in sentences:
                self.assume(sentence)
            yield
        finally:
            self.axioms = outer

    def entails(self, sentence: Truth, *, insist: bool = False) -> bool:
        """Whether z3 derives a sentence from the axioms. Only a derivation is kept as evidence.

        An axiom that a proof does not need can lead z3 astray, and so can the mere order of the axioms. So
        to `insist` is to try a portfolio of selections and orders.
        """
        for left_out, backwards in PORTFOLIO if insist else PORTFOLIO[:1]:
            terms = _relevant([a for a in self.axioms if a.role not in left_out] + [Axiom((~sentence).term)])
            if backwards:
                terms.reverse()
            if terms not in self.failed and self._contradictory(terms):
                return True
            self.failed.append(terms)
        return False

    def _contradictory(self, terms: list[str]) -> bool:
        solver = self.signature.solver
        query = solver.query(self.signature.name, self.signature.logic)
        query.lines += self.signature.lines
        query.require(*terms)
        if query.check(keep=False) != "unsat":
            return False
        solver.keep(query, "unsat")
        return True


def applied(symbol: str, *arguments: Element) -> str:
    """The term that applies a symbol to some elements."""
    return f"({symbol} {' '.join(each.name for each in arguments)})" if arguments else symbol


def mentioned(elements: Sequence[Element], text: str) -> list[Element]:
    """Those of the elements whose names are in the text, in the order in which they first occur."""
    named = {element.name: element for element in elements}
    return [named[name] for name in dict.fromkeys(NAME.findall(text)) if name in named]


def for_all(variables: Sequence[Element], body: Truth) -> Truth:
    """The formula holds for all values of these variables."""
    return ~_exists(variables, ~body)


def _relevant(axioms: list[Axiom]) -> list[str]:
    """The terms of the axioms, less those about a symbol that the rest do not mention."""
    symbols: set[str | None] = {None}
    while True:
        terms = [axiom.term for axiom in axioms if axiom.about in symbols]
        found = set(re.findall(r"\w+", " ".join(terms)))
        if found <= symbols:
            return terms
        symbols |= found


def _exists(variables: Sequence[Element], body: Truth) -> Truth:
    if body is TRUE or body is FALSE or not variables:
        return body
    if body.term.startswith("(exists ("):  # z3 instantiates one block better than nested ones
        return Truth(f"(exists ({_binders(variables)} {body.term.removeprefix('(exists (')}")
    return Truth(f"(exists ({_binders(variables)}) {body.term})")


def _binders(variables: Sequence[Element]) -> str:
    return " ".join(f"({variable.name} {type(variable).__name__})" for variable in variables)


def _normal_form(text: str, parameters: Sequence[Element]) -> str:
    """The text with its parameters and its bound variables numbered in order."""
    numbers = count()
    renamed = {parameter.name: next(numbers) for parameter in parameters}

    def rename(found: re.Match[str]) -> str:
        bracket, name = found.groups("")
        if bracket:
            renamed[name] = next(numbers)
        return f"{bracket}?{renamed.get(name, name)}"

    return NAME_OR_BINDER.sub(rename, text)
