"""A small design, built a step at a time, and tidied.

Each step serves the largest group of targets that has not reached its end. Its `when` is cut down as far as
pays, so that other groups can share it. The step that rules out most for each cue is taken.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Bits, Floats, Indices
from learnability.verify.parallel.progress import counting
from learnability.verify.synthesis.cues.discrimination import QUESTION_COST, WORDS_PER_UNIT, Question, ask
from learnability.verify.synthesis.cues.goal_choice import Budget
from learnability.verify.synthesis.cues.task import Step, Task, When


class _Builder:
    def __init__(self, task: Task, budget: Budget, settings: Indices):
        self.task, self.budget, self.settings = task, budget, settings
        self.known = task.outcome([], settings)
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

    def _right_steps(self, when: When, parameter: int) -> list[Step]:
        members = np.flatnonzero(self.task.meets(self.settings, when))
        return list(ask(self.task, self.budget, self.settings, members, parameter).steps(when))

    def _worth(self, step: Step) -> float:
        """What a step does for each of its cues. It is 0 only if it tells no unfinished target anything."""
        self.budget.spend(QUESTION_COST + self.left.size / WORDS_PER_UNIT)
        gain = 0.0
        for targets, region in self.task.narrowing(step, self.settings, self.known):
            targets = targets[(self.burden[targets] > 0) & self.known[targets][:, ~region].any(axis=1)]
            if len(targets):
                after = self._burden(targets, self.left[targets] & bits.pack(self.task.inside(region)))
                gain += float((self.burden[targets] - after).sum()) + 1e-6
        return gain / len(step.branches)

    def _best(self, when: When, parameter: int) -> tuple[float, Step]:
        return max(((self._worth(step), step) for step in self._steps(when, parameter)), key=_first)

    def _candidates(self, context: When) -> Iterator[tuple[float, Step]]:
        settled = [parameter for parameter, block in context if len(block) == 1]
        for parameter in (p for p in range(len(self.task.spans)) if p not in settled):
            yield (best := self._best(context, parameter))
            while best[0] and (when := best[1].when):
                yield (
                    best := max(
                        (self._best(_without(when, i), parameter) for i in range(len(when))), key=_first
                    )
                )

    def advance(self) -> Step:
        """Find the next step, and take it."""
        regions = self.known[self.burden > 0]
        first, kinds = bits.distinct(regions)
        largest = regions[first[np.bincount(kinds).argmax()]]
        worth, step = max(
            self._candidates(() if self.task.independent else self.task.when(largest)), key=_first
        )
        assert worth > 0, "the chosen grammars have an impasse"
        for targets, region in self.task.narrowing(step, self.settings, self.known):
            self.known[targets] &= region
            self.left[targets] &= bits.pack(self.task.inside(region))
            self.burden[targets] = self._burden(targets, self.left[targets])
        return step


def _first(pair: tuple[float, Step]) -> float:
    return pair[0]


def _without(when: When, position: int) -> When:
    return when[:position] + when[position + 1 :]


def build(task: Task, budget: Budget, settings: Indices) -> list[Step]:
    """A design for chosen grammars that have no impasse. It may have several cues for a value."""
    builder, steps = _Builder(task, budget, settings), []
    with counting(len(settings), "target languages") as advance:
        while unfinished := np.count_nonzero(builder.burden):
            steps.append(builder.advance())
            advance(int(unfinished - np.count_nonzero(builder.burden)))
    return _tidied(task, settings, steps)


def simplified(task: Task, steps: Sequence[Step]) -> list[Step]:
    """A design that works, with no idle step or condition, and each cue the simplest that can replace it."""
    return _tidied(task, task.space.settings[list(task.chosen(steps).values())], list(steps))


def _tidied(task: Task, settings: Indices, steps: list[Step]) -> list[Step]:
    for position in reversed(range(len(steps))):
        touched = np.flatnonzero(task.meets(settings, steps[position].when))
        fewer = steps[:position] + steps[position + 1 :]
        inside = task.hull(settings[touched])
        relevant = [step for step in fewer if all(inside[task.spans[p]][list(b)].any() for p, b in step.when)]
        if all(map(task.ends_well, touched.tolist(), task.outcome(relevant, settings[touched]))):
            steps = fewer
    return [_simplest(task, settings, step) for step in steps]


def _simplest(task: Task, settings: Indices, step: Step) -> Step:
    for position in reversed(range(len(step.when))):
        wider = step._replace(when=_without(step.when, position))
        step = wider if task.right(wider, np.arange(len(settings)), settings).all() else step
    members = np.flatnonzero(task.meets(settings, step.when))
    question, branches = Question(task, settings, members, step.parameter), list(step.branches)
    for position, (cue, block) in enumerate(branches):
        others = step._replace(branches=(*branches[:position], *branches[position + 1 :]))
        served = bits.pack(
            np.isin(np.arange(len(settings)), members[~task.right(others, members, settings[members])])
        )
        cues = question.sufficient(block)
        able = cues[~(served & ~task.cues.holds[cues]).any(axis=1)]
        branches[position] = (int(min([cue, *able[:1]])), block)
    return step._replace(branches=tuple(branches))
