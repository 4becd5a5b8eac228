"""Statistics about a state learner's own states: its starts, and the local maxima that doomed states hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from learnability.learners.states import brief
from learnability.spaces.bits import Indices
from learnability.spaces.grammars import Grammar, show
from learnability.spaces.space import Space
from learnability.verify.core.tables import Value
from learnability.verify.engines.markov.absorption import Number
from learnability.verify.engines.markov.statistics import Curve, Maximum, StartStatistics
from learnability.verify.families.states.graph import StateGraph, distances


@dataclass(frozen=True)
class StateStartStatistics(StartStatistics):
    """Success and inputs from one state. `start` has the values on which all its grammars agree."""

    state: str

    def cells(self) -> dict[str, Value]:
        return {"state": brief(self.state), "start": self.start}

    def label(self) -> str:
        return f"state {brief(self.state)}" + (f": {show(self.start)}" if self.start else "")


def starts(
    graph: StateGraph, success: list[Number], inputs: list[Number], curves: Sequence[Curve | None]
) -> list[StartStatistics]:
    """The statistics of each start, from those of every state."""
    table = graph.table
    return [
        StateStartStatistics(
            _shared_values(table.space, table.held(state)),
            success[n],
            inputs[n],
            table.name(state),
            curve=curves[n],
        )
        for n, state in enumerate(table.starts())
    ]


def _shared_values(space: Space, grammars: Indices) -> Grammar:
    if not len(grammars):
        return {}
    agreed = (space.settings[grammars] == space.settings[grammars[0]]).all(axis=0)
    return dict(compress(space.grammar(grammars[0]).items(), agreed))


def maxima(graph: StateGraph, exact: bool) -> list[Maximum]:
    """Each local maximum, with whether it draws learners in and how often it errs.

    It is attracting if a state that is not doomed leads to a doomed one that holds it. It is absorbing if
    no move from a doomed state gives it up.
    """
    alphabet, holdings, grammars = graph.table.alphabet, graph.holdings, graph.local_maxima
    entered = distances(graph.source, graph.destination, ~graph.doomed) > 0
    attracting = holdings.T @ entered
    moves = graph.doomed[graph.source]
    given_up = (holdings[graph.source[moves]] > holdings[graph.destination[moves]]).sum(axis=0) > 0
    inputs = alphabet.distribution(graph.target, exact)
    errors = inputs.mass(~inputs.generates(alphabet.space)[grammars]).tolist()
    return [
        Maximum(alphabet.space.grammar(g), bool(attracting[g]), not given_up[g], min(error, type(error)(1)))
        for g, error in zip(grammars, errors, strict=True)
    ]
