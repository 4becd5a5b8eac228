"""Figures about the built-in CoLAG domain."""

import numpy as np

from learnability.spaces import Space, load_space
from learnability.spaces.bits import Mask
from learnability.spaces.builtin.colag import LANGUAGES
from learnability.verify import prove


def ids(space: Space, grammars: Mask) -> list[int]:
    """The CoLAG lab's numbers for some grammars, which are their values read as binary digits."""
    return [int("".join(space.grammar(g).values()), 2) for g in np.flatnonzero(grammars)]


def sizes() -> dict[str, int]:
    """How large the domain is, and its four named languages."""
    space = load_space("colag")
    pairs = sum(len(space.form_numbers(g)) for g in range(len(space)))
    return {
        "grammars": len(space),
        "forms": len(space.forms),
        "forms_per_grammar": round(pairs / len(space)),
        "grammars_per_form": round(pairs / len(space.forms)),
        **{name: len(space.language(space.index(name))) for name in LANGUAGES},
    }


def above(target: str) -> dict[str, list[int]]:
    """The other grammars that generate all of a target's forms, and those that generate no more."""
    space = load_space("colag")
    g, others = space.index(target), ~space.having(target)
    return {
        "supersets": ids(space, space.supersets(g) & others),
        "equivalents": ids(space, space.goals(g) & others),
    }


def local_maxima(accept_supersets: bool) -> dict[str, int | None]:
    """How many grammars trap the TLA, for each named language."""
    proofs = {
        name: prove("colag", "tla", target=name, accept_supersets=accept_supersets) for name in LANGUAGES
    }
    return {name: proof.targets[0].local_maxima for name, proof in proofs.items()}
