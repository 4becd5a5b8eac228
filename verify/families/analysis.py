"""The contract between the commands and a family of learners.

`Analysis` says all that can be done with a learner. As it stands it serves any object with a name and a
`run` method: it traces and simulates, and refuses the rest. A family overrides what it can do, and imports
the modules that do it on first use, so that a command loads only what it needs.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeAlias, TypeVar

import numpy as np

from learnability.learners.checked import checked_run, require_independent_runs
from learnability.learners.runs import Learner, Step
from learnability.spaces.bits import Indices
from learnability.spaces.errors import InputError
from learnability.spaces.space import Space
from learnability.verify.core.figures import Graph
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample, Proof, Report
from learnability.verify.engines.simulation.sampler import (
    Batch,
    Sampler,
    Simulating,
    own_simulation,
    step_by_step,
)
from learnability.verify.engines.symbolic.solving import Undecided

if TYPE_CHECKING:
    from learnability.spaces.symbolic.products import Product
    from learnability.verify.engines.acquisition.children import Acquirer
    from learnability.verify.engines.markov.process import ProcessBuilder
    from learnability.verify.engines.markov.statistics import MarkovOptions, TargetStatistics
    from learnability.verify.engines.symbolic.products import Factored
    from learnability.verify.engines.symbolic.question import Finding, Question
    from learnability.verify.engines.symbolic.sampling import SymbolicSampler

L = TypeVar("L", bound=Learner)

TRIAL_INPUTS = 100  # in the run that a learner makes twice
IN_THE_LIMIT = "as waits grow without bound"
# The options of `markov` that follow from a learner's chain alone.
CHAIN_MEASURES = frozenset({"exact", "sd", "conditional", "quantile", "inputs", "curve", "export"})

# What a state means for a target. A "right" one holds only goals, and may yet be left for one that does not.
Standing: TypeAlias = Literal["safe", "right", "learning", "doomed"]


class Analysis(Generic[L]):
    """What can be found out about one learner. Each `problem` that it is given is about that learner."""

    called: ClassVar[str | None] = None  # what a refusal calls the learner, if not by its name
    stays_on_goals: ClassVar[bool] = False  # whether a run that holds only goals goes on doing so
    ends: ClassVar[Literal["local_maxima", "remaining"] | None] = None  # what `TargetVerdict.ends` holds
    has_steps: ClassVar[bool] = False  # whether a failure names the step that goes wrong
    has_certificate: ClassVar[bool] = False  # whether `prove` fills in `Problem.certificate`
    has_waits: ClassVar[bool] = False  # whether `waiting` has an answer
    # Whether every run ends by itself, so that success and inputs are defined under noise too.
    runs_end: ClassVar[bool] = False

    def __init__(self, learner: L) -> None:
        self.learner = learner

    def refusal(self) -> InputError:
        """The error for a question that needs the learner's states."""
        return InputError(
            f"{self.learner.name} is known only by its run method, so it can only be simulated or traced. "
            "Use simulate, or write it as a StateLearner."
        )

    # Runs: `trace` and `simulate`

    def run(
        self,
        space: Space,
        forms: Iterable[str],
        *,
        rng: np.random.Generator,
        target: int,
        accept_supersets: bool,
    ) -> Iterator[Step]:
        """One run of the learner on these forms."""
        return checked_run(self.learner, space, forms, rng=rng, target=target)

    def standing(
        self, space: Space, target: int, accept_supersets: bool, noisy: bool = False
    ) -> Callable[[Step], Standing] | None:
        """A way to judge each step of a run, if what the learner holds does not tell how it will fare.

        A `noisy` run may hear any form, and is judged as if it would hear only the target from then on.
        """
        return None

    def sampler(self, space: Space) -> Sampler:
        """The quickest way to simulate many runs on a listed space."""
        if isinstance(self.learner, Simulating):
            return Sampler(partial(own_simulation, self.learner, self.run), 2**12)
        return Sampler(self._run_each, 2**5)

    def _run_each(self, batch: Batch) -> Indices:
        """Simulate a batch through `run`, after checking that one run does not affect the next."""
        forms = list(islice(batch.speech.stream(np.random.default_rng(0)), min(batch.inputs, TRIAL_INPUTS)))
        require_independent_runs(self.learner, batch.space, forms, batch.target)
        return step_by_step(self.run, batch)

    def symbolic_sampler(self) -> SymbolicSampler | None:
        """A way to simulate runs without listing the space, if the family has one."""
        return None

    def simulation_scope(self) -> list[str]:
        """What simulated figures are limited to, beyond the problem's own scope."""
        return []

    # Verdicts: `prove` and `replay`

    def reduced(self, space: Space) -> Space:
        """The space with all the witnesses that a verdict needs, if it has too many forms to list.

        A family whose learners see of a form only which grammars generate it returns the space as it is.
        """
        space.require_complete(f"{self.learner.name} may read the words of each form")
        return space

    def compares_forms(self, space: Space) -> bool:
        """Whether what one form tells the learner can depend on the words of another."""
        return False

    def prove(self, problem: Problem[L]) -> Proof:
        """The verdict on each target of a listed space, with a replayed counterexample if one fails."""
        raise self.refusal()

    def prove_symbolic(self, question: Question) -> Finding:
        """The verdict on a symbolic space. It raises `Undecided` if no method settles the question."""
        raise self.refusal()

    def symbolic_scope(self, question: Question) -> list[str]:
        """What a verdict on a symbolic space is limited to, beyond the question's own scope."""
        return []

    def factor(self, product: Product) -> Factored:
        """A learner for each module of a product, or `Undecided` if the product theorem does not apply."""
        raise self.refusal()

    def graph(self, problem: Problem[L], target: int) -> Graph | None:
        """The figure that shows how the learner fares on a target, if there is a better one than a run."""
        return None

    def design_file(self, problem: Problem[L]) -> str:
        """The text of a file with the cue design that the learner implicitly follows."""
        raise InputError(
            "only the OLFO on a listed space can be written out as a design. Use --learner olfo."
        )

    def recheck_certificate(self, problem: Problem[L], certificate: dict[str, Any]) -> list[bool]:
        """Whether each target is learned, going by a saved certificate alone."""
        raise InputError(f"{self.learner.name} has no certificate.")

    def recheck_counterexample(self, problem: Problem[L], stated: Counterexample) -> None:
        """Raise `Rejected` unless a saved counterexample is a failing run on the problem's one target."""
        raise self.refusal()

    def recheck_symbolic_counterexample(self, question: Question, stated: Counterexample) -> None:
        """Do as `recheck_counterexample` does, on a symbolic space."""
        raise InputError(f"{self.learner.name} has no verdict on a space that is not listed.")

    # Chains: `markov`

    def measures(self) -> Collection[str]:
        """The options of `markov` that apply to the learner."""
        raise self.refusal()

    def statistics(self, problem: Problem[L], options: MarkovOptions) -> list[TargetStatistics]:
        """Success, inputs and the measures asked for, from the learner's chain for each target."""
        raise self.refusal()

    def process(self, space: Space) -> ProcessBuilder | None:
        """A way to compute what the learner comes to hold under any speech, if the family has one."""
        return None

    def acquirer(self, space: Space) -> Acquirer:
        """The ways to find what the learner passes on after some inputs of any speech, for `acquire`."""
        from learnability.verify.engines.acquisition.children import acquirer

        return acquirer(partial(checked_run, self.learner), self.process(space))

    def chain_scope(self, problem: Problem[L]) -> list[str]:
        """What those figures are limited to, beyond the problem's own scope."""
        return []

    def waiting(self, problem: Problem[L], confidence: float | None) -> Report | None:
        """How long the learner must wait to succeed with this chance, or with the family's default."""
        return None

    def waiting_under_noise(
        self, problem: Problem[L], confidence: float | None, noise: Fraction
    ) -> Report | None:
        """As `waiting`, when noise is asked for. Only a learner whose runs end can allow for it."""
        return self.waiting(problem, confidence)


class FiniteAnalysis(Analysis[L], ABC):
    """The analysis of a learner with finitely many states: on a listed space it has a verdict and a chain."""

    @abstractmethod
    def prove(self, problem: Problem[L]) -> Proof: ...

    @abstractmethod
    def recheck_counterexample(self, problem: Problem[L], stated: Counterexample) -> None: ...

    @abstractmethod
    def statistics(self, problem: Problem[L], options: MarkovOptions) -> list[TargetStatistics]: ...

    def measures(self) -> Collection[str]:
        return CHAIN_MEASURES

    def prove_symbolic(self, question: Question) -> Finding:
        raise Undecided(
            f"the symbolic methods are for cue designs, the plain OLFO and search, not {self.learner.name}"
        )

    def factor(self, product: Product) -> Factored:
        raise Undecided(
            f"the product theorem is for the plain OLFO and greedy search, not {self.learner.name}"
        )
