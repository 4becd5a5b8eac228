"""The figure of a design: its steps as a tree, with each cue on a branch."""

from itertools import pairwise

import numpy as np

from learnability.learners.designs import Design
from learnability.spaces.grammars import label
from learnability.verify.core.figures import Arrow, Box, Graph, Role, grammar_lines
from learnability.verify.core.problem import Problem
from learnability.verify.core.text import count
from learnability.verify.families.designs.paths import Node, Paths, explore

MAX_NODES = 40  # beyond which only one path is drawn
LEGEND: dict[Role, str] = {"step": "step", "goal": "ends on goals", "trap": "goes wrong for some target"}


def cue_tree(problem: Problem[Design], target: int) -> Graph:
    """A design's tree, with the run that fails on `target` marked. A large tree is cut to one path."""
    space, design = problem.space, problem.learner
    paths = explore(space, design, np.sort(problem.targets), problem.accept_supersets)
    if target not in paths.failures and not paths.complete:
        paths = explore(space, design, np.array([target]), problem.accept_supersets)
    path, fails, whole = _path(paths, target), target in paths.failures, len(paths.nodes) <= MAX_NODES
    marked = set(pairwise(path)) if fails else set()
    wrong = {f.node.children[f.rule] if f.rule else f.node: f for f in paths.failures.values()}
    layer, arrows = {path[0]: 0}, []
    for node in paths.nodes if whole else path[:-1]:
        for child in dict.fromkeys(node.children.values()):  # branches with one outcome share an arrow
            rules = [rule for rule, other in node.children.items() if other is child]
            layer[child] = max(layer.get(child, 0), layer[node] + 1)
            conditions = "\nor ".join(rule.condition for rule in rules)
            effects = " or ".join(dict.fromkeys(rule.effect for rule in rules))
            arrows.append(Arrow(node, child, f"{conditions}\n→ {effects}", (node, child) in marked))

    def box(node: Node) -> Box:
        left = node.known.remaining
        size = count(len(left), "grammar")
        if node.stage is None:  # a target's later failures are not among `paths.failures`
            right = paths.goals.reached(left, node.targets, False).all()
            held = grammar_lines(space.grammar(left[0])) if len(left) == 1 else size
            return Box(held, layer[node], "goal" if right else "trap")
        name = f"wrong after “{wrong[node].step}”" if node in wrong and wrong[node].rule else node.stage.name
        return Box(f"{name}\n({size})", layer[node], "trap" if node in wrong else "step")

    title = f"{'The cue tree' if whole else 'One path through the cue tree'} of {design.name}."
    if fails:
        title += f" The thick path fails on {label(space.grammar(target))}."
    return Graph("tree", title, {node: box(node) for node in layer}, arrows, LEGEND)


def _path(paths: Paths, target: int) -> list[Node]:
    """The nodes of the run that fails on a target or, if none does, of one that succeeds."""
    path = [paths.nodes[0]]
    if failure := paths.failures.get(target):
        for rule in failure.route(target):
            path.append(path[-1].children[rule])
        return path
    while ahead := [node for node in path[-1].children.values() if target in node.targets]:
        path.append(ahead[0])
    return path
