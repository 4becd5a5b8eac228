"""Symbols that stand for compound terms, as in Tseitin's transformation, so that no term is written twice."""

from collections.abc import Iterator
from itertools import count

from learnability.verify.smt.queries import Query


class Abbreviations:
    """Defines one symbol in a query for each distinct compound term. Call it with a term to get the symbol.

    A symbol is `prefix` and the next of `numbers`, which by default count from 0.

    >>> from learnability.verify.smt.queries import Solver
    >>> abbreviate = Abbreviations(Solver().query("example"))
    >>> [abbreviate(term) for term in ["(or a b)", "a", "(and a b)", "(or a b)"]]
    ['n0', 'a', 'n1', 'n0']
    """

    def __init__(self, query: Query, prefix: str = "n", numbers: Iterator[int] | None = None):
        self.query = query
        self._prefix = prefix
        self._numbers = count() if numbers is None else numbers
        self._symbols: dict[str, str] = {}

    def __call__(self, term: str) -> str:
        if not term.startswith("("):
            return term
        if term not in self._symbols:
            self._symbols[term] = self.query.define(f"{self._prefix}{next(self._numbers)}", term)
        return self._symbols[term]
