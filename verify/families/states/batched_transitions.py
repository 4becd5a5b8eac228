"""The chains of several targets on one set of states, for the solver that takes them side by side."""

import numpy as np

from learnability.verify.engines.markov.batched.simd import LANES, empty_vectors
from learnability.verify.engines.markov.batched.solve import Batch, Layout
from learnability.verify.engines.markov.exploration import Numbering
from learnability.verify.families.states.graph import state_graph
from learnability.verify.families.states.table import TransitionTable
from learnability.verify.families.states.transitions import chain_for


def batch_for(table: TransitionTable, accept_supersets: bool, targets: list[int]) -> Batch | None:
    """The chains of at most LANES targets, or None if none of them has a move.

    The starts must be equally likely. In each target's chain, a state that only the others reach is a goal
    that no move enters.
    """
    states: Numbering[object] = Numbering()
    chains, numbers = [], []
    for target in targets:
        graph = state_graph(table, target, accept_supersets)
        chains.append(chain_for(graph))
        numbers.append(np.array([states.number(table.states.states[number]) for number in graph.numbers]))
    keys = [
        number[chain.source] * len(states) + number[chain.destination]
        for chain, number in zip(chains, numbers, strict=True)
    ]
    moves = np.unique(np.concatenate(keys))
    if not len(moves):
        return None
    layout = Layout.of(*np.divmod(moves, len(states)), len(states))
    rates, goals = np.zeros((len(moves), LANES)), np.ones((len(states), LANES), np.bool_)
    for lane, (chain, number, key) in enumerate(zip(chains, numbers, keys, strict=True)):
        rates[np.searchsorted(moves, key), lane] = chain.probability
        goals[number, lane] = chain.goal
    aligned = rates.take(layout.entry, 0, empty_vectors(len(moves)))
    lane_goals = np.packbits(goals, bitorder="little")
    starts = np.arange(len(states)) < len(table.starts())
    roundings = max(chain.roundings for chain in chains)
    return Batch(layout, aligned, lane_goals, starts, roundings)
