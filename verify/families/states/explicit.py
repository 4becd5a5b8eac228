"""Does a state learner learn every target? It does when no start can reach a doomed state: see `graph`."""

from functools import partial
from typing import Any, NamedTuple

from learnability.learners.states import StateLearner
from learnability.spaces.bits import Indices
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Proof, TargetVerdict
from learnability.verify.families.states.certificates import certify
from learnability.verify.families.states.counterexamples import counterexample
from learnability.verify.families.states.graph import state_graph
from learnability.verify.families.states.table import TransitionTable


class Judgement(NamedTuple):
    """The verdict on one language, with its entry for the certificate if one is wanted."""

    learnable: bool
    local_maxima: Indices
    entry: dict[str, Any] | None


def prove(problem: Problem[StateLearner]) -> Proof:
    """The verdict on each target, with the wrong grammars that its doomed states hold."""
    space, table = problem.space, TransitionTable(problem.learner, problem.space)
    judge = partial(_judge, table, problem.accept_supersets, problem.certificate is not None)
    found = problem.solve_once(lambda targets: problem.executor.map(judge, targets, label="targets"))
    judged = dict(zip(problem.targets.tolist(), found, strict=True))
    verdicts = [
        TargetVerdict(space.grammar(target), each.learnable, len(each.local_maxima), ends=each.local_maxima)
        for target, each in judged.items()
    ]
    if problem.certificate is not None:
        problem.certificate["targets"] = {
            str(first): judged[first].entry for first, *_ in problem.equivalents()
        }
    failed = next((target for target, each in judged.items() if not each.learnable), None)
    shown = None if failed is None else counterexample(state_graph(table, failed, problem.accept_supersets))
    return Proof.of(problem, verdicts, shown, "reachability over the learner's states", scope(problem))


def scope(problem: Problem[StateLearner]) -> list[str]:
    """The starts that an answer covers."""
    return ["each of the learner's own starts"]


def _judge(table: TransitionTable, accept_supersets: bool, certified: bool, target: int) -> Judgement:
    graph = state_graph(table, target, accept_supersets)
    return Judgement(not graph.doomed.any(), graph.local_maxima, certify(graph) if certified else None)
