"""The verdict on any learner in any space, by the first method that settles it."""

from math import prod

from learnability.learners.runs import Learner
from learnability.spaces.errors import LimitError
from learnability.spaces.grammars import Selection, alternatives, read_values, show
from learnability.spaces.space import Space, Unlisted
from learnability.spaces.symbolic.products import Module, Product
from learnability.spaces.symbolic.space import SymbolicSpace
from learnability.verify.core.problem import SUPERSETS_ACCEPTED, pose
from learnability.verify.core.results import Proof, Verdict
from learnability.verify.core.text import count
from learnability.verify.engines.symbolic import products
from learnability.verify.engines.symbolic.question import Finding, Question
from learnability.verify.engines.symbolic.solving import Budget, Undecided
from learnability.verify.families.freeing import explained
from learnability.verify.families.methods import listed_if_better
from learnability.verify.families.registry import analysis_of
from learnability.verify.parallel.executor import Executor
from learnability.verify.smt.queries import Solver

MAX_LISTED = 2**13  # combinations that are listed after all, when no symbolic method settles a case


def prove(
    space: Space | Unlisted,
    learner: Learner,
    target: Selection | None = None,
    *,
    accept_supersets: bool = False,
    symbolic: bool = False,
    solver: Solver | None = None,
    executor: Executor | None = None,
) -> Proof:
    """Prove or refute that the learner learns every selected target. If it is unknown, say what was tried.

    A certificate is made if the solver is saving its queries, as it does for evidence.

    >>> from learnability.learners import load_learner
    >>> from learnability.spaces import open_space
    >>> prove(open_space("all-but-self:n=20"), load_learner("olfo")).verdict
    'refuted'
    """
    analysis, solver = analysis_of(learner), solver or Solver()

    def prove_listed(listed: Space) -> Proof:
        certificate: dict[str, object] | None = None if solver.saved is None else {}
        problem = pose(
            analysis.reduced(listed),
            learner,
            target,
            accept_supersets=accept_supersets,
            executor=executor,
            solver=solver,
            certificate=certificate,
        )
        return explained(problem, analysis.prove(problem))

    def prove_module(module: Module, own_learner: Learner, own_target: Selection | None) -> Proof:
        return prove(
            module,
            own_learner,
            own_target,
            accept_supersets=accept_supersets,
            solver=solver,
            executor=executor,
        )

    subject = listed_if_better(space, symbolic)
    if isinstance(subject, Space):
        return prove_listed(subject)
    scope = _scope(subject, target, accept_supersets)
    verdict: Verdict
    try:
        if isinstance(subject, Product):
            found = products.settle(subject, analysis.factor(subject), target, prove_module, Budget(solver))
        else:
            question = Question(subject, Budget(solver), target, accept_supersets)
            question.validate()
            scope += analysis.symbolic_scope(question)
            found = analysis.prove_symbolic(question)
        verdict = "refuted" if found.counterexample else "proved"
    except Undecided as obstacle:
        if not subject.listable and (listed := _listed_after_all(subject)) is not None:
            return prove_listed(listed)
        found, verdict = Finding(f"tried without listing the space, but {obstacle}"), "unknown"
    return Proof(
        verdict, subject.name, learner.name, "; ".join(scope), found.method, [], found.counterexample
    )


def _listed_after_all(space: SymbolicSpace | Product) -> Space | None:
    """The space as a list, if it is not far too large."""
    try:
        return space.tabulate() if prod(map(len, space.parameters.values())) <= MAX_LISTED else None
    except LimitError:
        return None


def _scope(space: SymbolicSpace | Product, target: Selection | None, accept_supersets: bool) -> list[str]:
    """What a verdict on a space that is not listed is limited to."""
    combinations = prod(map(len, space.parameters.values()))
    size = f"{combinations:,}" if combinations < 10**15 else f"2^{combinations.bit_length() - 1} or more"
    chosen = " or ".join(show(read_values(space.parameters, values)) for values in alternatives(target))
    targets = f"every legal target with {chosen}" if chosen else "every legal target"
    scope = [f"{targets} among the {size} combinations of {count(len(space.parameters), 'parameter')}"]
    if accept_supersets:
        scope.append(SUPERSETS_ACCEPTED)
    return [*scope, *space.scope]
