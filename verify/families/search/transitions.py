"""The Markov chain of a search learner for one target.

If it moves between neighbours, the states are the grammars. The probability of a move is then the sum, over
the chances that the rule can give it, of that chance times the chance of the forms that give it. If it may
move to any grammar, the states are the blocks that `lumping` describes.
"""

from fractions import Fraction

import numpy as np

from learnability.learners.moves import Jumps, Moves, MoveTable
from learnability.spaces.bits import Mask
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.families.search.inputs import Inputs, Numbers, inputs_of, with_noise
from learnability.verify.families.search.lumping import Partition, chain_states, lumped_probabilities


def chain_for(
    moves: MoveTable,
    target: int | np.intp,
    starts: Mask,
    accept_supersets: bool = False,
    exact: bool = False,
    states: Partition | None = None,
) -> Chain:
    """The learner's chain. Pass `states` if the chains of several stages must share theirs."""
    space, stops = moves.space, moves.stops(target, accept_supersets)
    inputs, goals = inputs_of(space, target, exact), space.goals(target, accept_supersets)
    if isinstance(moves, Jumps):
        if states is None:
            states = chain_states([moves], space.generates(target), goals)
        matrix, roundings = lumped_probabilities(moves, inputs, states, stops)
        return _lumped_chain(matrix, states, starts, goals, roundings)
    assert isinstance(moves, Moves)
    probability, roundings = _unyoked_probabilities(moves, inputs)
    if moves.yoked:
        probability = _yoke(moves, probability, stops)
        roundings += int(moves.degree.max())
    return Chain(moves.source, moves.destination, probability, starts, goals, roundings=roundings)


def noisy_chain(
    moves: MoveTable, target: int, starts: Mask, accept_supersets: bool, noise: Fraction
) -> Chain:
    """The learner's chain when a share of the inputs is noise. Its roundings are not counted."""
    space, stops = moves.space, moves.stops(target, accept_supersets)
    goals = space.goals(target, accept_supersets)
    if isinstance(moves, Jumps):
        states = chain_states([moves], np.ones(len(space.classes), np.bool_), goals)
        matrix = with_noise(
            space, target, noise, lambda inputs: lumped_probabilities(moves, inputs, states, stops)[0]
        )
        return _lumped_chain(matrix, states, starts, goals, Chain.roundings)
    assert isinstance(moves, Moves)
    probability = with_noise(space, target, noise, lambda inputs: _unyoked_probabilities(moves, inputs)[0])
    if moves.yoked:
        probability = _yoke(moves, probability, stops)
    return Chain(moves.source, moves.destination, probability, starts, goals)


def _lumped_chain(matrix: Numbers, states: Partition, starts: Mask, goals: Mask, roundings: int) -> Chain:
    """The chain with a matrix's entries. A move within a block leaves the state as it is."""
    source, destination = np.nonzero(~np.eye(len(states), dtype=np.bool_) & (matrix > 0))
    start, goal = states.count(starts), goals[states.representative]
    return Chain(source, destination, matrix[source, destination], start, goal, roundings=roundings)


def _unyoked_probabilities(moves: Moves, inputs: Inputs) -> tuple[Numbers, int]:
    """The chance per input of each move, before any yoking, and the number of roundings in it."""
    generates, table = inputs.generates(moves.space), moves.table if inputs.exact else moves.chances
    probability = np.zeros(len(moves.source), inputs.scales.dtype)
    cases = np.argwhere(moves.chances.any(axis=0)).tolist()  # each `parses` and `parsing` that has a chance
    if moves.ignores_parsing:
        cases = [[parses, parsing] for parses, parsing in cases if parsing == 0]
    for chunk in moves.chunks(max(len(inputs.classes), 1) * 8):
        errors, parsed = ~generates[moves.source[chunk]], generates[moves.destination[chunk]]
        counts = None if moves.ignores_parsing else moves.count_parsing(parsed, chunk)
        for parses, parsing in cases:
            classes, chance = errors & (parsed == parses), table[moves.row[chunk], parses, parsing]
            if counts is None:
                probability[chunk] += inputs.mass(classes) * chance
            else:
                classes &= counts == parsing
                some = np.flatnonzero(classes.any(axis=1))
                probability[chunk][some] += inputs.mass(classes[some]) * chance[some]
    return probability, inputs.roundings + 1 + len(cases)


def _yoke(moves: Moves, probability: Numbers, stops: Mask) -> Numbers:
    """The same total probability from each grammar, spread evenly over its moves, and none from `stops`."""
    if not len(probability):
        return probability
    totals = np.where(stops[moves.source], 0, moves.sum_by_source(probability, slice(None)))
    if probability.dtype == object:
        totals = np.array([Fraction(total) for total in totals])  # a whole 0 would divide into a float
    return np.asarray(totals / moves.degree[moves.source].astype(probability.dtype))
