"""Seeded runs of any learner in any space, by the quickest sampler that its family has."""

from learnability.learners.runs import Learner
from learnability.spaces.errors import LimitError
from learnability.spaces.grammars import Selection
from learnability.spaces.space import Space, Unlisted
from learnability.spaces.symbolic.space import SymbolicSpace
from learnability.verify.core.problem import pose
from learnability.verify.engines.simulation import listed
from learnability.verify.engines.simulation.results import Plan, Simulation
from learnability.verify.engines.symbolic import simulation as unlisted
from learnability.verify.families.methods import listed_if_better
from learnability.verify.families.registry import analysis_of
from learnability.verify.parallel.executor import Executor


def simulate(
    space: Space | Unlisted,
    learner: Learner,
    plan: Plan,
    target: Selection | None = None,
    *,
    accept_supersets: bool = False,
    symbolic: bool = False,
    executor: Executor | None = None,
) -> Simulation:
    """Simulate the selected targets. The space is listed unless both it and the learner can do without."""
    analysis, executor = analysis_of(learner), executor or Executor()
    subject = listed_if_better(space, symbolic)
    sampler = None if plan.noise or isinstance(subject, Space) else analysis.symbolic_sampler()
    if isinstance(subject, SymbolicSpace) and subject.sampler and sampler:
        return unlisted.simulate(
            subject,
            learner.name,
            plan,
            sampler,
            target=target,
            accept_supersets=accept_supersets,
            executor=executor,
        )
    if not isinstance(subject, Space):
        subject = _listed(subject, learner)
    subject.require_complete("simulate draws forms by their chances")
    problem = pose(subject, learner, target, accept_supersets=accept_supersets, executor=executor)
    return listed.simulate(problem, plan, analysis.sampler(subject), analysis.simulation_scope(), target)


def _listed(space: Unlisted, learner: Learner) -> Space:
    """The space as a list, or an error that says what can be simulated without one."""
    try:
        return space.tabulate()
    except LimitError as error:
        raise LimitError(
            f"simulating {learner.name} here means listing the space, and "
            f"{error.message.partition('. ')[0]}. Without a list, simulate takes no noise, and needs a "
            "symbolic space with a sampler, and the variational learner, the plain OLFO, a design with no "
            "competition, or a search learner that keeps to neighbours and is not yoked or barred."
        ) from None
