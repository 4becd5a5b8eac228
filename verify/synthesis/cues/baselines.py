"""What a design's expected inputs are held against: a bound for every design, and the OLFO.

The bound. Take a target t and a rival u with no goal in common. Let q be the chance that an input of t is
also a form of u, and let no such form be more than ρ ≥ 1 times as likely from t as from u. A learner that
fails with chance at most δ on each ends on a goal of t, within n inputs that are all shared, with chance at
most δ if they come from u, and so at most δρⁿ if they come from t. It therefore needs more than n inputs of t
with chance at least qⁿ − δ − δρⁿ. The sum of those chances over n is at most its expected inputs.

The learner must come to an end, as a design's does. One that guesses can stand on a goal sooner.
"""

from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
from threadpoolctl import threadpool_limits

from learnability.learners.catalog import load_learner
from learnability.learners.deductive import Deductive
from learnability.learners.designs import Design
from learnability.spaces.bits import Floats
from learnability.spaces.speech import Speech
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.statistics import MarkovOptions, statistics_of
from learnability.verify.families.deduction.belief_process import BeliefProcess, BeliefState
from learnability.verify.families.deduction.chain import chain_for
from learnability.verify.families.deduction.fixed_point import limit
from learnability.verify.families.designs.waits import CONFIDENCE
from learnability.verify.synthesis.cues.budget import WORDS_PER_UNIT, OutOfBudget, SearchBudget
from learnability.verify.synthesis.cues.frequencies import Frequencies
from learnability.verify.synthesis.cues.task import Task

LENGTHS = np.unique(np.ceil(1.1 ** np.arange(300)))[:, None]  # of the sum; any gives a bound
BATCH = 256  # rivals that are weighed at once


def least_inputs(task: Task, frequencies: Frequencies, budget: SearchBudget) -> float:
    """A bound on the mean inputs of any learner that comes to an end, with 99.9% success on every target."""
    rows, space, forms = np.arange(len(task.targets)), task.space, frequencies.forms
    # Each target's rival has the most of its forms and, of such, the fewest others.
    shared, rivals = np.zeros(len(rows)), rows.copy()
    by_size = np.argsort(np.diff(forms.indptr), kind="stable")
    language = space.language_of[task.targets]
    goals = task.goals[:, space.language_grammar].astype(np.float32)
    for batch in np.array_split(by_size, -(-len(rows) // BATCH)):
        budget.spend(len(batch) * (frequencies.classes.nnz + goals.size / 16) / 8 / WORDS_PER_UNIT)
        overlap = frequencies.classes @ space.generates(task.targets[batch]).T.astype(float)
        if task.accept_supersets:
            overlap[goals @ goals[batch].T > 0] = -1
        overlap[language[:, None] == language[batch]] = -1
        best = overlap.round(12).argmax(axis=1)
        better = (overlap[rows, best] > shared + 1e-12) | ((rivals == rows) & (overlap[rows, best] >= 0))
        shared[better], rivals[better] = overlap[rows, best][better], batch[best][better]
    inverse = forms[rivals]
    inverse.data = 1 / inverse.data
    ratio = np.maximum(forms.multiply(inverse).max(axis=1).toarray().ravel(), 1)
    failure = 1 - CONFIDENCE
    sums = _geometric_sums(np.minimum(shared, 1)) - failure * (LENGTHS + _geometric_sums(ratio))
    return float(frequencies.shares @ np.where(rivals == rows, 0, sums.max(axis=0)))


def _geometric_sums(ratios: Floats) -> Floats:
    """The sums 1 + r + r² + …, with a row for each of `LENGTHS` and a column for each ratio."""
    with np.errstate(all="ignore"):
        return np.where(ratios == 1, LENGTHS, np.expm1(LENGTHS * np.log(ratios)) / (ratios - 1))


@dataclass(frozen=True)
class OlfoComparison:
    """The OLFO beside a design, on the targets that the OLFO learns."""

    learns: int  # how many targets
    inputs: float | None  # the OLFO's mean on those; None if there are none
    design_inputs: float | None  # the design's mean on those


@dataclass(frozen=True, eq=False)
class _PaidProcess(BeliefProcess):
    """A belief process that charges a budget for each state that it explores."""

    budget: SearchBudget = field(kw_only=True)

    def exits(self, state: BeliefState) -> dict[BeliefState, int | Fraction]:
        self.budget.spend(len(self.weights) * (0.000_003 + len(self.space.parameters) * 0.000_001))
        return super().exits(state)


def olfo_beside(problem: Problem[Design], inputs: Floats, budget: SearchBudget) -> OlfoComparison:
    """The OLFO's figures, as `markov` gives them, given the design's inputs for each target."""
    space, olfo = problem.space, load_learner("olfo")
    assert isinstance(olfo, Deductive)
    posed = Problem(space, olfo, problem.targets, problem.accept_supersets)

    def expected(target: int) -> float:
        """The OLFO's inputs on a target, or NaN if it does not learn it."""
        budget.spend(0.000_5 + (len(space.forms) + 20 * len(space.classes)) / WORDS_PER_UNIT)
        if not limit(posed, target).learned:
            return np.nan
        chain = chain_for(_PaidProcess(olfo, Speech.of(space, target), posed.goals(target), budget=budget))
        budget.spend(0.002 + len(chain.source) * 0.000_002)
        found = statistics_of(chain, space.grammar(target), MarkovOptions()).inputs
        if found is None:
            raise OutOfBudget
        return float(found)

    with threadpool_limits(1):  # the chains are too small to gain from threads
        own = np.array(posed.solve_once(lambda targets: map(expected, targets), weighted=True))
    if not (learned := np.isfinite(own)).any():
        return OlfoComparison(0, None, None)
    return OlfoComparison(int(learned.sum()), float(own[learned].mean()), float(inputs[learned].mean()))
