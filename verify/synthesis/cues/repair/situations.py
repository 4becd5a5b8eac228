"""Following a design one step at a time, so that the next step can still be changed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from learnability.learners.designs import Design, Step
from learnability.learners.designs.stages import Knowledge, Rule, Stage, meet
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.patterns import tokens_of
from learnability.verify.families.designs.goals import Goals
from learnability.verify.families.designs.occurrence import CueOccurrence
from learnability.verify.synthesis.cues.budget import WORDS_PER_UNIT, SearchBudget

SITUATION_COST = 0.000_03  # the budget that it takes to follow one branch from one situation
STEP_COST = 0.000_2  # and to compile a branch


class Situation(NamedTuple):
    """What a learner knows between two steps, and the targets for which some run gets there."""

    known: Knowledge
    targets: Indices


@dataclass(frozen=True)
class Follower:
    """Follows steps that are written with one design's classes and meta-cues."""

    design: Design
    goals: Goals
    budget: SearchBudget

    @cached_property
    def occurrence(self) -> CueOccurrence:
        return CueOccurrence(self.goals.space)

    def compiled(self, step: Step) -> Stage:
        """The step as a stage."""
        space = self.goals.space
        self.budget.spend(STEP_COST * (1 + len(step.branches)))
        return replace(self.design, steps=[step]).stages(space.parameters, tokens_of(space))[0]

    def left(self, situation: Situation, rule: Rule) -> Indices:
        """The grammars that remain if a branch fires."""
        remaining = situation.known.remaining
        self.budget.spend(SITUATION_COST + 4 * len(remaining) / WORDS_PER_UNIT)
        return remaining[self.occurrence.spared(rule)[remaining]]

    def safe(self, situation: Situation, rule: Rule) -> Mask:
        """Which of a situation's targets still have a goal if a branch fires."""
        return self.goals.among(self.left(situation, rule), situation.targets) > 0

    def after(self, situations: Sequence[Situation], stage: Stage) -> list[Situation] | None:
        """The situations of the runs that go on after a step. None if the step goes wrong for some run."""
        merged: dict[object, Situation] = {}
        for situation in situations:
            if (following := self._following(situation, stage)) is None:
                return None
            for known, targets in following:
                if earlier := merged.get(known.key):
                    targets = np.union1d(earlier.targets, targets)
                merged[known.key] = Situation(known, targets)
        return list(merged.values())

    def _following(self, situation: Situation, stage: Stage) -> list[Situation] | None:
        known, targets = situation
        if not known.takes(stage):
            return [situation]
        following, ending = [], targets
        case = known.case(stage)
        for rule, enabled in self.occurrence.enabled(case).items() if case else ():
            if len(firing := targets[enabled[targets]]):
                left = self.left(situation, rule)
                if not self.goals.among(left, firing).all():
                    return None
                following.append(Situation(Knowledge(meet(known.settings, rule.keeps), left), firing))
                ending = ending[~enabled[ending]]
        if len(ending) and not self.goals.reached(known.remaining, ending, stage.compete).all():
            return None
        return following

    def wrong(self, situation: Situation, closing: Stage | None) -> Indices:
        """For each target, the wrong grammars that are left at the end, or after a `closing` competition."""
        known, targets = situation
        self.budget.spend(SITUATION_COST)
        goals = self.goals.among(known.remaining, targets)
        if closing is None:
            return len(known.remaining) - goals
        if known.takes(closing):
            return self.goals.among(known.remaining, targets, consistent=True) - goals
        return np.zeros_like(goals)

    def ignorance(self, situations: Sequence[Situation], closing: Stage | None = None) -> float:
        """The bits that a learner lacks, averaged over each target's situations and then summed."""
        if not situations:
            return 0.0
        targets = np.concatenate([situation.targets for situation in situations])
        wrong = np.concatenate([self.wrong(situation, closing) for situation in situations])
        return float(np.sum(np.log2(1 + wrong) / np.bincount(targets)[targets]))
