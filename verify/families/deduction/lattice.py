"""The chain of the plain OLFO on a large space, built in a compiled loop.

Each grammar is a row of machine words with a bit for each of its values. A form then leaves open the bitwise
or of the remaining grammars that generate it, which is `Observer.supported` for all forms at once.
"""

from functools import lru_cache

import numpy as np

from learnability.learners.deductive import Deductive
from learnability.learners.observers import Observer
from learnability.spaces import bits
from learnability.spaces.bits import Bits
from learnability.spaces.cubes import as_mask
from learnability.spaces.limits import LIMITS, within
from learnability.spaces.space import Space
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.families.deduction.belief_process import BeliefProcess

# Grammars × classes. Working in Python takes as long as importing Numba somewhere from 10,000 to 100,000,
# by the shape of the space. Its time grows steeply after that, so this errs on the low side.
MIN_CELLS = 20_000
MAX_TOTAL = 2**53 - 1  # whole weights with this sum add up in floats without rounding


def suits(learner: Deductive, space: Space) -> bool:
    """Whether the learner has no options, and the space repays compiled code."""
    plain = not (learner.parses or learner.stalled or learner.threshold > 1)
    return plain and len(space) * len(space.classes) >= MIN_CELLS


def lattice_chain(process: BeliefProcess) -> tuple[Chain, Bits]:
    """The chain that `chain.chain_for` builds, in another order, with the packed open values of each state.

    Its count of roundings holds only if the weights add up to at most `MAX_TOTAL`.
    """
    from learnability.verify.families.deduction.lattice_kernel import Inputs, explore

    codes, having = _codes(process.observer)
    members = process.space.classes[process.observer.classes[list(process.weights)]]
    unit = 1 if process.total <= MAX_TOTAL else process.total
    inputs = Inputs(
        codes,
        having,
        generated=bits.transpose(members, len(codes)),
        legal=bits.pack(np.ones(len(codes), np.bool_)),
        wrong=bits.pack(~process.goals),
        weights=np.array([weight / unit for weight in process.weights.values()]),
    )
    states, moves = explore(inputs, LIMITS["states of a deductive learner"])
    within("states of a deductive learner", len(states.values), "Use simulate.")
    numbers, exits = np.arange(len(states.values)), np.diff(states.indptr)
    source, chances = np.repeat(numbers, exits), moves.weight / (process.total / unit)
    chain = Chain(source, moves.destination, chances, numbers == 0, states.learned, exits == 0, roundings=1)
    return chain, states.values


@lru_cache(maxsize=1)
def _codes(observer: Observer) -> tuple[Bits, Bits]:
    """The packed values of each grammar, and for each value the packed set of grammars that have it."""
    size = len(observer.space)
    having = np.array([bits.pack(as_mask(grammars, size)) for grammars in observer.cubes.having.values()])
    return bits.transpose(having, size), having
