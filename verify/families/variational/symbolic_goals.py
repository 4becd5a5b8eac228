"""The decision diagrams of a symbolic space's legal grammars and of one target's goals, without a list.

The goals are found as a union of *cubes*, each of which fixes some parameters and leaves the others free. The
solver proves that a cube has no legal grammar but goals, and in the end that every legal grammar outside the
cubes has a form that shows it wrong. So the diagrams are exact, and where that takes too long the simulation
is refused.
"""

from collections.abc import Hashable

import numpy as np

from learnability.learners.weights import first_values
from learnability.spaces.bits import Indices
from learnability.spaces.errors import LimitError
from learnability.spaces.grammars import Grammar, Parameters
from learnability.spaces.symbolic.space import SymbolicSpace
from learnability.spaces.symbolic.terms import FALSE, TRUE, Atom, Term, all_of, any_of
from learnability.verify.engines.symbolic.exists_forall import for_all_exists
from learnability.verify.engines.symbolic.question import Question, point_of
from learnability.verify.engines.symbolic.solving import Constraints, Point, Undecided
from learnability.verify.families.variational.diagrams import EMPTY, TERMINALS, UNIT

MAX_GATES = 3 * 10**6  # that are visited in building one diagram
REFUSAL = (
    "a learner with weights needs the exact chance of drawing a goal, and {} in {}. Simulate a smaller "
    "space, or list this one with its method tabulate."
)


def goal_term(question: Question, target: Grammar) -> Term:
    """The condition on the space's own unknown grammar that it is a goal of the target."""
    space, known = question.space, question.target.changed(target)
    grammar, wrong = space.any_grammar, question.wrong(space.any_grammar, known)
    refuted = Constraints(question.budget, "goal", space.legal, wrong)
    hints = [hint for parameter in space.parameters for hint in question.hints(known, grammar, parameter)]
    cubes, undecided = [], space.legal
    goal: Point | None = point_of(grammar, target)
    try:
        while goal is not None:
            for variable in grammar.variables:
                wider = {other: value for other, value in goal.items() if other != variable}
                if refuted.solve(at=wider) is None:
                    goal = wider
            cubes.append(all_of(Term(atom) for atom in goal.items()))
            undecided &= ~cubes[-1]
            answer = for_all_exists(
                question.budget,
                "goals",
                grammar.variables,
                undecided,
                question.difference,
                wrong,
                hints,
                False,
            )
            goal, hints = answer.counterexample, []
            undecided &= ~any_of(answer.instances)
    except Undecided:
        raise LimitError(
            REFUSAL.format("the solver could not find all of a target's goals", space.name)
        ) from None
    return space.legal & any_of(cubes)


def diagram_of_term(space: SymbolicSpace, parameters: Parameters, term: Term) -> Indices:
    """The diagram of the grammars that meet a condition, whose values are among those of `parameters`.

    It sets one parameter after another, and merges the branches on which the same circuit remains.
    """
    circuits: dict[Hashable, Term] = {(None, False, frozenset()): TRUE}
    levels: list[dict[int, list[Term]]] = []  # by the `id` of a circuit, what remains of it with each value
    remaining, gates = [term], 0
    for variable in space.any_grammar.variables:
        atoms = [(variable, space.parameters[variable.name].index(v)) for v in parameters[variable.name]]
        gates += len(atoms) * sum(len(each.steps) for each in remaining)
        if gates > MAX_GATES:
            raise LimitError(REFUSAL.format("the goals or the legal grammars are too irregular", space.name))
        levels.append({id(each): [_given(each, atom, circuits) for atom in atoms] for each in remaining})
        rests = {id(rest): rest for own in levels[-1].values() for rest in own if rest is not FALSE}
        remaining = list(rests.values())
    numbers: dict[tuple[int, int, int], int] = {}
    node_of = {id(TRUE): UNIT}
    for first, level in zip(first_values(parameters)[-2::-1].tolist(), reversed(levels), strict=True):
        below, node_of = node_of, dict.fromkeys(level, EMPTY)
        for key, children in level.items():
            for value, child in enumerate(children, first):
                if high := below.get(id(child), EMPTY):
                    node_of[key] = numbers.setdefault((value, high, node_of[key]), len(numbers) + TERMINALS)
    return np.array(list(numbers), np.intp).reshape(-1, 3)


def _given(term: Term, atom: Atom, circuits: dict[Hashable, Term]) -> Term:
    """What remains of a condition once an atom holds. Circuits that are built alike are one object."""

    def shared(gate: Term) -> Term:
        if gate is FALSE:
            return gate
        return circuits.setdefault((gate.atom, gate.negates, frozenset(map(id, gate.parts))), gate)

    def decided(other: Atom) -> Term:
        if other[0] != atom[0]:
            return shared(Term(other))
        return TRUE if other == atom else FALSE

    return term.fold(decided, lambda parts: shared(all_of(parts)), lambda part: shared(~part))
