"""A symbolic space's rule as a Boolean circuit, which the compiled loops of a simulation evaluate.

A circuit is evaluated on words whose bits are SIMD lanes. Lane 0 is the grammar in hand, and each other
lane is one of its neighbours, so one pass says which of them all parse a form.
"""

from typing import NamedTuple

import numpy as np

from learnability.spaces.bits import Bits, Indices
from learnability.spaces.symbolic.space import SymbolicSpace
from learnability.spaces.symbolic.terms import Term
from learnability.verify.engines.jit import inlined

U = np.uint64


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
def new_literals(c: Circuit, words: int) -> Bits:
    """Room for the value of each literal, in so many words of lanes."""
    return np.zeros((words, 2 * (len(c.settings) + len(c.features) + len(c.first))), np.uint64)


@inlined
def load_grammar(c: Circuit, literals: Bits, grammar: Indices, sizes: Indices, lanes: Indices) -> None:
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
def evaluate(c: Circuit, literals: Bits, word: int, forms: Indices, row: int) -> np.uint64:
    """The circuit's output on one form, in each lane of one word."""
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
def lane_bit(words: Bits, lane: int) -> int:
    """The bit in one lane."""
    return int(np.int64(words[lane >> 6] >> U(lane & 63) & U(1)))
