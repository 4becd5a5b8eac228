"""The TLA's local maxima in the stress spaces (section 4.3)."""

from functools import cache
from typing import Any

import numpy as np

from learnability.learners.search import tla
from learnability.spaces import bits, load_space
from learnability.spaces.bits import Mask
from learnability.spaces.space import Space
from learnability.verify.families.search.reachability import batches, maxima_and_unsafe

STRESSLESS = "qs=none,edge=none,icc=none"


@cache
def maxima_by_language(name: str) -> tuple[Mask, Mask]:
    """For each language: its local maxima, and the grammars from which one can be reached."""
    space = load_space(name)
    moves = tla().moves(space)
    parts = [maxima_and_unsafe(moves, batch) for batch in batches(moves, space.language_grammar)]
    maxima, unsafe = zip(*parts, strict=True)
    return np.concatenate(maxima), np.concatenate(unsafe)


def sizes(space: str) -> dict[str, int]:
    """How many grammars and languages there are."""
    listed = load_space(space)
    return {"grammars": len(listed), "languages": len(listed.language_grammar)}


def languages(syllables: list[int]) -> dict[str, Any]:
    """The languages of the two-level space by the length of words, and where one pair of them parts."""
    spaces = [load_space(f"stress-two-level:syllables={n}") for n in syllables]
    one, other = (set(spaces[0].language(spaces[0].index(name))) for name in ("0 3 2 0 3 0", "0 3 2 0 3 1"))
    shortest = min((len(form.split()) for form in one ^ other), default=0)
    light = [form for form in sorted(one ^ other) if "H" not in form and len(form.split()) == shortest]
    return {"languages": [len(space.language_grammar) for space in spaces], "first_difference": light}


def census(space: str) -> dict[str, Any]:
    """Counts of local maxima. Targets are counted by language, and maxima by grammar."""
    listed, (maxima, unsafe) = load_space(space), maxima_by_language(space)
    per_language, ever = maxima.sum(axis=1), np.asarray(maxima.any(axis=0))
    values = [f"{p}={v}" for p, vs in listed.parameters.items() for v in vs]
    return sizes(space) | {
        "languages_with_maxima": np.count_nonzero(per_language),
        "targets_with_maxima": np.count_nonzero(per_language[listed.language_of]),
        "fewest": per_language.min(),
        "most": per_language.max(),
        "mean": round(float(per_language.mean())),
        "median": np.median(per_language),
        "ever_maxima": ever.sum(),
        "never_maxima": (~ever).sum(),
        "safe_starts": (~unsafe.any(axis=0)).sum(),
        "values_in_no_maximum": [value for value in values if not ever[listed.having(value)].any()],
    }


def forward_grouping() -> dict[str, Any]:
    """The part that the forward-grouping options play in the one-level space's maxima."""
    space, maxima = load_space("stress-one-level"), maxima_by_language("stress-one-level")[0]
    forward = space.select(["icc=forward-from-left", "icc=forward-from-right"])
    return {
        "pairs": maxima.sum(),
        "pairs_that_group_forward": maxima[:, forward].sum(),
    }


def unavoidable_stress() -> dict[str, Any]:
    """Why the source of (4.3.4) is a local maximum: it and its neighbours always stress the last syllable."""
    space = load_space("stress-one-level")
    source, target = space.index("0 2 1 1"), space.index("0 6 4 0")
    around = [source, *space.neighbours.destination[space.neighbours.source == source]]
    return {
        "example": [
            form
            for g in (source, target)
            for form in space.language(g)
            if form.replace("1", "") == "H L L H H"
        ],
        "always_stress_the_end": all(form.endswith("1") for g in around for form in space.language(g)),
        "target_words_with_final_stress": [form for form in space.language(target) if form.endswith("1")],
        "is_a_maximum": maxima_by_language("stress-one-level")[0][space.language_of[target], source],
    }


def backward_maxima() -> dict[str, Any]:
    """The maxima without forward grouping, as `target <- source`, and the part of the stressless grammars."""
    space, (maxima, unsafe) = load_space("stress-backward"), maxima_by_language("stress-backward")
    name, stressless = {g: name for name, g in space.names.items()}, space.having(STRESSLESS)
    maxima, unsafe = maxima[space.language_of], unsafe[space.language_of]
    pairs = np.argwhere(maxima & ~stressless[:, None]).tolist()
    return {
        "pairs": sorted(f"{name[target]} <- {name[source]}" for target, source in pairs),
        "edge_marks_of_maxima": sorted({space.grammar(source)["edge"] for _, source in pairs}),
        "stressless_are_maxima": maxima[:, stressless].any(),
        "maxima_of_stressless_targets": maxima[stressless].sum(axis=1),
        "safe_starts": (~unsafe.any(axis=0)).sum(),
        "safe_starts_for_stressed_targets": (~unsafe[~stressless].any(axis=0)).sum(),
    }


def stressed() -> Space:
    """The backward space without its two stressless grammars."""
    space = load_space("stress-backward")
    kept = ~space.having(STRESSLESS)
    members = bits.pack(space.generators()[:, kept])[space.form_class]
    name = "stress-backward without its stressless grammars"
    return Space.from_members(
        space.parameters, space.settings[kept], space.forms, members, name=name, scope=space.scope
    )


def line_0_shows() -> dict[str, int]:
    """How many two-level grammars stress other syllables than their line 0 settings alone do."""
    one, two = load_space("stress-one-level"), load_space("stress-two-level")
    flat = np.array([one.form_index.get(form.replace("2", "1"), -1) for form in two.forms])
    lower = [one.index({p: two.grammar(g)[p] for p in one.parameters}) for g in range(len(two))]
    same = [set(flat[two.form_numbers(g)]) == set(one.form_numbers(low)) for g, low in enumerate(lower)]
    return {"grammars": len(same), "differ": same.count(False)}


def edge_neighbours() -> dict[str, list[int]]:
    """How many neighbours a one-level grammar has that differ in the edge mark."""
    space = load_space("stress-one-level")
    edge = list(space.parameters).index("edge")
    source, other = space.neighbours.source, space.neighbours.destination
    differ = space.settings[source, edge] != space.settings[other, edge]
    return {"neighbours": np.unique(np.bincount(source[differ])).tolist()}


def binary_maxima(levels: int) -> dict[str, Any]:
    """The binary formulation beside the multi-valued one. Their languages are matched by their forms."""
    name, plain = f"stress-binary:levels={levels}", ["stress-one-level", "stress-two-level"][levels - 1]
    failing = []
    for space in name, plain:
        listed, some = load_space(space), maxima_by_language(space)[0].any(axis=1)
        failing.append({frozenset(listed.language(g)) for g in listed.language_grammar[some]})
    return census(name) | {"languages_with_maxima_only_when_multi_valued": len(failing[1] - failing[0])}


def idle_edge_marks() -> dict[str, int]:
    """How many grammars change their language when LRR or RLL is switched off."""
    space, changed = load_space("stress-binary"), 0
    for edge in "edge", "edge1":
        for bracket, side in ("left", "right"), ("right", "left"):
            mark = f"{edge}_bracket={bracket},{edge}_side={side},{edge}_end={side}"
            on, off = (space.language_of[space.having(f"{mark},{edge}={switch}")] for switch in ("yes", "no"))
            changed += int((on != off).sum())
    return {"changed": changed}
