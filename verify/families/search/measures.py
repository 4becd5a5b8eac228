"""Figures about the grammars that a search learner holds: its local maxima, and its bias."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learnability.learners.moves import Moves
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.statistics import Bias, Maximum
from learnability.verify.families.search.counterexamples import reached
from learnability.verify.families.search.transitions import inputs_of


def maxima(moves: Moves, chain: Chain, target: int) -> list[Maximum]:
    """Each local maximum, with whether it draws learners in and how often it errs (sections 5.1 and 5.3)."""
    space, trapped = moves.space, chain.stopped & ~chain.goal
    attracting = reached(moves, chain.moving, ~trapped)
    absorbing = np.bincount(chain.source[chain.moving], minlength=len(chain)) == 0
    inputs = inputs_of(space, target, exact=chain.probability.dtype == object)
    errors = inputs.mass(~inputs.generates(space)[trapped]).tolist()
    return [
        Maximum(space.grammar(g), bool(attracting[g]), bool(absorbing[g]), min(error, type(error)(1)))
        for g, error in zip(np.flatnonzero(trapped), errors, strict=True)
    ]


def bias(moves: Moves, chain: Chain, target: int) -> list[Bias]:
    """By distance from the named target, the mean chance of each direction of move (Table 5.4.2)."""
    distance = (moves.space.settings != moves.space.settings[target]).sum(axis=1)
    sizes, before = np.bincount(distance), distance[chain.source]
    totals: NDArray[Any] = np.full((len(sizes), 3), Fraction(0) if chain.probability.dtype == object else 0.0)
    np.add.at(totals, (before, distance[chain.destination] - before + 1), chain.probability)
    return [
        Bias(
            d,
            size,
            1 - (forward + sideways + backward) / size,
            sideways / size,
            forward / size,
            backward / size,
        )
        for d, (size, (forward, sideways, backward)) in enumerate(
            zip(sizes.tolist(), totals.tolist(), strict=True)
        )
        if d and size
    ]
