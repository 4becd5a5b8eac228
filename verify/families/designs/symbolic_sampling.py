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
    space, grammar, budget = teacher.space, teacher.space.any_grammar, teacher.question.budget
    stages = stages_of(teacher.question, design)
    legal = Constraints(budget, "left", space.legal)
    wrong = Constraints(budget, "wrong", space.legal, teacher.wrong)
    spared = cache(lambda rule: spares(grammar, [rule]))

    @cache
    def leave_only_goals(rules: frozenset[Rule]) -> bool:
        return wrong.solve([], *map(spared, rules)) is None

    @cache
    def leave_a_grammar(rules: frozenset[Rule]) -> bool:
        target = point_of(grammar, teacher.target)
        if all(holds(spared(rule), target) for rule in rules):
            return True
        return legal.solve([], *map(spared, rules)) is not None

    while True:
        rules, times = _run_once(teacher, stages, inputs)
        if not (leave_a_grammar(frozenset(rules)) and leave_only_goals(frozenset(rules))):
            yield FAILED
            continue
        needed = len(rules)
        while needed and leave_only_goals(frozenset(rules[: needed - 1])):
            needed -= 1
        yield times[needed]


def _run_once(teacher: Teacher, stages: Sequence[Stage], inputs: int) -> tuple[list[Rule], list[int]]:
    """The branches that fire in one run, and the inputs heard at the start and after each."""
    known = Knowledge({}, np.empty(0, np.intp))  # only the settings are tracked
    rules: list[Rule] = []
    heard, times = 0, [0]

    def forms() -> Iterator[str]:
        nonlocal heard
        for form in teacher.forms(inputs):
            heard += 1
            yield spell(form)

    def choose(due: Sequence[Rule]) -> Rule:
        return due[int(teacher.rng.integers(len(due)))]

    stream = forms()
    for stage in stages:
        if not known.takes(stage):
            continue
        if (case := known.case(stage)) is None:
            break
        watching = watch(stage, case, known.remaining, stream, choose)
        try:
            while True:
                next(watching)
        except StopIteration as end:  # it carries what `watch` returns
            if end.value is None:
                break
            _, rule = end.value
        rules.append(rule)
        times.append(heard)
        known = Knowledge(meet(known.settings, rule.keeps), known.remaining)
    return rules, times
