"""The figure of a state learner: its moves between the states that it can reach."""

from collections.abc import Iterator

from learnability.learners.states import StateLearner, brief
from learnability.verify.core.figures import Graph
from learnability.verify.core.problem import Problem
from learnability.verify.families.states.graph import state_graph
from learnability.verify.families.states.table import TransitionTable
from learnability.verify.families.transition_graph import Response, Transitions, transition_graph


def graph(problem: Problem[StateLearner], target: int) -> Graph:
    """The transition graph for one target."""
    table = TransitionTable(problem.learner, problem.space)
    states = state_graph(table, target, problem.accept_supersets)
    position = {number: n for n, number in enumerate(states.numbers)}

    def responses(state: int) -> Iterator[Response]:
        inputs = table.alphabet.distribution(target)
        outcomes = table.row(states.numbers[state], inputs.classes)
        for symbol, chance, number in zip(inputs.classes, inputs.chances(), outcomes, strict=True):
            outcome = table.outcomes.states[number]
            following = {position[s]: n / d for s, (n, d) in zip(*outcome, strict=True)}
            yield Response(table.alphabet.form(symbol), float(chance), following)

    names = [brief(table.name(number)) for number in states.numbers]
    transitions = Transitions(states.moves, states.safe, states.starts, states.held, responses, names)
    return transition_graph(problem, target, transitions)
