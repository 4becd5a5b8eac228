"""From numbered steps to a design that a linguist can read."""

from collections import Counter
from collections.abc import Sequence

from learnability.learners import designs
from learnability.spaces.grammars import show
from learnability.spaces.pattern_syntax import words
from learnability.verify.synthesis.families import Cue
from learnability.verify.synthesis.task import Step, Task


def as_design(task: Task, steps: Sequence[Step]) -> designs.Design:
    """The steps with names, and the token classes that they use."""
    written, taken = [], Counter[str]()
    for step in steps:
        when = _named(task, *step.when)
        name = list(task.space.parameters)[step.parameter] + (f", given {show(when)}" if when else "")
        taken[name] += 1
        name += f" ({taken[name]})" * (taken[name] > 1)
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


def _named(task: Task, *settings: tuple[int, int]) -> dict[str, str]:
    parameters = list(task.space.parameters.items())
    return {parameters[p][0]: parameters[p][1][v] for p, v in settings}


def _branches(task: Task, step: Step) -> list[designs.Branch]:
    branches = [_branch(task.cues.cues[cue], _named(task, (step.parameter, v))) for cue, v in step.branches]
    if step.otherwise is not None:
        branches.append(designs.Branch(otherwise=True, set=_named(task, (step.parameter, step.otherwise))))
    return branches


def _branch(cue: Cue, settings: dict[str, str]) -> designs.Branch:
    patterns = cue.patterns[0] if len(cue.patterns) == 1 else list(cue.patterns)
    return (
        designs.Branch(seen=patterns, set=settings)
        if cue.seen
        else designs.Branch(unseen=patterns, set=settings)
    )
