"""The compiled loop that simulates learners with weights on a listed space.

It advances some runs through the inputs from `begin` to `end`, and no further.
"""

from typing import NamedTuple

import numpy as np

from learnability.learners import variational
from learnability.spaces.bits import Bits, Floats, Indices
from learnability.verify.engines.jit import compiled, inlined
from learnability.verify.engines.simulation.draws import draw_class, generates, splitmix64, uniform
from learnability.verify.engines.simulation.guide_table import GuideTable
from learnability.verify.engines.simulation.results import FAILED
from learnability.verify.families.variational.criterion import Criterion, judge
from learnability.verify.families.variational.diagrams import TERMINALS, add_marginals, mass

U = np.uint64
MAX_REDRAWS = 50  # of an illegal grammar, before one is drawn from the list
UNDRAWABLE = 2.0**-54  # a weight so far under the spacing of uniform numbers needs no draw
LEAST_MASS = 1e-250  # under which a sum of products may have lost terms to underflow
move, reward_rivals = inlined(variational.move), compiled(variational.reward_rivals)


class Grammars(NamedTuple):
    """The legal grammars, with their values numbered as in `learners.weights`."""

    first: Indices  # the number of each parameter's first value
    values: Indices  # for each grammar, the numbers of its values
    trie: Indices  # leads from 0, by adding each value's position, to a grammar's number, or to −1


class Runs(NamedTuple):
    """The state of some runs."""

    keys: Bits
    weights: Floats
    needed: Indices  # the input since which each has met the criterion, or `FAILED`


@compiled
def advance_variational(
    going: Indices,
    begin: int,
    end: int,
    runs: Runs,
    inputs: GuideTable,
    grammars: Grammars,
    criterion: Criterion,
    stops: bool,
    rate: float,
    penalty: bool,
) -> None:
    """Take the runs in `going` through more inputs by Yang's rule. If `stops`, each ends on its success."""
    parsers, cumulative, guide = inputs
    first, values, trie = grammars
    count = len(first) - 1
    rewards = np.zeros(first[-1])  # 1 for the values that are tried
    for run in going:
        weights, run_key, due = runs.weights[run], runs.keys[run], begin
        for i in range(begin, end):
            key, g = splitmix64(run_key, i), -1
            c = draw_class(cumulative, guide, uniform(key, 0))
            for attempt in range(MAX_REDRAWS):  # draw values by their weights, until they are legal
                g = 0  # a node of the trie until the last parameter, and then a grammar's number
                for p in range(count):
                    own, following = U(first[p]), U(first[p + 1])
                    counter = 2 + attempt * count + p
                    if following - own == U(2):  # the usual case, which is quicker without loops
                        if weights[own + U(1)] < UNDRAWABLE:
                            position = 0
                        elif weights[own] < UNDRAWABLE:
                            position = 1
                        else:
                            position = int(uniform(key, counter) >= weights[own])
                        rewards[own], rewards[own + U(1)] = 1 - position, position
                    else:
                        position, u = 0, uniform(key, counter) - weights[own]
                        for k in range(own + U(1), following):
                            position += u >= 0
                            u -= weights[k]
                        for k in range(own, following):
                            rewards[k] = U(k) == own + U(position)
                    g = trie[U(g + position)]
                    if g < 0:
                        break
                if g >= 0:
                    break
            if g < 0:
                g = _draw_from_list(weights, values, uniform(key, 1))
                rewards.fill(0.0)
                for v in values[g]:
                    rewards[v] = 1.0
            parsed = generates(parsers, c, g) == 1
            if parsed or penalty:
                if not parsed:
                    reward_rivals(rewards, first)
                move(weights, rewards, rate)
                if i >= due:
                    due = _judged(criterion, weights, runs.needed, run, i)
                    if stops and runs.needed[run] != FAILED:
                        break


@compiled
def advance_expectation(
    going: Indices,
    begin: int,
    end: int,
    runs: Runs,
    inputs: GuideTable,
    grammars: Grammars,
    criterion: Criterion,
    stops: bool,
    rate: float,
    nodes: Indices,
    starts: Indices,
) -> None:
    """Do as `advance_variational` does, by Jarosz's rule.

    The grammars that generate class c of the inputs have the diagram `nodes[starts[c]:starts[c + 1]]`.
    """
    parsers, cumulative, guide = inputs
    masses, flows = np.empty(len(nodes) + TERMINALS), np.empty(len(nodes) + TERMINALS)
    rewards = np.empty(grammars.first[-1])
    for run in going:
        weights, run_key, due = runs.weights[run], runs.keys[run], begin
        for i in range(begin, end):
            c = draw_class(cumulative, guide, uniform(splitmix64(run_key, i), 0))
            diagram = nodes[starts[c] : starts[c + 1]]
            if not len(diagram):
                continue
            rewards.fill(0.0)
            total = mass(diagram, weights, masses)
            if total > LEAST_MASS:
                add_marginals(diagram, weights, masses, 1 / total, flows, rewards)
            elif not _add_from_list(weights, grammars.values, parsers, c, rewards):
                continue
            move(weights, rewards, rate)
            if i >= due:
                due = _judged(criterion, weights, runs.needed, run, i)
                if stops and runs.needed[run] != FAILED:
                    break


@compiled
def _judged(criterion: Criterion, weights: Floats, needed: Indices, run: int, i: int) -> int:
    """Update a run's `needed` after input i, and return the input after which to do so again."""
    met, safe = judge(criterion, weights)
    if not met:
        needed[run] = FAILED
    elif needed[run] == FAILED:
        needed[run] = i + 1
    return i + 1 + safe


@compiled
def _log_products(weights: Floats, values: Indices) -> Floats:
    """The logarithm of each grammar's mass."""
    logs, products = np.log(weights), np.zeros(len(values))
    for g in range(len(values)):
        for v in values[g]:
            products[g] += logs[v]
    return products


@compiled
def _draw_from_list(weights: Floats, values: Indices, u: float) -> int:
    """Draw a grammar by the weights from the list of legal ones, for when redrawing seldom finds one."""
    logs = _log_products(weights, values)
    cumulative = np.exp(logs - logs.max()).cumsum()
    g = 0
    while g < len(values) - 1 and cumulative[g] <= u * cumulative[-1]:
        g += 1
    return g


@compiled
def _add_from_list(weights: Floats, values: Indices, parsers: Bits, c: int, rewards: Floats) -> bool:
    """Add Jarosz's rewards for class c in logarithms, and say whether any of its parsers can be drawn."""
    logs = _log_products(weights, values)
    for g in range(len(values)):
        if not generates(parsers, c, g):
            logs[g] = -np.inf
    if logs.max() == -np.inf:
        return False
    chances = np.exp(logs - logs.max())
    total = chances.sum()
    for g in range(len(values)):
        for v in values[g]:
            rewards[v] += chances[g] / total
    return True
