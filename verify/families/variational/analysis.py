"""What can be found out about a learner with weights."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from learnability.learners.runs import Step
from learnability.learners.variational import WeightLearner
from learnability.spaces.errors import InputError
from learnability.spaces.space import Space
from learnability.verify.engines.simulation.sampler import Sampler
from learnability.verify.families.analysis import Analysis

if TYPE_CHECKING:
    from learnability.verify.engines.acquisition.children import Acquirer
    from learnability.verify.engines.symbolic.sampling import SymbolicSampler


class VariationalAnalysis(Analysis[WeightLearner]):
    """The analysis of a learner with weights, which can only be simulated."""

    def refusal(self) -> InputError:
        return InputError(
            f"{self.learner.name} has no finite set of states, so it can only be simulated. Use simulate."
        )

    def run(
        self,
        space: Space,
        forms: Iterable[str],
        *,
        rng: np.random.Generator,
        target: int,
        accept_supersets: bool,
    ) -> Iterator[Step]:
        return self.learner.run(space, forms, rng=rng, target=target, accept_supersets=accept_supersets)

    def sampler(self, space: Space) -> Sampler:
        from learnability.verify.families.variational import sampling

        return sampling.sampler(space, self.learner)

    def acquirer(self, space: Space) -> Acquirer:
        from learnability.verify.families.variational import acquisition

        return acquisition.acquirer(space, self.learner)

    def symbolic_sampler(self) -> SymbolicSampler | None:
        if self.learner.rule == "expectation-driven":  # its rewards are sums over a list
            return None
        from learnability.verify.families.variational import symbolic_sampling

        return partial(symbolic_sampling.runs, self.learner)
