"""For each family of learner, how to simulate one batch of runs on one target.

Each simulator returns, for every run, the input after which it had succeeded, or `FAILED`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from learnability.learners.enumeration import Enumeration
from learnability.learners.maturation import Maturational
from learnability.learners.moves import Moves
from learnability.learners.runs import Learner, stream
from learnability.learners.search import SearchLearner
from learnability.learners.variational import Variational, even_weights
from learnability.spaces.bits import Bits, Indices, Mask
from learnability.spaces.space import Space
from learnability.verify.engines.simulation.inputs import class_chances, inputs_of
from learnability.verify.engines.simulation.results import FAILED

SLICE = 2**19  # inputs in one call of a kernel, between which Ctrl-C is heard


@dataclass(frozen=True)
class Batch:
    """Some runs of up to `inputs` inputs each."""

    space: Space
    target: int
    accept_supersets: bool
    runs: int
    inputs: int
    rng: np.random.Generator

    def goals(self) -> Mask:
        """The grammars on which a run succeeds."""
        return self.space.goals(self.target, self.accept_supersets)

    def keys(self) -> Bits:
        """A key to the random numbers of each run."""
        return self.rng.integers(2**64, size=self.runs, dtype=np.uint64)


class Simulator(NamedTuple):
    """A way to simulate, and the most runs in a batch. Seeded results depend on both."""

    simulate: Callable[[Batch], Indices]
    size: int
    compiled: bool = False


def simulator(space: Space, learner: Learner) -> Simulator:
    """The fastest way to simulate this learner."""
    if type(learner) is SearchLearner:
        return _searcher(learner.starts(space), [(learner.moves(space), None)])
    if type(learner) is Maturational:
        return _searcher(
            learner.starts(space), [(stage.moves, stage.wait) for stage in learner.stages(space)]
        )
    if type(learner) is Variational:
        return Simulator(partial(_variational, learner, _tree(space)), 2**8, True)
    if type(learner) is Enumeration:
        return Simulator(partial(_enumeration, learner.order(space)), 2**14)
    if hook := getattr(learner, "simulate", None):
        return Simulator(partial(_hooked, hook), 2**12)
    return Simulator(partial(step_by_step, learner), 2**5)


def step_by_step(learner: Learner, batch: Batch) -> Indices:
    """Any learner, through `Learner.run`. It succeeds if it ends with some grammars, all of them goals."""
    goals, needed = batch.goals(), np.full(batch.runs, FAILED)
    for run in range(batch.runs):
        forms, heard = islice(stream(batch.space, batch.target, batch.rng), batch.inputs), 0
        for step in learner.run(batch.space, forms, rng=batch.rng, target=batch.target):
            heard += step.form is not None
            if not (len(step.holds) and goals[step.holds].all()):
                needed[run] = FAILED
            elif needed[run] == FAILED:
                needed[run] = heard
                if learner.family in ("search", "maturational", "enumeration", "variational"):
                    break  # a goal makes no errors, and a variational learner need only come near one
    return needed


def _hooked(hook: Callable[..., Indices], batch: Batch) -> Indices:
    return hook(batch.space, batch.target, batch.goals(), runs=batch.runs, inputs=batch.inputs, rng=batch.rng)


def _searcher(starts: Mask, stages: list[tuple[Moves, int | None]]) -> Simulator:
    prepared = [(moves, wait, _way(moves)) for moves, wait in stages]
    return Simulator(partial(_search, starts, prepared), 2**14, True)


def _search(starts: Mask, stages: list[tuple[Moves, int | None, int]], batch: Batch) -> Indices:
    from learnability.verify.engines.simulation import kernels

    goals, inputs, keys = batch.goals(), inputs_of(batch.space, batch.target), batch.keys()
    grammar = batch.rng.choice(np.flatnonzero(starts), batch.runs)
    needed, heard = np.where(goals[grammar], 0, FAILED), 0
    for moves, wait, way in stages:
        last = batch.inputs if wait is None else min(batch.inputs, heard + wait)
        idle = moves.stops(batch.target, batch.accept_supersets)
        table = (moves.first, moves.other, moves.kind, moves.chances, way, moves.yoked)
        patience = len(moves.source) // 2**15  # slices that cost as much as finding the idle grammars
        while heard < last and len(runs := np.flatnonzero((needed == FAILED) & ~idle[grammar])):
            end = min(last, heard + SLICE // len(runs))
            kernels.search(runs, heard, end, keys, grammar, needed, inputs, goals, idle, *table)
            stalling = end < last and not moves.yoked and (needed[runs] == FAILED).mean() > 0.9
            if stalling and patience == 0:
                idle = _still(moves, batch) if wait else moves.maxima(batch.target, batch.accept_supersets)
            heard, patience = end, patience - stalling
        heard = last
    return needed


def _way(moves: Moves) -> int:
    """The quickest of the kernel's ways to draw a move that gives this rule's chances."""
    from learnability.verify.engines.simulation import kernels

    widest = [int(moves.degree[moves.source[moves.kind == kind]].max()) for kind in range(len(moves.table))]
    if moves.linear and all(row.max() * degree <= 1 for row, degree in zip(moves.table, widest, strict=True)):
        return kernels.PROPOSING
    return kernels.SORTING if (moves.kind == moves.kind[moves.first[moves.source]]).all() else kernels.SUMMING


def _still(moves: Moves, batch: Batch) -> Mask:
    """The grammars from which no move is possible."""
    return np.isin(np.arange(len(batch.space)), moves.source[moves.licensed(batch.target)], invert=True)


def _variational(learner: Variational, tree: Indices, batch: Batch) -> Indices:
    from learnability.verify.engines.simulation import kernels

    even, sizes = even_weights(batch.space)
    weights, heard = np.tile(even, (batch.runs, 1, 1)), 0
    needed = np.full(batch.runs, 0 if sizes.max() == 1 else FAILED)  # a lone grammar starts settled
    state = (batch.keys(), weights, needed, inputs_of(batch.space, batch.target), batch.goals())
    rule = (float(learner.rate), bool(learner.penalty), float(learner.tolerance))
    while heard < batch.inputs and len(runs := np.flatnonzero(needed == FAILED)):
        end = min(batch.inputs, heard + SLICE // len(runs))
        kernels.vary(runs, heard, end, *state, sizes, np.ascontiguousarray(batch.space.settings), tree, *rule)
        heard = end
    return needed


def _tree(space: Space) -> Indices:
    """The legal grammars as a trie, nodes × values. The last parameter leads to a grammar's number."""
    width, node = max(map(len, space.parameters.values())), np.zeros(len(space), np.intp)
    levels, before = [], 0
    for p, column in enumerate(space.settings.T, 1):
        level = np.full((node[-1] + 1, width), -1)
        child = np.cumsum(np.r_[0, np.diff(node * width + column) != 0])
        before += len(level)
        level[node, column] = child + before * (p < len(space.parameters))
        levels.append(level)
        node = child
    return np.concatenate(levels)


def _enumeration(order: Indices, batch: Batch) -> Indices:
    """Each grammar ahead of the first goal is held for a geometric number of inputs."""
    goals, (classes, chances) = batch.goals()[order], class_chances(batch.space, batch.target)
    ahead = order[: goals.argmax()]
    errors = np.zeros(len(ahead))
    for c, chance in zip(classes.tolist(), chances.tolist(), strict=True):
        errors += chance * ~batch.space.generators(c)[ahead]
    if not (goals.any() and errors.all()):
        return np.full(batch.runs, FAILED)
    needed = np.zeros(batch.runs)
    for error in errors.clip(max=1).tolist():
        needed += batch.rng.geometric(error, batch.runs)
    return np.where(needed <= batch.inputs, needed, FAILED).astype(np.intp)
