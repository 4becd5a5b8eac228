"""From numbered steps to a design that a linguist can read."""

from collections import Counter
from collections.abc import Sequence

from learnability.learners import designs
from learnability.spaces.pattern_syntax import words
from learnability.verify.synthesis.cues.task import Block, NumberedStep, Task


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
