"""`prove` on a space that is not listed: choose the method, and say what was tried if none settles it."""

from dataclasses import replace
from math import prod
from typing import Any

from learnability.learners.deductive import olfo
from learnability.learners.designs import Design
from learnability.learners.runs import Learner
from learnability.learners.search import SearchLearner
from learnability.spaces.catalog import load_space
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.grammars import Selection, alternatives, read_values, show
from learnability.spaces.space import Space, Unlisted
from learnability.spaces.symbolic.products import Module, Product
from learnability.spaces.symbolic.space import SymbolicSpace
from learnability.verify.core.problem import analysis, pose
from learnability.verify.core.results import Proof, Verdict, count
from learnability.verify.engines.symbolic import products
from learnability.verify.engines.symbolic.question import Finding, Question
from learnability.verify.engines.symbolic.solving import Effort, Undecided
from learnability.verify.families.deduction import symbolic as natural_classes
from learnability.verify.families.designs import symbolic as designs
from learnability.verify.families.search import symbolic as search
from learnability.verify.families.search.symbolic_moves import is_greedy
from learnability.verify.parallel.executor import Executor
from learnability.verify.smt.queries import Solver

MOST_LISTED = 2**13  # combinations, when no symbolic method settles a case


def prove(
    space: Unlisted,
    learner: Learner,
    *,
    target: Selection | None = None,
    accept_supersets: bool = False,
    solver: Solver | None = None,
    executor: Executor | None = None,
) -> Proof:
    """Prove or refute that the learner learns every selected target, without listing them if possible.

    >>> from learnability.spaces import open_space
    >>> prove(open_space("all-but-self:n=20"), olfo()).verdict
    'refuted'
    """
    solver, executor, listed_prove = solver or Solver(), executor or Executor(), analysis(learner).prove
    means: dict[str, Any] = {"accept_supersets": accept_supersets, "solver": solver, "executor": executor}
    if not isinstance(space, SymbolicSpace | Product):
        raise InputError(f"{space!r} is not a symbolic space. Build one with SymbolicSpace or product.")
    notes = [
        *_scope(space, target),
        *["supersets of the target count as goals"] * accept_supersets,
        *space.scope,
    ]
    verdict: Verdict
    try:
        found = _settled(space, learner, target, means, notes)
        verdict = "refuted" if found.counterexample else "proved"
    except Undecided as obstacle:
        if not space.listable and (listed := _listed(space)) is not None:
            certificate: dict[str, object] | None = None if solver.saved is None else {}
            problem = pose(listed, learner, target, certificate=certificate, **means)
            proof: Proof = listed_prove(problem)
            return replace(proof, problem=problem)
        found, verdict = Finding(f"tried without listing the space, but {obstacle}"), "unknown"
    return Proof(verdict, space.name, learner.name, "; ".join(notes), found.method, [], found.counterexample)


def _listed(space: SymbolicSpace | Product) -> Space | None:
    try:
        return space.tabulate() if prod(map(len, space.parameters.values())) <= MOST_LISTED else None
    except LimitError:
        return None


def _scope(space: SymbolicSpace | Product, target: Selection | None) -> list[str]:
    combinations = prod(map(len, space.parameters.values()))
    size = f"{combinations:,}" if combinations < 10**15 else f"2^{combinations.bit_length() - 1} or more"
    chosen = " or ".join(show(read_values(space.parameters, values)) for values in alternatives(target))
    among = f"among the {size} combinations of {count(len(space.parameters), 'parameter')}"
    return [f"every legal target {f'with {chosen} ' * bool(chosen)}{among}"]


def _settled(
    space: SymbolicSpace | Product,
    learner: Learner,
    target: Selection | None,
    means: dict[str, Any],
    notes: list[str],
) -> Finding:
    """Only the learners named here are taken, so no option of any other is ever ignored."""
    deduces, effort = learner == olfo(), Effort(means["solver"])
    if isinstance(space, Product):
        sizes = [len(values) for values in space.parameters.values()]
        if not (deduces or (type(learner) is SearchLearner and is_greedy(learner, sizes))):
            raise Undecided(
                f"the product theorem is for the plain OLFO and greedy search, not {learner.name}"
            )

        def part(module: Module, own: Learner, selection: Selection | None) -> Proof:
            if not (isinstance(module, Space) or module.listable):
                return prove(module, own, target=selection, **means)
            proof: Proof = analysis(own).prove(pose(load_space(module), own, selection, **means))
            return proof

        return products.settle(space, learner, target, part, effort)
    question = Question(space, effort, target, means["accept_supersets"])
    question.validate()
    if type(learner) is Design:
        stages = designs.stages_of(question, learner)
        notes += ["as waits grow without bound"] * any(stage.conjectures for stage in stages)
        return designs.settle(question, stages)
    if type(learner) is SearchLearner:
        return search.settle(question, learner)
    if deduces:
        return natural_classes.settle(question)
    raise Undecided(
        f"the symbolic methods are for cue designs, the plain OLFO and search, not {learner.name}"
    )
