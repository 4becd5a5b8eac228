"""Runs of each kind of learner on one target of a symbolic space.

Each function yields, run after run, the input after which the learner had succeeded, or `FAILED`.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress, repeat

import numpy as np

from learnability.learners.designs import Design
from learnability.learners.designs.running import watch
from learnability.learners.designs.stages import Knowledge, Rule, Stage, meet
from learnability.learners.moves import chance_row
from learnability.learners.search import SearchLearner
from learnability.learners.variational import Variational
from learnability.spaces.bits import Floats, Indices
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import alternatives, read_values
from learnability.spaces.symbolic.space import named, spell
from learnability.verify.engines.simulation.results import FAILED
from learnability.verify.engines.symbolic.question import placed
from learnability.verify.engines.symbolic.sampling import Teacher, random_grammars
from learnability.verify.engines.symbolic.solving import Constraints, holds
from learnability.verify.families.deduction import symbolic as olfo
from learnability.verify.families.designs.symbolic import stages_of
from learnability.verify.families.designs.symbolic_runs import spares
from learnability.verify.families.search.symbolic_moves import by_parameter

FIRST_STRETCH = 256  # inputs; a stretch without an error is the time to ask whether a grammar is a goal


def searching(teacher: Teacher, learner: SearchLearner, inputs: int) -> Iterator[int]:
    """A goal makes no errors, so a run that ends on one has been there since its last move."""
    from learnability.verify.engines.symbolic.kernels import circuit, search

    space = teacher.space
    sizes = np.array([len(values) for values in space.parameters.values()])
    fixed = (
        circuit(space, space.rule),
        circuit(space, space.legal),
        sizes,
        *_chances(teacher, learner, sizes),
    )
    starts = [read_values(space.parameters, values) for values in alternatives(learner.start)]
    for grammar in random_grammars(space, starts or [{}], teacher.rng):
        heard, moved, done = 0, 0, False
        while heard < inputs and not done:
            forms = teacher.ahead(min(inputs - heard, FIRST_STRETCH + heard))
            used, last, errors = search(*fixed, grammar, teacher.settings, forms, teacher.rng)
            teacher.used(used)
            heard, moved = heard + used, heard + last if last else moved
            done = not errors and teacher.is_goal(grammar)
        yield moved if done or teacher.is_goal(grammar) else FAILED


def _chances(teacher: Teacher, learner: SearchLearner, sizes: Indices) -> tuple[Floats, Indices]:
    """The learner's rule as a table, and the row for each parameter and number of neighbours."""
    others = np.array([len(values) - 1 for values in teacher.question.values.values()])
    most = int(sum(sizes - 1))
    choices = (np.count_nonzero(others) * others)[:, None] if by_parameter(learner) else np.arange(most + 1)
    numbers, kinds = np.unique(
        np.broadcast_to(np.maximum(choices, 1), (len(sizes), most + 1)), return_inverse=True
    )
    rows = [chance_row(learner.chance, k, max(most, 1), by_parameter(learner)) for k in numbers.tolist()]
    return np.array(rows, np.float64), kinds.reshape(len(sizes), -1)


def varying(teacher: Teacher, learner: Variational, inputs: int) -> Iterator[int]:
    """A run succeeds when its weights first come within tolerance of a goal."""
    from learnability.verify.engines.symbolic.kernels import circuit, vary

    space, options = teacher.space, (float(learner.rate), bool(learner.penalty), float(learner.tolerance))
    sizes = np.array([len(values) for values in space.parameters.values()])
    fixed = (circuit(space, space.rule), circuit(space, space.legal), sizes, options)
    while True:
        weights = (np.arange(sizes.max()) < sizes[:, None]) / sizes[:, None]
        settled, heard, done = np.full_like(sizes, -1), 0, False
        while heard < inputs and not done:
            used, new = vary(*fixed, weights, settled, teacher.ahead(inputs - heard), teacher.rng)
            if used < 0:
                raise InputError(
                    f"the learner drew no legal grammar of {space.name} in a million tries. Use prove."
                )
            teacher.used(used)
            heard, done = heard + used, new and teacher.is_goal(settled)
        yield heard if done else FAILED


def deducing(teacher: Teacher, _: object, inputs: int) -> Iterator[int]:
    """The OLFO. No run can succeed unless the learner does in the limit."""
    space, question = teacher.space, teacher.question
    limit, hearing = olfo.Run(question, teacher.target), olfo.Hearing(question)
    if limit.failure():
        yield from repeat(FAILED)
    wrong = Constraints(question.effort, "left", space.legal, teacher.wrong)
    while True:
        box, heard = {p: list(values) for p, values in space.parameters.items()}, 0
        while not (done := wrong.solve([], olfo.among(space.any_grammar, box)) is None) and heard < inputs:
            doomed = [(p, v) for p, values in box.items() for v in values if v not in limit.box[p]]
            used, lost = _next_drop(teacher, hearing, box, doomed, min(inputs - heard, 64 + heard))
            teacher.used(used)
            box, heard = olfo.without(box, lost), heard + used
        yield heard if done else FAILED


def _next_drop(
    teacher: Teacher, hearing: olfo.Hearing, box: olfo.Box, doomed: list[tuple[str, str]], most: int
) -> tuple[int, list[tuple[str, str]]]:
    """How many forms it takes to drop some of these values, and which go.

    A value is safe if the target still parses the form with it, so most forms never reach the solver.
    """
    space, forms = teacher.space, teacher.ahead(most)
    rivals = np.tile(teacher.settings, (len(doomed), 1, 1))
    for rival, (p, value) in zip(rivals, doomed, strict=True):
        rival[0, list(space.parameters).index(p)] = space.parameters[p].index(value)
    fails = ~(space.allows(rivals) & space.parses(rivals, forms))
    for row in np.flatnonzero(fails.any(axis=0)).tolist():
        if lost := hearing.lost(
            box, named(space.features, forms[row]), list(compress(doomed, fails[:, row]))
        ):
            return row + 1, lost
    return len(forms), []


def following(teacher: Teacher, design: Design, inputs: int) -> Iterator[int]:
    """A cue design. It succeeds from the step after which some grammars remain, and all are goals."""
    space, grammar = teacher.space, teacher.space.any_grammar
    stages, left = (
        stages_of(teacher.question, design),
        Constraints(teacher.question.effort, "left", space.legal),
    )
    spared = cache(lambda rule: spares(grammar, [rule]))
    wrong = Constraints(teacher.question.effort, "wrong", space.legal, teacher.wrong)

    @cache
    def right(rules: frozenset[Rule]) -> bool:
        return wrong.solve([], *map(spared, rules)) is None

    @cache
    def some(rules: frozenset[Rule]) -> bool:
        at = placed(grammar, teacher.target)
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
