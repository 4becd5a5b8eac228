"""How long each barrier must stay up.

The allowed chance of failure is shared evenly among the stages. A stage has lasted long enough once
the chance of then being on a grammar that is unsafe in the next stage is within its share, and stays so
for every longer wait. The last stage is charged the exact chance of failing at maturity instead. The
first is averaged over the starts; a later one must serve wherever it can begin. So a lone barrier gets
its shortest wait, and several get waits that suffice. These figures carry no error bound.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from math import isfinite, nan

import numpy as np
from scipy.sparse import csr_array, diags_array

from learnability.learners.maturation import Maturational, Stage
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Grammar, label
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Report
from learnability.verify.core.tables import Part, Table
from learnability.verify.engines.markov.absorption import solve
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.families.maturation.explicit import learned_and_maxima
from learnability.verify.families.maturation.terminals import stage_graphs
from learnability.verify.families.search.lumping import chain_states
from learnability.verify.families.search.reachability import in_batches
from learnability.verify.families.search.transitions import chain_for

SUCCESS = 0.999
MAX_WAIT = 200_000  # inputs, past which a wait is unknown
FIRST_TRIED = 32  # targets that are judged before the rest, since a schedule that fails mostly fails on many


@dataclass(frozen=True)
class Wait:
    """The time that one stage needs. The numbers are None if they are unknown."""

    barrier: str  # what is lifted at its end
    wait: int | None  # the inputs that the stage must last
    falls: int | None  # the input after which it ends, if each stage lasts that long: the N of `@N`
    target: Grammar  # the one that needs longest


@dataclass(frozen=True)
class Waiting(Report):
    """The waits that give every target this much success, or a target for which the schedule is refuted."""

    confidence: float
    waits: list[Wait]
    refuted_for: Grammar | None = None

    def contents(self) -> Iterator[Part]:
        if self.refuted_for:
            yield f"However long the barriers stay up, the learner can fail on {label(self.refuted_for)}."
            return
        columns = ["barrier", "its stage lasts", "lifted after input", "slowest target"]
        rows = [(wait.barrier, wait.wait, wait.falls, wait.target) for wait in self.waits]
        title = f"Waits that give every target {100 * self.confidence:.10g}% success"
        yield Table("waits", columns, rows, title=title, shown=None, missing="unknown")


def waiting(problem: Problem[Maturational], confidence: float = SUCCESS) -> Waiting:
    """How long each stage must last, whatever times the barriers were given."""
    if not 0 < confidence <= 1 - 1e-7:
        raise InputError(
            f"the confidence for barriers must be above 0 and at most 0.9999999, not {confidence}."
        )
    space, stages = problem.space, problem.learner.stages(problem.space)
    targets = np.array([group[0] for group in problem.equivalents(weighted=True)])
    starts, needed = problem.learner.starts(space), np.zeros((len(targets), len(stages) - 1))
    judge, at_risk = partial(learned_and_maxima, stages, starts, problem.accept_supersets), list[bool]()
    for some in filter(len, np.split(targets, [FIRST_TRIED])):
        verdicts = in_batches(problem.executor, stages[-1].moves, judge, some.tolist())
        for target, (is_learned, maxima) in zip(some, verdicts, strict=True):
            if not is_learned:
                return Waiting(confidence, [], space.grammar(target))
            at_risk.append(len(maxima) > 0)
    if any(at_risk):
        task = partial(_waits_for_target, stages, starts, problem.accept_supersets, 1 - confidence)
        needed[at_risk] = problem.executor.map(task, targets[at_risk].tolist(), label="waits")
    longest = np.maximum(needed.max(axis=0), 1).tolist()
    slowest = targets[needed.argmax(axis=0)]
    waits = [
        Wait(stage.lifted, _int_or_none(wait), _int_or_none(falls), space.grammar(target))
        for stage, wait, falls, target in zip(stages[:-1], longest, accumulate(longest), slowest, strict=True)
    ]
    return Waiting(confidence, waits)


def transition_matrix(chain: Chain, entries: Mask) -> "csr_array[np.float64]":
    """The transition matrix of a chain that moves by these entries."""
    rates = chain.matrix(entries)
    return csr_array(rates + diags_array(np.maximum(1 - rates.sum(axis=1), 0)))


def _int_or_none(number: float) -> int | None:
    return int(number) if isfinite(number) else None


def _waits_for_target(
    stages: list[Stage], starts: Mask, accept_supersets: bool, risk: float, target: int
) -> list[float]:
    """The inputs that each stage must last for a target that is learned, or NaN if they are unknown."""
    space, graphs = stages[0].moves.space, stage_graphs(stages, target, accept_supersets)
    tables = [stage.moves for stage in stages]
    states = chain_states(tables, space.heard(target), space.goals(target, accept_supersets))
    chains = [chain_for(moves, target, starts, accept_supersets, states=states) for moves in tables]
    # What it costs to end each stage in each state: 1 if the state is then unsafe, or the chance of failing.
    losses = [graph.unsafe[states.representative].astype(np.float64) for graph in graphs[1:]]
    if (success := solve(chains[-1]).success_from) is not None:
        losses[-1] = 1 - success.astype(np.float64)
    waits: list[float] = []
    held = starts
    for graph, chain, loss in zip(graphs, chains, losses, strict=False):
        begins = held & ~graph.unsafe
        held = graph.graph.reachable_from(begins)
        closed = np.unique(states.block_of[held])
        step = transition_matrix(chain, chain.moving)[closed][:, closed]
        begin_states = np.searchsorted(closed, states.block_of[begins])
        waits.append(_shortest_wait(step, loss[closed], begin_states, not waits, risk / len(losses)))
    return waits


def _shortest_wait(
    step: "csr_array[np.float64]", loss: Floats, begins: Indices, averaged: bool, share: float
) -> float:
    """The fewest inputs from which on the expected loss is within `share`, or NaN if that takes too long.

    The loss is that of the worst of the states in `begins`, or their mean if `averaged`. The worst loss over
    all states never rises, so once that is within the share, every later loss is.
    """
    needed = 0
    for heard in range(MAX_WAIT):
        if loss.max() <= share:
            return needed
        if (loss[begins].mean() if averaged else loss[begins].max()) > share:
            needed = heard + 1
        loss = np.asarray(step @ loss)
    return nan
