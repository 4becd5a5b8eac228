"""Verdicts on deductive learners. The learner's own rule and z3 each decide, and must agree."""

from functools import partial

import numpy as np

from learnability.learners.deductive import Deductive
from learnability.spaces.cubes import singles
from learnability.spaces.errors import Disagreement
from learnability.verify.deduction import stalls
from learnability.verify.deduction.encoding import Encoding
from learnability.verify.deduction.limit import Limit, limit
from learnability.verify.problem import Problem
from learnability.verify.results import Proof, TargetVerdict
from learnability.verify.solver.queries import Status
from learnability.verify.solver.terms import all_of, any_of

CONFIRMED = 24  # failing languages for which z3 also finds the stuck class; a run shows each failure anyway


def prove(problem: Problem[Deductive]) -> Proof:
    """Does the learner end among goals for every target, in every order of inputs?"""
    space, learner = problem.space, problem.learner
    observer, groups = learner.observer(space), space.by_language(problem.targets)
    limits = problem.executor.map(partial(limit, problem), [group[0] for group in groups], label="languages")
    languages = list(zip(groups, limits, strict=True))
    encoding = Encoding(problem.solver.query("natural-classes"), observer)
    confirmed = _confirm_successes(problem, encoding, [pair for pair in languages if pair[1].learned])
    failures = [pair for pair in languages if pair[1].learned is False]
    _confirm_failures(problem, encoding, failures[:: -(-len(failures) // CONFIRMED) or 1])
    verdicts = {}
    for group, end in languages:
        remaining = np.flatnonzero(observer.cubes.mask(end.values))
        learnable = None if end.learned and not confirmed else end.learned
        verdicts |= {t: TargetVerdict(space.grammar(t), learnable, ends=remaining) for t in group}
    method = "z3 on the natural-class condition, in agreement with the learner's own runs"
    method += {"gibson": "; every order of votes", "walk": "; reachability in the stalled subspace"}.get(
        learner.stalled or "", ""
    )
    method += "" if confirmed else "; z3 ran out of budget on the targets that those runs learn"
    method += "; too many orders of votes for some targets" * any(end.learned is None for end in limits)
    return problem.proof(
        [verdicts[target] for target in problem.targets.tolist()],
        stalls.counterexample(problem, failures[0][0][0], failures[0][1]) if failures else None,
        method,
        ["as waits grow without bound"] if learner.stalled else [],
        stalls.report(problem, failures) if failures else None,
    )


def _confirm_successes(
    problem: Problem[Deductive], encoding: Encoding, learned: list[tuple[list[int], Limit]]
) -> bool:
    """No stuck class of these targets holds a wrong grammar.

    A learner that goes on after it stalls may leave one, and then no stuck class is larger than its own.
    """
    if not learned:
        return True
    targets = [(sum(1 << t for t in group), end.values) for group, end in learned]
    if problem.learner.stalled in ("gibson", "walk"):
        escapes = any_of(
            all_of(
                [encoding.symbol("open", v), encoding.among("target", sum(t for t, s in targets if v & ~s))]
            )
            for v in singles(encoding.cubes.everything)
        )
    else:
        among = encoding.among("target", sum(group for group, _ in targets))
        escapes = all_of([among, encoding.no_goal(problem.accept_supersets)])
    return _agreed(problem, encoding.query.check(escapes), "unsat")


def _confirm_failures(
    problem: Problem[Deductive], encoding: Encoding, failures: list[tuple[list[int], Limit]]
) -> None:
    """The class in which each run stalls is stuck, and holds a wrong grammar."""
    wrong = encoding.no_goal(problem.accept_supersets) if failures else ""
    for number, (group, end) in enumerate(failures):
        stalled = [encoding.symbol("open", value) for value in singles(end.values)]
        status = encoding.query.check(
            encoding.among("target", 1 << group[0]), *stalled, wrong, keep=not number
        )
        _agreed(problem, status, "sat")


def _agreed(problem: Problem[Deductive], status: Status, expected: Status) -> bool:
    if status not in (expected, "unknown"):
        raise Disagreement(f"z3 and the runs of {problem.learner.name} disagree on {problem.space.name}.")
    return status == expected
