"""Explicit-state exploration: finding the states that can be reached, and numbering them from 0."""

from collections.abc import Callable, Collection, Hashable, Iterable
from typing import Generic, TypeVar

import numpy as np

from learnability.spaces.bits import Indices

State = TypeVar("State", bound=Hashable)
Label = TypeVar("Label")


class Numbering(Generic[State]):
    """Consecutive numbers for states, in the order in which they are first met."""

    def __init__(self, states: Iterable[State] = ()):
        self.states: list[State] = list(dict.fromkeys(states))
        self.numbers: dict[State, int] = {state: number for number, state in enumerate(self.states)}

    def __len__(self) -> int:
        return len(self.states)

    def number(self, state: State) -> int:
        """The number of a state. A new state gets the next one."""
        number = self.numbers.setdefault(state, len(self.states))
        if number == len(self.states):
            self.states.append(state)
        return number

    def number_all(self, states: Collection[State]) -> tuple[int, ...]:
        """The number of each of several states."""
        try:
            return tuple(map(self.numbers.__getitem__, states))
        except KeyError:
            return tuple(map(self.number, states))


class Exploration(Numbering[State], Generic[State, Label]):
    """A breadth-first search of all the states that can be reached from the starts.

    `successors(state)` gives each transition from a state: the next state, and a label such as its
    probability. The starts are numbered first, and transitions are listed by their source.
    `check(exploration)` is called before each state is expanded, and raises if the search is too large.

    >>> found = Exploration([1], lambda n: [(2 * n % 7, "double")], check=lambda found: None)
    >>> found.states, found.source.tolist(), found.destination.tolist(), found.depth
    ([1, 2, 4], [0, 1, 2], [1, 2, 0], 2)
    """

    def __init__(
        self,
        starts: Iterable[State],
        successors: Callable[[State], Iterable[tuple[State, Label]]],
        check: Callable[["Exploration[State, Label]"], None],
    ):
        super().__init__(starts)
        self.labels: list[Label] = []
        self.depth = 0  # the distance from the starts of the last state that was expanded
        destinations: list[int] = []
        indptr, next_level = [0], len(self)
        for number, state in enumerate(self.states):  # the list grows as it is read
            if number == next_level:
                self.depth, next_level = self.depth + 1, len(self)
            check(self)
            for successor, label in successors(state):
                destinations.append(self.number(successor))
                self.labels.append(label)
            indptr.append(len(destinations))
        self.source: Indices = np.repeat(np.arange(len(self)), np.diff(indptr))
        self.destination: Indices = np.array(destinations, np.intp)
