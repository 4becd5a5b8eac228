"""Whether each cue is sufficient, generally available and independent, and which branches are dead or race.

The terms are those of Definitions 3.2.3 to 3.2.5 and 3.3.2.

A branch's *hypothesis* is that it is enabled. Its *context* is each situation in which the step is taken,
with the targets that get there and still have a goal. As footnote 17 asks, any goal counts for the target.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from learnability.learners.designs.stages import Case, Rule, Stage, varying
from learnability.spaces.bits import Indices
from learnability.spaces.grammars import Grammar, show
from learnability.verify.families.designs.paths import Node, Paths


@dataclass(frozen=True)
class Witness:
    """A target that shows why a cue lacks a property, with its forms that bear on the step."""

    target: Grammar
    forms: list[str]

    def __str__(self) -> str:
        if not self.forms:
            return show(self.target)
        return f"{show(self.target)}, with “{'” and “'.join(self.forms)}”"


@dataclass(frozen=True)
class BranchLocation:
    """Where a branch stands in a design. One with meta-cues has a location for each of its cases."""

    step: str
    branch: int  # from 1
    condition: str
    case: dict[str, list[str]]  # the settings for which the meta-cues are filled in

    def __str__(self) -> str:
        case = ",".join(f"{parameter}={'/'.join(values)}" for parameter, values in self.case.items())
        location = f"“{self.step}”, branch {self.branch}"
        return f"{location} for {case}" if case else location


@dataclass(frozen=True)
class CueFacts(BranchLocation):
    """The properties of one branch's cue. `sufficient` and `available` are None if it has no context."""

    effect: str
    sufficient: bool | None  # in context, it never removes the target's last goal
    available: bool | None  # and it is enabled whenever all the target's goals agree with it
    independent: bool  # it is sufficient with no parameter fixed, so for every grammar of the space
    degree: int | None  # of interactivity; 0 is a disjunctive explanation, and None a cue that never holds
    explained_by: Grammar  # the values that every grammar for which it holds has
    witnesses: dict[str, Witness]  # against "sufficient", "available" and "independent"


@dataclass(frozen=True)
class DeadBranch(BranchLocation):
    """A branch, or with `branch` 0 a competition, that no run fires."""

    reason: str


@dataclass(frozen=True)
class Race:
    """Two branches of a step that are both enabled for some target."""

    step: str
    branches: tuple[int, int]
    target: Grammar
    harmful: bool  # one of them removes that target's last goal


