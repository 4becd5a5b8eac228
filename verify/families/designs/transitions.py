"""A design and one target as a plain Markov chain, for exact fractions and the figures beyond the means.

It has a state for each input of each wait, so it suits small designs only.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from learnability.learners.designs.cues import PairCue, RelationCue
from learnability.learners.designs.stages import Case
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.class_distribution import whole_numbers
from learnability.spaces.errors import LimitError
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.exploration import Exploration
from learnability.verify.families.designs.occurrence import due
from learnability.verify.families.designs.paths import Node
from learnability.verify.families.designs.propagation import Propagation

MAX_MOVES = 300_000

# What a learner remembers within a step: the branches whose cues have shown, with a (branch, count) for each
# that is partway to its threshold; the grammars that have lost a competition; or the two readings of each
# form that may yet be half of a pair.
Memory: TypeAlias = frozenset[int | tuple[int, int]]


class Listening(NamedTuple):
    """The state of a learner that is partway through a step."""

    node: Node
    heard: int  # the inputs of this step so far
    memory: Memory


RunState: TypeAlias = Listening | bool  # a run that has ended is just whether it succeeded


def chain_for(propagation: Propagation, row: int, exact: bool) -> Chain:
    """The chain for the target in one row of a propagation."""
    transitions = _Transitions(propagation, row)

    def successors(state: RunState) -> Iterable[tuple[RunState, Fraction]]:
        return transitions.moves(state) if isinstance(state, Listening) else ()

    def check(found: Exploration[RunState, Fraction]) -> None:
        if len(found.labels) > MAX_MOVES:
            raise LimitError(
                f"those figures need a chain with over {MAX_MOVES:,} moves for this design. "
                "Ask for success and inputs alone, shorten the waits, or use simulate."
            )

    found = Exploration([transitions.enter(propagation.nodes[0])], successors, check)
    rates = np.array(found.labels, object if exact else float)
    goal = np.array([state is True for state in found.states])
    end = np.array([isinstance(state, bool) for state in found.states])
    return Chain(found.source, found.destination, rates, np.arange(len(found)) == 0, goal, end)


class _Transitions:
    """The moves of the learner for one target."""

    def __init__(self, propagation: Propagation, row: int):
        self.propagation, self.target, self.occurrence = (
            propagation,
            propagation.targets[row],
            propagation.occurrence,
        )
        self.space = propagation.occurrence.space
        self.forms, self.weights = _whole_weights(self.space, self.target, propagation.noise)
        self.goals = self.space.goals(self.target, propagation.goals.accept_supersets)
        self.inputs = cache(self._inputs)

    def _inputs(self, node: Node) -> dict[Memory, Fraction]:
        """What one input can add to the learner's memory at this node, with the chance of each addition."""
        additions: list[Memory]
        if node.case is None:
            fails = ~self.space.generates(node.known.remaining)[:, self.space.form_class[self.forms]]
            additions = [frozenset(node.known.remaining[column].tolist()) for column in fails.T]
        elif isinstance(cue := node.case.cues[0], RelationCue):
            raise LimitError("those figures are not computed for a function of two forms. Use simulate.")
        elif isinstance(cue, PairCue):
            same, different = self.occurrence.pairing(cue, self.forms)
            readings = list(zip(same.tolist(), different.tolist(), strict=True))
            last_contour = dict(readings)
            contested = {
                group for group, contour in readings if group >= 0 and last_contour[group] != contour
            }
            additions = [frozenset([pair] if pair[0] in contested else []) for pair in readings]
        else:
            kinds, shows = self.occurrence.kinds(node.case)
            additions = [frozenset(np.flatnonzero(shown).tolist()) for shown in shows[kinds[self.forms]]]
        chances, total = dict.fromkeys(additions, Fraction(0)), sum(self.weights)
        for addition, weight in zip(additions, self.weights, strict=True):
            chances[addition] += Fraction(weight, total)
        return chances

    def enter(self, node: Node | None, heard: int = 0, memory: Memory = frozenset()) -> RunState:
        """The state at a node, once everything that needs no input has happened."""
        if node is None or self.target not in node.targets:
            return False
        if node.case and not node.case.cues:
            return self.enter(node.children.get(node.case.rules[0]))
        left, waiting = node.known.remaining, node.stage is not None and heard < node.stage.wait
        if node.stage and node.stage.compete:
            left = np.setdiff1d(left, np.array(list(memory), np.intp))
            if not self.goals[left].any():  # noise has dropped the last goal
                return False
            going_on = waiting and len(set(self.space.language_of[left])) > 1
        else:
            going_on = node.case is not None and self._can_fire(node, node.case, memory, waiting)
        return Listening(node, heard, memory) if going_on else bool(self.goals[left].all())

    def _can_fire(self, node: Node, case: Case, memory: Memory, waiting: bool) -> bool:
        """Whether some branch can still fire, now or when the wait is over."""
        seen = {branch for branch, rule in enumerate(case.rules) if rule.kind == "seen"}
        if isinstance(case.cues[0], PairCue):
            can_see = bool(seen) and any(self.inputs(node))
        else:
            can_see = any(seen & addition for addition in self.inputs(node))
        return can_see or (waiting and bool(due(case, _shown(case, memory), over=True).any()))

    def moves(self, state: Listening) -> Iterator[tuple[RunState, Fraction]]:
        """The states that one input can lead to, with their chances. A state may come more than once."""
        node, heard, memory = state
        assert node.stage
        over = heard + 1 == node.stage.wait
        later = min(heard + 1, node.stage.wait) if node.stage.conjectures else 0
        for addition, chance in self.inputs(node).items():
            if (case := node.case) is None:
                yield self.enter(node, later, memory | addition), chance
                continue
            remember = _after_pairing if isinstance(case.cues[0], PairCue) else _after_counting
            after = remember(case, memory, addition)
            branches = np.flatnonzero(due(case, _shown(case, after), over))
            for branch in branches:
                yield self.enter(node.children.get(case.rules[branch])), chance / len(branches)
            if not len(branches):
                yield self.enter(node, later, after), chance


