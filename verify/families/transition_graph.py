"""The figure of a learner's moves for one target: goals on top, and local maxima at the bottom."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from textwrap import fill
from typing import NamedTuple

import numpy as np

from learnability.learners.runs import Learner
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.digraphs import Digraph
from learnability.spaces.grammars import label
from learnability.verify.core.figures import Arrow, Box, Graph, Role, grammar_lines
from learnability.verify.core.problem import Problem
from learnability.verify.core.tables import number_text
from learnability.verify.core.text import count

MAX_STATES = 16  # beyond which states share boxes
MAX_LABELLED = 32  # arrows, beyond which their chances would hide each other
MAX_LAYERS = 9
ROLES: tuple[Role, ...] = ("goal", "safe", "at risk", "trap")
GRAMMAR_LEGEND = ("goal", "reaches a goal", "may be trapped", "local maximum")
STATE_LEGEND = ("safe", "becomes safe", "may become doomed", "doomed")


class Response(NamedTuple):
    """What one class of inputs does to a learner in some state."""

    form: str  # the shortest of the class
    chance: float  # of hearing one of the class
    following: Mapping[int, float]  # the chance of each next state


class Transitions(NamedTuple):
    """The possible moves between a learner's states, for one target."""

    moves: Digraph
    safe: Mask
    starts: Mask
    held: Callable[[int], Sequence[int] | Indices]  # the grammars that are held in a state
    responses: Callable[[int], Iterable[Response]]  # of a state to each class of inputs
    names: list[str] | None = None  # of the states, unless they are the grammars


def transition_graph(problem: Problem[Learner], target: int, transitions: Transitions) -> Graph:
    """The graph of some transitions. Among many states, those with one fate and distance share a box."""
    space, moves, starts = problem.space, transitions.moves, transitions.starts
    are_grammars = transitions.names is None
    noun = "grammar" if are_grammars else "state"
    distance = moves.distances_to(transitions.safe)
    at_risk = moves.distances_to(distance < 0) >= 0
    role = np.select([transitions.safe, distance < 0, at_risk], [0, 3, 2], 1)
    farthest = min(int(distance.max()), MAX_LAYERS)
    layer = np.where(distance < 0, farthest + 1, np.minimum(distance, farthest))
    attracting = moves.successors(distance >= 0) & (distance < 0)

    def state_label(state: int) -> str:
        held = transitions.held(state)
        holding = grammar_lines(space.grammar(held[0])) if len(held) == 1 else count(len(held), "grammar")
        return f"state {fill(transitions.names[state], 20)}\n{holding}" if transitions.names else holding

    def group_label(member: int, size: int) -> str:
        if transitions.safe[member]:
            kind = "goals" if are_grammars else "safe"
        elif distance[member] < 0:
            kind = "attracting" if attracting[member] else "isolated"
        elif layer[member] == farthest < distance.max():
            kind = f"{farthest} moves or more away"
        else:
            kind = f"{count(int(layer[member]), 'move')} away"
        return f"{count(size, noun)}\n{kind}"

    small = moves.size <= MAX_STATES
    box_of = np.arange(moves.size) if small else (layer * len(ROLES) + role) * 2 + attracting
    keys, members, sizes = np.unique(box_of, return_index=True, return_counts=True)
    boxes: dict[Hashable, Box] = {}
    for key, member, size in zip(keys.tolist(), members.tolist(), sizes.tolist(), strict=True):
        text = state_label(member) if small else group_label(member, size)
        boxes[key] = Box(text, int(layer[member]), ROLES[role[member]])
    pairs = [
        (source, other)
        for source in keys.tolist()
        for other in np.unique(box_of[moves.successors(box_of == source)]).tolist()
        if source != other
    ]

    title = f"Moves of {problem.learner.name} for the target {label(space.grammar(target))}."
    captions = {}
    if small and 0 < len(pairs) <= MAX_LABELLED and space.complete:
        captions = _captions(transitions, {source for source, _ in pairs})
        title += " Each number is the chance that one input causes the move."
    if not starts.all():
        title += f" It starts from only {starts.sum():,} of these {count(moves.size, noun)}."
    arrows = []
    for source, other in pairs:
        chance, form = captions.get((source, other), ("", ""))
        into_trap = boxes[other].role == "trap" and boxes[source].role != "trap"
        arrows.append(Arrow(source, other, chance, into_trap, form))
    legend = dict(zip(ROLES, GRAMMAR_LEGEND if are_grammars else STATE_LEGEND, strict=True))
    return Graph("moves", title, boxes, arrows, legend)


def _captions(transitions: Transitions, sources: Iterable[int]) -> dict[tuple[int, int], tuple[str, str]]:
    """For each move from these states, its chance as text, and the shortest form that can cause it."""
    chances: dict[tuple[int, int], float] = defaultdict(float)
    forms: dict[tuple[int, int], str] = {}
    for source in sources:
        for form, heard, following in transitions.responses(source):
            for other, chance in following.items():
                if chance > 0:
                    chances[source, other] += heard * chance
                    forms.setdefault((source, other), form)
    return {move: (number_text(chances[move], digits=2), form) for move, form in forms.items()}
