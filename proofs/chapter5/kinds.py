"""The kinds of local maximum (section 5.1), and what epsilon does about them (section 5.3)."""

from typing import Any

import numpy as np

from learnability.learners.search import tla
from learnability.proofs.chapter5.bias import restless
from learnability.spaces import Space, load_space
from learnability.verify import markov


def kinds(languages: dict[str, str]) -> dict[str, Any]:
    """The local maxima for the target 000, by kind, and over all targets those that never come to rest.

    A key of `languages` spells a grammar's three values. Each letter of a language is a form.
    """
    values = {p: ["0", "1"] for p in "pqr"}
    space = Space.from_rule(values, lambda grammar: list(languages["".join(grammar.values())]))
    maxima = markov(space, "tla", target=space.grammar(0), maxima=True, jobs=1).targets[0].maxima or []
    named = {"".join(maximum.grammar.values()): maximum for maximum in maxima}
    return {
        "isolated": sorted(name for name, maximum in named.items() if not maximum.attracting),
        "attracting": sorted(name for name, maximum in named.items() if maximum.attracting),
        "moving": sorted(name for name, maximum in named.items() if not maximum.absorbing),
        "restless": restless(space),
    }


def unparsable_noise(epsilons: list[str]) -> dict[str, Any]:
    """Footnote 35: for each epsilon, the chance of leaving a grammar on an input that no grammar parses."""
    space = load_space("gibson-wexler")
    nobody = np.zeros(len(space), np.bool_)
    return {"leaves": [tla(epsilon=e).moves(space).options(0, nobody)[1].sum() for e in epsilons]}
