"""The stress spaces without a bound on the length of words, beside the thesis's six syllables."""

from typing import Any

import numpy as np

from learnability.proofs.chapter4.maxima import STRESSLESS, census, maxima_by_language
from learnability.spaces import load_space
from learnability.spaces.regular.space import RegularSpace, from_automata
from learnability.spaces.relations import proper_supersets
from learnability.spaces.space import Space


def _any_length(name: str) -> str:
    return f"{name},syllables=any" if ":" in name else f"{name}:syllables=any"


def _unbounded(name: str) -> RegularSpace:
    space = load_space(_any_length(name))
    assert isinstance(space, RegularSpace)
    return space


def languages(spaces: list[str]) -> dict[str, list[int]]:
    """How many languages each space has."""
    return {"languages": [len(_unbounded(name).language_grammar) for name in spaces]}


def subsets(spaces: list[str]) -> dict[str, list[int]]:
    """In each space, the pairs of languages of which one is a proper subset of the other."""
    return {"pairs": [sum(len(above) for _, above in proper_supersets(_unbounded(name))) for name in spaces]}


def classes(spaces: list[str]) -> dict[str, list[int]]:
    """How many classes of words each space has, and how many syllables it takes to show them all."""
    found = [_unbounded(name) for name in spaces]
    return {
        "classes": [len(space.classes) for space in found],
        "syllables": [space.settled_length for space in found],
    }


def changes(space: str) -> dict[str, Any]:
    """The census of the TLA's local maxima without the bound, and how it differs from that with the bound.

    `gained` and `lost` count the pairs of a target grammar and one of its local maxima.
    """
    bounded, unbounded = (
        maxima_by_language(name)[0][load_space(name).language_of] for name in (space, _any_length(space))
    )
    return census(_any_length(space)) | {
        "gained": np.count_nonzero(unbounded & ~bounded),
        "lost": np.count_nonzero(bounded & ~unbounded),
        "targets_with_other_maxima": np.count_nonzero((bounded != unbounded).any(axis=1)),
        "targets_with_another_verdict": np.count_nonzero(bounded.any(axis=1) != unbounded.any(axis=1)),
    }


def stressed() -> Space:
    """The backward space without its two stressless grammars."""
    space = _unbounded("stress-backward")
    kept = ~space.having(STRESSLESS)
    return from_automata(
        space.parameters,
        space.settings[kept],
        space.tokens,
        space.automata.starting_at(space.automata.starts[kept]),
        name="stress-backward without its stressless grammars",
        unbounded=space.scope[-1],
    )
