"""What can be found out about identification by enumeration."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from learnability.learners.enumeration import Enumeration
from learnability.spaces.space import Space
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample, Proof
from learnability.verify.engines.simulation.sampler import Sampler
from learnability.verify.families.analysis import CHAIN_MEASURES, FiniteAnalysis

if TYPE_CHECKING:
    from learnability.verify.engines.markov.process import ProcessBuilder
    from learnability.verify.engines.markov.statistics import MarkovOptions, TargetStatistics


class EnumerationAnalysis(FiniteAnalysis[Enumeration]):
    """The analysis of enumeration, whose states are the places in its list."""

    stays_on_goals = True
    ends = "local_maxima"
    has_certificate = True

    def sampler(self, space: Space) -> Sampler:
        from learnability.verify.families.enumeration import sampling

        return sampling.sampler(space, self.learner)

    def reduced(self, space: Space) -> Space:
        return space

    def prove(self, problem: Problem[Enumeration]) -> Proof:
        from learnability.verify.families.enumeration import explicit

        return explicit.prove(problem)

    def recheck_certificate(self, problem: Problem[Enumeration], certificate: dict[str, Any]) -> list[bool]:
        from learnability.verify.families.enumeration import explicit

        return explicit.recheck(problem, certificate)

    def recheck_counterexample(self, problem: Problem[Enumeration], stated: Counterexample) -> None:
        from learnability.verify.families.enumeration import rechecking

        rechecking.recheck_counterexample(problem, stated)

    def measures(self) -> Collection[str]:
        return CHAIN_MEASURES | {"per_start", "noise"}

    def process(self, space: Space) -> ProcessBuilder:
        from learnability.verify.families.enumeration import chain

        return chain.process(space, self.learner)

    def statistics(self, problem: Problem[Enumeration], options: MarkovOptions) -> list[TargetStatistics]:
        from learnability.verify.families.enumeration import chain

        return chain.statistics(problem, options)
