"""The compiled loops of a simulation. Each takes one learner through some forms.

A circuit is evaluated on words whose bits are *lanes*. Lane 0 is the grammar in hand, and each other lane
is one of its neighbours, so one pass says which of them all parse a form.
"""

from typing import NamedTuple

import numpy as np

from learnability.learners.variational import reinforce
from learnability.spaces.bits import Bits, Floats, Indices
from learnability.spaces.symbolic.space import SymbolicSpace
from learnability.spaces.symbolic.terms import Term
from learnability.verify.engines.jit import compiled, inlined

U = np.uint64
MOST_REDRAWS = 10**6
_reinforce = inlined(reinforce)


class Circuit(NamedTuple):
    """Nodes are atoms of the grammar, atoms of the form, then conjunctions. Literal 2n + 1 negates node n."""

    settings: Indices  # (parameter, value) of each
    features: Indices  # (feature, value) of each
    first: Indices  # conjunction c has the literals inputs[first[c]:first[c + 1]]
    inputs: Indices
    output: int


def circuit(space: SymbolicSpace, term: Term) -> Circuit:
    """A term over the space's own grammar and form, as arrays."""
    unknowns, gates = (space.any_grammar.variables, space.any_form.variables), list[list[int]]()
    used = {step.atom for step in term.steps}
    atoms = [
        [(i, k) for i, v in enumerate(each) for k in range(v.size) if (v, k) in used] for each in unknowns
    ]
    nodes = [(each[i], k) for each, own in zip(unknowns, atoms, strict=True) for i, k in own]
    literals = {atom: 2 * node for node, atom in enumerate(nodes)}

    def both(parts: list[int]) -> int:
        gates.append(parts)
        return 2 * (len(nodes) + len(gates) - 1)

    output = term.fold(literals.__getitem__, both, lambda literal: literal ^ 1)
    settings, features = (np.array(own, np.intp).reshape(-1, 2) for own in atoms)
    inputs = np.array([literal for gate in gates for literal in gate], np.intp)
    return Circuit(settings, features, np.cumsum([0, *map(len, gates)]), inputs, output)


@inlined
def _literals(c: Circuit, words: int) -> Bits:
    return np.zeros((words, 2 * (len(c.settings) + len(c.features) + len(c.first))), np.uint64)


@inlined
def _hold(c: Circuit, literals: Bits, grammar: Indices, sizes: Indices, lanes: Indices) -> None:
    """Put a grammar in every lane, except that lane `lanes[p] + d` has p's value moved on by d."""
    for node in range(len(c.settings)):
        p, value = c.settings[node, 0], c.settings[node, 1]
        shift = (value - grammar[p]) % sizes[p]
        literals[:, 2 * node] = U(0) if shift else ~U(0)
        if len(lanes):
            for lane in range(lanes[p] + max(shift, 1), lanes[p] + (shift + 1 if shift else sizes[p])):
                literals[lane >> 6, 2 * node] ^= U(1) << U(lane & 63)
        for word in range(len(literals)):
            literals[word, 2 * node + 1] = ~literals[word, 2 * node]


@inlined
def _evaluated(c: Circuit, literals: Bits, word: int, forms: Indices, row: int) -> np.uint64:
    at = 2 * len(c.settings)
    for atom in range(len(c.features)):
        value = U(forms[row, U(c.features[atom, 0])] != c.features[atom, 1]) - U(1)
        literals[word, U(at)], literals[word, U(at + 1)] = value, ~value
        at += 2
    for gate in range(len(c.first) - 1):
        value = ~U(0)
        for k in range(U(c.first[gate]), U(c.first[gate + 1])):
            value &= literals[word, U(c.inputs[k])]
        literals[word, U(at)], literals[word, U(at + 1)] = value, ~value
        at += 2
    return U(literals[word, c.output])


@inlined
def _bit(words: Bits, lane: int) -> int:
    return int(np.int64(words[lane >> 6] >> U(lane & 63) & U(1)))


@compiled
def search(
    rule: Circuit,
    legal: Circuit,
    sizes: Indices,
    chances: Floats,
    kinds: Indices,
    grammar: Indices,
    target: Indices,
    forms: Indices,
    rng: np.random.Generator,
) -> tuple[int, int, int]:
    """Change `grammar`, and stop on the target. Returns (forms used, the last that moved it or 0, errors).

    A move in parameter p has the chance `chances[kinds[p, neighbours], it parses, how many parse]`.
    """
    lanes, owner = np.cumsum(sizes - 1) - (sizes - 1), np.repeat(np.arange(len(sizes)), sizes - 1)
    words = len(owner) // 64 + 1
    ours, theirs = _literals(rule, words), _literals(legal, words)
    allowed, parses = np.zeros(words, np.uint64), np.zeros(words, np.uint64)
    moved = errors = degree = 0
    for row in range(len(forms)):
        if moved == row:
            if np.array_equal(grammar, target):
                return row, moved, errors
            _hold(rule, ours, grammar, sizes, lanes)
            _hold(legal, theirs, grammar, sizes, lanes)
            for word in range(words):
                allowed[word] = _evaluated(legal, theirs, word, forms, row)
            degree = 0
            for lane in range(1, len(owner) + 1):
                degree += _bit(allowed, lane)
        for word in range(words):
            parses[word] = _evaluated(rule, ours, word, forms, row) & allowed[word]
        if _bit(parses, 0):
            continue
        errors, parsing, left = errors + 1, 0, rng.random()
        for lane in range(1, len(owner) + 1):
            parsing += _bit(parses, lane)
        for lane in range(1, len(owner) + 1):
            p = owner[lane - 1]
            left -= _bit(allowed, lane) * chances[kinds[p, degree], _bit(parses, lane), parsing]
            if left < 0:
                grammar[p], moved = (grammar[p] + lane - lanes[p]) % sizes[p], row + 1
                break
    return len(forms), moved, errors


@compiled
def vary(
    rule: Circuit,
    legal: Circuit,
    sizes: Indices,
    options: tuple[float, bool, float],
    weights: Floats,
    settled: Indices,
    forms: Indices,
    rng: np.random.Generator,
) -> tuple[int, bool]:
    """Change `weights`, and stop when they settle on another grammar than `settled`, which then holds it.

    Returns (forms used, whether they did). The forms used are −1 if no legal grammar could be drawn.
    """
    (rate, penalty, tolerance), tried = options, np.zeros_like(sizes)
    ours, theirs, no_lanes = _literals(rule, 1), _literals(legal, 1), sizes[:0]
    for row in range(len(forms)):
        for _ in range(MOST_REDRAWS):
            for p in range(len(sizes)):
                tried[p], left = 0, rng.random() - weights[p, 0]
                while left >= 0 and tried[p] < sizes[p] - 1:
                    tried[p] += 1
                    left -= weights[p, tried[p]]
            _hold(legal, theirs, tried, sizes, no_lanes)
            if _evaluated(legal, theirs, 0, forms, row):
                break
        else:
            return -1, False
        _hold(rule, ours, tried, sizes, no_lanes)
        parsed = _evaluated(rule, ours, 0, forms, row) != 0
        if parsed or penalty:
            _reinforce(weights, sizes, tried, parsed, rate)
        for p in range(len(sizes)):
            tried[p] = weights[p].argmax()
            if weights[p, tried[p]] < 1 - tolerance:
                break
        else:
            if not np.array_equal(tried, settled):
                settled[:] = tried
                return row + 1, True
    return len(forms), False
