"""Cardinality constraints, which say how many of some Boolean terms are true.

The pairwise encoding is a plain term of quadratic length, and suits a few terms. The sequential encodings are
of linear length, and add definitions to a query.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from learnability.verify.smt.abbreviations import Abbreviations
from learnability.verify.smt.queries import Query
from learnability.verify.smt.terms import FALSE, TRUE, all_of, any_of, implies, negated


def _no_two(terms: Sequence[str]) -> Iterator[str]:
    return (negated(all_of(pair)) for pair in combinations(terms, 2))


def at_most_one(terms: Sequence[str]) -> str:
    """The term that says that no two of these are true, in the pairwise encoding."""
    return all_of(_no_two(terms))


def exactly_one(terms: Sequence[str]) -> str:
    """The term that says that one of these is true and the others are not, in the pairwise encoding."""
    return all_of([any_of(terms), *_no_two(terms)])


def declare_exclusive(abbreviate: Abbreviations, symbols: Sequence[str]) -> str:
    """Declare symbols of which at most one is true, in the sequential encoding.

    Returns the term that says that one of them is true.
    """
    query = abbreviate.query
    query.declare(*symbols)
    earlier = FALSE
    for symbol in symbols:
        query.require(implies(symbol, negated(earlier)))
        earlier = abbreviate(any_of([earlier, symbol]))
    return earlier


def sequential_counter(query: Query, prefix: str, terms: Iterable[str], most: int) -> list[str]:
    """For each n from 0 to `most`, a term that says that at least n of `terms` are true."""
    at_least = [TRUE] + [FALSE] * most
    for position, term in enumerate(terms):
        at_least[1:] = [
            query.define(f"{prefix}_{position}_{n}", any_of([at_least[n], all_of([at_least[n - 1], term])]))
            for n in range(1, most + 1)
        ]
    return at_least
