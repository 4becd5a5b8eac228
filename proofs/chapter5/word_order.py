"""The TLA's local maxima on Gibson and Wexler's space (sections 4.2 and 5.3)."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from learnability.learners.search import tla
from learnability.spaces.catalog import load_space
from learnability.spaces.grammars import Grammar
from learnability.verify import markov
from learnability.verify.families.search.transitions import chain_for


def named(grammar: Grammar) -> str:
    """A grammar as its values of spec, comp and v2."""
    return " ".join(grammar.values())


def error_rates() -> Iterator[dict[str, Any]]:
    """Table 5.3.1: the share of the target's forms that each local maximum cannot parse."""
    for found in markov("gibson-wexler", "tla", maxima=True, exact=True).targets:
        for maximum in found.maxima or []:
            yield {
                "maximum": named(maximum.grammar),
                "target": named(found.target),
                "error": maximum.error_rate,
            }


def attraction() -> Iterator[dict[str, Any]]:
    """Table 5.3.2: the chance that one input draws a neighbour of a maximum into it."""
    space, learner = load_space("gibson-wexler"), tla()
    for target in range(len(space)):
        chain = chain_for(learner.moves(space), target, learner.starts(space), exact=True)
        for m in np.flatnonzero((chain.stopped & ~chain.goal)[chain.destination]):
            names = (named(space.grammar(g)) for g in (chain.destination[m], target, chain.source[m]))
            yield dict(
                zip(("maximum", "target", "neighbour"), names, strict=True), chance=chain.probability[m]
            )


def escape() -> dict[str, Any]:
    """The epsilon at which every maximum ejects learners as fast as the strongest trigger draws them in."""
    error, pull = min(row["error"] for row in error_rates()), max(row["chance"] for row in attraction())
    return {"least error rate": error, "strongest pull": pull, "epsilon": pull / error}


def risks() -> dict[str, Any]:
    """The TLA's success from each start to each target, and how many of these pairs can fail."""
    targets = markov("gibson-wexler", "tla", per_start=True, exact=True).targets
    success = {f"{named(s.start)} to {named(t.target)}": s.success for t in targets for s in t.starts or []}
    return {"pairs that can fail": sum(chance < Fraction(1) for chance in success.values()), **success}


def against_random_walk() -> dict[str, Any]:
    """For how many targets the random walk is surer than the TLA, or as sure and faster."""
    greedy, blind = markov("gibson-wexler", ["tla", "random-walk"], exact=True).comparison
    wins = 0
    for by_tla, by_walk in zip(greedy.targets, blind.targets, strict=True):
        if by_walk.success == by_tla.success:
            wins += (by_walk.inputs or 0) < (by_tla.inputs or 0)
        else:
            wins += (by_walk.success or 0) > (by_tla.success or 0)
    return {"targets that the random walk wins": wins}
