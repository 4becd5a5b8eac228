"""Whether a cue design learns every target.

Following the design's paths finds the targets that fail, and the step at which each does. z3 is then asked
whether any other target can fail, so no target is called learnable on the word of the paths alone.
"""

import numpy as np

from learnability.learners.designs import Design
from learnability.learners.designs.stages import Case, Rule
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.errors import Disagreement
from learnability.spaces.grammars import show
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Proof, TargetVerdict
from learnability.verify.families.analysis import IN_THE_LIMIT
from learnability.verify.families.designs.counterexamples import counterexample
from learnability.verify.families.designs.encoding import Encoding
from learnability.verify.families.designs.paths import Failure, Paths, explore, unfold
from learnability.verify.families.designs.report import DesignReport
from learnability.verify.smt.terms import negated


def prove(problem: Problem[Design]) -> Proof:
    """The verdict on each target, with a counterexample for the one that goes wrong earliest."""
    space = problem.space
    paths = explore(space, problem.learner, problem.targets, problem.accept_supersets)
    failures = dict(paths.failures)
    settled = _check_with_z3(problem, paths, failures)
    verdicts = [
        TargetVerdict(space.grammar(t), False, step=failures[t].step, ends=paths.ends(t, failures[t]))
        if t in failures
        else TargetVerdict(space.grammar(t), settled or None)
        for t in problem.targets.tolist()
    ]
    method = "z3 searched every target and order of inputs for a run that ends wrongly"
    return Proof.of(
        problem,
        verdicts,
        counterexample(paths, *next(iter(failures.items()))) if failures else None,
        method if settled else f"{method}, and ran out of budget; raise --budget",
        [IN_THE_LIMIT] if any(stage.conjectures for stage in paths.stages) else [],
        DesignReport(problem, paths, failures),
    )


def _check_with_z3(problem: Problem[Design], paths: Paths, failures: dict[int, Failure]) -> bool:
    """Have z3 confirm one failure and add any that are missing. Returns whether it showed that none is."""
    space, query = problem.space, problem.solver.query("design")
    encoding = Encoding(query, paths)

    if failures:
        target, failure = next(iter(failures.items()))
        fired = [encoding.steps.fired[rule] for rule in failure.route(target)]
        if query.check(encoding.is_target(target), *fired) == "unsat":
            raise Disagreement(f"z3 does not confirm the failure on {show(space.grammar(target))}.")
    undecided = np.setdiff1d(problem.targets, list(failures))
    query.require(encoding.among(np.isin(np.arange(len(space)), undecided)))
    while (status := query.check()) == "sat":
        target, route = encoding.found()
        same = problem.targets[space.sample_of[problem.targets] == space.sample_of[target]]
        if paths.complete or target not in (found := _along(paths, same, route).failures):
            raise Disagreement(f"only z3 finds that the design fails on {show(space.grammar(target))}.")
        failures |= found
        query.require(*(negated(encoding.is_target(t)) for t in found))
    return status == "unsat"


def _along(paths: Paths, targets: Indices, route: list[Rule]) -> Paths:
    """The one path on which these branches fire."""

    def enabled(case: Case) -> dict[Rule, Mask]:
        return {rule: mask for rule, mask in paths.occurrence.enabled(case).items() if rule in route}

    return unfold(paths.stages, paths.occurrence, paths.goals, targets, enabled, max_work=2**62)
