"""The one budget that all the parts of a search for cues draw on."""

from dataclasses import dataclass

from learnability.verify.smt.queries import Solver


class OutOfBudget(Exception):
    """The search has used up its budget."""


@dataclass
class SearchBudget:
    """The work that is left for one search. It counts work and not time, so results repeat."""

    solver: Solver
    left: float

    def spend(self, work: float) -> None:
        """Take this much from what is left, and raise `OutOfBudget` if nothing then is."""
        self.left -= work
        if self.left <= 0:
            raise OutOfBudget
