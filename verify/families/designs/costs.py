"""What a design costs (section 3.4), and which of Dresher and Kaye's properties it keeps (3.3.1)."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from learnability.learners.designs.cues import Cue, FormCue, Function, PairCue
from learnability.learners.designs.stages import varying
from learnability.spaces.pattern_syntax import Series, Tokens
from learnability.spaces.patterns import Pattern
from learnability.verify.families.designs.cue_properties import CueFacts
from learnability.verify.families.designs.paths import Node, Paths


@dataclass(frozen=True)
class Costs:
    """What the learner must store and do."""

    cues: int  # distinct cues as written: a meta-cue counts once
    depth: int  # the most steps on one path
    nodes: int  # in the cue tree, if no step were shared
    competition: int  # the most grammars that enter a competition; 0 if there is none


@dataclass(frozen=True)
class Property:
    """One property of (3.3.1)."""

    kept: bool
    statement: str
    exceptions: list[str]


def costs(paths: Paths) -> Costs:
    """The costs of a design whose paths are complete."""
    ways, depth = Counter(paths.nodes[:1]), defaultdict[Node, int](int)
    for node in paths.nodes:
        for child in node.children.values():
            ways[child] += ways[node]
            depth[child] = max(depth[child], depth[node] + 1)
    competitions = [node for node in paths.nodes if node.stage and node.stage.compete]
    written = {(cue.text, *_functions(cue)) for s in paths.stages for case in s.cases for cue in case.cues}
    return Costs(
        len(written),
        max([0, *depth.values(), *(depth[node] + 1 for node in competitions)]),
        ways.total(),
        max((len(node.known.remaining) for node in competitions), default=0),
    )


def _functions(cue: object) -> list[Function]:
    """The Python functions in a cue. Their names alone do not tell them apart."""
    if isinstance(cue, PairCue):
        return _functions(cue.same) + _functions(cue.different) + _functions(cue.both)
    if isinstance(cue, FormCue):
        return [function for part in cue.wanted for function in _functions(part)]
    return [cue] if isinstance(cue, Function) else []


def properties(paths: Paths, facts: Sequence[CueFacts]) -> dict[str, Property]:
    """The properties that can be checked. C and D are matters of judgement, and H is not modelled."""
    rules = [(stage, case, rule) for stage in paths.stages for case in stage.cases for rule in case.rules]
    parameters = varying(paths.goals.space)
    cued = {parameter for _, case, rule in rules if case.cues for parameter in rule.keeps}
    defaults: dict[str, set[frozenset[str]]] = defaultdict(set)
    for _, _, rule in rules:
        for parameter, values in rule.keeps.items():
            defaults[parameter] |= {values} if rule.kind != "seen" and len(values) == 1 else set()
    undone = [way[0] for node in paths.nodes if node.known.contradictory for way in node.arrivals if way]
    exceptions = {
        ("A", "every parameter has a cue, and each cue is generally available"): [
            *(f"{parameter} has no cue" for parameter in parameters if parameter not in cued),
            *(f"“{fact.step}”" for fact in facts if fact.available is False),
        ],
        ("B", "no cue is a whole form"): [
            f"“{stage.name}”" for stage, _, rule in rules if _is_form(rule.cue)
        ],
        ("E", "the order gives each cue the context that makes it sufficient"): [
            f"“{fact.step}”" for fact in facts if fact.sufficient is False
        ],
        ("F", "without a cue, a parameter takes one default value"): [
            p for p in parameters if len(defaults[p]) > 1
        ],
        ("G", "no setting is undone"): [f"“{node.stage.name}”" for node in undone if node.stage],
        ("I", "cues are local, and no grammar is tried against the input"): [
            f"“{stage.name}”" for stage in paths.stages if stage.compete
        ],
        ("J", "no independent step follows a dependent one"): _out_of_order(paths, facts),
    }
    return {
        letter: Property(not found, statement, list(dict.fromkeys(found)))
        for (letter, statement), found in exceptions.items()
    }


def _is_form(cue: Cue | None) -> bool:
    if not isinstance(cue, FormCue) or cue.negated:
        return False
    trees = [part.tree for part in cue.wanted if isinstance(part, Pattern)]
    return any(
        all(isinstance(part, Tokens) and len(part.tokens) == 1 and not part.negated for part in parts)
        for parts in (tree.parts if isinstance(tree, Series) else [tree] for tree in trees)
    )


def _out_of_order(paths: Paths, facts: Sequence[CueFacts]) -> list[str]:
    """The steps whose cues are all independent, and that some path takes after a dependent one."""
    dependent = {fact.step for fact in facts if not fact.independent}
    independent = {fact.step for fact in facts} - dependent
    later: set[Node] = set()
    for node in paths.nodes:
        if node in later or (node.stage and node.stage.name in dependent):
            later.update(node.children.values())
    return [
        f"“{n.stage.name}”" for n in paths.nodes if n in later and n.stage and n.stage.name in independent
    ]
