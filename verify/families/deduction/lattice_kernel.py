"""The compiled loop that finds the states and moves of the plain OLFO. `lattice` explains the method."""

import numpy as np

from learnability.spaces.bits import Bits, Floats, Indices, Mask
from learnability.verify.engines.jit import compiled, inlined

U = np.uint64


@inlined
def _lowest_bit(word: np.uint64) -> int:
    """The position of the lowest bit of a word that is not 0, read from that bit's exponent as a float."""
    return int(np.float64(word & (~word + U(1))).view(np.int64) >> 52) - 1023


@inlined
def _slot(table: Indices, states: Bits, values: np.uint64) -> int:
    """Where an open-addressed hash table has this state's number, or else the −1 that it may replace."""
    slot = int(np.int64((values * U(0x9E3779B97F4A7C15)) >> U(40))) & (len(table) - 1)
    while table[slot] >= 0 and states[table[slot]] != values:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@compiled
def explore(
    offers: Bits, having: Bits, wrong: Bits, weights: Floats, capacity: int
) -> tuple[Bits, Mask, Indices, Indices, Floats]:
    """Each state's open values, whether it holds only goals, and its moves: (indptr, destination, weight).

    `offers[g, k]` has grammar g's values if it generates the kind of form k, and is 0 if not. `having[v]`
    and `wrong` are packed sets of grammars. The result is empty if there are more than `capacity` states,
    which must be a power of two.
    """
    kinds, words = len(weights), len(wrong)
    states, learned = np.zeros(capacity, np.uint64), np.zeros(capacity, np.bool_)
    indptr, table = np.zeros(capacity + 1, np.intp), np.full(2 * capacity, -1)
    destination, weight = np.empty(8 * capacity + kinds, np.intp), np.empty(8 * capacity + kinds)
    last_move = np.full(capacity, -1)  # the latest move into each state
    legal, remaining, kept = (
        np.zeros(words, np.uint64),
        np.zeros(words, np.uint64),
        np.zeros(kinds, offers.dtype),
    )
    for value in range(len(having)):
        states[0] |= U(1) << U(value)
        for word in range(words):
            legal[word] |= having[value, word]
    table[_slot(table, states, states[0])] = 0
    found, moves, state = 1, 0, 0
    while state < found:
        values = states[state]
        for word in range(words):
            remaining[word] = legal[word]
        for value in range(len(having)):
            if not values >> U(value) & U(1):
                for word in range(words):
                    remaining[word] &= ~having[value, word]
        some_wrong = U(0)
        for word in range(words):
            some_wrong |= remaining[word] & wrong[word]
        learned[state] = some_wrong == 0
        if some_wrong:
            kept[:] = 0
            for word in range(words):
                members = remaining[word]
                while members:
                    grammar = U(64 * word + _lowest_bit(members))
                    for kind in range(kinds):
                        kept[kind] |= offers[grammar, kind]
                    members &= members - U(1)
            if moves + kinds > len(weight):
                destination, weight = (
                    np.concatenate((destination, destination)),
                    np.concatenate((weight, weight)),
                )
            for kind in range(kinds):
                left = U(kept[kind])
                if left == 0 or left == values:
                    continue
                slot = _slot(table, states, left)
                if table[slot] < 0:
                    if found == capacity:
                        return states[:0], learned[:0], indptr[:0], destination[:0], weight[:0]
                    table[slot], states[found] = found, left
                    found += 1
                following = table[slot]
                if last_move[following] < indptr[state]:
                    last_move[following], destination[moves], weight[moves] = moves, following, 0.0
                    moves += 1
                weight[last_move[following]] += weights[kind]
        state += 1
        indptr[state] = moves
    return states[:found], learned[:found], indptr[: found + 1], destination[:moves], weight[:moves]
