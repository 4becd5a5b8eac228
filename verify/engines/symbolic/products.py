"""The verdict on a product, from the verdicts on its modules.

An input comes from one module. Only a change in that module can make a grammar parse it, and only that
module's values can it rule out. So a greedy search learner, or the OLFO, learns a target exactly if it learns
each of its parts. `proofs/symbolic/products.toml` checks this theorem.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from learnability.learners.runs import Learner
from learnability.spaces.grammars import Grammar, Selection, alternatives, read_values
from learnability.spaces.space import Space
from learnability.spaces.symbolic.products import Module, Product
from learnability.verify.core.results import Counterexample, Event, Proof
from learnability.verify.engines.symbolic.question import Finding, Question, values_at
from learnability.verify.engines.symbolic.solving import Budget, Constraints, Undecided

Prover: TypeAlias = Callable[[Module, Learner, Selection | None], Proof]


class Factored(NamedTuple):
    """A learner of a product, as one learner for each module."""

    learners: Mapping[str, Learner]
    starts: list[Grammar]  # the values on which the whole may start, as alternatives; none if it is any


def settle(
    space: Product, factored: Factored, target: Selection | None, prove: Prover, budget: Budget
) -> Finding:
    """Prove each module in turn, and lift the first counterexample to the whole product."""
    targets = [read_values(space.parameters, values) for values in alternatives(target)]
    proofs = {
        name: prove(module, factored.learners[name], [space.part(name, values) for values in targets] or None)
        for name, module in space.modules.items()
    }
    method = "the product theorem, and for each module: " + "; ".join(
        f"{name} {proof.verdict} ({proof.method})" for name, proof in proofs.items()
    )
    for name, proof in proofs.items():
        if proof.counterexample:
            return Finding(
                method, _lifted(space, name, proof.counterexample, targets, factored.starts, budget)
            )
    if any(proof.verdict != "proved" for proof in proofs.values()):
        raise Undecided(method)
    return Finding(method)


def _lifted(
    space: Product,
    module: str,
    failure: Counterexample,
    targets: Sequence[Grammar],
    starts: Sequence[Grammar],
    budget: Budget,
) -> Counterexample:
    """A module's counterexample as one for the product. Its inputs leave the other modules as they are."""

    def completed(part: Grammar, selection: Sequence[Grammar]) -> dict[str, Grammar]:
        """A grammar for each module: `part` for this one, and for the rest any that fit the selection."""
        values = next((v for v in selection if space.part(module, v).items() <= part.items()), {})
        parts = {m: _legal_grammar(each, space.part(m, values), budget) for m, each in space.modules.items()}
        return parts | {module: part}

    target = completed(failure.target, targets)
    start = completed(failure.start, starts) if failure.start else None
    return replace(
        failure,
        target=space.whole(target),
        start=space.whole(start) if start else None,
        run=[Event(event.form and f"{module}: {event.form}", event.event) for event in failure.run],
        ends=[space.whole((start or target) | {module: end}) for end in failure.ends],
        reason=f"Within the module {module}: {failure.reason} Inputs from other modules cannot change that.",
        form=failure.form and f"{module}: {failure.form}",
    )


def _legal_grammar(module: Module, values: Grammar, budget: Budget) -> Grammar:
    """A legal grammar with these values. The module's own verdict has shown that there is one."""
    if isinstance(module, Space):
        return module.grammar(module.having(values).argmax())
    if isinstance(module, Product):
        return module.whole(
            {m: _legal_grammar(each, module.part(m, values), budget) for m, each in module.modules.items()}
        )
    question = Question(module, Budget(budget.solver), values)
    point = Constraints(question.budget, "grammar", question.asked).solve(question.target.variables)
    assert point is not None
    return values_at(question.target, point)
