"""The one budget that all the stages of a search for cues draw on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from learnability.verify.parallel.progress import counting
from learnability.verify.smt.queries import Solver

WORDS_PER_UNIT = 100_000_000  # of the budget: the words or numbers that array operations read
TICKS = 1000  # of a progress bar, in the whole budget


class OutOfBudget(Exception):
    """The search has used up its budget."""


@dataclass
class SearchBudget:
    """The work that is left for one search, in about seconds. It counts steps, so results repeat."""

    solver: Solver
    left: float
    _advance: Callable[[int], None] | None = None
    _reserved: float = 0
    _ticks: int = 0  # that the current bar shows

    @property
    def used(self) -> float:
        """The share of the whole budget that has been spent."""
        return 1 - (self.left + self._reserved) / self.solver.budget

    def charge(self, work: float) -> None:
        """Take this much from what is left, for work that is done whether or not the budget allows it."""
        self.left -= work
        ticks = int(min(max(self.used, 0), 1) * TICKS)
        if self._advance and ticks > self._ticks:
            self._advance(ticks - self._ticks)
            self._ticks = ticks

    def spend(self, work: float) -> None:
        """Take this much from what is left, and raise `OutOfBudget` if nothing then is."""
        self.charge(work)
        if self.left <= 0:
            raise OutOfBudget

    @contextmanager
    def keeping(self, reserve: float) -> Iterator[None]:
        """Within this block, this much of what is left cannot be spent."""
        self.left -= reserve
        self._reserved += reserve
        try:
            yield
        finally:
            self.left += reserve
            self._reserved -= reserve

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Within this block, a long run shows the stage's name and how much of the budget is spent."""
        with counting(TICKS, f"{name}; budget spent") as self._advance:
            self._ticks = 0
            try:
                self.charge(0)
                yield
            finally:
                self._advance = None
