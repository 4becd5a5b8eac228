"""What a verdict looks like: boxes in layers, and arrows between them."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import islice
from textwrap import fill
from typing import Any, Literal, TypeAlias

import numpy as np

from learnability.learners.runs import stream
from learnability.spaces.grammars import Grammar, show
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Event, Proof
from learnability.verify.core.text import count
from learnability.verify.families.designs.paths import Node, explore
from learnability.verify.families.registry import analysis_of

Role: TypeAlias = Literal["goal", "safe", "at risk", "trap", "step"]
MOST_GRAMMARS, MOST_BOXES, MOST_LAYERS = 16, 40, 9


@dataclass(frozen=True)
class Box:
    """A node. Layer 0 is drawn at the top."""

    label: str
    layer: int
    role: Role


@dataclass(frozen=True)
class Arrow:
    """An edge between the boxes with these keys."""

    source: Hashable
    other: Hashable
    label: str = ""
    marked: bool = False


@dataclass(frozen=True)
class Graph:
    """A picture, with the words for each role that the legend explains."""

    title: str
    boxes: dict[Hashable, Box]
    arrows: list[Arrow]
    legend: dict[Role, str]


def proof_graph(proof: Proof) -> Graph | None:
    """The picture for the counterexample's target, or else for the first target."""
    problem, failed = proof.problem, proof.counterexample
    if problem is not None and (kind := analysis_of(problem.learner).graph):
        target = problem.space.index(failed.target) if failed else int(problem.targets[0])
        return (transition_graph if kind == "transitions" else cue_tree)(problem, target)
    if failed:
        end = _values(failed.ends[0]) if len(failed.ends) == 1 else "stuck, or left with a wrong grammar"
        return _run_graph(f"A run that fails on {show(failed.target)}", failed.run, Box(end, 0, "trap"))
    return None if problem is None else _sample_run(problem)


def transition_graph(problem: Problem[Any], target: int) -> Graph:
    """The moves between a learner's states. Among many, those with one fate and distance share a box."""
    space = problem.space
    graph, goals, starts, held, names = analysis_of(problem.learner).transitions(problem, target)
    noun, settled = ("grammar", "goals") if names is None else ("state", "safe")

    def label(state: int) -> str:
        grammars = held(state)
        holding = (
            _values(space.grammar(grammars[0])) if len(grammars) == 1 else count(len(grammars), "grammar")
        )
        return holding if names is None else f"state {fill(names[state], 20)}\n{holding}"

    rank = graph.distances_to(goals)
    at_risk = graph.distances_to(rank < 0) >= 0
    roles: list[Role] = ["goal", "safe", "at risk", "trap"]
    role = np.select([goals, rank < 0, at_risk], [0, 3, 2], 1)
    farthest = min(int(rank.max()), MOST_LAYERS)
    layer = np.where(rank < 0, farthest + 1, np.minimum(rank, farthest))
    boxes: dict[Hashable, Box]
    if graph.size <= MOST_GRAMMARS:
        key = np.arange(graph.size)
        boxes = {g: Box(label(g), int(layer[g]), roles[role[g]]) for g in range(graph.size)}
    else:
        entered = graph.successors(rank >= 0) & (rank < 0)
        key, boxes = (layer * 4 + role) * 2 + entered, {}
        for k, g, size in zip(
            *(part.tolist() for part in np.unique(key, True, return_counts=True)), strict=True
        ):
            away = (
                count(int(layer[g]), "move") + " or more" * bool(layer[g] == farthest < rank.max()) + " away"
            )
            kind = (
                settled if goals[g] else away if rank[g] > 0 else "attracting" if entered[g] else "isolated"
            )
            boxes[k] = Box(f"{count(size, noun)}\n{kind}", int(layer[g]), roles[role[g]])
    pairs = [
        (a, b) for a in np.unique(key).tolist() for b in np.unique(key[graph.successors(key == a)]).tolist()
    ]
    arrows = [Arrow(a, b, marked=boxes[b].role == "trap" != boxes[a].role) for a, b in pairs if a != b]
    words = ["goal", "reaches a goal", "may be trapped", "local maximum"]
    if names is not None:
        words = ["safe", "becomes safe", "may become doomed", "doomed"]
    title = f"Moves of {problem.learner.name} for {show(space.grammar(target))}"
    if not starts.all():
        title += f". It starts from only {starts.sum():,} of these {graph.size:,} {noun}s."
    return Graph(title, boxes, arrows, dict(zip(roles, words, strict=True)))


