"""From numbered steps to a design that a linguist can read."""

from collections import Counter
from collections.abc import Sequence
from math import ceil, log

from learnability.learners import designs
from learnability.learners.designs.checking import LONGEST_WAIT
from learnability.spaces.pattern_syntax import words
from learnability.verify.core.problem import Problem
from learnability.verify.families.designs.waits import CONFIDENCE, waiting
from learnability.verify.synthesis.cues.task import Block, NumberedStep, Task

MAX_TIMED = 64  # steps; a longer design gets one wait for all of them, from a bound


def as_design(task: Task, steps: Sequence[NumberedStep]) -> designs.Design:
    """The design with these steps, in which everything has its name and not its number."""
    written, taken = list[designs.Step](), Counter[str]()
    for step in steps:
        when = _named(task, *step.when)
        name = list(task.space.parameters)[step.parameter]
        taken[name] += 1
        if taken[name] > 1:
            name += f", step {len(written) + 1}"
        written.append(designs.Step(name, _branches(task, step), when))
    if task.competition is not None:
        written.append(designs.Step("closing competition", compete=True))
    if not written:
        written.append(designs.Step("nothing to decide", [designs.Branch(seen=".+")]))
    patterns = {
        pattern for step in steps for cue, _ in step.branches for pattern in task.cues.cues[cue].patterns
    }
    used = {word for pattern in patterns for word in words(pattern)}
    classes = {name: tokens for name, tokens in task.cues.classes.items() if name in used}
    return designs.Design(written, classes, name=f"cues for {task.space.name}")


def with_waits(problem: Problem[designs.Design]) -> designs.Design:
    """The design with waits that are long enough to succeed with 99.9% on every target.

    Infinite languages give forms no chances, so there the design keeps the default wait.
    """
    design, space = problem.learner, problem.space
    if not space.complete or not any(stage.conjectures for stage in design.on(space)):
        return design
    if len(design.steps) <= MAX_TIMED and (shortest := waiting(problem, CONFIDENCE).shortest):
        return design.waiting(shortest.waits)
    # A run fails only by missing, for one cue or one rival, a form that the target has.
    chances = sum(len(step.branches) for step in design.steps)
    if design.steps[-1].compete:
        chances += len(space)
    weights = map(space.form_weights, problem.targets)
    rarest = min(float(each.min() / each.sum()) for each in weights)
    return design.waiting(min(ceil(log(chances / (1 - CONFIDENCE)) / rarest), LONGEST_WAIT))


def _named(task: Task, *blocks: tuple[int, Block]) -> dict[str, str | list[str]]:
    """Blocks as a design's file gives them: each parameter's name with the names of its values."""
    parameters = list(task.space.parameters.items())
    return {parameters[p][0]: _one_or_list([parameters[p][1][v] for v in block]) for p, block in blocks}


def _one_or_list(texts: Sequence[str]) -> str | list[str]:
    return texts[0] if len(texts) == 1 else list(texts)


def _branches(task: Task, step: NumberedStep) -> list[designs.Branch]:
    cued, otherwise = [(task.cues.cues[cue], block) for cue, block in step.branches], step.otherwise
    if otherwise and len(cued) == 1 and not cued[0][0].seen:  # the same test reads better the other way round
        absent, block = cued[0]
        cued, otherwise = [(absent._replace(seen=True), otherwise)], block
    branches = []
    for cue, block in cued:
        patterns, settings = _one_or_list(cue.patterns), _named(task, (step.parameter, block))
        if cue.seen:
            branches.append(designs.Branch(seen=patterns, set=settings))
        else:
            branches.append(designs.Branch(unseen=patterns, set=settings))
    if otherwise:
        branches.append(designs.Branch(otherwise=True, set=_named(task, (step.parameter, otherwise))))
    return branches
