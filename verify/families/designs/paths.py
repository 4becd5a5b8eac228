"""Every path through a design: the cue tree of Definition 3.2.7, with equal situations shared."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np

from learnability.learners.designs.checking import END
from learnability.learners.designs.design import Design
from learnability.learners.designs.stages import Case, Knowledge, Rule, Stage, meet
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.space import Space
from learnability.verify.families.designs.goals import Goals
from learnability.verify.families.designs.occurrence import CueOccurrence, occurrence_of

Enabled: TypeAlias = Callable[[Case], Mapping[Rule, Mask]]
NODE_COST = 200  # a node takes about as long as this many of the grammars and targets in it
MAX_WORK = 50_000_000  # in grammars and targets, summed over the nodes


@dataclass(eq=False)
class Node:
    """A situation of the learner: what it knows, and the step that it takes next, if any."""

    known: Knowledge
    stage: Stage | None
    case: Case | None  # None at a competition, and where no meta-cue applies
    arrivals: dict[tuple[Node, Rule] | None, Indices] = field(default_factory=dict)  # None is the start
    children: dict[Rule, Node] = field(default_factory=dict)

    @cached_property
    def targets(self) -> Indices:
        """The targets for which some run reaches this node, sorted."""
        arrived = list(self.arrivals.values())
        return arrived[0] if len(arrived) == 1 else np.unique(np.concatenate(arrived))

    def route(self, target: int) -> list[Rule]:
        """The branches that fire on one run that brings the target to this node."""
        rules: list[Rule] = []
        node = self
        while edge := next(edge for edge, targets in node.arrivals.items() if target in targets):
            node, rule = edge
            rules.append(rule)
        return rules[::-1]


@dataclass(frozen=True)
class Failure:
    """Where a run first goes wrong: `rule` removes the last goal or, if it is None, the run ends badly."""

    node: Node
    rule: Rule | None

    @property
    def step(self) -> str:
        """The name of the step that goes wrong."""
        return self.node.stage.name if self.node.stage else END

    def route(self, target: int) -> list[Rule]:
        """The branches that fire on one run for the target, up to and including the one that goes wrong."""
        rules = self.node.route(target)
        if self.rule:
            rules.append(self.rule)
        return rules


@dataclass(frozen=True)
class Paths:
    """The graph of the situations that some targets reach, with parents before their children.

    Branches that race can make too many situations to list, and then the graph is not `complete`.
    """

    stages: tuple[Stage, ...]
    occurrence: CueOccurrence
    goals: Goals
    nodes: list[Node]
    complete: bool

    @cached_property
    def failures(self) -> dict[int, Failure]:
        """For each target that some run fails on, the earliest step that goes wrong."""
        failures: dict[int, Failure] = {}
        for node in self.nodes:
            for rule, targets in self._going_wrong(node):
                failures |= {t: Failure(node, rule) for t in targets.tolist() if t not in failures}
        return failures

    def _going_wrong(self, node: Node) -> list[tuple[Rule | None, Indices]]:
        """The targets that each branch leaves with no goal and, under None, those that end wrongly here."""
        wrong: list[tuple[Rule | None, Indices]] = []
        ending = node.targets
        branches = self.occurrence.enabled(node.case) if node.case else {}
        for rule, enabled in branches.items():
            ending = ending[~enabled[ending]]
            if child := node.children.get(rule):
                firing = node.targets[enabled[node.targets]]
                wrong.append((rule, firing[self.goals.among(child.known.remaining, firing) == 0]))
        if len(ending):
            compete = node.stage is not None and node.stage.compete
            wrong.append((None, ending[~self.goals.reached(node.known.remaining, ending, compete)]))
        return wrong

    def ends(self, target: int, failure: Failure) -> Indices | None:
        """The grammars left at the end of one run with this failure. None if the graph stops short of it."""
        node = failure.node.children[failure.rule] if failure.rule else failure.node
        while node.case:
            enabled = self.occurrence.enabled(node.case)
            rule = next((rule for rule, targets in enabled.items() if targets[target]), None)
            if rule is None:
                break
            if rule not in node.children:
                return None
            node = node.children[rule]
        left = node.known.remaining
        if node.stage and node.stage.compete:
            return left[self.goals.space.consistent(target)[left]]
        return left


def explore(space: Space, design: Design, targets: Indices, accept_supersets: bool = False) -> Paths:
    """Follow every branch that may fire for some of the targets, as waits grow without bound."""
    occurrence = occurrence_of(design, space)
    return unfold(design.on(space), occurrence, Goals(space, accept_supersets), targets, occurrence.enabled)


def unfold(
    stages: tuple[Stage, ...],
    occurrence: CueOccurrence,
    goals: Goals,
    targets: Indices,
    enabled: Enabled,
    *,
    max_work: int | None = None,
    only_with_goals: bool = False,
) -> Paths:
    """Build the graph of situations, one step at a time, along the branches that are `enabled`.

    With `only_with_goals`, a target is followed only while one of its goals remains.
    """
    levels: list[dict[object, Node]] = [{} for _ in range(len(stages) + 1)]  # by the step taken next

    def node_for(known: Knowledge, first: int) -> Node:
        """The node of a learner that has passed the steps before `first`."""
        later = range(first, len(stages)) if len(known.remaining) else ()
        position = next((k for k in later if known.takes(stages[k])), len(stages))
        level, key = levels[position], known.key
        if key not in level:
            stage = stages[position] if position < len(stages) else None
            level[key] = Node(known, stage, known.case(stage) if stage else None)
        return level[key]

    root = node_for(Knowledge({}, np.arange(len(occurrence.space))), 0)
    root.arrivals[None] = targets
    nodes: list[Node] = []
    work_left = max_work or MAX_WORK
    for position, level in enumerate(levels):
        for node in level.values():
            remaining = node.known.remaining
            work_left -= NODE_COST + len(node.targets) + len(remaining)
            if work_left < 0:
                return Paths(stages, occurrence, goals, nodes, complete=False)
            nodes.append(node)
            if node.case is None:
                continue
            for rule, mask in enabled(node.case).items():
                firing = node.targets[mask[node.targets]]
                if not len(firing):
                    continue
                left = remaining[occurrence.spared(rule)[remaining]]
                if only_with_goals:
                    firing = firing[goals.among(left, firing) > 0]
                if len(firing):
                    known = Knowledge(meet(node.known.settings, rule.keeps), left)
                    child = node.children[rule] = node_for(known, position + 1)
                    child.arrivals[node, rule] = firing
        level.clear()
    return Paths(stages, occurrence, goals, nodes, complete=True)
