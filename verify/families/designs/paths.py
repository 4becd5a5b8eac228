"""Every path through a design: the cue tree of Definition 3.2.7, with equal situations shared."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np

from learnability.learners.designs.checking import END
from learnability.learners.designs.design import Design
from learnability.learners.designs.occurrence import Occurrence
from learnability.learners.designs.stages import Case, Knowledge, Rule, Stage, meet
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.space import Space
from learnability.verify.families.designs.goals import Goals

Enabled: TypeAlias = Callable[[Case], Mapping[Rule, Mask]]
NODE_COST = 200  # a node takes about as long as this many of the grammars and targets in it
MOST_WORK = 50_000_000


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
        """The targets for which some run gets here, in order."""
        arrived = list(self.arrivals.values())
        return arrived[0] if len(arrived) == 1 else np.unique(np.concatenate(arrived))

    def route(self, target: int) -> list[Rule]:
        """The branches of one run that brings the target here."""
        rules, node = list[Rule](), self
        while way := next(way for way, targets in node.arrivals.items() if target in targets):
            node, rule = way
            rules.append(rule)
        return rules[::-1]


@dataclass(frozen=True)
class Failure:
    """Where a run first goes wrong: `rule` removes the last goal or, if it is None, the run ends badly."""

    node: Node
    rule: Rule | None

    @property
    def step(self) -> str:
        """The name of that step."""
        return self.node.stage.name if self.node.stage else END

    def route(self, target: int) -> list[Rule]:
        """The branches that fire, up to that step."""
        return self.node.route(target) + ([self.rule] if self.rule else [])


@dataclass(frozen=True)
class Paths:
    """The situations that some targets reach, parents first. Branches that race can make too many to list."""

    stages: tuple[Stage, ...]
    occurrence: Occurrence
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
        wrong: list[tuple[Rule | None, Indices]] = []
        ending = node.targets
        for rule, enabled in self.occurrence.enabled(node.case).items() if node.case else ():
            ending = ending[~enabled[ending]]
            if child := node.children.get(rule):
                firing = node.targets[enabled[node.targets]]
                wrong.append((rule, firing[self.goals.among(child.known.remaining, firing) == 0]))
        if len(ending):
            compete = node.stage is not None and node.stage.compete
            wrong.append((None, ending[~self.goals.reached(node.known.remaining, ending, compete)]))
        return wrong

    def ends(self, target: int, failure: Failure) -> Indices | None:
        """The grammars left by one run that goes wrong there, if the paths reach that far."""
        node = failure.node.children[failure.rule] if failure.rule else failure.node
        while node.case:
            if not (
                rule := next((r for r, m in self.occurrence.enabled(node.case).items() if m[target]), None)
            ):
                break
            if rule not in node.children:
                return None
            node = node.children[rule]
        left = node.known.remaining
        return left[self.goals.space.supersets(target)[left]] if node.stage and node.stage.compete else left


def explore(space: Space, design: Design, targets: Indices, accept_supersets: bool = False) -> Paths:
    """Follow every branch that may fire for some of the targets, as waits grow without bound."""
    occurrence = design.occurrence(space)
    return unfold(design.on(space), occurrence, Goals(space, accept_supersets), targets, occurrence.enabled)


def unfold(
    stages: tuple[Stage, ...],
    occurrence: Occurrence,
    goals: Goals,
    targets: Indices,
    enabled: Enabled,
    most_work: int | None = None,
    hopeful: bool = False,
) -> Paths:
    """Follow the branches that are `enabled`. If `hopeful`, follow a target only while it has a goal."""
    waiting: list[dict[object, Node]] = [{} for _ in range(len(stages) + 1)]

    def node_for(known: Knowledge, first: int) -> Node:
        later = range(first, len(stages)) if len(known.remaining) else ()
        at = next((s for s in later if known.takes(stages[s])), len(stages))
        if (key := known.key) not in waiting[at]:
            stage = stages[at] if at < len(stages) else None
            waiting[at][key] = Node(known, stage, known.case(stage) if stage else None)
        return waiting[at][key]

    node_for(Knowledge({}, np.arange(len(occurrence.space))), 0).arrivals[None] = targets
    nodes, work = list[Node](), most_work or MOST_WORK
    for at, level in enumerate(waiting):
        for node in level.values():
            if (work := work - NODE_COST - len(node.targets) - len(node.known.remaining)) < 0:
                return Paths(stages, occurrence, goals, nodes, complete=False)
            nodes.append(node)
            for rule, mask in enabled(node.case).items() if node.case else ():
                if not len(firing := node.targets[mask[node.targets]]):
                    continue
                left = node.known.remaining[occurrence.spared(rule)[node.known.remaining]]
                if len(firing := firing[goals.among(left, firing) > 0] if hopeful else firing):
                    known = Knowledge(meet(node.known.settings, rule.keeps), left)
                    child = node.children[rule] = node_for(known, at + 1)
                    child.arrivals[node, rule] = firing
        level.clear()
    return Paths(stages, occurrence, goals, nodes, complete=True)
