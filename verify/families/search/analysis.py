"""What can be found out about a search learner."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from learnability.learners.runs import Step
from learnability.learners.search import SearchLearner, tla
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import alternatives, read_values
from learnability.spaces.space import Space
from learnability.spaces.symbolic.products import Product
from learnability.verify.core.figures import Graph
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample, Proof
from learnability.verify.engines.simulation.sampler import Sampler
from learnability.verify.engines.symbolic.products import Factored
from learnability.verify.engines.symbolic.question import Finding, Question
from learnability.verify.families.analysis import CHAIN_MEASURES, FiniteAnalysis

if TYPE_CHECKING:
    from learnability.verify.engines.acquisition.children import Acquirer
    from learnability.verify.engines.markov.process import ProcessBuilder
    from learnability.verify.engines.markov.statistics import MarkovOptions, TargetStatistics
    from learnability.verify.engines.symbolic.sampling import SymbolicSampler


class SearchAnalysis(FiniteAnalysis[SearchLearner]):
    """The analysis of the TLA and its relatives, whose states are the grammars."""

    stays_on_goals = True
    ends = "local_maxima"
    has_certificate = True

    def run(
        self,
        space: Space,
        forms: Iterable[str],
        *,
        rng: np.random.Generator,
        target: int,
        accept_supersets: bool,
    ) -> Iterator[Step]:
        """A yoked learner stops on local maxima, and which they are depends on what counts as a goal."""
        return self.learner.run(space, forms, rng=rng, target=target, accept_supersets=accept_supersets)

    def sampler(self, space: Space) -> Sampler:
        from learnability.verify.families.search import sampling

        return sampling.sampler(space, self.learner)

    def symbolic_sampler(self) -> SymbolicSampler | None:
        from learnability.verify.families.search import symbolic_sampling

        if self.learner.yoked or self.learner.proposal == "any":
            return None
        return partial(symbolic_sampling.runs, self.learner)

    def acquirer(self, space: Space) -> Acquirer:
        if self.learner.yoked:
            raise InputError(
                f"{self.learner.name} stops on the local maxima of a target, and acquire has no target. "
                "Use tla or random-walk."
            )
        return super().acquirer(space)

    def reduced(self, space: Space) -> Space:
        return space

    def prove(self, problem: Problem[SearchLearner]) -> Proof:
        from learnability.verify.families.search import explicit

        return explicit.prove(problem)

    def prove_symbolic(self, question: Question) -> Finding:
        from learnability.verify.families.search import symbolic

        return symbolic.settle(question, self.learner)

    def factor(self, product: Product) -> Factored:
        """The product theorem holds for a greedy learner, which has the TLA's moves."""
        from learnability.verify.families.search.symbolic_moves import is_greedy

        if not is_greedy(self.learner, [len(values) for values in product.parameters.values()]):
            return super().factor(product)
        starts = [read_values(product.parameters, values) for values in alternatives(self.learner.start)]
        learners = {
            name: tla(start=[product.part(name, start) for start in starts] or None)
            for name in product.modules
        }
        return Factored(learners, starts)

    def graph(self, problem: Problem[SearchLearner], target: int) -> Graph:
        from learnability.verify.families.search import figures

        return figures.graph(problem, target)

    def recheck_certificate(self, problem: Problem[SearchLearner], certificate: dict[str, Any]) -> list[bool]:
        from learnability.verify.families.search import certificates

        return certificates.recheck(problem, certificate)

    def recheck_counterexample(self, problem: Problem[SearchLearner], stated: Counterexample) -> None:
        from learnability.verify.families.search import rechecking

        rechecking.recheck_counterexample(problem, stated)

    def recheck_symbolic_counterexample(self, question: Question, stated: Counterexample) -> None:
        from learnability.verify.families.search import rechecking

        rechecking.recheck_symbolic_counterexample(question, self.learner, stated)

    def measures(self) -> Collection[str]:
        return CHAIN_MEASURES | {"per_start", "noise", "maxima", "bias"}

    def process(self, space: Space) -> ProcessBuilder:
        from learnability.verify.families.search import chain

        return chain.process(space, self.learner)

    def statistics(self, problem: Problem[SearchLearner], options: MarkovOptions) -> list[TargetStatistics]:
        from learnability.verify.families.search import chain

        return chain.statistics(problem, options)

    def chain_scope(self, problem: Problem[SearchLearner]) -> list[str]:
        from learnability.verify.families.search import explicit

        return explicit.scope(problem)
