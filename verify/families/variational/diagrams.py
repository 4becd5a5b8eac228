"""Sets of grammars as zero-suppressed decision diagrams (ZDDs, Minato 1993), for sums over their weights.

A grammar is the set of its values' numbers, and its *mass* is the product of their weights. A node (value,
high, low) stands for the grammars of `high` with that value added, and those of `low`. Node 0 has no grammar,
and node 1 has the grammar with no values. A diagram is an array whose row k is node k + 2: children come
before their parents, and the root is last. So the mass of a set takes one pass over its nodes.
"""

import numpy as np

from learnability.spaces.bits import Floats, Indices
from learnability.verify.engines.jit import compiled, inlined

U = np.uint64
EMPTY, UNIT, TERMINALS = 0, 1, 2


@compiled
def diagram_of(grammars: Indices) -> Indices:
    """The diagram of these rows of value numbers, which must be distinct and sorted."""
    count, depth = grammars.shape
    numbers = {(-1, 0, 0): EMPTY, (-1, 1, 1): UNIT}
    earlier = np.zeros(depth, np.intp)  # for each parameter, the node of the earlier values on this branch
    for g in range(count):
        shared = 0  # how many first values the next grammar shares
        while g + 1 < count and grammars[g, shared] == grammars[g + 1, shared]:
            shared += 1
        node = UNIT
        for p in range(depth - 1, shared - 1, -1):
            key = (grammars[g, p], node, earlier[p])
            if key not in numbers:
                numbers[key] = len(numbers)
            node = numbers[key]
            earlier[p] = node if p == shared else EMPTY
    nodes = np.empty((len(numbers), 3), np.intp)
    for (value, high, low), number in numbers.items():
        nodes[number, 0], nodes[number, 1], nodes[number, 2] = value, high, low
    return nodes[TERMINALS:]


@inlined
def mass(diagram: Indices, weights: Floats, masses: Floats) -> float:
    """The total mass of a diagram's grammars. That of each node is left in `masses`."""
    masses[EMPTY], masses[UNIT], total = 0.0, 1.0, 0.0
    for k in range(len(diagram)):
        total = weights[U(diagram[k, 0])] * masses[U(diagram[k, 1])] + masses[U(diagram[k, 2])]
        masses[U(k + TERMINALS)] = total
    return total


@inlined
def add_marginals(
    diagram: Indices, weights: Floats, masses: Floats, scale: float, flows: Floats, sums: Floats
) -> None:
    """Add to `sums`, for each value, `scale` times the mass of the diagram's grammars that have it.

    This is the backward pass that follows `mass`. `flows` is room for a number for each node.
    """
    root = len(diagram) + TERMINALS - 1
    for node in range(root):
        flows[node] = 0.0
    flows[root] = scale
    for k in range(len(diagram) - 1, -1, -1):
        value, high, low = U(diagram[U(k), 0]), U(diagram[U(k), 1]), U(diagram[U(k), 2])
        flow = flows[U(k + TERMINALS)]
        flows[low] += flow
        flows[high] += flow * weights[value]
        sums[value] += flow * weights[value] * masses[high]


@compiled
def masses_by_row(diagram: Indices, weights: Floats) -> Floats:
    """The mass of a diagram's grammars under each row of weights."""
    masses, totals = np.empty(len(diagram) + TERMINALS), np.empty(len(weights))
    for row in range(len(weights)):
        totals[row] = mass(diagram, weights[row], masses)
    return totals


@compiled
def likeliest_by_row(diagram: Indices, weights: Floats) -> Floats:
    """For each row of weights, the diagram's grammar of most mass: 1 for its values, and 0 for the others."""
    best, chosen = np.empty(len(diagram) + TERMINALS), np.zeros(weights.shape)
    best[EMPTY], best[UNIT] = -np.inf, 0.0  # logarithms, which cannot underflow
    for row in range(len(weights)):
        logs = np.log(weights[row])
        for k in range(len(diagram)):
            best[k + TERMINALS] = max(logs[diagram[k, 0]] + best[diagram[k, 1]], best[diagram[k, 2]])
        node = len(best) - 1
        while node != UNIT:
            k = node - TERMINALS
            if diagram[k, 2] == EMPTY or best[node] > best[diagram[k, 2]]:
                chosen[row, diagram[k, 0]], node = 1.0, diagram[k, 1]
            else:
                node = diagram[k, 2]
    return chosen
