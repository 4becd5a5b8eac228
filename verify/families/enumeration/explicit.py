"""Verdicts on enumeration.

The learner leaves every grammar that lacks a form that is heard, and rests on the first that lacks none,
or at the end of its list. So the list is the ranking, and the place where it rests is the closed set.
"""

from functools import partial
from typing import Any

import numpy as np

from learnability.learners.enumeration import Enumeration, subsets_first
from learnability.spaces.bits import Indices
from learnability.spaces.errors import Disagreement, InputError
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample, Event, Proof, TargetVerdict


def prove(problem: Problem[Enumeration]) -> Proof:
    """Whether the learner comes to rest on a goal, for each target."""
    space, order = problem.space, problem.learner.order(problem.space)
    judged = problem.solve_once(partial(map, partial(_judge, problem, order)))
    verdicts = {
        target: TargetVerdict(space.grammar(target), learnable, len(maxima), ends=maxima)
        for target, (learnable, maxima) in zip(problem.targets.tolist(), judged, strict=True)
    }
    if problem.certificate is not None:
        problem.certificate["ranking"] = [space.grammar(g) for g in order]
    failed = next((t for t in problem.targets.tolist() if not verdicts[t].learnable), None)
    counterexample = None if failed is None else _counterexample(problem, order, failed)
    method = "reachability along the list, which ranks the grammars"
    return Proof.of(problem, list(verdicts.values()), counterexample, method, _scope(problem))


def _scope(problem: Problem[Enumeration]) -> list[str]:
    """How infinite languages are ordered, where gaps make the verdict depend on that."""
    space = problem.space
    if space.has_gaps and not space.complete and problem.learner.ordering is subsets_first:
        return ["infinite languages are tried in order of their numbers of classes"]
    return []


def recheck(problem: Problem[Enumeration], certificate: dict[str, Any]) -> list[bool]:
    """Whether each target is learned, given that the saved ranking is the learner's list."""
    order = problem.learner.order(problem.space)
    if certificate.get("ranking") != [problem.space.grammar(g) for g in order]:
        raise InputError("the ranking is not this learner's list.")
    return [bool(problem.goals(t)[_resting_grammars(problem, order, t)[0]]) for t in problem.targets]


def _judge(problem: Problem[Enumeration], order: Indices, target: int) -> tuple[bool, Indices]:
    """Whether the target is learned from the head of the list, and its local maxima."""
    trapped = ~problem.goals(target)[_resting_grammars(problem, order, target)]
    return not trapped[0], np.sort(order[trapped])


def _resting_grammars(problem: Problem[Enumeration], order: Indices, target: int) -> Indices:
    """From each place in the list, the grammar on which the learner comes to rest."""
    places = np.where(problem.space.consistent(target)[order], np.arange(len(order)), len(order) - 1)
    return order[np.minimum.accumulate(places[::-1])[::-1]]


def _counterexample(problem: Problem[Enumeration], order: Indices, target: int) -> Counterexample:
    """A run down the list to the wrong grammar on which the learner rests, replayed on the learner itself."""
    space, end = problem.space, _resting_grammars(problem, order, target)[0]

    examples, heard = space.heard_examples(target), space.heard(target)
    passed = order[: order.tolist().index(end)]
    forms = [space.forms[examples[np.argmax(heard & ~space.generates(g))]] for g in passed]
    steps = list(
        problem.learner.run(space, forms + space.heard_witnesses(target), rng=np.random.default_rng(0))
    )
    if steps[-1].holds[0] != end or problem.goals(target)[end]:
        raise Disagreement("the running enumeration does not rest where its verdict says.")
    held, wanted = space.generates(end), space.generates(target)
    if (missing := wanted & ~held).any():
        form = space.forms[space.class_form[missing.argmax()]]
        reason = f"It generates every form that is heard, so it never moves on, but it lacks “{form}”."
    else:
        form = space.forms[space.class_form[np.argmax(held & ~wanted)]]
        reason = (
            f"It generates every form of the target, so it never moves on, but it also generates “{form}”."
        )
    run = [Event(step.form, step.event) for step in steps[1 : len(forms) + 1]]
    return Counterexample(
        space.grammar(target), run, [space.grammar(end)], reason, form, space.grammar(order[0])
    )
