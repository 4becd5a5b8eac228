"""Checking a theorem in every way that applies to it."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from learnability.spaces.errors import InputError, Undetermined
from learnability.spaces.files.guard import guarding
from learnability.spaces.grammars import show
from learnability.spaces.space import Space
from learnability.verify.core.results import Verdict
from learnability.verify.core.text import count
from learnability.verify.smt.queries import DEFAULT_BUDGET, Solver
from learnability.verify.strategies.cases import Case
from learnability.verify.theorems.all_sizes import prove_statement, prove_step
from learnability.verify.theorems.bounded import BoundedCheck
from learnability.verify.theorems.logic.concrete import concrete_model
from learnability.verify.theorems.logic.truth import Element, Grammar, Module, NotApplicable, Subspace
from learnability.verify.theorems.random_tests import RandomTests, try_on_random_cases
from learnability.verify.theorems.repeatability import require_one_reading
from learnability.verify.theorems.report import Earned, TheoremReport
from learnability.verify.theorems.statement import Theorem

EXAMPLES, THOROUGH_EXAMPLES = 30, 500
RETRY_FACTOR = 10  # times as many examples are tried, if the first ones say too little about the premises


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
) -> TheoremReport:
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


def _check(theorem: Theorem, solver: Solver, thorough: bool, examples: int, seed: int) -> TheoremReport:
    """Look for a counterexample with z3 and then at random, and failing that report what is proved."""
    trial = replace(theorem)  # a copy, since a trial on few forms does not run all of the theorem's code
    require_one_reading(theorem.function, lambda s: trial.ground(s, symmetric=True).fails(), theorem.edit)
    bounded, obstacle = BoundedCheck(theorem, solver), ""
    try:
        bounded.run(thorough)
    except NotApplicable as error:
        bounded = BoundedCheck(theorem, solver)
        obstacle = f"does not apply, as the statement {error}"
    if case := bounded.counterexample:
        how = f"z3 found a counterexample: {_minimality(case, bounded.minimal)}."
        return replace(_refutation(theorem, case, {}, how), minimal=bounded.minimal)
    tests = try_on_random_cases(theorem, examples, seed, thorough)
    informative = tests.met and (bounded.proved or all(tests.needed.values()))
    if not tests.failure and not informative:
        tests = try_on_random_cases(theorem, examples * RETRY_FACTOR, seed, thorough)
    if tests.failure:
        return _refutation(theorem, *tests.failure, "Hypothesis found a counterexample, and shrank it.")
    bounded.vacuous = bool(tests.needed) and not bounded.premises_can_hold()
    if bounded.vacuous and not tests.met:
        raise InputError(
            f"nothing that was tried meets the premises of {theorem.name}. "
            "Correct them, or give `spaces` a strategy that meets them."
        )
    if bounded.vacuous and bounded.proved:
        obstacle = "no proof, as no space so small was shown to meet the premises"
    return _unrefuted(theorem, solver, tests, bounded, obstacle)


def _minimality(counterexample: Case, minimal: bool) -> str:
    if not minimal:
        return "not proved to be the smallest"
    if max(map(len, counterexample.space.parameters.values())) == 2:
        return "the smallest binary one"
    return "the smallest of its shape, and no binary one was found"


def _unrefuted(
    theorem: Theorem, solver: Solver, tests: RandomTests, bounded: BoundedCheck, obstacle: str
) -> TheoremReport:
    """Try the proofs for all sizes, and report on a theorem to which no counterexample was found.

    `obstacle` says why there is no bounded proof, if the budget is not the reason.
    """
    earned: list[Earned] = ["tested"] if tests.met else []
    verdict: Verdict = "unknown" if bounded.undecided else "tested"
    if theorem.edit:
        scope = count(tests.tried, "random pair of spaces", "random pairs of spaces")
    else:
        scope = count(tests.tried, "random space")
    meeting = f", of which {tests.met:,} meet the premises" if tests.needed else ""
    methods = [f"Hypothesis: no failure in {scope}{meeting}."]

    if bounded.proved and not bounded.vacuous:
        shapes = ", ".join(str(encoding.shape) for encoding, _ in bounded.proved)
        bound = f"every space with {shapes} values, any legal combinations and any number of forms"
        methods.append(f"z3 up to a size: proved for {bound}.")
        if not bounded.undecided:
            earned.append("bounded")
            verdict, scope = "bounded", bound
    if bounded.undecided:
        methods.append(f"z3 up to a size: out of budget for {', '.join(map(str, bounded.undecided))} values.")
    if obstacle:
        methods.append(f"z3 up to a size: {obstacle}.")

    if theorem.steps:
        steps = [prove_step(theorem, step, solver) for step in theorem.steps]
        methods.append(f"z3 for all sizes: proved {sum(steps)} of {count(len(steps), 'induction step')}.")
        if all(steps):
            earned.append("steps")
    proved, outcome = _all_sizes(theorem, solver)
    if proved or not theorem.steps:
        methods.append(f"z3 for all sizes: {outcome}.")
    if proved:
        earned.append("all-sizes")
        verdict, scope = "proved", "every finite space"

    needed = {name: shown or bounded.needs(name) for name, shown in tests.needed.items()}
    return TheoremReport(theorem.name, verdict, scope, earned, methods, tests.tried, tests.met, needed)


def _all_sizes(theorem: Theorem, solver: Solver) -> tuple[bool, str]:
    """Whether z3 proves the statement for all sizes, and the outcome in words."""
    if not theorem.all_sizes:
        return False, "not attempted"
    try:
        proved = prove_statement(theorem, solver)
    except NotApplicable as error:
        return False, f"does not apply, as the statement {error}"
    except Undetermined:
        return False, "does not apply, as the statement branches in Python. Use &, | and ~"
    return proved, "proved" if proved else "no proof was found"


def _refutation(theorem: Theorem, case: Case, drawn: dict[str, Any], how: str) -> TheoremReport:
    instances = theorem.ground(concrete_model(case), drawn).instances
    failing = next(instance for instance in instances if instance.statement.fails())
    named = zip(theorem.variables, failing.assignment, strict=True)
    values = {name: _shown(element, case.space) for name, element in named}
    assignment = " and ".join(f"{name} is {value}" for name, value in (values | drawn).items())
    where = (
        f"On the real learners it fails where {assignment}."
        if assignment
        else "On the real learners it fails."
    )
    size = f"{count(len(case.space.parameters), 'parameter')} and {count(len(case.forms), 'form')}"
    return TheoremReport(theorem.name, "refuted", f"a space of {size}", [], [how, where], counterexample=case)


def _shown(element: Element, space: Space) -> str:
    """What an argument of a theorem stands for in a known space, in words."""
    names = list(space.parameters)
    if isinstance(element, Grammar):
        return show(space.grammar(int(element)))
    if isinstance(element, Module):
        return "{" + ", ".join(name for p, name in enumerate(names) if element.number >> p & 1) + "}"
    if isinstance(element, Subspace):
        kept = zip(space.parameters.items(), element.values, strict=True)
        return show({name: "/".join(values[v] for v in sorted(own)) for (name, values), own in kept})
    return names[element]
