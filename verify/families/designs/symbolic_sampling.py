"""Runs of a cue design on one target of a symbolic space.

`runs` yields, run after run, the input after which the learner had succeeded, or `FAILED`.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from learnability.learners.designs import Design
from learnability.learners.designs.running import watch
from learnability.learners.designs.stages import Knowledge, Rule, Stage, meet
from learnability.spaces.symbolic.space import spell
from learnability.verify.engines.simulation.results import FAILED
from learnability.verify.engines.symbolic.question import point_of
from learnability.verify.engines.symbolic.sampling import Teacher
from learnability.verify.engines.symbolic.solving import Constraints, holds
from learnability.verify.families.designs.symbolic import stages_of
from learnability.verify.families.designs.symbolic_runs import spares


def runs(design: Design, teacher: Teacher, inputs: int) -> Iterator[int]:
    """Simulate runs without end. One succeeds from the step that leaves some grammars, all of them goals."""
    space, grammar = teacher.space, teacher.space.any_grammar
    stages, left = (
        stages_of(teacher.question, design),
        Constraints(teacher.question.budget, "left", space.legal),
    )
    spared = cache(lambda rule: spares(grammar, [rule]))
    wrong = Constraints(teacher.question.budget, "wrong", space.legal, teacher.wrong)

    @cache
    def right(rules: frozenset[Rule]) -> bool:
        return wrong.solve([], *map(spared, rules)) is None

    @cache
    def some(rules: frozenset[Rule]) -> bool:
        at = point_of(grammar, teacher.target)
        return (
            all(holds(spared(rule), at) for rule in rules) or left.solve([], *map(spared, rules)) is not None
        )

    while True:
        rules, times = _followed(teacher, stages, inputs)
        done = some(frozenset(rules)) and right(frozenset(rules))
        while done and rules and right(frozenset(rules[:-1])):
            del rules[-1], times[-1]
        yield times[-1] if done else FAILED


def _followed(teacher: Teacher, stages: Sequence[Stage], inputs: int) -> tuple[list[Rule], list[int]]:
    """The branches that fire in one run, and the inputs heard at the start and after each."""
    known, rules, times, heard = Knowledge({}, np.empty(0, np.intp)), [], [0], 0

    def forms() -> Iterator[str]:
        nonlocal heard
        for heard, form in enumerate(teacher.forms(inputs), 1):  # noqa: B007
            yield spell(form)

    stream = forms()
    for stage in filter(lambda stage: known.takes(stage), stages):
        if (case := known.case(stage)) is None:
            break
        watching = watch(
            stage, case, known.remaining, stream, lambda due: due[int(teacher.rng.integers(len(due)))]
        )
        try:
            while True:
                next(watching)
        except StopIteration as end:
            if end.value is None:
                break
            rules.append(end.value[1])
        times.append(heard)
        known = Knowledge(meet(known.settings, rules[-1].keeps), known.remaining)
    return rules, times
