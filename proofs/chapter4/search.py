"""Section 4.1's case for greed and for changing one value at a time, and section 4.2's paths."""

from fractions import Fraction
from typing import Any

import numpy as np

from learnability.learners.search import random_walk, tla
from learnability.proofs.chapter2.search import disjoint
from learnability.spaces import load_space
from learnability.verify import markov
from learnability.verify.engines.markov.absorption import solve
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.families.search.transitions import chain_for


def free_choice(parameters: int) -> dict[str, Any]:
    """The expected selections from a wrong grammar, if each is uniform over all the grammars."""
    size = 2**parameters
    source, destination = np.divmod(np.arange(size, size * size), size)
    goal = np.arange(size) == 0
    chain = Chain(source, destination, np.full(len(source), Fraction(1, size)), ~goal, goal)
    return {"selections": float(solve(chain, exact=True).inputs or 0)}


def ungreedy(parameters: int) -> dict[str, Any]:
    """The share of an ungreedy learner's moves that go toward the target, with 1, 2, ... values wrong."""
    space = disjoint(parameters)
    chain = chain_for(random_walk().moves(space), 0, space.select(None))
    wrong = space.settings.sum(axis=1)  # the target has the first value of each parameter
    before, after = wrong[chain.source], wrong[chain.destination]
    toward = np.bincount(before, np.where(after < before, chain.probability, 0))
    moving = np.bincount(before, chain.probability)
    return {"toward": toward[1:] / moving[1:]}


def four_variants(target: str) -> dict[str, Any]:
    """The mean inputs of the TLA with and without greed, and with and without the Single Value Constraint."""
    found = markov("gibson-wexler", ["tla", "random-walk"], propose=["neighbour", "any"], target=target)
    return {each.learner: each.summary.inputs for each in found.comparison}


def paths_without_v2() -> dict[str, Any]:
    """The pairs of a source and another target, and those that no path joins, in all and within −V2."""
    space = load_space("gibson-wexler")
    found = {}
    for name, within in [("all", space.select(None)), ("without_v2", space.having("v2=no"))]:
        moves, targets = tla().moves(space, within), np.flatnonzero(within)
        unjoined = sum(int(moves.maxima(target)[within].sum()) for target in targets)
        found[name] = {"pairs": len(targets) * (len(targets) - 1), "unjoined": unjoined}
    return found