class CueInspector:
    """Finds the cue facts, the dead branches and the races of a design whose paths are complete."""

    def __init__(self, paths: Paths):
        self.paths, self.space = paths, paths.goals.space
        self.contexts: dict[Case | Stage | None, list[Node]] = defaultdict(list)
        for node in paths.nodes:
            self.contexts[node.case or node.stage].append(node)
        self.cases = [(stage, case) for stage in paths.stages for case in stage.cases]

    def cues(self) -> list[CueFacts]:
        """The facts about each branch that concludes something."""
        return [
            self._facts(stage, case, rule, *self._against(case, rule))
            for stage, case in self.cases
            for rule in case.rules
            if rule.keeps or rule.removes
        ]

    def _against(self, case: Case, rule: Rule) -> tuple[bool, dict[str, Indices]]:
        """Whether the branch has a context, and the targets for which it lacks each property."""
        goals_among = self.paths.goals.among
        spared = self.paths.occurrence.spared(rule)
        enabled = self.paths.occurrence.enabled(case)[rule]
        holding = np.flatnonzero(enabled)
        against = {"independent": holding[goals_among(np.flatnonzero(spared), holding) == 0]}
        reached = False
        for node in self.contexts[case]:
            left, targets = node.known.remaining, node.targets
            before, after = goals_among(left, targets), goals_among(left[spared[left]], targets)
            fires, has_goal = enabled[targets], before > 0
            reached = reached or bool(has_goal.any())
            lacking = {"sufficient": fires & (after == 0), "available": ~fires & (after == before)}
            for name, mask in lacking.items():
                if name not in against and len(found := targets[mask & has_goal]):
                    against[name] = found
        return reached, {name: targets for name, targets in against.items() if len(targets)}

    def _facts(
        self, stage: Stage, case: Case, rule: Rule, reached: bool, against: dict[str, Indices]
    ) -> CueFacts:
        holding = np.flatnonzero(self.paths.occurrence.enabled(case)[rule])
        explanation = self._explanation(holding) if len(holding) else {}
        return CueFacts(
            *_location(stage, case, rule),
            effect=rule.effect,
            sufficient="sufficient" not in against if reached else None,
            available=not against.keys() & {"sufficient", "available"} if reached else None,
            independent="independent" not in against,
            degree=len(explanation) if len(holding) else None,
            explained_by=explanation,
            witnesses={lacks: self._witness(case, rule, int(found[0])) for lacks, found in against.items()},
        )

    def _explanation(self, grammars: Indices) -> Grammar:
        """The values that all these grammars share, among the parameters that vary in the space."""
        fixed = set(varying(self.space)) - set(varying(self.space, grammars))
        return {p: value for p, value in self.space.grammar(grammars[0]).items() if p in fixed}

    def _witness(self, case: Case, rule: Rule, target: int) -> Witness:
        """The target, with forms that show the branch's cue or, for an `otherwise`, another of the step's."""
        for cue in [rule.cue] if rule.cue else case.cues:
            if forms := self.paths.occurrence.witness(cue, target):
                return Witness(self.space.grammar(target), forms)
        return Witness(self.space.grammar(target), [])

    def dead(self) -> list[DeadBranch]:
        """The branches and competitions that no run fires."""
        fired = {rule for node in self.paths.nodes for rule in node.children}
        dead = []
        for stage in self.paths.stages:
            if stage.compete and not self.contexts[stage]:
                dead.append(DeadBranch(stage.name, 0, "compete", {}, "no run takes the step"))
            for case in stage.cases:
                taken = bool(self.contexts[case])
                reason = "no target that gets there enables it" if taken else "no run takes the step"
                dead += [
                    DeadBranch(*_location(stage, case, rule), reason)
                    for rule in case.rules
                    if rule not in fired
                ]
        return dead

    def races(self) -> list[Race]:
        """The pairs of branches that race, with a target for which the race does harm, if there is one."""
        races: dict[tuple[str, int, int], Race] = {}
        for stage, case in self.cases:
            enabled = np.array(list(self.paths.occurrence.enabled(case).values()))
            contested = enabled.sum(axis=0) > 1
            for node in self.contexts[case]:
                if len(targets := node.targets[contested[node.targets]]):
                    for race in self._races(stage, case, node, targets):
                        if race.harmful or (race.step, *race.branches) not in races:
                            races[race.step, *race.branches] = race
        return list(races.values())

    def _races(self, stage: Stage, case: Case, node: Node, targets: Indices) -> list[Race]:
        """The races at one node, among targets for which several branches are enabled."""
        among, enabled = self.paths.goals.among, self.paths.occurrence.enabled(case)
        fires = np.array([enabled[rule][targets] for rule in node.children])
        loses = np.array([among(child.known.remaining, targets) == 0 for child in node.children.values()])
        loses &= among(node.known.remaining, targets) > 0
        numbers, races = [case.rules.index(rule) + 1 for rule in node.children], []
        for a, b in np.argwhere(np.triu(fires @ fires.T, 1)).tolist():
            both = fires[a] & fires[b]
            harmed = both & (loses[a] | loses[b])
            target = self.space.grammar(targets[(harmed if harmed.any() else both).argmax()])
            races.append(Race(stage.name, (numbers[a], numbers[b]), target, bool(harmed.any())))
        return races


def _location(stage: Stage, case: Case, rule: Rule) -> tuple[str, int, str, dict[str, list[str]]]:
    """The fields of a branch's `BranchLocation`."""
    settings = {parameter: sorted(values) for parameter, values in case.when.items()}
    return stage.name, case.rules.index(rule) + 1, rule.condition, settings
