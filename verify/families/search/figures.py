"""The figure of a search learner: its moves between the grammars."""

from collections.abc import Iterator

from learnability.learners.search import SearchLearner
from learnability.spaces.speech import Speech
from learnability.verify.core.figures import Graph
from learnability.verify.core.problem import Problem
from learnability.verify.families.transition_graph import Response, Transitions, transition_graph


def graph(problem: Problem[SearchLearner], target: int) -> Graph:
    """The transition graph for one target."""
    space, table = problem.space, problem.learner.move_table(problem.space)

    def responses(grammar: int) -> Iterator[Response]:
        inputs = Speech.of(space, target).by_class()
        for heard, chance in zip(inputs.classes.tolist(), inputs.chances().tolist(), strict=True):
            others, chances = table.options(grammar, space.generators(heard))
            following = dict(zip(others.tolist(), chances.tolist(), strict=True))
            yield Response(space.forms[space.class_form[heard]], chance, following)

    moves, starts = table.graph(target, problem.accept_supersets), problem.learner.starts(space)
    transitions = Transitions(moves, problem.goals(target), starts, lambda grammar: [grammar], responses)
    return transition_graph(problem, target, transitions)
