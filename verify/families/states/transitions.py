"""The Markov chain of a state learner for one target. Its goals are the safe states.

The probability of a move is a sum over the outcomes of its source: the chance of the symbols that have the
outcome, times the chance that the outcome gives to the move.
"""

from fractions import Fraction
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from learnability.spaces.bits import Indices, Mask
from learnability.spaces.class_distribution import ClassDistribution
from learnability.spaces.speech import Speech
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.families.states.graph import StateGraph, explore, moves_between, state_graph
from learnability.verify.families.states.table import TransitionTable


def chain_for(graph: StateGraph, exact: bool = False) -> Chain:
    """The chain whose entries are the moves of the graph."""
    inputs = graph.table.alphabet.distribution(graph.target, exact)
    found, roundings = _probabilities(graph.table, graph.numbers, graph.source, graph.destination, inputs)
    return Chain(
        graph.source, graph.destination, found, _start(graph.table, len(graph)), graph.safe, None, roundings
    )


def chain_under(
    table: TransitionTable, speech: Speech, target: int | None, accept_supersets: bool
) -> tuple[Chain, list[int]]:
    """The chain for any speech, and the number of each of its states in the table.

    Its goals are the states that would be safe if only the target were heard from then on.
    """
    table.trim()
    inputs = speech.on(table.alphabet.space).by_class()
    states = explore(table, list(table.starts()), inputs.classes)
    source, destination = moves_between(table, states, inputs.classes)
    chances, roundings = _probabilities(table, states, source, destination, inputs)
    safe = np.zeros(len(states), np.bool_)
    if target is not None:  # that graph numbers these states first, and in this order
        safe = state_graph(table, target, accept_supersets, also=states).safe[: len(states)]
    return Chain(source, destination, chances, _start(table, len(states)), safe, None, roundings), states


def _start(table: TransitionTable, states: int) -> NDArray[Any]:
    """A weight for each state: a mask if the starts are equally likely, and otherwise their chances."""
    chances = list(table.starts().values())
    if chances.count(chances[0]) == len(chances):
        return np.arange(states) < len(chances)
    weights = np.full(states, Fraction(0))
    weights[: len(chances)] = chances
    return weights


def _probabilities(
    table: TransitionTable,
    states: list[int],
    source: Indices,
    destination: Indices,
    inputs: ClassDistribution,
) -> tuple[NDArray[Any], int]:
    """The chance per input of each move between these states, and the most roundings in one of them."""
    exact = inputs.exact
    state, outcome, mass = _outcome_masses(table, states, inputs)

    # A term for each state, each outcome that it has, and each other state in that outcome.
    pair, entry, following = table.entries(states, outcome)
    if exact:
        ratios = (ratio for number in outcome.tolist() for ratio in table.outcomes.states[number].chances)
        chances = np.array([Fraction(*ratio) for ratio in ratios])
    else:
        chances = np.frombuffer(table.chances)[entry]
    moving = state[pair] != following
    pair, following, chances = pair[moving], following[moving], chances[moving]

    keys = source * len(states) + destination
    order = np.argsort(keys)
    move = order[np.searchsorted(keys[order], state[pair] * len(states) + following)]
    found = np.full(len(source), Fraction(0) if exact else 0.0)
    np.add.at(found, move, mass[pair] * chances)
    return found, inputs.roundings + 1 + int(np.bincount(move, minlength=1).max())


def _outcome_masses(
    table: TransitionTable, states: list[int], inputs: ClassDistribution
) -> tuple[Indices, Indices, NDArray[Any]]:
    """Each pair of a state's position and an outcome that it has, with the chance of an input that gives it.

    The pairs of a state are in the order of their first symbols, so their sums round alike in every table.
    """
    cells = table.cells(states, inputs.classes)
    width = len(inputs.classes)
    keys = (cells + np.arange(len(states))[:, None] * len(table.outcomes)).ravel()
    _, first, pair = np.unique(keys, return_index=True, return_inverse=True)
    symbols = np.tile(np.arange(width), len(states))
    chosen = csr_array((np.ones(len(keys), np.bool_), (pair, symbols)), shape=(len(first), width))
    order = np.argsort(first)
    mass = inputs.mass(cast(Mask, chosen))[order]
    return first[order] // width, cells.ravel()[first[order]].astype(np.intp), mass
