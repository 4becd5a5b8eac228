"""A deductive learner as the cue design that it implicitly follows (sections 6.1 and 6.2).

There is a step for each set of open values that the learner can reach, larger sets first, and its cues
are the forms that then drop values. A step also runs when the settings are already narrower than its
own. Its cues are sound there too, and one of them is sure to come, so the design ends where the learner does.
"""

from collections.abc import Iterator

from learnability.learners import designs
from learnability.learners.deductive import Deductive
from learnability.spaces.cubes import Coding, ValueSet
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import show
from learnability.spaces.limits import LIMITS, within
from learnability.spaces.patterns import literal, tokens_of
from learnability.verify.core.problem import Problem


def design_file(problem: Problem[Deductive]) -> str:
    """The text of a file with `as_design(problem)`."""
    comment = f"The cues that {problem.learner.name} follows on {problem.space.name}: {problem.scope()}."
    return designs.to_toml(as_design(problem), comment)


def as_design(problem: Problem[Deductive]) -> designs.Design:
    """The design that leaves, for each of the problem's targets, the grammars that the learner leaves."""
    learner, cubes = problem.learner, problem.learner.observer(problem.space).cubes
    if learner.stalled or learner.threshold > 1:
        raise InputError("a design has no threshold, and no rule for stalling. Leave those options out.")
    problem.space.require_complete("the OLFO's design lists every form that is a cue")
    cues, steps = _cues(problem), []
    bar = "|" if "|" in tokens_of(problem.space) else " | "  # between spaces, it would spell that token
    for values in sorted(cues, key=lambda values: (-values.bit_count(), values)):
        branches = [
            designs.Branch(seen=pattern, set=_narrowed(cubes, values, kept))
            for kept, forms in cues[values].items()
            for pattern in _patterns(forms, bar)
        ]
        when = _narrowed(cubes, cubes.everything, values)
        name = f"after {show(cubes.fixed(values))}" if when else "with every value open"
        if branches:
            steps.append(designs.Step(name, branches, when))
    return designs.Design(steps or [designs.Step("no form is a cue", [designs.Branch(otherwise=True)])])


def _cues(problem: Problem[Deductive]) -> dict[ValueSet, dict[ValueSet, list[str]]]:
    """For each set of open values that can be reached, the forms that lead to each smaller one."""
    space, observer = problem.space, problem.learner.observer(problem.space)
    targets = sum(1 << target for target in problem.targets.tolist())
    forms: list[list[str]] = [[] for _ in observer.members]  # by kind
    for form, kind in zip(space.forms, observer.kinds.tolist(), strict=True):
        forms[kind].append(form)
    speakers = [observer.speakers(kind) for kind in range(len(forms))]
    cues: dict[ValueSet, dict[ValueSet, list[str]]] = {}
    stack, size = [observer.cubes.everything], 0
    while stack:
        if (values := stack.pop()) in cues:
            continue
        cues[values] = {}
        possible = targets & observer.cubes.grammars(values)
        for kind, members in enumerate(speakers):
            if members & possible and (kept := observer.supported(values, kind)) != values:
                cues[values].setdefault(kept, []).extend(forms[kind])
                size += len(forms[kind])
        within("forms in a written design", size, "Choose fewer targets with --target.")
        stack += cues[values]
    return cues


def _narrowed(coding: Coding, before: ValueSet, after: ValueSet) -> dict[str, str | list[str]]:
    """The settings that narrow the open values from `before` to `after`, as a design writes them."""
    lost = coding.named(before & ~after)
    return {p: left[0] if len(left) == 1 else left for p, left in coding.named(after).items() if lost[p]}


def _patterns(forms: list[str], bar: str) -> Iterator[str]:
    """Patterns that between them match just these forms, each short enough to read."""
    line: list[str] = []
    for form in map(literal, forms):
        if line and len(bar.join([*line, form])) > LIMITS["characters in a pattern"] // 10:
            yield bar.join(line)
            line = []
        line.append(form)
    yield bar.join(line)
