"""Boolean SMT-LIB terms as text, which z3 parses far faster than z3py builds them.

Constants are folded away, so no term holds an empty `and` or `or`, which other solvers reject.
Symbols are ours, never users' text.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations

TRUE, FALSE = "true", "false"


def _joined(operator: str, terms: Iterable[str], neutral: str, absorbing: str) -> str:
    kept = [term for term in terms if term != neutral]
    if absorbing in kept:
        return absorbing
    return f"({operator} {' '.join(kept)})" if len(kept) > 1 else kept[0] if kept else neutral


def all_of(terms: Iterable[str]) -> str:
    """Their conjunction.

    >>> all_of(["a", TRUE, negated("b")]), all_of([])
    ('(and a (not b))', 'true')
    """
    return _joined("and", terms, TRUE, FALSE)


def any_of(terms: Iterable[str]) -> str:
    """Their disjunction."""
    return _joined("or", terms, FALSE, TRUE)


def negated(term: str) -> str:
    """Its negation."""
    return FALSE if term == TRUE else TRUE if term == FALSE else f"(not {term})"


def implies(premise: str, conclusion: str) -> str:
    """The material conditional."""
    return any_of([negated(premise), conclusion])


def iff(left: str, right: str) -> str:
    """The biconditional."""
    return f"(= {left} {right})"


def exactly_one(terms: Sequence[str]) -> str:
    """One is true and the others are not. The text is quadratic, so keep them few."""
    return all_of([any_of(terms), *(negated(all_of(pair)) for pair in combinations(terms, 2))])
