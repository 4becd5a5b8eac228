"""The chain of the plain OLFO, built for many states at once.

Each grammar is a machine word with a bit for each of its values. A form then leaves open the bitwise
or of the remaining grammars that generate it, which is `Observer.supported` for whole arrays.
"""

import numpy as np

from learnability.spaces.cubes import ValueSet
from learnability.spaces.limits import within
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.exploration import Numbering
from learnability.verify.families.deduction.belief_process import BeliefProcess

MAX_BATCH = 2**24  # the most states × grammars × kinds of form in one batch
MAX_TOTAL = 2**53 - 1  # whole weights with this sum add up in floats without rounding


def suits(process: BeliefProcess) -> bool:
    """Whether the learner has no options, and its values and kinds are few enough for arrays."""
    learner, values = process.learner, process.observer.cubes.everything
    plain = not (learner.parses or learner.stalled or learner.threshold > 1)
    small = len(process.space) * len(process.weights) <= MAX_BATCH
    return plain and small and values < 2**64


def lattice_chain(process: BeliefProcess) -> tuple[Chain, list[ValueSet]]:
    """The chain that `chain.chain_for` builds, in another order, with the open values of each state.

    Its count of roundings holds only if the weights add up to at most `MAX_TOTAL`.
    """
    cubes, size = process.observer.cubes, len(process.space)
    word = np.min_scalar_type(cubes.everything)
    firsts = np.array([rivals & -rivals for rivals in cubes.rivals], word)
    codes = np.bitwise_or.reduce(firsts << cubes.settings.astype(word), axis=1)  # each grammar's word
    members = process.space.classes[process.observer.classes[list(process.weights)]]
    generates = np.unpackbits(members.view(np.uint8), axis=1, count=size, bitorder="little")
    offers = np.ascontiguousarray(generates.T) * codes[:, None]  # by grammar and kind
    unit = 1 if process.total <= MAX_TOTAL else process.total
    weights = np.array([weight / unit for weight in process.weights.values()])
    numbering = Numbering([int(np.bitwise_or.reduce(codes))])
    states, done, batches = numbering.states, 0, []
    while done < len(states):
        within("states of a deductive learner", len(states), "Use simulate.")
        values = np.array(states[done : done + MAX_BATCH // offers.size], word)[:, None]
        # The grammars that remain in each state of the batch, and what each kind of form leaves open there.
        rows, remaining = np.divmod(np.flatnonzero((codes & ~values) == 0), size)
        heads = np.searchsorted(rows, np.arange(len(values)))
        learned = np.logical_and.reduceat(process.goals[remaining], heads)
        kept = np.bitwise_or.reduceat(offers[remaining], heads)
        source, kind = np.nonzero((kept != values) & (kept != 0) & ~learned[:, None])
        # Number the new states, and add up the weights of the kinds that make the same move.
        reached, which = np.unique(kept[source, kind], return_inverse=True)
        found = np.array([numbering.number(state) for state in reached.tolist()], np.intp)
        pairs, pair = np.unique((source + done) * 2**32 + found[which], return_inverse=True)
        batches.append((pairs, np.bincount(pair, weights[kind]) / (process.total / unit), learned))
        done += len(values)
    pairs, rates, goal = map(np.concatenate, zip(*batches, strict=True))
    source, other = np.divmod(pairs, 2**32)
    end = np.bincount(source, minlength=done) == 0
    return Chain(source, other, rates, np.arange(done) == 0, goal, end, roundings=1), states
