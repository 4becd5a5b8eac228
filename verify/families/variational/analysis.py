"""What can be found out about a variational learner."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from learnability.learners.variational import Variational
from learnability.spaces.errors import InputError
from learnability.spaces.space import Space
from learnability.verify.engines.simulation.sampler import Sampler
from learnability.verify.families.analysis import Analysis

if TYPE_CHECKING:
    from learnability.verify.engines.symbolic.sampling import SymbolicSampler


class VariationalAnalysis(Analysis[Variational]):
    """The analysis of a learner with weights, which can only be simulated."""

    def refusal(self) -> InputError:
        return InputError(
            f"{self.learner.name} has no finite set of states, so it can only be simulated. Use simulate."
        )

    def sampler(self, space: Space) -> Sampler:
        from learnability.verify.families.variational import sampling

        return sampling.sampler(space, self.learner)

    def symbolic_sampler(self) -> SymbolicSampler:
        from learnability.verify.families.variational import symbolic_sampling

        return partial(symbolic_sampling.runs, self.learner)
