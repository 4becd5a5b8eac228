"""Checking a theorem in every way that applies to it."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from learnability.spaces.errors import InputError, Undetermined
from learnability.spaces.files.guard import guarding
from learnability.spaces.grammars import show
from learnability.verify.core.results import Verdict, count
from learnability.verify.smt.queries import DEFAULT_BUDGET, Solver
from learnability.verify.strategies.cases import Case
from learnability.verify.theorems.all_sizes import prove_statement, prove_step
from learnability.verify.theorems.bounded import Bounded
from learnability.verify.theorems.logic.concrete import observe
from learnability.verify.theorems.logic.truth import Grammar, NotApplicable
from learnability.verify.theorems.random_tests import Trial, try_on_random_cases
from learnability.verify.theorems.report import Earned, Report
from learnability.verify.theorems.statement import Theorem

EXAMPLES, THOROUGH_EXAMPLES = 30, 500
PERSISTENCE = 10  # times as many examples are tried if the first show too little about the premises


@guarding()
def check_theorem(
    theorem: Theorem,
    output: str | PathLike[str] | None = None,
    *,
    thorough: bool = False,
    examples: int | None = None,
    seed: int = 0,
    budget: float = DEFAULT_BUDGET,
    evidence: str | PathLike[str] | None = None,
) -> Report:
    """Test a theorem on random spaces, and have z3 prove it up to a size and for all sizes.

    A counterexample is written to `output` as a table. Premises that nothing meets are an error.
    """
    if not isinstance(theorem, Theorem):
        raise InputError(f"{getattr(theorem, '__name__', theorem)} is not a theorem. Mark it with @theorem.")
    examples = (THOROUGH_EXAMPLES if thorough else EXAMPLES) if examples is None else examples
    if examples < 1:
        raise InputError(f"a test needs at least one example, not {examples}.")
    solver = Solver(budget, saved=None if evidence is None else [])
    try:
        report = _check(theorem, solver, thorough, examples, seed)
    except NotApplicable as error:  # from the random tests or a step, which have nothing to fall back on
        raise InputError(f"{theorem.name} cannot be checked, as it or a step {error}. Restate it.") from None
    if evidence is not None:
        from learnability.verify.evidence.writing import save_queries

        save_queries(Path(evidence), solver.saved or [])
    if report.counterexample and output is not None:
        return replace(report, files=report.counterexample.write(output))
    return report


def _check(theorem: Theorem, solver: Solver, thorough: bool, examples: int, seed: int) -> Report:
    bounded, obstacle = Bounded(theorem, solver), ""
    try:
        bounded.attempt(thorough)
    except NotApplicable as error:
        bounded, obstacle = (
            Bounded(theorem, solver),
            f"z3 up to a size: does not apply, as the statement {error}.",
        )
    if case := bounded.counterexample:
        binary = max(map(len, case.space.parameters.values())) == 2
        least = f"the smallest {'binary one' if binary else 'of its shape, and no binary one was found'}"
        how = f"z3 found a counterexample: {least if bounded.minimal else 'not proved to be the smallest'}."
        return replace(_refutation(theorem, case, {}, how), minimal=bounded.minimal)
    trial = try_on_random_cases(theorem, examples, seed, thorough)
    if not (trial.failure or (trial.met and (bounded.proved or all(trial.premises.values())))):
        trial = try_on_random_cases(theorem, examples * PERSISTENCE, seed, thorough)
    if trial.failure:
        return _refutation(theorem, *trial.failure, "Hypothesis found a counterexample, and shrank it.")
    bounded.vacuous = bool(trial.premises) and not bounded.shows(None)
    if bounded.vacuous and not trial.met:
        raise InputError(
            f"nothing that was tried meets the premises of {theorem.name}. "
            "Correct them, or give `spaces` a strategy that meets them."
        )
    if bounded.vacuous and bounded.proved:
        obstacle = "z3 up to a size: no proof, as no space so small was shown to meet the premises."
    return _passed(theorem, solver, trial, bounded, obstacle)


def _passed(theorem: Theorem, solver: Solver, trial: Trial, bounded: Bounded, obstacle: str) -> Report:
    cases = (
        count(trial.tried, "random pair of spaces", "random pairs of spaces")
        if theorem.edit
        else count(trial.tried, "random space")
    )
    shapes = ", ".join(str(sketch.shape) for sketch, _ in bounded.proved if not bounded.vacuous)
    up_to = f"every space with {shapes} values, any legal combinations and any number of forms"
    undecided = ", ".join(map(str, bounded.undecided))
    steps = [prove_step(theorem, step, solver) for step in theorem.steps]
    everywhere, outcome = _all_sizes(theorem, solver)
    ways: dict[Earned, bool] = {
        "tested": bool(trial.met),
        "bounded": bool(shapes) and not undecided,
        "steps": bool(steps) and all(steps),
        "all-sizes": everywhere,
    }
    methods = [
        f"Hypothesis: no failure in {cases}"
        + f", of which {trial.met:,} meet the premises" * bool(trial.premises)
        + ".",
        *[f"z3 up to a size: proved for {up_to}."] * bool(shapes),
        *[f"z3 up to a size: out of budget for {undecided} values."] * bool(undecided),
        *[obstacle] * bool(obstacle),
        *[f"z3 for all sizes: proved {sum(steps)} of {count(len(steps), 'induction step')}."] * bool(steps),
        *[f"z3 for all sizes: {outcome}."] * (everywhere or not steps),
    ]
    verdict: Verdict
    if everywhere:
        verdict, scope = "proved", "every finite space"
    elif ways["bounded"]:
        verdict, scope = "bounded", up_to
    else:
        verdict, scope = "unknown" if undecided else "tested", cases
    needed = {name: shown or bounded.shows(name) for name, shown in trial.premises.items()}
    earned = [way for way in ways if ways[way]]
    return Report(theorem.name, verdict, scope, earned, methods, trial.tried, trial.met, needed)


def _all_sizes(theorem: Theorem, solver: Solver) -> tuple[bool, str]:
    if not theorem.all_sizes:
        return False, "not attempted"
    try:
        proved = prove_statement(theorem, solver)
    except NotApplicable as error:
        return False, f"does not apply, as the statement {error}"
    except Undetermined:
        return False, "does not apply, as the statement branches in Python. Use &, | and ~"
    return proved, "proved" if proved else "no proof was found"


def _refutation(theorem: Theorem, case: Case, drawn: dict[str, Any], how: str) -> Report:
    instances = theorem.read(observe(case), drawn).instances
    choice = next(choice for _, choice, statement in instances if statement.fails())
    values = [
        show(case.space.grammar(int(e))) if isinstance(e, Grammar) else list(case.space.parameters)[e]
        for e in choice
    ]
    named = [
        f"{name} is {value}" for name, value in [*zip(theorem.variables, values, strict=True), *drawn.items()]
    ]
    where = f"On the real learners it fails{' where ' * bool(named)}{' and '.join(named)}."
    size = f"{count(len(case.space.parameters), 'parameter')} and {count(len(case.forms), 'form')}"
    return Report(theorem.name, "refuted", f"a space of {size}", [], [how, where], counterexample=case)
