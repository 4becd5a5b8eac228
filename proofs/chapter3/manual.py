"""The figures of sections 3.6 and 3.7, on the space `dresher`."""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from learnability.learners.designs import Design, load_design
from learnability.spaces.bits import Mask
from learnability.spaces.catalog import load_space
from learnability.spaces.grammars import show
from learnability.spaces.patterns import generating, matching, readings
from learnability.spaces.relations import proper_supersets
from learnability.spaces.space import Space
from learnability.verify.core.problem import pose
from learnability.verify.families.designs.chain import statistics
from learnability.verify.families.designs.cue_properties import CueInspector
from learnability.verify.families.designs.goals import Goals
from learnability.verify.families.designs.occurrence import occurrence_of
from learnability.verify.families.designs.paths import Paths, unfold


def _space() -> Space:
    return load_space("dresher")


@cache
def _manual(version: str) -> Design:
    return load_design(Path(__file__).with_name(f"manual-{version}.toml"))


def _paths(design: Design, target: str | None = None) -> Paths:
    """The paths of some targets through a version of the manual."""
    space = _space()
    occurrence = occurrence_of(_manual("as-printed"), space)  # the versions have the same cues
    targets = np.flatnonzero(space.select(target))
    return unfold(design.on(space), occurrence, Goals(space, False), targets, occurrence.enabled)


def _languages(grammars: Mask) -> int:
    """How many distinct languages these grammars have."""
    return len(np.unique(_space().language_of[grammars]))


def counts() -> dict[str, int]:
    """The size of the space."""
    space = _space()
    return {
        "grammars": len(space),
        "languages": len(space.language_grammar),
        "proper_subsets": sum(len(supersets) for _, supersets in proper_supersets(space)),
    }


def selkup_words() -> dict[str, object]:
    """How many of Selkup's words each description of its stress fits."""
    space = _space()
    own = space.generates(space.index("selkup"))[space.form_class]
    descriptions = {
        "last_long_or_else_first": "(L | C | H)* H1 (L | C)* | (L1 | C1) (L | C)*",
        "last_long_or_else_first_closed": "(L | C | H)* H1 (L | C)* | L* C1 (L | C)* | L1 L*",
    }
    fitting = {name: int((own & matching(space, pattern)).sum()) for name, pattern in descriptions.items()}
    return {"words": int(own.sum()), **fitting}


def learning_path(target: str) -> dict[str, object]:
    """What the printed manual concludes at each step for a target, and how the last competition ends."""
    space = _space()
    number = space.index(target)
    nodes = _paths(_manual("as-printed"), target).nodes
    path = [f"{node.stage.name}: {rule.effect}" for node in nodes for rule in node.children if node.stage]
    entrants = nodes[-1].known.remaining
    winners = [space.grammar(g) for g in entrants[space.supersets(number)[entrants]]]
    return {"path": path, **{p: [grammar[p] for grammar in winners] for p in ("qs", "edge")}}


def failures(version: str) -> dict[str, object]:
    """The number of targets for which each step is the first to go wrong."""
    failed = _paths(_manual(version)).failures
    at_f = [_space().grammar(target) for target, failure in failed.items() if failure.step == "F"]
    return {
        "first_wrong_step": sorted(Counter(failure.step for failure in failed.values()).items()),
        "conflation_where_f_fails": sorted({grammar["conflation"] for grammar in at_f}),
    }


def largest_competition(version: str) -> dict[str, int]:
    """The most grammars that enter Step J, for any target."""
    nodes = [node for node in _paths(_manual(version)).nodes if node.stage and node.stage.compete]
    return {"grammars": max(len(node.known.remaining) for node in nodes)}


