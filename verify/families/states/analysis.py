"""What can be found out about a `StateLearner`."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from learnability.learners.runs import Step
from learnability.learners.states import StateLearner, StateStep
from learnability.spaces.space import Space
from learnability.spaces.user_code import running
from learnability.verify.core.figures import Graph
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample, Proof
from learnability.verify.engines.markov.process import ProcessBuilder
from learnability.verify.engines.markov.statistics import MarkovOptions, TargetStatistics
from learnability.verify.engines.simulation.sampler import Sampler
from learnability.verify.families.analysis import CHAIN_MEASURES, FiniteAnalysis, Standing
from learnability.verify.families.states import certificates, chain, explicit, figures, rechecking, sampling
from learnability.verify.families.states.graph import explore, state_graph
from learnability.verify.families.states.table import TransitionTable


class StateAnalysis(FiniteAnalysis[StateLearner]):
    """The analysis of a learner that is given by its states, which are found by exploring them."""

    ends = "local_maxima"
    has_certificate = True

    def standing(
        self, space: Space, target: int, accept_supersets: bool, noisy: bool = False
    ) -> Callable[[Step], Standing]:
        table, also = TransitionTable(self.learner, space), None
        if noisy:
            also = explore(table, list(table.starts()), np.arange(len(table.alphabet)))
        graph = state_graph(table, target, accept_supersets, also)
        with running(self.learner.step):  # to compare states may run a user's code
            positions = {graph.state(position): position for position in range(len(graph))}

        def standing(step: Step) -> Standing:
            assert isinstance(step, StateStep)
            with running(self.learner.step):
                graph.table.require_repeatable(step.state in positions)
                position = positions[step.state]
            if graph.doomed[position]:
                return "doomed"
            if graph.right[position]:
                return "safe" if graph.safe[position] else "right"
            return "learning"

        return standing

    def sampler(self, space: Space) -> Sampler:
        return sampling.sampler(space, self.learner)

    def simulation_scope(self) -> list[str]:
        return ["a run succeeds once it is in a safe state"]

    def reduced(self, space: Space) -> Space:
        return super().reduced(space) if self.learner.reads_forms else space

    def prove(self, problem: Problem[StateLearner]) -> Proof:
        return explicit.prove(problem)

    def graph(self, problem: Problem[StateLearner], target: int) -> Graph:
        return figures.graph(problem, target)

    def recheck_certificate(self, problem: Problem[StateLearner], certificate: dict[str, Any]) -> list[bool]:
        return certificates.recheck(problem, certificate)

    def recheck_counterexample(self, problem: Problem[StateLearner], stated: Counterexample) -> None:
        rechecking.recheck_counterexample(problem, stated)

    def measures(self) -> Collection[str]:
        return CHAIN_MEASURES | {"per_start", "noise", "maxima"}

    def process(self, space: Space) -> ProcessBuilder:
        return chain.process(space, self.learner)

    def statistics(self, problem: Problem[StateLearner], options: MarkovOptions) -> list[TargetStatistics]:
        return chain.statistics(problem, options)

    def chain_scope(self, problem: Problem[StateLearner]) -> list[str]:
        return [*explicit.scope(problem), "only safe states count as being on a goal"]
