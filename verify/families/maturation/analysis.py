"""What can be found out about a search learner behind barriers."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from learnability.learners.maturation import Maturational
from learnability.spaces.space import Space
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample, Proof, Report
from learnability.verify.engines.simulation.sampler import Sampler
from learnability.verify.families.analysis import FiniteAnalysis

if TYPE_CHECKING:
    from learnability.verify.engines.acquisition.children import Acquirer
    from learnability.verify.engines.markov.process import ProcessBuilder
    from learnability.verify.engines.markov.statistics import MarkovOptions, TargetStatistics


class MaturationAnalysis(FiniteAnalysis[Maturational]):
    """The analysis of a maturational learner, which is a search learner within each stage."""

    called = "a learner with barriers"
    stays_on_goals = True
    ends = "local_maxima"
    has_certificate = True
    has_waits = True

    def sampler(self, space: Space) -> Sampler:
        from learnability.verify.families.search.sampling import staged_sampler

        stages = [(stage.moves, stage.wait) for stage in self.learner.stages(space)]
        return staged_sampler(self.learner.starts(space), stages)

    def simulation_scope(self) -> list[str]:
        return [self.learner.timetable()]

    def acquirer(self, space: Space) -> Acquirer:
        return super().acquirer(space)._replace(scope=(self.learner.timetable(),))

    def reduced(self, space: Space) -> Space:
        return space

    def prove(self, problem: Problem[Maturational]) -> Proof:
        from learnability.verify.families.maturation import explicit

        return explicit.prove(problem)

    def recheck_certificate(self, problem: Problem[Maturational], certificate: dict[str, Any]) -> list[bool]:
        from learnability.verify.families.maturation import certificates

        return certificates.recheck(problem, certificate)

    def recheck_counterexample(self, problem: Problem[Maturational], stated: Counterexample) -> None:
        from learnability.verify.families.maturation import rechecking

        rechecking.recheck_counterexample(problem, stated)

    def measures(self) -> Collection[str]:
        return {"exact", "inputs", "curve", "quantile", "noise"}

    def process(self, space: Space) -> ProcessBuilder:
        from learnability.verify.families.maturation import chain

        return chain.process(space, self.learner)

    def statistics(self, problem: Problem[Maturational], options: MarkovOptions) -> list[TargetStatistics]:
        from learnability.verify.families.maturation import chain

        return chain.statistics(problem, options)

    def chain_scope(self, problem: Problem[Maturational]) -> list[str]:
        return self.simulation_scope()

    def waiting(self, problem: Problem[Maturational], confidence: float | None) -> Report:
        from learnability.verify.families.maturation import waits

        return waits.waiting(problem) if confidence is None else waits.waiting(problem, confidence)