def _whole_weights(space: Space, target: int, noise: Fraction) -> tuple[Indices, list[int]]:
    """The forms that are heard from a target, with whole weights that give their chances exactly."""
    own, forms = Speech.of(space, target), Speech.of(space, target, noise).forms
    weights = dict(zip(own.forms.tolist(), whole_numbers(own.weights).tolist(), strict=True))
    if not (strays := sum(form not in weights for form in forms.tolist())):
        return own.forms, list(weights.values())
    scale, stray = (noise.denominator - noise.numerator) * strays, noise.numerator * sum(weights.values())
    return forms, [weights[form] * scale if form in weights else stray for form in forms.tolist()]


def _after_counting(case: Case, memory: Memory, addition: Memory) -> Memory:
    """The memory of a step with cues over single forms, after a form that shows these branches' cues."""
    counts = dict(entry for entry in memory if isinstance(entry, tuple))
    after = set(memory)
    for branch, threshold in enumerate(case.thresholds):
        if branch in addition and branch not in memory:
            count = counts.get(branch, 0)
            after.discard((branch, count))
            after.add(branch if count + 1 == threshold else (branch, count + 1))
    return frozenset(after)


def _shown(case: Case, memory: Memory) -> Mask:
    """The branches whose cues have shown."""
    return np.array([branch in memory for branch in range(len(case.rules))])


def _after_pairing(case: Case, memory: Memory, addition: Memory) -> Memory:
    """The memory of a pair cue's step after one more form. Once it holds a pair, every cue has shown."""
    every_branch = frozenset(range(len(case.rules)))
    if memory == every_branch:
        return memory
    after = memory | addition
    groups = {readings[0] for readings in after if isinstance(readings, tuple)}
    return every_branch if len(groups) < len(after) else after