def lenient_competition() -> dict[str, object]:
    """The iterating targets that reach Step J safely, and those for which its printed test goes wrong.

    That test drops a grammar only if it leaves unstressed a syllable that the target stresses.
    """
    space, paths = _space(), _paths(_manual("as-printed"))
    words = readings(space, lambda token: token[0])
    marks = np.stack([matching(space, f".{{{place}}} !(L | C | H) .*") for place in range(8)])
    stressed = np.packbits(marks, axis=0)[0]  # for each form, a bit for each stressed syllable

    @cache
    def stresses(grammar: int) -> NDArray[np.uint8]:
        forms = space.form_numbers(grammar)
        return np.asarray(stressed[forms[np.argsort(words[forms])]])

    iterating = ~space.select("icc=none")
    competitions = [node for node in paths.nodes if node.stage and node.stage.compete]
    rivals: dict[int, list[int]] = {}  # the wrong grammars that pass the test, for each target
    for node in competitions:
        for target in node.targets.tolist():
            if not iterating[target] or target in paths.failures:
                continue
            wrong = node.known.remaining[~space.goals(target)[node.known.remaining]].tolist()
            rivals[target] = [g for g in wrong if not (stresses(target) & ~stresses(g)).any()]
    misled = sorted((target, left[0]) for target, left in rivals.items() if left)
    example = [show(space.grammar(g)) for g in misled[0]] if misled else []
    return {"targets": len(rivals), "with_a_wrong_survivor": len(misled), "example": example}


def reliability(version: str) -> dict[str, bool]:
    """Whether a manual's own waits give 99.9% on every target."""
    targets = statistics(pose(_space(), _manual(version)))
    return {"reliable": all((target.success or 0) >= 0.999 for target in targets)}


@cache
def independence() -> dict[str, list[bool]]:
    """For each branch of the printed manual, whether its cue is sufficient with no parameter fixed.

    Out of context, finding no heavy closed syllable in Step C leaves it open whether any syllable is heavy.
    """
    manual = _manual("as-printed")
    steps = {step.name: step for step in manual.steps}
    seen, otherwise = steps["C"].branches
    steps["C"] = replace(steps["C"], branches=[seen, replace(otherwise, set={"qs": ["none", "long"]})])
    independent: dict[str, list[bool]] = {}
    for cue in CueInspector(_paths(replace(manual, steps=list(steps.values())))).cues():
        independent.setdefault(cue.step, []).append(cue.independent)
    return independent


def cue(pattern: str, means: str | list[str], among: str | list[str] | None = None) -> dict[str, object]:
    """Among some grammars, the languages in which a cue misleads, and those in which it is missing.

    It misleads where it is found though no goal has the values that it `means`. It is missing where it is not
    found though every goal has them.
    """
    space = _space()
    found = generating(space, matching(space, pattern))
    within, meant = space.select(among), space.select(means)
    some_goal_has = np.isin(space.language_of, space.language_of[within & meant])
    some_goal_lacks = np.isin(space.language_of, space.language_of[within & ~meant])
    misled = within & found & ~some_goal_has
    missed = within & ~found & ~some_goal_lacks
    examples = [show(space.grammar(g)) for g in np.flatnonzero(misled | missed)[:1]]
    return {"misleads": _languages(misled), "missing": _languages(missed), "example": examples}


def divider() -> dict[str, int]:
    """The languages with secondary stress, and those that leave one half of some … S H S S H S … bare."""
    space = _space()
    words = matching(space, ". . (H | H1 | H2) . . (H | H1 | H2) . .")
    bare = words & matching(space, "(L | C | H){4} .* | .* (L | C | H){4}")
    several = generating(space, matching(space, ".* (L2 | C2 | H2) .*"))
    undivided = several & generating(space, bare)
    return {"languages": _languages(several), "without_a_stress_on_each_side": _languages(undivided)}


def with_form(pattern: str, among: str | list[str]) -> dict[str, int]:
    """How many of some grammars have a form that matches the pattern."""
    space = _space()
    return {"grammars": int((generating(space, matching(space, pattern)) & space.select(among)).sum())}


def light_words(syllables: int) -> dict[str, list[str]]:
    """Without iteration, how each extrametrical edge mark and each head stress a word of light syllables."""
    space = _space()
    light = [space.forms[f] for f in np.flatnonzero(matching(space, f"(L | L1 | L2){{{syllables}}}"))]
    forms = {}
    for edge, head in product(["LRL", "RLR"], ["left", "right"]):
        chosen = space.select(f"icc=none,edge={edge},head={head}")
        forms[f"{edge}, {head}"] = [form for form in light if space.parsers(form)[chosen].any()]
    return forms
