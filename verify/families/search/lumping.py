"""The chain of a learner that may move to any grammar, with grammars that behave alike lumped together.

Such a learner's chance of a move depends only on which of the inputs its two ends parse. So grammars that
parse the same inputs, and are alike in being goals and in being allowed, can be swapped without changing the
chain. The chain is then *lumpable* (Kemeny and Snell): these blocks of grammars form a Markov chain of their
own, with the same success and inputs. A target of CoLAG has a few dozen blocks, for 3,072 grammars.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learnability.learners.moves import Jumps, MoveTable
from learnability.spaces import bits
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.class_distribution import ClassDistribution
from learnability.spaces.limits import within
from learnability.verify.engines.markov.factored import FactoredChain


@dataclass(frozen=True)
class Partition:
    """The grammars in blocks. Each block is one state of a chain."""

    representative: Indices  # the first grammar of each block
    block_of: Indices

    def __len__(self) -> int:
        return len(self.representative)

    def count(self, grammars: Mask) -> Indices:
        """How many of these grammars are in each block."""
        return np.bincount(self.block_of[grammars], minlength=len(self))


def chain_states(tables: Sequence[MoveTable], heard: Mask, *kept_apart: Mask) -> Partition:
    """The states of a learner that moves by these tables in turn, and hears only the classes in `heard`.

    If it moves between neighbours, each grammar is a state.
    No state lies partly in a set that is `kept_apart`.
    """
    space = tables[0].space
    jumps = [table for table in tables if isinstance(table, Jumps)]
    if len(jumps) < len(tables):
        return Partition(np.arange(len(space)), np.arange(len(space)))
    told_apart_by = np.vstack(
        [space.classes[heard], bits.pack(np.stack([*kept_apart, *(j.allowed for j in jumps)]))]
    )
    blocks = Partition(*bits.distinct(bits.transpose(told_apart_by, len(space))))
    within("lumped states", len(blocks), "Use simulate, or prove for the verdict alone.")
    return blocks


def lumped_chain(
    jumps: Jumps, inputs: ClassDistribution, blocks: Partition, starts: Mask, goals: Mask, stops: Mask
) -> FactoredChain:
    """The chain on blocks of grammars, as two factors that meet in the classes.

    The first says on which classes each block errs. The second has the chance that a class is heard, and that
    a grammar which errs on it then moves to each block.
    """
    generates = jumps.space.generators(inputs.classes).take(blocks.representative, axis=1)
    errs = ~generates & (jumps.allowed & ~stops)[blocks.representative]
    table = jumps.table if inputs.exact else jumps.chances
    if_unparsed, if_parsed = (table[jumps.row[inputs.classes]].T * inputs.chances())[:, :, None]
    moving = generates * if_parsed
    if if_unparsed.any():
        moving += ~generates * if_unparsed
    moving *= blocks.count(jumps.allowed)
    is_goal = goals[blocks.representative]
    return FactoredChain(
        errs.astype(np.float64).T, moving, blocks.count(starts), is_goal, inputs.roundings + 4
    )
