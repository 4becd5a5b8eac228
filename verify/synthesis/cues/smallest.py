"""The search for the fewest cues: find a design, or show that there is none, and make it smaller."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import ceil

import numpy as np

from learnability.spaces.bits import Indices
from learnability.verify.smt.queries import Solver
from learnability.verify.synthesis.cues import greedy
from learnability.verify.synthesis.cues.budget import OutOfBudget, SearchBudget
from learnability.verify.synthesis.cues.existence import workable
from learnability.verify.synthesis.cues.goal_choice import GoalQuery
from learnability.verify.synthesis.cues.shrinking import shrunk
from learnability.verify.synthesis.cues.slots import design_within
from learnability.verify.synthesis.cues.task import NumberedStep, Task, size

SHRINKING_BUDGET = 3.0  # for finding few targets that show there is no design
MAX_SLOTS = 16  # z3 is not asked to beat a design with more cues than this: it would not finish


def any_design(task: Task, budget: SearchBudget) -> tuple[list[NumberedStep] | None, list[int]]:
    """Some design, or None with the targets that show there is none."""
    goals = GoalQuery.start(task, budget, "a design of any size")
    with budget.stage("choosing goals"):
        if (settings := workable(goals)) is None:
            return None, sorted(goals.entered)
    with budget.stage("building a design"):
        steps, mattered = greedy.build(task, budget, settings), list[int]()
        if task.one_per_value and not _one_per_value(steps):
            found = design_within(task, budget, len(task.everything), mattered)
            if not found:
                return found, mattered
            return greedy.simplified(task, budget, found), mattered
    return steps, mattered


def hopeless(task: Task, budget: SearchBudget, mattered: list[int]) -> Indices:
    """Few targets that no design learns, found among some that none does. This is only for the reader."""
    fewest, spare = np.sort(mattered), SearchBudget(Solver(), min(budget.left, SHRINKING_BUDGET))

    def still(targets: Indices) -> bool:
        nonlocal fewest
        if not len(targets):
            return False
        fewer = replace(task, targets=task.targets[targets], cues=task.cues.among(targets))
        if any_design(fewer, spare)[0] is not None:
            return False
        fewest = targets  # kept here, since the budget may run out before `shrunk` returns
        return True

    with suppress(OutOfBudget):
        shrunk(fewest, still)
    return fewest


def _one_per_value(steps: Sequence[NumberedStep]) -> bool:
    """Whether each branch sets one value, and no two set the same."""
    given = [(step.parameter, block) for step in steps for _, block in step.branches]
    given += [(step.parameter, step.otherwise) for step in steps if step.otherwise]
    return len(set(given)) == len(given) and all(len(block) == 1 for _, block in given)


def counting_bound(task: Task) -> int:
    """A bound on any design's cues: targets that must end apart differ in one, and n make 2ⁿ patterns."""
    together = len(task.targets) if task.accept_supersets else task.competition or 1
    return (ceil(len(task.targets) / together) - 1).bit_length()


def smallest(
    task: Task, budget: SearchBudget, steps: list[NumberedStep], mattered: list[int]
) -> tuple[list[NumberedStep], int]:
    """The smallest design that the budget finds, and the fewest cues that one could have."""
    at_least = max(1 if steps else 0, counting_bound(task))
    with suppress(OutOfBudget), budget.stage("looking for fewer cues"):
        while at_least < size(steps) <= MAX_SLOTS + 1:
            if (smaller := design_within(task, budget, size(steps) - 1, mattered)) is None:
                return steps, size(steps)
            steps = greedy.simplified(task, budget, smaller)
    return steps, at_least
