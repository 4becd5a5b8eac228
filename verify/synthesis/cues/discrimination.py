"""What cues can tell about one parameter among some targets, and with how few of them.

A block of values is *cued* if each target with one of them has a cue that is true only of such targets. A
step is right if all its blocks are cued, but for the one that `otherwise` serves. A union of cued blocks is
cued, so any set of values has a greatest cued part.
"""

from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from itertools import combinations, islice

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Bits, Indices
from learnability.verify.synthesis.cues.budget import WORDS_PER_UNIT, SearchBudget
from learnability.verify.synthesis.cues.task import Block, NumberedStep, Task, When

MAX_BLOCKS = 64  # further blocks that are tried, for the sake of a smaller design
DISCRIMINATOR_COST = 0.000_25  # the budget that a `Discriminator` takes however small it is
VALUE_COST = 0.000_006  # and that it takes to look at one value
SET_COST = 0.000_000_1  # and to compare two sets of values


class Discriminator:
    """Finds the steps that tell the values of one parameter apart, among the targets in `members`.

    `settings` has the chosen grammar of every target. Sets of targets are packed bits, cut down to the words
    that hold a member.
    """

    def __init__(self, task: Task, budget: SearchBudget, settings: Indices, members: Indices, parameter: int):
        self.task, self.budget, self.parameter = task, budget, parameter
        value = np.full(len(settings), -1)
        value[members] = settings[members, parameter]
        self.values: list[int] = np.unique(value[members]).tolist()
        words = np.unique(members >> 6)
        table = len(words) * len(task.cues.cues)
        budget.spend(DISCRIMINATOR_COST + len(self.values) * (2 * VALUE_COST + table / 4 / WORDS_PER_UNIT))
        self._having = {v: bits.pack(value == v)[words] for v in self.values}
        holds = task.cues.by_word[words] & bits.pack(value >= 0)[words, None]
        self._cues = np.flatnonzero(holds.any(axis=0))
        self._holds = holds[:, self._cues]
        # Values × cues: whether the cue is true of some member with the value.
        self._touches = np.stack([(self._holds & row[:, None]).any(axis=0) for row in self._having.values()])

    def _sufficient(self, block: Set[int] | Block) -> Indices:
        """The cues of `sufficient`, as positions in `_cues`."""
        return np.flatnonzero(~self._touches[[v not in block for v in self.values]].any(axis=0))

    def sufficient(self, block: Block) -> Indices:
        """The cues that are true of some members, and only of those with a value in the block."""
        return self._cues[self._sufficient(block)]

    @cached_property
    def _reaches(self) -> list[tuple[frozenset[int], Bits]]:
        """Each set of values to which some cues are confined, with the members of which those are true."""
        keys = np.packbits(self._touches, axis=0)
        order = np.lexsort(keys)
        starts = np.flatnonzero(np.r_[True, (keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0)])
        self.budget.spend(len(starts) * len(self.values) * SET_COST)
        reached = np.bitwise_or.reduceat(self._holds[:, order], starts, axis=1).T
        touched = (np.array(self.values)[column].tolist() for column in self._touches[:, order[starts]].T)
        return list(zip(map(frozenset, touched), reached, strict=True))

    def cued(self, values: Set[int]) -> set[int]:
        """The greatest cued part of some values."""
        block = set(values)
        while rows := [members for touched, members in self._reaches if touched <= block]:
            self.budget.spend(len(block) * VALUE_COST + len(self._reaches) * SET_COST)
            uncued = ~np.bitwise_or.reduce(rows)
            if not (lacking := {v for v in block if (self._having[v] & uncued).any()}):
                return block
            block -= lacking
        return set()

    def split(self, one: int, other: int) -> set[int] | None:
        """A cued block with just one of two values that members have, such that a step can ask for it."""
        values = set(self.values)
        if self.task.positive:
            return self._both_cued(values - {other}, values - {one})
        for within, without in ((one, other), (other, one)):
            if within in (block := self.cued(values - {without})):
                return block
        return None

    def _both_cued(self, first: set[int], second: set[int]) -> set[int] | None:
        """Share the values out between a cued part of `first` and one of `second`, and give the former."""
        first, second = self.cued(first), self.cued(second)
        if len(first | second) < len(self.values):
            return None
        if not first & second:
            return first
        value = min(first & second)
        return self._both_cued(first, second - {value}) or self._both_cued(first - {value}, second)

    def any_split(self) -> set[int] | None:
        """A block by which a step can divide the members, or None if no step divides them."""
        for other in self.values[1:]:
            if block := self.split(self.values[0], other):
                return block
        return None

    def steps(self, when: When) -> Iterator[NumberedStep]:
        """Right steps with few cues. Among them is one for each two values that a step can tell apart."""
        values = set(self.values)
        yield self._step(when, [values])
        if len(values) == 1:
            return
        blocks: list[set[int]] = []
        alone = [{v} for v in self.values if self.cued({v})]
        rest = values.difference(*alone)
        if alone and self._can_be_last(rest):
            blocks += alone
            yield self._step(when, [*alone, rest] if rest else alone)
        if len(values) == 2:  # there is no other way to divide them
            return
        for one, other in combinations(sorted(rest if blocks else values), 2):
            self.budget.spend((2 + len(blocks)) * SET_COST)
            told_apart = any((one in block) != (other in block) for block in blocks)
            if not told_apart and (split := self.split(one, other)):
                blocks.append(split)
        cued_parts = (self.cued(touched) for touched, _ in self._reaches)
        blocks += islice(filter(None, cued_parts), MAX_BLOCKS)
        for block in dict.fromkeys(map(frozenset, blocks)):
            if block != values and self._can_be_last(values - block):
                yield self._step(when, [block, values - block])

    def _can_be_last(self, block: Set[int]) -> bool:
        """Whether a step can serve this block when its others are cued: by `otherwise`, or by more cues."""
        return not self.task.positive or self.cued(block) == block

    def _step(self, when: When, blocks: Sequence[Set[int]]) -> NumberedStep:
        """The step with these blocks. `otherwise` serves the one that is not cued, or else the costliest."""
        covers = {tuple(sorted(block)): self._cover(block) for block in blocks}
        otherwise: Block = ()
        if not self.task.positive and len(covers) > 1:
            otherwise = max(covers, key=lambda block: (not covers[block], len(covers[block]), covers[block]))
        branches = tuple(
            (cue, block) for block in sorted(covers) if block != otherwise for cue in covers[block]
        )
        return NumberedStep(when, self.parameter, branches, otherwise)

    def _cover(self, block: Set[int]) -> list[int]:
        """A greedy set cover of the block's members by sufficient cues, or none if it is not cued."""
        if len(block) == len(self.values):
            return [0]  # `ANY_FORM`
        if self.cued(block) != block:
            return []
        cues, wanted = self._sufficient(block), np.bitwise_or.reduce([self._having[v] for v in block])
        holds, picked = self._holds[:, cues], list[int]()
        while wanted.any():
            self.budget.spend(5 * VALUE_COST + (holds.size + len(picked)) / WORDS_PER_UNIT)
            picked.append(int(np.bitwise_count(holds & wanted[:, None]).sum(axis=0).argmax()))
            wanted = wanted & ~holds[:, picked[-1]]
        for one in picked[:]:  # later picks may have made it needless
            rest = [other for other in picked if other != one]
            if not (holds[:, one] & ~np.bitwise_or.reduce(holds[:, rest], axis=1)).any():
                picked = rest
        return [int(self._cues[cues[one]]) for one in picked]
