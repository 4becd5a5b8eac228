"""Compares two statements of a verdict's scope by what they say, since releases may word them differently.

A scope is clauses joined by semicolons. A clause is reduced to its topic, if it has one of those below, and
to the counts, settings and quoted patterns that it gives, in order.
"""

import re
from collections import Counter
from typing import NamedTuple

# A word for each limit that a question puts on its verdict. Other clauses are the space's own.
TOPICS = ("superset", "target", "combination", "start", "wait")


class Clause(NamedTuple):
    """What one clause of a scope says."""

    topic: str | None
    facts: tuple[str, ...]


def same_scope(stated: str, true: str, *, compare_space_clauses: bool = True) -> bool:
    """Whether two scopes set the same limits, with the same counts.

    >>> same_scope("all 2,048 targets; every start", "from any start; each of the 2048 targets")
    True
    >>> same_scope("all 8 targets; every start", "all 8 targets; 4 of 8 starts")
    False
    """

    def clauses(scope: str) -> Counter[Clause]:
        return Counter(c for c in map(_reduced, scope.split(";")) if c.topic or compare_space_clauses)

    return clauses(stated) == clauses(true)


def _reduced(clause: str) -> Clause:
    topic = next((word for word in TOPICS if re.search(rf"\b{word}s?\b", clause)), None)
    ungrouped = re.sub(r"(?<=\d),(?=\d{3}\b)", "", clause)
    return Clause(topic, tuple(re.findall(r"“[^”]*”|[^\s,]+=[^\s,]+|\d+", ungrouped)))
