"""Boolean SMT-LIB terms as text, which z3 parses far faster than z3py builds them.

Constants are folded away, so no term holds an empty `and` or `or`, which other solvers reject.
Symbols are ours, never users' text.
"""

from collections.abc import Iterable

TRUE, FALSE = "true", "false"


def _joined(operator: str, terms: Iterable[str], neutral: str, absorbing: str) -> str:
    kept = [term for term in terms if term != neutral]
    if absorbing in kept:
        return absorbing
    if len(kept) > 1:
        return f"({operator} {' '.join(kept)})"
    return kept[0] if kept else neutral


def all_of(terms: Iterable[str]) -> str:
    """The conjunction of some terms.

    >>> all_of(["a", TRUE, negated("b")]), all_of([])
    ('(and a (not b))', 'true')
    """
    return _joined("and", terms, TRUE, FALSE)


def any_of(terms: Iterable[str]) -> str:
    """The disjunction of some terms."""
    return _joined("or", terms, FALSE, TRUE)


def negated(term: str) -> str:
    """The negation of a term."""
    if term == TRUE:
        return FALSE
    if term == FALSE:
        return TRUE
    return f"(not {term})"


def implies(premise: str, conclusion: str) -> str:
    """The material conditional."""
    return any_of([negated(premise), conclusion])


def iff(left: str, right: str) -> str:
    """The biconditional."""
    return f"(= {left} {right})"
