"""Grammars that have no neighbour. A search learner can neither reach nor leave one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from learnability.learners.moves import Moves, MoveTable
from learnability.spaces.grammars import Grammar, label
from learnability.verify.core.results import Report


@dataclass(frozen=True)
class IsolatedGrammars(Report):
    """The report that some grammars have no neighbour, which in a table is usually a slip."""

    isolated: list[Grammar]

    @property
    def warning(self) -> str:
        """What the user is told."""
        first = label(self.isolated[0])
        if len(self.isolated) == 1:
            subject = f"the grammar {first} has"
        else:
            subject = f"{len(self.isolated):,} grammars, such as {first}, have"
        return (
            f"Warning: {subject} no neighbour. No legal grammar differs from it in just one parameter, so "
            "the learner can neither reach nor leave it. In a table, look for a misspelt value, a missing "
            "grammar, or a column that is no parameter."
        )

    def contents(self) -> Iterator[str]:
        yield self.warning


def isolated_grammars(moves: MoveTable) -> IsolatedGrammars | None:
    """The report on the grammars from which the learner has no move, if there are some among others."""
    if not isinstance(moves, Moves):
        return None
    space, isolated = moves.space, np.flatnonzero(moves.degree == 0)
    if len(space) == 1 or not len(isolated):
        return None
    return IsolatedGrammars([space.grammar(grammar) for grammar in isolated])
