"""Biases toward the target, and how often a local maximum errs (section 5.4)."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from statistics import fmean
from typing import Any

import numpy as np

from learnability.learners.search import SearchLearner, super_greedy, tla
from learnability.spaces import bits
from learnability.spaces.catalog import SpaceLike, load_space
from learnability.verify import markov
from learnability.verify.engines.markov.absorption import solve
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.families.search.measures import biases
from learnability.verify.families.search.reachability import batches, possible, reaching

DIRECTIONS = ("stay", "sideways", "forward", "backward")


def steps(ratio: int, parameters: int) -> float:
    """The expected moves from half the parameters wrong, if a forward move is `ratio` times as often kept."""
    wrong = np.arange(1, parameters + 1)
    forward = np.array([Fraction(ratio * k, ratio * k + parameters - k) for k in wrong.tolist()])
    source, destination = np.r_[wrong, wrong[:-1]], np.r_[wrong - 1, wrong[1:]]
    probability, states = np.r_[forward, 1 - forward[:-1]], np.arange(parameters + 1)
    chain = Chain(source, destination, probability, start=states == parameters // 2, goal=states == 0)
    return float(solve(chain, exact=True).inputs or 0)


def uniform_bias() -> Iterator[dict[str, Any]]:
    """Table 5.4.1: the expected moves by bias and size. As in print, those below 1,000 are rounded."""
    for ratio in range(1, 11):
        found = {str(n): steps(ratio, n) for n in (10, 20, 30, 40)}
        yield {"ratio": ratio} | {n: moves if moves >= 1000 else round(moves) for n, moves in found.items()}


@cache
def directions(learner: Callable[[], SearchLearner] = tla, name: str = "stress-one-level") -> dict[str, Any]:
    """The mean chance of each direction of move, by distance from the target: by default, Table 5.4.2."""
    space = load_space(name)
    moves = learner().moves(space)
    tables = [table for group in space.by_language(range(len(space))) for table in biases(moves, group)]
    rows = [row for table in tables for row in table]
    table = {
        way: [
            fmean(getattr(r, way) for r in rows if r.distance == d)
            for d in range(1, len(space.parameters) + 1)
        ]
        for way in DIRECTIONS
    }
    return {
        **table,
        "always forward": bool(np.greater(table["forward"], table["backward"]).all()),
        "chance of revising at distance 1": 1 - table["stay"][0],
        "targets with a backward bias": sum(any(r.backward > r.forward + 1e-12 for r in t) for t in tables),
    }


def rescaling() -> dict[str, Any]:
    """Forward moves for each backward one, next to the target, with and without checking every neighbour."""
    one, every = (
        table["forward"][0] / table["backward"][0] for table in (directions(), directions(super_greedy))
    )
    return {"tla": one, "super-greedy": every, "super-greedy bias over the TLA's": every / one}


@cache
def overlap() -> dict[str, Any]:
    """(5.4.3): the share of the target's forms that a local maximum parses."""
    targets = markov("stress-one-level", "tla", maxima=True).targets
    shares = [1 - float(maximum.error_rate) for target in targets for maximum in target.maxima or []]
    return {"greatest": max(shares), "mean": fmean(shares)}


def restless(space: SpaceLike) -> int:
    """Footnote 25: the local maxima from which the TLA can never come to rest, over all the languages."""
    listed, found = load_space(space), 0
    moves = tla().moves(listed)
    for targets in batches(moves, listed.language_grammar):
        triggered = possible(moves, targets)
        moving = bits.empty(len(listed), len(targets))
        np.bitwise_or.at(moving, moves.source, triggered)
        found += int(bits.unpack(~reaching(moves, triggered, ~moving), len(targets)).sum())
    return found


def cycles(spaces: list[str]) -> dict[str, Any]:
    """For each of these spaces, the number of local maxima from which the TLA can never come to rest."""
    return {space: restless(space) for space in spaces}


def clark(n: int) -> dict[str, Any]:
    """On Clark's space, whether the TLA learns every target and can ever move away from it."""
    targets = markov(f"clark:n={n}", "tla", bias=True, exact=True).targets
    rows = [row for target in targets for row in target.bias or []]
    return {
        "least success": min(target.success or 0 for target in targets),
        "greatest backward chance": max(row.backward + row.sideways for row in rows),
    }
