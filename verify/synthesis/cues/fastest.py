"""The search for a design that needs few inputs: choose goals, plan the steps, and give them cues."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from learnability.spaces.bits import Indices
from learnability.verify.synthesis.cues.budget import OutOfBudget, SearchBudget
from learnability.verify.synthesis.cues.covering import PatternFinder
from learnability.verify.synthesis.cues.existence import workable
from learnability.verify.synthesis.cues.families import Cue, list_cues
from learnability.verify.synthesis.cues.frequencies import Frequencies
from learnability.verify.synthesis.cues.frequent_cues import CuedStep, speed_up
from learnability.verify.synthesis.cues.goal_choice import GoalQuery
from learnability.verify.synthesis.cues.planning import LEAST_PRICE, PRICE, Plan, PlannedStep, plan
from learnability.verify.synthesis.cues.task import NumberedStep, Task

MAX_DEFAULTS = 3  # further blocks of a step that are tried for `otherwise`
GOAL_SHARE = 0.25  # of what is left of the budget: the most that choosing goals for a plan may take
SECOND_PLAN = 0.1  # with more than this share of the budget spent, one plan is enough


def fast_design(
    task: Task, frequencies: Frequencies, finder: PatternFinder, budget: SearchBudget
) -> tuple[Task, list[NumberedStep]] | None:
    """A fast design, and the task with its cues. None says only that planning finds none."""
    if task.independent or task.one_per_value:  # a plan relies on giving each context its own steps
        return None
    with budget.stage("planning steps"):
        if (best := _best_plan(task, frequencies, budget)) is None:
            return None
    settings, planned = best
    steps = []
    with budget.stage("choosing cues"):
        for step in planned.steps:
            steps.append(CuedStep(step, task, settings, frequencies, finder, budget))
            if not steps[-1].make_right(planned.price):
                return None
        with suppress(OutOfBudget):
            speed_up(steps, planned.price)
    return _numbered(task, finder, steps)


def with_frequent_cues(
    task: Task,
    steps: Sequence[NumberedStep],
    frequencies: Frequencies,
    finder: PatternFinder,
    budget: SearchBudget,
) -> tuple[Task, list[NumberedStep]]:
    """A design that works, with frequent cues wherever they are found, and the task with its cues."""
    settings = task.space.settings[[goal for _, goal in sorted(task.chosen(steps).items())]]
    result: list[NumberedStep | CuedStep] = list(steps)
    with suppress(OutOfBudget), budget.stage("choosing cues"):
        for position, step in enumerate(steps):
            blocks = tuple(step.blocks)
            defaults = [()] if task.positive else [step.otherwise, (), *blocks[:MAX_DEFAULTS]]
            ways = []
            for default in dict.fromkeys(defaults):
                planned = PlannedStep(step.when, step.parameter, blocks, default)
                ways.append(CuedStep(planned, task, settings, frequencies, finder, budget))
            for way in sorted(ways, key=lambda way: way.least_inputs):
                if way.least_inputs < np.inf and way.make_right(LEAST_PRICE):
                    result[position] = way
                    break
        cued = [step for step in result if isinstance(step, CuedStep)]
        speed_up(cued, LEAST_PRICE + PRICE * sum(step.least_inputs for step in cued))
    return _numbered(task, finder, result)


def _best_plan(task: Task, frequencies: Frequencies, budget: SearchBudget) -> tuple[Indices, Plan] | None:
    """The better of the plans for each target's first goal and for its last, with the goals' values."""
    first = task.goals.argmax(axis=1)
    last = len(task.space) - 1 - task.goals[:, ::-1].argmax(axis=1)
    plans: list[tuple[Indices, Plan]] = []
    for goals in [first] if (first == last).all() else [first, last]:
        if plans and budget.used > SECOND_PLAN:
            break
        settings = task.space.settings[goals]
        if (planned := plan(task, frequencies, settings, budget)) is None:
            if (others := _plannable(task, settings, budget)) is None:
                break
            settings, planned = others, plan(task, frequencies, others, budget)
        if planned:
            plans.append((settings, planned))
    return min(plans, key=lambda pair: pair[1].inputs, default=None)


def _plannable(task: Task, preferred: Indices, budget: SearchBudget) -> Indices | None:
    """The values of goals that `seen` cues and `otherwise` can tell apart, if z3 soon finds some.

    As far as it can, it keeps the preferred ones.
    """
    with suppress(OutOfBudget), budget.keeping(budget.left * (1 - GOAL_SHARE)):
        forms = replace(task, cues=list_cues(task.space, task.targets, ["forms"], {}, False, budget))
        return workable(GoalQuery.start(forms, budget, "a plan", decisive=False), preferred)
    return None


def _numbered(
    task: Task, finder: PatternFinder, steps: Sequence[NumberedStep | CuedStep]
) -> tuple[Task, list[NumberedStep]]:
    """The steps with a number for each cue, and the task in which `as_design` can look those up."""
    cues: list[Cue] = list(task.cues.cues)
    numbered = []
    for step in steps:
        if isinstance(step, CuedStep):
            branches = tuple((len(cues) + n, block) for n, (_, block) in enumerate(step.branches))
            cues += [cue for cue, _ in step.branches]
            step = NumberedStep(step.step.when, step.step.parameter, branches, step.step.otherwise)
        numbered.append(step)
    return replace(task, cues=replace(task.cues, cues=cues, classes=finder.classes)), numbered