def cue_tree(problem: Problem[Any], target: int) -> Graph:
    """A design's tree, with the run that fails on `target` marked. A large tree is cut to one path."""
    paths = explore(problem.space, problem.learner, problem.targets, problem.accept_supersets)
    if target not in paths.failures and not paths.complete:
        paths = explore(problem.space, problem.learner, np.array([target]), problem.accept_supersets)
    failure, path = paths.failures.get(target), [paths.nodes[0]]
    for rule in failure.route(target) if failure else ():
        path.append(path[-1].children[rule])
    while not failure and (ahead := [node for node in path[-1].children.values() if target in node.targets]):
        path.append(ahead[0])
    whole = len(paths.nodes) <= MOST_BOXES
    wrong = {f.node.children[f.rule] if f.rule else f.node: f for f in paths.failures.values()}
    opened = paths.nodes if whole else path[:-1]
    layer: dict[Node, int] = {path[0]: 0}
    arrows = []
    for node in opened:
        for child in dict.fromkeys(node.children.values()):  # branches with one outcome share an arrow
            rules = [rule for rule, other in node.children.items() if other is child]
            layer[child] = max(layer.get(child, 0), layer[node] + 1)
            marked = failure is not None and node in path and child in path[path.index(node) + 1 :][:1]
            conditions = "\nor ".join(rule.condition for rule in rules)
            effects = " or ".join(dict.fromkeys(rule.effect for rule in rules))
            arrows.append(Arrow(node, child, f"{conditions}\n→ {effects}", marked))

    def box(node: Node) -> Box:
        left = node.known.remaining
        held = _values(problem.space.grammar(left[0])) if len(left) == 1 else count(len(left), "grammar")
        if node.stage is None:  # a target's later failures are not among `paths.failures`
            return Box(
                held, layer[node], "goal" if paths.goals.reached(left, node.targets, False).all() else "trap"
            )
        name = f"wrong after “{wrong[node].step}”" if node in wrong and wrong[node].rule else node.stage.name
        return Box(
            f"{name}\n({count(len(left), 'grammar')})", layer[node], "trap" if node in wrong else "step"
        )

    title = f"{'The cue tree' if whole else 'One path through the cue tree'} of {problem.learner.name}"
    title += f"; the thick path fails on {show(problem.space.grammar(target))}" * bool(failure)
    legend: dict[Role, str] = {"step": "step", "goal": "ends on goals", "trap": "goes wrong for some target"}
    return Graph(title, {node: box(node) for node in layer}, arrows, legend)


def _sample_run(problem: Problem[Any]) -> Graph:
    target, rng = int(problem.targets[0]), np.random.default_rng(0)
    forms, goals, run = islice(stream(problem.space, target, rng), 10_000), problem.goals(target), []
    end = Box("still learning", 0, "step")
    for step in problem.learner.run(problem.space, forms, rng=rng, target=target):
        run += [Event(step.form, step.event)] * bool(step.event)
        if len(step.holds) and goals[step.holds].all():
            end = Box(_values(problem.space.grammar(step.holds[0])), 0, "goal")
            break
    return _run_graph(f"One run on {show(problem.space.grammar(target))}", run, end)


def _run_graph(title: str, run: list[Event], end: Box) -> Graph:
    run = run if run and run[0].form is None else [Event(None, "start"), *run]
    if len(run) > MOST_LAYERS:
        run = [*run[:4], Event(None, f"… {len(run) - 8:,} more steps …"), *run[-4:]]
    boxes: dict[Hashable, Box] = {n: Box(e.event, n, "step") for n, e in enumerate(run)}
    boxes[len(boxes)] = Box(end.label, len(boxes), end.role)
    forms = [f"“{event.form}”" if event.form else "" for event in run[1:]] + [""]
    return Graph(
        title, boxes, [Arrow(n, n + 1, form, end.role == "trap") for n, form in enumerate(forms)], {}
    )


def _values(grammar: Grammar) -> str:
    lines = [f"{parameter}={value}" for parameter, value in grammar.items()]
    return "\n".join(lines) if len(lines) <= 6 else ", ".join(lines)


def placed(graph: Graph) -> dict[Hashable, float]:
    """Where each box stands across the page, from 0 to 1: near the boxes above it that it is joined to."""
    across: dict[Hashable, float] = {}

    def pull(key: Hashable) -> float:
        joined = [a.source if a.other == key else a.other for a in graph.arrows if key in (a.source, a.other)]
        return float(np.mean([across[k] for k in joined if k in across] or [0.5]))

    for layer, size in sorted(Counter(box.layer for box in graph.boxes.values()).items()):
        row = sorted((key for key, box in graph.boxes.items() if box.layer == layer), key=pull)
        across.update({key: (n + 0.5) / size for n, key in enumerate(row)})
    return across
