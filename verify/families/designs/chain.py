"""What `markov` reports for a design: success and inputs with finite waits, and under any noise."""

from dataclasses import replace
from fractions import Fraction
from math import isfinite

from learnability.learners.designs import Design
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.statistics import MarkovOptions, TargetStatistics, statistics_of
from learnability.verify.families.designs.propagation import Propagation
from learnability.verify.families.designs.subset_chain import OutOfReach
from learnability.verify.families.designs.transitions import chain_for


def statistics(problem: Problem[Design], options: MarkovOptions | None = None) -> list[TargetStatistics]:
    """Success, inputs and the other statistics that are asked for, with the design's own waits."""
    options = options or MarkovOptions()
    targets = [problem.space.grammar(target) for target in problem.targets]
    try:
        propagation = Propagation(problem, noise=options.noise or Fraction(0))
    except OutOfReach:
        return [TargetStatistics(target, None, None, None) for target in targets]
    options = replace(options, noise=None)
    if options != MarkovOptions():
        rows = range(len(propagation.targets))
        found = [statistics_of(chain_for(propagation, row, options.exact), {}, options) for row in rows]
        return [
            replace(found[row], target=target)
            for target, row in zip(targets, propagation.row_of, strict=True)
        ]
    totals = propagation.totals({})
    columns = totals.success.tolist(), totals.inputs.tolist(), totals.error_bound.tolist()
    return [
        TargetStatistics(target, success, inputs, bound)
        if isfinite(success + inputs) and bound < 1
        else TargetStatistics(target, None, None, None)
        for target, success, inputs, bound in zip(targets, *columns, strict=True)
    ]


def scope(problem: Problem[Design]) -> list[str]:
    """The range of the waits that the statistics rest on, in words."""
    waits = sorted({stage.wait for stage in problem.learner.on(problem.space) if stage.conjectures})
    if not waits:
        return []
    span = f"{waits[0]:,}" if len(waits) == 1 else f"{waits[0]:,} to {waits[-1]:,}"
    return [f"waits of {span} inputs"]
