"""How likely is learning, and how many inputs does it take?"""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Literal, Unpack

import numpy as np

from learnability.learners.catalog import DesignLike, LearnerLike, load_learners
from learnability.learners.options import LearnerOptions, Probability
from learnability.learners.runs import Learner
from learnability.learners.search import SearchLearner, probability
from learnability.spaces.catalog import SpaceLike, least_size, load_space
from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import guarding
from learnability.spaces.files.weights import reweighted
from learnability.spaces.grammars import Selection
from learnability.spaces.limits import within
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.export import writer
from learnability.verify.engines.markov.results import Markov, Summary
from learnability.verify.engines.markov.statistics import MarkovOptions
from learnability.verify.families.registry import analysis_of
from learnability.verify.parallel.executor import Executor

DEFAULT_INPUTS = 1000


@guarding()
def markov(
    space: SpaceLike,
    learner: LearnerLike | Sequence[LearnerLike] | None = None,
    *,
    design: DesignLike | None = None,
    target: Selection | None = None,
    accept_supersets: bool = False,
    weights: str | PathLike[str] | dict[str, float] | None = None,
    missing_weight: float | None = None,
    exact: bool = False,
    per_start: bool = False,
    sd: bool = False,
    conditional: bool = False,
    quantile: float | None = None,
    inputs: int | None = None,
    curve: bool = False,
    noise: Probability | None = None,
    maxima: bool = False,
    bias: bool = False,
    export: str | PathLike[str] | None = None,
    confidence: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    parameters: str | Sequence[str] | None = None,
    base: Path = Path(),
    **options: Unpack[LearnerOptions],
) -> Markov:
    """Success and inputs for every target, each with a bound on its relative error.

    Several learners, or several values of `epsilon` or `propose`, give a comparison. `options` are the
    learner's, as in `prove`. Input paths are relative to `base`.

    >>> start = "spec=final,comp=first,v2=no"
    >>> found = markov("gibson-wexler", "tla", target="spec=first,comp=final,v2=no", start=start, exact=True)
    >>> found.targets[0].success
    Fraction(2, 5)
    """
    if inputs is None and (curve or noise is not None):
        inputs = DEFAULT_INPUTS
    share = None if noise is None else probability(noise, "noise")
    path = None if export is None else Path(export)
    wanted = _checked(
        MarkovOptions(exact, per_start, sd, conditional, quantile, inputs, curve, share, maxima, bias, path)
    )
    runners = load_learners(learner, design, base=base, encoding=encoding, **options)
    analyses = [analysis_of(runner) for runner in runners]
    for analysis in analyses:
        wanted.refuse(analysis.called or analysis.learner.name, but=analysis.measures())
    if confidence is not None and not (0 < confidence < 1 and any(each.has_waits for each in analyses)):
        raise InputError(
            "--confidence is the success between 0 and 1 that a design's or barrier's waits must give."
        )
    if exact or per_start:
        _refuse_before_listing(least_size(space, base).grammars, runners, target, wanted)
    listed = load_space(space, base=base, encoding=encoding, format=format, parameters=parameters)
    listed.require_complete("markov needs the chance of each form")
    targets = np.flatnonzero(listed.select(target))
    if export is not None and len(runners) * len(targets) > 1:
        raise InputError("a chain belongs to one learner and one target. Name one grammar with --target.")
    corpus = base / weights if isinstance(weights, str | PathLike) else weights
    listed = reweighted(listed, corpus, missing_weight=missing_weight, targets=targets, encoding=encoding)
    executor = Executor(jobs, scheduler)
    results = [
        _analyse(Problem(listed, r, targets, accept_supersets, executor), wanted, confidence) for r in runners
    ]
    if len(results) == 1:
        return results[0]
    verdict = max(result.verdict for result in results)
    return replace(results[0], verdict=verdict, comparison=results)


def _refuse_before_listing(
    grammars: int, learners: Sequence[Learner], target: Selection | None, wanted: MarkovOptions
) -> None:
    """Refuse what is too large for a learner with a state for each of at least this many grammars."""
    for learner in learners:
        if not isinstance(learner, SearchLearner):
            continue
        if wanted.exact and learner.proposal != "any":
            within("grammars for exact search", grammars, "Leave out --exact.")
        if wanted.per_start and not target and not learner.start:
            within("rows in a report", grammars**2, "Choose fewer targets with --target.")


def _analyse(problem: Problem[Learner], wanted: MarkovOptions, confidence: float | None) -> Markov:
    """The result for one learner."""
    analysis = analysis_of(problem.learner)
    targets, scope = analysis.statistics(problem, wanted), analysis.chain_scope(problem)
    if wanted.noise:
        scope.append(
            f"for the chance of being on a goal only, {float(wanted.noise):g} of the inputs are noise"
        )
    waiting = analysis.waiting(problem, confidence)
    unknown = any(target.error_bound is None or target.unknown for target in targets)
    names = problem.space.name, problem.learner.name, problem.scope(*scope)
    verdict: Literal["unknown", "certified"] = "unknown" if unknown else "certified"
    return Markov(verdict, *names, Summary.of(targets), targets, wanted, waiting, problem=problem)


def _checked(wanted: MarkovOptions) -> MarkovOptions:
    if wanted.quantile is not None and not 0 < wanted.quantile <= 1 - 1e-9:
        raise InputError(f"the quantile is a share between 0 and 1, such as 0.99, and not {wanted.quantile}.")
    if wanted.inputs is not None and not (
        isinstance(wanted.inputs, Integral) and 0 <= wanted.inputs <= 10**18
    ):
        raise InputError(f"inputs must be a whole number from 0 to 10^18, and not {wanted.inputs}.")
    if wanted.export is not None:
        writer(wanted.export)
        if wanted.noise:
            raise InputError("the chain that is exported has no noise. Leave out --noise or --export.")
        return replace(wanted, export=wanted.export.absolute())
    return wanted
