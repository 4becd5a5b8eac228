"""The states that a learner can reach for one target, and which of them are right, safe and doomed.

A state is *right* if it holds some grammars, all of them goals. It is *safe* if every state that can be
reached from it is right, and *doomed* if no safe state can be reached from it. With finitely many states,
a run comes to a safe or a doomed one with probability 1. So the learner learns the target exactly when no
start can reach a doomed state.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from learnability.learners.states import brief
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.digraphs import EdgeList
from learnability.spaces.limits import LIMITS, within
from learnability.verify.engines.markov.exploration import Exploration
from learnability.verify.engines.markov.process import holding
from learnability.verify.families.states.table import CELLS, STATES, UNKNOWN, TransitionTable

CHECK_EVERY = 256  # states
PROBE_DEPTH = 20  # states that multiply with each input have passed their limit by this depth


@dataclass(frozen=True, eq=False)
class StateGraph:
    """The reachable states, numbered from 0 with the starts first, and the possible moves between them.

    It refers to its table, and so is valid only until the next graph is made from that.
    """

    table: TransitionTable
    target: int
    goals: Mask  # of the grammars
    numbers: list[int]  # of each state in the table
    source: Indices
    destination: Indices

    def __len__(self) -> int:
        return len(self.numbers)

    def state(self, position: int) -> Hashable:
        """The learner's own value for a state."""
        return self.table.states.states[self.numbers[position]]

    def held(self, position: int) -> Indices:
        """The grammars that are held in a state."""
        return self.table.held(self.numbers[position])

    @property
    def moves(self) -> EdgeList:
        """The possible moves, as a directed graph."""
        return EdgeList(len(self), self.source, self.destination)

    @cached_property
    def starts(self) -> Mask:
        """The states in which the learner may start."""
        return np.arange(len(self)) < len(self.table.starts())

    @cached_property
    def holdings(self) -> csr_array[np.bool_]:
        """Which grammars each state holds."""
        return holding([self.table.held(number) for number in self.numbers], len(self.goals))

    @cached_property
    def right(self) -> Mask:
        """The states that hold some grammars, all of them goals."""
        return right_states(self.holdings, self.goals)

    @cached_property
    def safe(self) -> Mask:
        """The states from which only right states can be reached."""
        return self.distance_to(~self.right) < 0

    @cached_property
    def doomed(self) -> Mask:
        """The states from which no safe state can be reached."""
        return self.distance_to(self.safe) < 0

    @cached_property
    def local_maxima(self) -> Indices:
        """The grammars that are no goals, and are held in a doomed state."""
        return np.flatnonzero((self.holdings.T @ self.doomed) & ~self.goals)

    def distance_to(self, states: Mask) -> Indices:
        """The fewest moves from each state to one of these, or -1 if there is no way."""
        return distances(self.destination, self.source, states)


def distances(source: Indices, destination: Indices, origins: Mask) -> Indices:
    """The fewest edges from one of the origins to each node of a graph, or -1 if there is no way.

    Unlike `Digraph.distances_to` it stays fast when the distances are long, as they are for a counter.
    """
    if not origins.any():
        return np.full(len(origins), -1)
    ends = (source.astype(np.int32), destination.astype(np.int32))
    edges = csr_array((np.ones(len(source)), ends), shape=(len(origins), len(origins)))
    found = dijkstra(edges, indices=np.flatnonzero(origins), min_only=True, unweighted=True)
    return np.where(np.isfinite(found), found, -1).astype(np.intp)


def right_states(holdings: csr_array[np.bool_], goals: Mask) -> Mask:
    """The states that hold some grammars, all of them goals. `goals` may have a column for each target."""
    return np.asarray((holdings @ goals) & ~(holdings @ ~goals))


def state_graph(
    table: TransitionTable, target: int, accept_supersets: bool, also: list[int] | None = None
) -> StateGraph:
    """The graph for a target. `also` gives further states to explore from, by their numbers in the table."""
    if also is None:
        table.trim()
    symbols, goals = table.alphabet.heard(target), table.space.goals(target, accept_supersets)
    states = explore(table, [*table.starts(), *(also or [])], symbols)
    return StateGraph(table, target, goals, states, *moves_between(table, states, symbols))


def moves_between(table: TransitionTable, states: list[int], symbols: Indices) -> tuple[Indices, Indices]:
    """The source and destination of each move between the states that `explore` gave, as their positions.

    The moves are sorted by source, and then by the name of the destination. They are the product of two
    Boolean matrices: the outcomes that each state has, and the next states of each outcome.
    """
    cells = table.cells(states, symbols)
    cells.sort(axis=1)
    is_first = np.diff(cells, axis=1, prepend=np.int32(UNKNOWN)) > 0
    columns = cells[is_first]
    is_used = np.bincount(columns) > 0
    outcomes, by_name = np.flatnonzero(is_used), table.in_order(set(states))
    outcome, _, following = table.entries(by_name, outcomes)
    has = _boolean_matrix(is_first.sum(axis=1), (np.cumsum(is_used) - 1)[columns], len(outcomes))
    moves = has @ _boolean_matrix(np.bincount(outcome), following, len(states))
    moves.sort_indices()
    position = np.empty(len(table.states), np.intp)
    position[states] = np.arange(len(states))
    source = np.repeat(np.arange(len(states)), np.diff(moves.indptr))
    destination = position[by_name][moves.indices]
    return source[source != destination], destination[source != destination]


def _boolean_matrix(row_sizes: Indices, columns: Indices, width: int) -> csr_array[np.bool_]:
    indptr = np.r_[0, np.cumsum(row_sizes)]
    return csr_array((np.ones(len(columns), np.bool_), columns, indptr), (len(row_sizes), width))


def explore(table: TransitionTable, starts: list[int], symbols: Indices) -> list[int]:
    """The states to which these symbols lead from the starts, or a `LimitError` if there are too many."""
    most = min(LIMITS[STATES], LIMITS[CELLS] // len(table.alphabet))
    probed = len(symbols) == 1
    weighed = 0  # how many states there were when one was last measured
    known = set(starts)

    def successors(state: int) -> Iterable[tuple[int, None]]:
        new = table.new_successors(state, symbols, known)
        known.update(new)
        return zip(new, repeat(None))

    def check(found: Exploration[int, None]) -> None:
        nonlocal probed, weighed
        if len(found) >= weighed + CHECK_EVERY or len(found) > most:
            weighed = len(found)
            _require_within_limits(table, found)
        if found.depth == PROBE_DEPTH and not probed:
            probed = True
            _probe(table, found, symbols)

    return Exploration(starts, successors, check).states


def _probe(table: TransitionTable, known: Exploration[int, None], symbols: Indices) -> None:
    """Repeat one symbol that has just led to a new state, to find a counter without end at little cost.

    This takes one call of `step` for each state, where the full search may take one for each symbol. It
    meets only states that the full search would meet, so it changes no answer.
    """
    for symbol in symbols[:, None]:
        if table.new_successors(known.states[-1], symbol, known.numbers.keys()):
            explore(table, known.states, symbol)
            return


def _require_within_limits(table: TransitionTable, found: Exploration[int, None]) -> None:
    """Refuse states that are too many or too large. The latest stands for the size of each."""
    latest = found.states[-1]
    remedy = (
        f"The states of {table.learner.name} may have no end: the last one found is "
        f"{brief(table.name(latest))}. Put a bound on whatever it counts or remembers."
    )
    within(STATES, len(found), remedy)
    within(CELLS, len(found) * len(table.alphabet), remedy)
    within("characters in a learner's states", len(found) * len(table.name(latest)), remedy)
