"""What a design costs (section 3.4), and which of Dresher and Kaye's properties it keeps (3.3.1)."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from learnability.learners.designs.cues import Cue, CueFunction, FormCue, PairCue
from learnability.learners.designs.stages import varying
from learnability.spaces.pattern_syntax import Series, Tokens
from learnability.spaces.patterns import Pattern
from learnability.verify.families.designs.cue_properties import CueFacts
from learnability.verify.families.designs.paths import Node, Paths


@dataclass(frozen=True)
class Costs:
    """How much a design's learner must store and do."""

    cues: int  # distinct cues as written: a meta-cue counts once
    depth: int  # the most steps on one path
    nodes: int  # in the cue tree, if no step were shared
    competition: int  # the most grammars that enter a competition; 0 if there is none


@dataclass(frozen=True)
class Property:
    """Whether a design keeps one of Dresher and Kaye's properties (3.3.1), and where it does not."""

    kept: bool
    statement: str
    exceptions: list[str]


def costs(paths: Paths) -> Costs:
    """The costs of a design whose paths are complete."""
    routes = Counter(paths.nodes[:1])  # the number of routes from the root to each node
    depth: dict[Node, int] = defaultdict(int)
    for node in paths.nodes:
        for child in node.children.values():
            routes[child] += routes[node]
            depth[child] = max(depth[child], depth[node] + 1)
    competitions = [node for node in paths.nodes if node.stage and node.stage.compete]
    cues = [cue for stage in paths.stages for case in stage.cases for cue in case.cues]
    return Costs(
        cues=len({(cue.text, *_functions(cue)) for cue in cues}),
        depth=max([0, *depth.values(), *(depth[node] + 1 for node in competitions)]),
        nodes=routes.total(),
        competition=max((len(node.known.remaining) for node in competitions), default=0),
    )


def _functions(cue: object) -> list[CueFunction]:
    """The Python functions in a cue. Their names alone do not tell them apart."""
    if isinstance(cue, PairCue):
        return _functions(cue.same) + _functions(cue.different) + _functions(cue.both)
    if isinstance(cue, FormCue):
        return [function for part in cue.wanted for function in _functions(part)]
    return [cue] if isinstance(cue, CueFunction) else []


def properties(paths: Paths, facts: Sequence[CueFacts]) -> dict[str, Property]:
    """Check each of Dresher and Kaye's properties that can be checked, and return them by letter.

    C and D are matters of judgement, and H is not modelled.
    """
    rules = [(stage, case, rule) for stage in paths.stages for case in stage.cases for rule in case.rules]
    parameters = varying(paths.goals.space)
    cued = {parameter for _, case, rule in rules if case.cues for parameter in rule.keeps}
    defaults: dict[str, set[frozenset[str]]] = defaultdict(set)
    for _, _, rule in rules:
        for parameter, values in rule.keeps.items():
            if rule.kind != "seen" and len(values) == 1:
                defaults[parameter].add(values)
    contradictions = [node for node in paths.nodes if node.known.contradictory]
    before_contradictions = [edge[0] for node in contradictions for edge in node.arrivals if edge]

    uncued = [f"{parameter} has no cue" for parameter in parameters if parameter not in cued]
    unavailable = [f"“{fact.step}”" for fact in facts if fact.available is False]
    whole_forms = [f"“{stage.name}”" for stage, _, rule in rules if _is_whole_form(rule.cue)]
    insufficient = [f"“{fact.step}”" for fact in facts if fact.sufficient is False]
    several_defaults = [parameter for parameter in parameters if len(defaults[parameter]) > 1]
    undoing = [f"“{node.stage.name}”" for node in before_contradictions if node.stage]
    competitions = [f"“{stage.name}”" for stage in paths.stages if stage.compete]
    return {
        "A": _property(
            "every parameter has a cue, and each cue is generally available", uncued + unavailable
        ),
        "B": _property("no cue is a whole form", whole_forms),
        "E": _property("the order gives each cue the context that makes it sufficient", insufficient),
        "F": _property("without a cue, a parameter takes one default value", several_defaults),
        "G": _property("no setting is undone", undoing),
        "I": _property("cues are local, and no grammar is tried against the input", competitions),
        "J": _property("no independent step follows a dependent one", _out_of_order(paths, facts)),
    }


def _property(statement: str, exceptions: list[str]) -> Property:
    return Property(not exceptions, statement, list(dict.fromkeys(exceptions)))


def _is_whole_form(cue: Cue | None) -> bool:
    """Whether the cue has a pattern that spells out one form, token by token."""
    if not isinstance(cue, FormCue) or cue.negated:
        return False
    for pattern in cue.wanted:
        if isinstance(pattern, Pattern):
            parts = pattern.tree.parts if isinstance(pattern.tree, Series) else [pattern.tree]
            if all(isinstance(part, Tokens) and len(part.tokens) == 1 and not part.negated for part in parts):
                return True
    return False


def _out_of_order(paths: Paths, facts: Sequence[CueFacts]) -> list[str]:
    """The steps whose cues are all independent, and that some path takes after a dependent one."""
    dependent = {fact.step for fact in facts if not fact.independent}
    independent = {fact.step for fact in facts} - dependent
    later: set[Node] = set()
    for node in paths.nodes:
        if node in later or (node.stage and node.stage.name in dependent):
            later.update(node.children.values())
    later_steps = [node.stage.name for node in paths.nodes if node in later and node.stage]
    return [f"“{step}”" for step in later_steps if step in independent]
