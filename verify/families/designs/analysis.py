"""What can be found out about a cue design."""

from __future__ import annotations

from collections.abc import Collection
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from learnability.learners.designs import Design
from learnability.learners.designs.cues import PairCue
from learnability.spaces.space import Space
from learnability.verify.core.figures import Graph
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample, Proof, Report
from learnability.verify.engines.simulation.sampler import Sampler
from learnability.verify.engines.symbolic.question import Finding, Question
from learnability.verify.families.analysis import CHAIN_MEASURES, IN_THE_LIMIT, FiniteAnalysis

if TYPE_CHECKING:
    from learnability.verify.engines.acquisition.children import Acquirer
    from learnability.verify.engines.markov.statistics import MarkovOptions, TargetStatistics
    from learnability.verify.engines.symbolic.sampling import SymbolicSampler


class DesignAnalysis(FiniteAnalysis[Design]):
    """The analysis of a cue design, which can still go wrong after it holds only goals."""

    called = "a design"
    ends = "remaining"
    has_steps = True
    has_waits = True
    runs_end = True

    def sampler(self, space: Space) -> Sampler:
        from learnability.verify.families.designs import sampling

        return sampling.sampler(space, self.learner)

    def symbolic_sampler(self) -> SymbolicSampler | None:
        from learnability.verify.families.designs import symbolic_sampling

        if any(step.compete for step in self.learner.steps):
            return None
        return partial(symbolic_sampling.runs, self.learner)

    def graph(self, problem: Problem[Design], target: int) -> Graph:
        from learnability.verify.families.designs.figures import cue_tree

        return cue_tree(problem, target)

    def reduced(self, space: Space) -> Space:
        from learnability.verify.families.designs.refinement import refined_by_cues

        return refined_by_cues(space, self.learner)

    def compares_forms(self, space: Space) -> bool:
        cases = (case for stage in self.learner.on(space) for case in stage.cases)
        return any(isinstance(cue, PairCue) for case in cases for cue in case.cues)

    def prove(self, problem: Problem[Design]) -> Proof:
        from learnability.verify.families.designs import explicit

        return explicit.prove(problem)

    def prove_symbolic(self, question: Question) -> Finding:
        from learnability.verify.families.designs import symbolic

        return symbolic.settle(question, symbolic.stages_of(question, self.learner))

    def symbolic_scope(self, question: Question) -> list[str]:
        from learnability.verify.families.designs import symbolic

        stages = symbolic.stages_of(question, self.learner)
        return [IN_THE_LIMIT] if any(stage.conjectures for stage in stages) else []

    def recheck_counterexample(self, problem: Problem[Design], stated: Counterexample) -> None:
        from learnability.verify.families.designs import rechecking

        rechecking.recheck_counterexample(problem, stated)

    def recheck_symbolic_counterexample(self, question: Question, stated: Counterexample) -> None:
        from learnability.verify.families.designs import rechecking

        rechecking.recheck_symbolic_counterexample(question, self.learner, stated)

    def measures(self) -> Collection[str]:
        return CHAIN_MEASURES | {"noise"}

    def statistics(self, problem: Problem[Design], options: MarkovOptions) -> list[TargetStatistics]:
        from learnability.verify.families.designs import chain

        return chain.statistics(problem, options)

    def chain_scope(self, problem: Problem[Design]) -> list[str]:
        from learnability.verify.families.designs import chain

        return chain.scope(problem)

    def acquirer(self, space: Space) -> Acquirer:
        from learnability.verify.families.designs import acquisition

        return super().acquirer(space)._replace(compute=acquisition.DesignChildren(self.learner))

    def waiting(self, problem: Problem[Design], confidence: float | None) -> Report:
        from learnability.verify.families.designs import waits

        return waits.waiting(problem) if confidence is None else waits.waiting(problem, confidence)

    def waiting_under_noise(
        self, problem: Problem[Design], confidence: float | None, noise: Fraction
    ) -> Report:
        from learnability.verify.families.designs import tuning, waits

        return tuning.tuning(problem, noise, waits.CONFIDENCE if confidence is None else confidence)
