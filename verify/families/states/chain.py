"""Success and inputs of a state learner, for every target."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

from learnability.learners.states import StateLearner
from learnability.spaces.limits import within
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.statistics import MarkovOptions, TargetStatistics
from learnability.verify.engines.markov.targets import analysed, for_each_target
from learnability.verify.families.states import measures
from learnability.verify.families.states.graph import state_graph
from learnability.verify.families.states.table import TransitionTable
from learnability.verify.families.states.transitions import chain_for, noisy_chain

FEWER_TARGETS = "Choose fewer targets with --target."


def statistics(problem: Problem[StateLearner], options: MarkovOptions) -> list[TargetStatistics]:
    """The statistics of each target. All the targets that one process solves share a table."""
    table = TransitionTable(problem.learner, problem.space)
    if options.per_start:
        within("rows in a report", len(problem.targets) * len(table.starts()), FEWER_TARGETS)
    task = partial(_one, table, problem.accept_supersets, options)
    found = for_each_target(problem, lambda targets: problem.executor.map(task, targets, label="targets"))
    within("rows in a report", sum(len(each.maxima or []) for each in found), FEWER_TARGETS)
    return found


def _one(
    table: TransitionTable, accept_supersets: bool, options: MarkovOptions, target: int
) -> TargetStatistics:
    graph = state_graph(table, target, accept_supersets)

    def build(target: int, exact: bool) -> Chain:
        return chain_for(graph, exact)

    def noisy(target: int) -> Chain:
        return noisy_chain(graph, accept_supersets, options.noise or Fraction(0))

    found = analysed(table.space, build, noisy, options, target, partial(measures.starts, graph))
    return replace(found, maxima=measures.maxima(graph, options.exact)) if options.maxima else found
