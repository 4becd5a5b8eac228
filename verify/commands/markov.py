"""How likely is learning, and how many inputs does it take?"""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Unpack

import numpy as np

from learnability.learners.catalog import DesignLike, LearnerLike, load_learners
from learnability.learners.options import LearnerOptions, Probability
from learnability.learners.runs import Learner
from learnability.learners.search import SearchLearner, probability
from learnability.spaces.arguments import command
from learnability.spaces.catalog import SpaceLike, least_size, load_space
from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import guarding
from learnability.spaces.grammars import Selection
from learnability.spaces.limits import within
from learnability.verify.commands.hearing import Hearing, Weights
from learnability.verify.core.problem import Problem, order_asked
from learnability.verify.engines.markov.export import writer
from learnability.verify.engines.markov.results import Markov, Summary, mean_curve
from learnability.verify.engines.markov.statistics import MarkovOptions, TargetStatistics
from learnability.verify.families.markov_figures import hardest_target_figures
from learnability.verify.families.registry import analysis_of
from learnability.verify.parallel.executor import Executor

DEFAULT_INPUTS = 1000


@guarding()
@command
def markov(
    space: SpaceLike,
    learner: LearnerLike | Sequence[LearnerLike] | None = None,
    *,
    design: DesignLike | None = None,
    target: Selection | None = None,
    accept_supersets: bool = False,
    unheard: str | Sequence[str] | None = None,
    weights: Weights | None = None,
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
    if inputs is None and curve:
        inputs = DEFAULT_INPUTS
    share = None if noise is None else probability(noise, "noise")
    path = None if export is None else Path(export)
    measures = _checked(
        MarkovOptions(exact, per_start, sd, conditional, quantile, inputs, curve, share, maxima, bias, path)
    )
    runners = load_learners(learner, design, base=base, encoding=encoding, **options)
    analyses = [analysis_of(runner) for runner in runners]
    for analysis in analyses:
        measures.refuse(analysis.called or analysis.learner.name, but=analysis.measures())
    if inputs is None and noise is not None and not all(each.runs_end for each in analyses):
        measures = replace(measures, inputs=DEFAULT_INPUTS)
    if confidence is not None and not (0 < confidence < 1 and any(each.has_waits for each in analyses)):
        raise InputError(
            "--confidence is the success between 0 and 1 that a design's or barrier's waits must give."
        )
    if exact or per_start:
        _refuse_before_listing(least_size(space, base).grammars, runners, target, measures)
    listed = load_space(space, base=base, encoding=encoding, format=format, parameters=parameters)
    listed.require_complete("markov needs the chance of each form")
    targets = np.flatnonzero(listed.select(target))
    if export is not None and len(runners) * len(targets) > 1:
        raise InputError("a chain belongs to one learner and one target. Name one grammar with --target.")
    listed, corpus = Hearing(unheard, weights, missing_weight, base, encoding).applied(listed, target)
    executor = Executor(jobs, scheduler)
    problems = (Problem(listed, runner, targets, accept_supersets, executor) for runner in runners)
    results = [_analyse(problem, measures, confidence, target) for problem in problems]
    if len(results) == 1:
        return replace(results[0], corpus=corpus)
    certified = all(result.verdict == "certified" for result in results)
    return replace(
        results[0], verdict="certified" if certified else "unknown", comparison=results, corpus=corpus
    )


def _refuse_before_listing(
    grammars: int, learners: Sequence[Learner], target: Selection | None, measures: MarkovOptions
) -> None:
    """Refuse what is too large for a learner with a state for each of at least this many grammars."""
    for learner in learners:
        if not isinstance(learner, SearchLearner):
            continue
        if measures.exact and learner.proposal != "any":
            within("grammars for exact search", grammars, "Leave out --exact.")
        if measures.per_start and not target and not learner.start:
            within("rows in a report", grammars**2, "Choose fewer targets with --target.")


def _analyse(
    problem: Problem[Learner], measures: MarkovOptions, confidence: float | None, asked: Selection | None
) -> Markov:
    """The result for one learner, with the targets in the order in which they were asked for."""
    analysis = analysis_of(problem.learner)
    found, scope = analysis.statistics(problem, measures), analysis.chain_scope(problem)
    if measures.noise:
        where = "" if analysis.runs_end else "for the chance of being on a goal only, "
        scope.append(f"{where}{float(measures.noise):g} of the inputs are noise")
    if measures.noise is None:
        waiting = analysis.waiting(problem, confidence)
    else:
        waiting = analysis.waiting_under_noise(problem, confidence, measures.noise)
    order = order_asked(problem.space, problem.targets, asked)
    targets = _at_times([found[n] for n in order], set(measures.even_times))
    unknown = any(target.error_bound is None or target.unknown for target in targets)
    return Markov(
        verdict="unknown" if unknown else "certified",
        space=problem.space.name,
        learner=problem.learner.name,
        scope=problem.scope(*scope),
        summary=Summary.of(targets),
        targets=targets,
        options=measures,
        waiting=waiting,
        problem=replace(problem, targets=problem.targets[order]),
        fine_curve=mean_curve(found),
        draw=hardest_target_figures,
    )


def _at_times(targets: list[TargetStatistics], times: set[int]) -> list[TargetStatistics]:
    """The targets with only these points of their curves."""
    return [
        replace(target, curve=[point for point in target.curve if point[0] in times])
        if target.curve
        else target
        for target in targets
    ]


def _checked(measures: MarkovOptions) -> MarkovOptions:
    if measures.quantile is not None and not 0 < measures.quantile <= 1 - 1e-9:
        raise InputError(
            f"the quantile is a share between 0 and 1, such as 0.99, and not {measures.quantile}."
        )
    inputs = measures.inputs
    if inputs is not None and not (isinstance(inputs, Integral) and 0 <= inputs <= 10**18):
        raise InputError(f"inputs must be a whole number from 0 to 10^18, and not {inputs}.")
    if inputs is not None:
        measures = replace(measures, inputs=int(inputs))  # a NumPy integer could overflow
    if measures.export is not None:
        writer(measures.export)
        if measures.noise:
            raise InputError("the chain that is exported has no noise. Leave out --noise or --export.")
        return replace(measures, export=measures.export.absolute())
    return measures
