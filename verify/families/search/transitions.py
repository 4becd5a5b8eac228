"""The Markov chain of a search learner, for one target or for any speech.

If it moves between neighbours, the states are the grammars. The probability of a move is then the sum, over
the chances that the rule can give it, of that chance times the chance of the forms that give it. If it may
move to any grammar, the states are the blocks that `lumping` describes.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from learnability.learners.moves import Jumps, Moves, MoveTable
from learnability.spaces.bits import Mask
from learnability.spaces.class_distribution import ClassDistribution, Numbers
from learnability.spaces.speech import Speech
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.factored import FactoredChain
from learnability.verify.engines.markov.process import Process, holding_one
from learnability.verify.families.search.lumping import Partition, chain_states, lumped_chain
from learnability.verify.families.search.trigger_matrix import trigger_matrix


def chain_for(
    moves: MoveTable,
    target: int | np.intp,
    starts: Mask,
    accept_supersets: bool = False,
    exact: bool = False,
    states: Partition | None = None,
) -> Chain:
    """The learner's chain. Pass `states` if the chains of several stages must share theirs."""
    speech, goals = Speech.of(moves.space, target), moves.space.goals(target, accept_supersets)
    if states is None:
        states = chain_states([moves], speech.support, goals)
    chain = _chain(
        moves, speech.by_class(exact), states, starts, goals, moves.stops(target, accept_supersets)
    )
    return chain if isinstance(chain, Chain) else chain.listed()


def staged_process(
    tables: Sequence[MoveTable],
    waits: Sequence[int],
    starts: Mask,
    speech: Speech,
    target: int | None = None,
    accept_supersets: bool = False,
) -> Process:
    """The process of a learner that moves by each table for its wait, and by the last for good."""
    space, inputs = speech.space, speech.by_class()
    goals = np.zeros(len(space), np.bool_) if target is None else space.goals(target, accept_supersets)
    stops = tables[-1].stops(target, accept_supersets)
    states = chain_states(tables, speech.support, goals, starts, stops)
    chains = [_chain(moves, inputs, states, starts, goals, stops, one_of_many=True) for moves in tables]
    return Process(chains, partial(holding_one, states.block_of), waits, lumped=len(states) < len(space))


def _chain(
    moves: MoveTable,
    inputs: ClassDistribution,
    states: Partition,
    starts: Mask,
    goals: Mask,
    stops: Mask,
    one_of_many: bool = False,
) -> Chain | FactoredChain:
    """The chain for these inputs. If it is `one_of_many` that hear most classes, they share some work."""
    if isinstance(moves, Jumps):
        return lumped_chain(moves, inputs, states, starts, goals, stops)
    assert isinstance(moves, Moves)
    classes = len(moves.space.classes)
    if one_of_many and 2 * len(inputs.classes) > classes and (triggers := trigger_matrix(moves)):
        chances = np.zeros(classes)
        chances[inputs.classes] = inputs.chances()
        probability = triggers.probabilities(chances)
        roundings = inputs.roundings + classes + 4
    else:
        probability, roundings = _unyoked_probabilities(moves, inputs)
    if moves.yoked:
        probability = _yoke(moves, probability, stops)
        roundings += int(moves.degree.max())
    return Chain(moves.source, moves.destination, probability, starts, goals, roundings=roundings)


def _unyoked_probabilities(moves: Moves, inputs: ClassDistribution) -> tuple[Numbers, int]:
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
            if counts is not None:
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
