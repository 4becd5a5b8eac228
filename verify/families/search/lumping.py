"""The chain of a learner that may move to any grammar, with grammars that behave alike lumped together.

Such a learner's chance of a move depends only on which of the inputs its two ends parse. So grammars that
parse the same inputs, and are alike in being goals and in being allowed, can be swapped without changing the
chain. The chain is then *lumpable* (Kemeny and Snell): these blocks of grammars form a Markov chain of their
own, with the same success and inputs. A target of CoLAG has a few dozen blocks, for 3,072 grammars.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from learnability.learners.moves import Jumps, MoveTable
from learnability.spaces import bits
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.class_distribution import ClassDistribution, Numbers
from learnability.spaces.limits import within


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


def lumped_probabilities(
    jumps: Jumps, inputs: ClassDistribution, blocks: Partition, stops: Mask
) -> tuple[Numbers, int]:
    """The chance that one input takes a grammar of each block to each block, and the roundings in it."""
    sizes = blocks.count(jumps.allowed)
    generates = jumps.space.generators(inputs.classes)[:, blocks.representative]
    leaves = ~generates & (jumps.allowed & ~stops)[blocks.representative]
    matrix = flows(jumps, inputs, leaves.astype(np.intp), generates * sizes, ~generates * sizes)
    return matrix, inputs.roundings + len(inputs.classes) + 8


def flows(
    jumps: Jumps, inputs: ClassDistribution, leaving: Indices, parsing: Indices, erring: Indices
) -> Numbers:
    """For each two groups of grammars, the expected moves that one input causes from the first to the second.

    Each argument counts grammars, by class of `inputs` and by group. There is a learner on each of those
    `leaving`, which err on the class. `parsing` and `erring` are the grammars that it may move to.
    No chance is subtracted, so each result is within a few roundings for each class.
    """
    table = jumps.table if inputs.exact else jumps.chances
    if_unparsed, if_parsed = table[jumps.row[inputs.classes]].T[:, :, None]
    errors = inputs.chances()[:, None] * leaving
    to_group = to_own_group = if_parsed * parsing
    if if_unparsed.any():
        to_own_group = to_group + if_unparsed * np.maximum(erring - 1, 0)  # no grammar proposes itself
        to_group = to_group + if_unparsed * erring
    matrix = _product(errors.T, to_group)
    np.fill_diagonal(matrix, (errors * to_own_group).sum(axis=0))
    return matrix


def _product(left: Numbers, right: Numbers) -> Numbers:
    """The product of two matrices of floats, or of Fractions."""
    if left.dtype != object:
        return np.asarray(left @ right)
    from flint import fmpq, fmpq_mat

    first, second = (
        fmpq_mat([[fmpq(*value.as_integer_ratio()) for value in row] for row in matrix.tolist()])
        for matrix in (left, right)
    )
    entries = [Fraction(int(value.p), int(value.q)) for value in (first * second).entries()]
    return np.array(entries, object).reshape(len(left), -1)
