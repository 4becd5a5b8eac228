"""Proving a design that a search has built, and measuring it, as `prove` and `markov` would."""

from dataclasses import replace

import numpy as np

from learnability.learners.designs import Design
from learnability.spaces.bits import Floats
from learnability.spaces.errors import Disagreement
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.statistics import MarkovOptions
from learnability.verify.families.registry import analysis_of
from learnability.verify.smt.queries import DEFAULT_BUDGET
from learnability.verify.synthesis.cues.budget import WORDS_PER_UNIT, SearchBudget
from learnability.verify.synthesis.cues.result import Synthesis


def finishing_cost(problem: Problem[Design], steps: int, cues: int) -> float:
    """About the budget that it takes to time, prove and measure a design of this size."""
    space = problem.space
    values = sum(map(len, space.parameters.values()))
    per_cue = 0.000_5 + values * 0.000_01 + (10 * len(space.forms) + 100 * len(space)) / WORDS_PER_UNIT
    per_step = 0.001 + values * 0.000_05 + len(problem.targets) * 0.000_005
    return cues * per_cue + steps * per_step


def finished(problem: Problem[Design], draft: Synthesis, budget: SearchBudget) -> tuple[Synthesis, Floats]:
    """The draft result with the problem's design, once that is proved, and its inputs on each target.

    The proof is finished however little of the budget is left.
    """
    design = problem.learner
    analysis = analysis_of(design)
    solver = replace(problem.solver, budget=max(problem.solver.budget, DEFAULT_BUDGET))
    problem = replace(problem, space=analysis.reduced(problem.space), solver=solver)
    cues = sum(not branch.otherwise for step in design.steps for branch in step.branches)
    cost = finishing_cost(problem, len(design.steps), cues)
    with budget.stage("proving the design"):
        proof = analysis.prove(problem)
        budget.charge(cost / 2)
        if proof.verdict == "refuted":
            raise Disagreement(f"a synthesized design was refuted.\n{draft.toml}\n{proof}")
        inputs = np.full(len(problem.targets), np.nan)
        if proof.verdict != "proved":
            return Synthesis(
                "unknown", draft.space, draft.scope, minimize=draft.minimize, out_of_budget=True
            ), inputs
        found = replace(
            draft, verdict="found", cues=cues, steps=len(design.steps), design=design, proof=proof
        )
        if not problem.space.complete:
            return found, inputs
        figures = analysis.statistics(problem, MarkovOptions())
        budget.charge(cost / 2)
    success, inputs = np.array([(each.success, each.inputs) for each in figures], float).T
    if np.isfinite(inputs).all():
        rows = zip(figures, success.tolist(), inputs.tolist(), strict=True)
        found = replace(found, targets=[(each.target, chance, mean) for each, chance, mean in rows])
        found = replace(
            found, inputs=float(inputs.mean()), most_inputs=float(inputs.max()), success=float(success.min())
        )
    return found, inputs
