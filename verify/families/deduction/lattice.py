"""The chain of the plain OLFO on a large space, built in a compiled loop.

Each grammar is a machine word with a bit for each of its values. A form then leaves open the bitwise
or of the remaining grammars that generate it, which is `Observer.supported` for all forms at once.
"""

from functools import lru_cache

import numpy as np

from learnability.learners.deductive import Deductive
from learnability.learners.observers import Observer
from learnability.spaces import bits
from learnability.spaces.bits import Bits
from learnability.spaces.limits import within
from learnability.spaces.space import Space
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.families.deduction.belief_process import BeliefProcess

MIN_CELLS = 20_000  # grammars × classes; below it, importing Numba takes longer than working in Python
MAX_OFFERS = 2**26  # the most grammars × kinds of form
MAX_TOTAL = 2**53 - 1  # whole weights with this sum add up in floats without rounding
FIRST_CAPACITY = 2**11  # states; the loop is run again with more room if that is too little
OFFERS_PER_STATE = 256  # a large job starts with more room, since its first states cost the most


def suits_space(learner: Deductive, space: Space) -> bool:
    """Whether the learner has no options, the values fit in a word, and the space repays compiled code."""
    plain = not (learner.parses or learner.stalled or learner.threshold > 1)
    values = sum(map(len, space.parameters.values()))
    return plain and values <= 64 and len(space) * len(space.classes) >= MIN_CELLS


def suits(process: BeliefProcess) -> bool:
    """Whether `lattice_chain` can build this chain."""
    small = len(process.space) * len(process.weights) <= MAX_OFFERS
    return small and suits_space(process.learner, process.space)


def lattice_chain(process: BeliefProcess) -> tuple[Chain, Bits]:
    """The chain that `chain.chain_for` builds, in another order, with the open values of each state.

    Its count of roundings holds only if the weights add up to at most `MAX_TOTAL`.
    """
    from learnability.verify.families.deduction.lattice_kernel import explore

    codes, having = _codes(process.observer)
    members = process.space.classes[process.observer.classes[list(process.weights)]]
    generates = bits.unpack(bits.transpose(members, len(codes)), len(members))
    offers = generates * codes[:, None]  # by grammar and kind
    unit = 1 if process.total <= MAX_TOTAL else process.total
    weights = np.array([weight / unit for weight in process.weights.values()])
    wrong = bits.pack(~process.goals)
    capacity = max(FIRST_CAPACITY, 2 ** (offers.size // OFFERS_PER_STATE).bit_length())
    while not len((explored := explore(offers, having, wrong, weights, capacity))[0]):
        within("states of a deductive learner", capacity + 1, "Use simulate.")
        capacity *= 4
    states, learned, indptr, destination, weight = explored
    within("states of a deductive learner", len(states), "Use simulate.")
    numbers, exits = np.arange(len(states)), np.diff(indptr)
    chances = weight / (process.total / unit)
    return Chain(
        np.repeat(numbers, exits), destination, chances, numbers == 0, learned, exits == 0, 1
    ), states


@lru_cache(maxsize=1)
def _codes(observer: Observer) -> tuple[Bits, Bits]:
    """The values of each grammar as one word, and for each value the packed set of grammars that have it."""
    cubes = observer.cubes
    word = np.uint32 if cubes.everything < 2**32 else np.uint64
    firsts = np.array([rivals & -rivals for rivals in cubes.rivals], word)
    codes = np.bitwise_or.reduce(firsts << cubes.settings.astype(word), axis=1)
    return codes, bits.transpose(codes.astype(np.uint64)[:, None], cubes.everything.bit_length())
