"""Building a small design greedily, a step at a time, and then simplifying it.

Each step serves the largest group of targets that has not reached its end. Its `when` is cut down as far as
pays, so that other groups can share it. The step that rules out most for each cue is taken.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from operator import itemgetter

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Bits, Floats, Indices
from learnability.verify.synthesis.cues.budget import WORDS_PER_UNIT, OutOfBudget, SearchBudget
from learnability.verify.synthesis.cues.discrimination import DISCRIMINATOR_COST, Discriminator
from learnability.verify.synthesis.cues.task import NumberedStep, Task, When

STEP_COST = 0.000_03  # the budget that it takes to follow one step or branch


class _Builder:
    """The state of the greedy construction.

    For each target, `known` is the region that the steps so far leave it, `left` the grammars in that region,
    and `burden` how far it still is from its end.
    """

    def __init__(self, task: Task, budget: SearchBudget, settings: Indices):
        self.task, self.budget, self.settings = task, budget, settings
        self.known = task.regions_after([], settings)
        self.wrong = bits.pack(task.wrong)
        self.left = bits.pack(np.ones_like(task.wrong))
        self.burden = self._burden(np.arange(len(settings)), self.left)
        self._steps = lru_cache(2**16)(self._right_steps)

    def _burden(self, targets: Indices, left: Bits) -> Floats:
        """How far targets that have these grammars left are from their end, in bits. It is 0 only there."""
        count = np.bitwise_count(left & self.wrong[targets]).sum(axis=1)
        if self.task.competition is not None:
            room = min(self.task.competition, len(self.task.space))
            count += np.maximum(np.bitwise_count(left).sum(axis=1), room) - room
        return np.asarray(np.log2(1 + count))

    def _right_steps(self, when: When, parameter: int) -> list[NumberedStep]:
        members = np.flatnonzero(self.task.meets(self.settings, when))
        return list(Discriminator(self.task, self.budget, self.settings, members, parameter).steps(when))

    def _worth(self, step: NumberedStep) -> float:
        """The burden that a step removes for each cue: 0 only if no unfinished target learns anything."""
        self.budget.spend(DISCRIMINATOR_COST + self.left.size / WORDS_PER_UNIT)
        gain = 0.0
        for targets, region in self.task.narrowing(step, self.settings, self.known):
            targets = targets[(self.burden[targets] > 0) & self.known[targets][:, ~region].any(axis=1)]
            if len(targets):
                after = self._burden(targets, self.left[targets] & bits.pack(self.task.inside(region)))
                gain += float((self.burden[targets] - after).sum()) + 1e-6
        return gain / len(step.branches)

    def _best(self, when: When, parameter: int) -> tuple[float, NumberedStep]:
        """The best step about this parameter under this `when`, with its worth."""
        return max(((self._worth(step), step) for step in self._steps(when, parameter)), key=itemgetter(0))

    def _candidates(self, context: When) -> Iterator[tuple[float, NumberedStep]]:
        """The best step about each open parameter in the context, and then under ever shorter `when`s."""
        settled = [parameter for parameter, block in context if len(block) == 1]
        for parameter in range(len(self.task.spans)):
            if parameter in settled:
                continue
            worth, step = self._best(context, parameter)
            yield worth, step
            while worth and step.when:
                wider = [_without(step.when, i) for i in range(len(step.when))]
                worth, step = max((self._best(when, parameter) for when in wider), key=itemgetter(0))
                yield worth, step

    def advance(self) -> NumberedStep:
        """Find the next step, and take it."""
        regions = self.known[self.burden > 0]
        first, kinds = bits.distinct(regions)
        largest = regions[first[np.bincount(kinds).argmax()]]
        context = () if self.task.independent else self.task.when(largest)
        worth, step = max(self._candidates(context), key=itemgetter(0))
        assert worth > 0, "the chosen grammars have an impasse"
        for targets, region in self.task.narrowing(step, self.settings, self.known):
            self.known[targets] &= region
            self.left[targets] &= bits.pack(self.task.inside(region))
            self.burden[targets] = self._burden(targets, self.left[targets])
        return step


def _without(when: When, position: int) -> When:
    return when[:position] + when[position + 1 :]


def build(task: Task, budget: SearchBudget, settings: Indices) -> list[NumberedStep]:
    """A design for chosen grammars that have no impasse. It may have several cues for a value."""
    builder, steps = _Builder(task, budget, settings), []
    while builder.burden.any():
        steps.append(builder.advance())
    return _tidied(task, budget, settings, steps)


def simplified(task: Task, budget: SearchBudget, steps: Sequence[NumberedStep]) -> list[NumberedStep]:
    """A design that works, with no idle step or condition, and each cue the simplest that can replace it."""
    return _tidied(task, budget, task.space.settings[list(task.chosen(steps).values())], list(steps))


def _tidied(
    task: Task, budget: SearchBudget, settings: Indices, steps: list[NumberedStep]
) -> list[NumberedStep]:
    """The design without needless steps, and with each of the rest simplified, as far as the budget goes."""
    with suppress(OutOfBudget):
        for position in reversed(range(len(steps))):
            touched = np.flatnonzero(task.meets(settings, steps[position].when))
            budget.spend(len(steps) * (STEP_COST + len(touched) * len(task.everything) / WORDS_PER_UNIT))
            fewer = steps[:position] + steps[position + 1 :]
            inside = task.hull(settings[touched])
            relevant = [s for s in fewer if all(inside[task.spans[p]][list(b)].any() for p, b in s.when)]
            if all(map(task.ends_well, touched.tolist(), task.regions_after(relevant, settings[touched]))):
                steps = fewer
        for position, step in enumerate(steps):
            steps[position] = _simplest(task, budget, settings, step)
    return steps


def _simplest(task: Task, budget: SearchBudget, settings: Indices, step: NumberedStep) -> NumberedStep:
    """The step without needless conditions, and with the simplest cue that will do for each branch."""
    for position in reversed(range(len(step.when))):
        wider = step._replace(when=_without(step.when, position))
        if task.right(wider, np.arange(len(settings)), settings).all():
            step = wider
    members = np.flatnonzero(task.meets(settings, step.when))
    discriminator = Discriminator(task, budget, settings, members, step.parameter)
    branches = list(step.branches)
    for position, (cue, block) in enumerate(branches):
        budget.spend(len(branches) * STEP_COST)
        others = step._replace(branches=(*branches[:position], *branches[position + 1 :]))
        dependent = members[~task.right(others, members, settings[members])]  # only this branch serves them
        served = bits.pack(np.isin(np.arange(len(settings)), dependent))
        cues = discriminator.sufficient(block)
        able = cues[~(served & ~task.cues.holds[cues]).any(axis=1)]
        branches[position] = (int(min([cue, *able[:1]])), block)
    return step._replace(branches=tuple(branches))
