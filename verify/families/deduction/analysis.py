"""What can be found out about a deductive learner."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from learnability.learners.deductive import Deductive, olfo
from learnability.spaces.space import Space
from learnability.spaces.symbolic.products import Product
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample, Proof
from learnability.verify.engines.simulation.sampler import Sampler
from learnability.verify.engines.symbolic.products import Factored
from learnability.verify.engines.symbolic.question import Finding, Question
from learnability.verify.families.analysis import CHAIN_MEASURES, FiniteAnalysis

if TYPE_CHECKING:
    from learnability.verify.engines.markov.process import ProcessBuilder
    from learnability.verify.engines.markov.statistics import MarkovOptions, TargetStatistics
    from learnability.verify.engines.symbolic.sampling import SymbolicSampler


class DeductionAnalysis(FiniteAnalysis[Deductive]):
    """The analysis of the OLFO and the parsing learners. Only the plain OLFO has symbolic methods."""

    stays_on_goals = True
    ends = "remaining"

    def sampler(self, space: Space) -> Sampler:
        from learnability.verify.families.deduction import sampling

        return sampling.sampler(space, self.learner)

    def symbolic_sampler(self) -> SymbolicSampler | None:
        from learnability.verify.families.deduction import symbolic_sampling

        return symbolic_sampling.runs if self.learner == olfo() else None

    def reduced(self, space: Space) -> Space:
        if self.learner.parses:
            space.require_complete(f"{self.learner.name} parses each form")
        return space

    def prove(self, problem: Problem[Deductive]) -> Proof:
        from learnability.verify.families.deduction import explicit

        return explicit.prove(problem)

    def prove_symbolic(self, question: Question) -> Finding:
        from learnability.verify.families.deduction import symbolic

        return symbolic.settle(question) if self.learner == olfo() else super().prove_symbolic(question)

    def factor(self, product: Product) -> Factored:
        if self.learner != olfo():
            return super().factor(product)
        return Factored(dict.fromkeys(product.modules, self.learner), [])

    def design_file(self, problem: Problem[Deductive]) -> str:
        from learnability.verify.families.deduction import as_design

        return as_design.design_file(problem)

    def recheck_counterexample(self, problem: Problem[Deductive], stated: Counterexample) -> None:
        from learnability.verify.families.deduction import rechecking

        rechecking.recheck_counterexample(problem, stated)

    def recheck_symbolic_counterexample(self, question: Question, stated: Counterexample) -> None:
        from learnability.verify.families.deduction import rechecking

        rechecking.recheck_symbolic_counterexample(question, self.learner, stated)

    def measures(self) -> Collection[str]:
        """A wait is folded into one state of the chain, which keeps the mean inputs but not their spread."""
        return {"exact", "inputs", "curve", "noise"} if self.learner.stalled else CHAIN_MEASURES | {"noise"}

    def process(self, space: Space) -> ProcessBuilder:
        from learnability.verify.families.deduction import chain

        return chain.process(space, self.learner)

    def statistics(self, problem: Problem[Deductive], options: MarkovOptions) -> list[TargetStatistics]:
        from learnability.verify.families.deduction import chain

        return chain.statistics(problem, options)

    def chain_scope(self, problem: Problem[Deductive]) -> list[str]:
        from learnability.verify.families.deduction import chain

        return chain.scope(problem)
