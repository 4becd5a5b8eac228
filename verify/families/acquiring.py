"""The generations of any learner: computed if its family can, and otherwise simulated."""

from functools import partial

import numpy as np

from learnability.learners.runs import Learner
from learnability.spaces.bits import Floats
from learnability.spaces.errors import LimitError
from learnability.spaces.speech import Speech
from learnability.verify.engines.acquisition import generations as dynamics
from learnability.verify.engines.acquisition.children import Children, Compute
from learnability.verify.engines.acquisition.error_growth import error_bounds
from learnability.verify.engines.acquisition.results import MAX_ERROR, Accuracy, Acquisition, CorpusSummary
from learnability.verify.engines.acquisition.shares import Shares, ranked
from learnability.verify.engines.markov.linear_system import Uncertified
from learnability.verify.engines.simulation.results import Plan
from learnability.verify.families.registry import analysis_of
from learnability.verify.parallel.executor import Executor

MAX_CERTIFIED_BY_DEFAULT = 16  # grammars
MAX_CERTIFIED = 2**9  # grammars; the bound multiplies matrices with a row and a column for each


def acquire(
    learner: Learner,
    first: Speech,
    speakers: Floats | None,
    generations: int,
    plan: Plan,
    certify: bool | None,
    executor: Executor,
) -> Acquisition:
    """Follow learners that first hear some speech: that of `speakers` or, without any, a corpus."""
    space, analysis = first.space, analysis_of(learner)
    if certify and generations > 1 and len(space) > MAX_CERTIFIED:
        raise LimitError(
            f"--certify takes at most {MAX_CERTIFIED} grammars, and there are {len(space):,}. Leave it out."
        )
    acquirer, accuracy = analysis.acquirer(space), None
    scope = [*space.scope, *acquirer.scope]
    if acquirer.compute:
        try:
            found, accuracy = _computed(acquirer.compute, first, generations, plan.inputs, certify, executor)
        except LimitError as error:
            scope.append(f"too large to compute, since {error.message.partition('. ')[0]}")
        except Uncertified:
            scope.append("too large to compute, since its chain would take too long to follow")
    if accuracy is None:
        dynamics.require_feasible(acquirer, plan, generations)
        found = dynamics.lineage(first, generations, partial(dynamics.sampled, acquirer, plan, executor))
    shares, exact = Shares(space, None if accuracy else plan), Shares(space)
    return Acquisition(
        space=space.name,
        learner=learner.name,
        scope="; ".join(scope),
        inputs=plan.inputs,
        speakers=None if speakers is None else exact.of_grammars(speakers),
        corpus=_summary(first) if speakers is None else None,
        generations=[shares.of_grammars(each.grammars) for each in found],
        values=[shares.of_values(each.grammars) for each in found],
        several=[each.several / shares.total for each in found],
        none=[each.none / shares.total for each in found],
        accuracy=accuracy,
        plan=shares.plan,
        coverage=_coverage(first)[ranked(found[-1].grammars)].tolist(),
        speakers_values=[] if speakers is None else exact.of_values(speakers),
    )


def _computed(
    compute: Compute, first: Speech, generations: int, inputs: int, certify: bool | None, executor: Executor
) -> tuple[list[Children], Accuracy]:
    """The generations, with the cheapest evidence of their accuracy that is enough."""
    found = dynamics.lineage(first, generations, partial(dynamics.computed, compute, inputs))
    if certify is None:
        certify = len(first.space) <= MAX_CERTIFIED_BY_DEFAULT
    bounds, sensitivity = error_bounds(found, inputs), None
    if max(bounds) > MAX_ERROR and certify:
        bounds = dynamics.certified_bounds(first.space, compute, inputs, found, executor)
    if max(bounds) > MAX_ERROR and len(found) > 1:
        sensitivity = dynamics.sensitivity(compute, inputs, first, found)
    errors = [bound if bound < 2 else None for bound in bounds]  # no two generations are further apart
    could_certify = not certify and len(first.space) <= MAX_CERTIFIED
    return found, Accuracy([each.error for each in found], errors, sensitivity, could_certify)


def _summary(corpus: Speech) -> CorpusSummary:
    space = corpus.space
    generated = np.asarray(space.classes.any(axis=1))
    foreign = corpus.forms[~generated[space.form_class[corpus.forms]]]
    share = float(corpus.class_chances[~generated[corpus.classes]].sum())
    return CorpusSummary(len(corpus.forms), share, [space.forms[f] for f in foreign.tolist()])


def _coverage(speech: Speech) -> Floats:
    """For each grammar, the share of the inputs that it generates."""
    coverage = np.zeros(len(speech.space))
    for heard, chance in zip(speech.classes.tolist(), speech.class_chances.tolist(), strict=True):
        coverage[speech.space.generators(heard)] += chance
    return np.minimum(coverage, 1)
