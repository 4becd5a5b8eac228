"""Success and inputs of a state learner, for every target."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from learnability.learners.states import StateLearner
from learnability.spaces.limits import within
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.process import Process, ProcessBuilder, holding
from learnability.verify.engines.markov.statistics import MarkovOptions, TargetStatistics
from learnability.verify.engines.markov.targets import analysed, followed, for_each_target
from learnability.verify.families.states import measures
from learnability.verify.families.states.graph import state_graph
from learnability.verify.families.states.table import TransitionTable
from learnability.verify.families.states.transitions import chain_for, chain_under

if TYPE_CHECKING:
    from learnability.verify.families.states.batched_transitions import BatchBuilder

COMPILED_WORK = 100_000  # starts × targets from which the batched solver repays its import
FEWER_TARGETS = "Choose fewer targets with --target."


def statistics(problem: Problem[StateLearner], options: MarkovOptions) -> list[TargetStatistics]:
    """The statistics of each target. All the targets that one process solves share a table."""
    if options.noise:
        return followed(
            problem, options, partial(statistics, problem), process(problem.space, problem.learner)
        )
    table = TransitionTable(problem.learner, problem.space)
    if options.per_start:
        within("rows in a report", len(problem.targets) * len(table.starts()), FEWER_TARGETS)
    found = for_each_target(problem, partial(_solve, problem, table, options))
    within("rows in a report", sum(len(each.maxima or []) for each in found), FEWER_TARGETS)
    return found


def _solve(
    problem: Problem[StateLearner], table: TransitionTable, options: MarkovOptions, targets: list[int]
) -> list[TargetStatistics]:
    """Many targets are solved in batches if the options allow, and otherwise each by itself."""
    starts = table.starts()
    many = len(targets) > 2 and len(targets) * len(starts) >= COMPILED_WORK
    if not (many and options.suits_batches and not options.maxima and len(set(starts.values())) == 1):
        return problem.executor.map(
            partial(_one, table, problem.accept_supersets, options), targets, label="targets"
        )
    from learnability.verify.engines.markov.batched.simd import LANES
    from learnability.verify.families.states.batched_transitions import BatchBuilder

    batches = [targets[first : first + LANES] for first in range(0, len(targets), LANES)]
    task = partial(_batch, BatchBuilder(table, problem.accept_supersets), options)
    return [each for batch in problem.executor.map(task, batches, label="targets") for each in batch]


def _batch(build: "BatchBuilder", options: MarkovOptions, targets: list[int]) -> list[TargetStatistics]:
    from learnability.verify.engines.markov.batched.statistics import batch_statistics

    return [
        found or _one(build.table, build.accept_supersets, options, target)
        for target, found in zip(targets, batch_statistics(build, options, targets), strict=True)
    ]


def _one(
    table: TransitionTable, accept_supersets: bool, options: MarkovOptions, target: int
) -> TargetStatistics:
    graph = state_graph(table, target, accept_supersets)

    def build(target: int, exact: bool) -> Chain:
        return chain_for(graph, exact)

    found = analysed(table.space, build, options, target, partial(measures.starts, graph))
    return replace(found, maxima=measures.maxima(graph, options.exact)) if options.maxima else found


def process(space: Space, learner: StateLearner) -> ProcessBuilder:
    """The learner's process for any speech."""
    return partial(_process, TransitionTable(learner, space))


def _process(
    table: TransitionTable, speech: Speech, target: int | None = None, accept_supersets: bool = False
) -> Process:
    chain, states = chain_under(table, speech, target, accept_supersets)
    return Process([chain], partial(holding, [table.held(state) for state in states], len(table.space)))
