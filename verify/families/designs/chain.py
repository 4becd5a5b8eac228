"""What `markov` reports for a design: success and inputs with finite waits."""

from dataclasses import replace
from math import isfinite

from learnability.learners.designs import Design
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.statistics import MarkovOptions, TargetStatistics, statistics_of
from learnability.verify.families.designs.propagation import Flow
from learnability.verify.families.designs.subset_chain import OutOfReach
from learnability.verify.families.designs.transitions import chain_for


def statistics(problem: Problem[Design], wanted: MarkovOptions | None = None) -> list[TargetStatistics]:
    """The figures for each target, with the design's own waits."""
    wanted, targets = wanted or MarkovOptions(), [problem.space.grammar(t) for t in problem.targets]
    try:
        flow = Flow(problem)
    except OutOfReach:
        return [TargetStatistics(target, None, None, None) for target in targets]
    if wanted != MarkovOptions():
        rows = range(len(flow.targets))
        found = [statistics_of(chain_for(flow, row, wanted.exact), {}, wanted) for row in rows]
        return [replace(found[row], target=target) for target, row in zip(targets, flow.row_of, strict=True)]
    totals = flow.totals({})
    columns = totals.success.tolist(), totals.inputs.tolist(), totals.error_bound.tolist()
    return [
        TargetStatistics(target, success, inputs, bound)
        if isfinite(success + inputs) and bound < 1
        else TargetStatistics(target, None, None, None)
        for target, success, inputs, bound in zip(targets, *columns, strict=True)
    ]


def scope(problem: Problem[Design]) -> list[str]:
    """The waits that the figures rest on."""
    waits = sorted({stage.wait for stage in problem.learner.on(problem.space) if stage.conjectures})
    span = " to ".join(f"{wait:,}" for wait in dict.fromkeys(waits[:1] + waits[-1:]))
    return [f"waits of {span} inputs"] if waits else []
