"""The compiled breadth-first search for the states and moves of the plain OLFO. See `lattice`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.bits import Bits, Floats, Indices, Mask
from learnability.verify.engines.jit import compiled_in_place, inlined

U = np.uint64
SPARE_STATES = 2**10  # the room that is made at first, beyond what one state can lead to


class Inputs(NamedTuple):
    """The grammars, and the kinds of form that are heard. Each row of bits is a packed set."""

    codes: Bits  # the values of each grammar
    having: Bits  # the grammars that have each value
    generated: Bits  # the kinds that each grammar generates
    legal: Bits  # all the grammars
    wrong: Bits  # those that are no goals
    weights: Floats  # of each kind


class States(NamedTuple):
    """The states in the order in which they are found, with room for more."""

    values: Bits  # the open values of each
    learned: Mask  # whether it holds only goals
    indptr: Indices  # where its moves begin
    last_move: Indices  # the latest move into it
    table: NDArray[np.int32]  # an open-addressed hash table of their numbers, in which a free slot has −1


class Moves(NamedTuple):
    """The moves, sorted by their source."""

    destination: Indices
    weight: Floats


def explore(inputs: Inputs, most: int) -> tuple[States, Moves]:
    """The states that can be reached, and their moves. It stops once it has more than `most` states.

    The compiled loop makes no arrays, and comes back here whenever it needs larger ones.
    """
    kinds, everything = len(inputs.weights), np.bitwise_or.reduce(inputs.codes, keepdims=True)
    zero = np.zeros(1, np.intp)
    states = States(everything, np.zeros(1, np.bool_), zero, zero, np.empty(0, np.int32))
    moves = Moves(np.empty(0, np.intp), np.empty(0))
    remaining = np.empty_like(inputs.legal)
    kept = np.empty((inputs.codes.shape[1], 64 * inputs.generated.shape[1]), np.uint64)
    expanded, found, made = 0, 1, 0
    while expanded < found <= most:
        if found + kinds >= len(states.values):
            states = _with_room(states, found, 4 * found + 2 * kinds + SPARE_STATES)
        if made + kinds > len(moves.weight):
            room = max(4 * made + kinds, 8 * len(states.values))
            moves = Moves(_enlarged(moves.destination, made, room), _enlarged(moves.weight, made, room))
        expanded, found = _expand(inputs, states, moves, expanded, found, most, remaining, kept)
        made = int(states.indptr[expanded])
    values, learned, indptr = states.values[:found], states.learned[:found], states.indptr[: found + 1]
    states = states._replace(values=values, learned=learned, indptr=indptr)
    return states, Moves(moves.destination[:made], moves.weight[:made])


def _with_room(states: States, found: int, room: int) -> States:
    """The states found so far, in larger arrays and a new table."""
    values, learned, indptr, last_move = (_enlarged(array, found, room) for array in states[:-1])
    table = np.full(2 ** (2 * room).bit_length(), -1, np.int32)
    larger = States(values, learned, indptr, last_move, table)
    _index(larger, found)
    return larger


def _enlarged(array: NDArray[Any], used: int, room: int) -> NDArray[Any]:
    """An array with `room` rows, which begins with the `used` rows of this one."""
    larger = np.empty((room, *array.shape[1:]), array.dtype)
    larger[:used] = array[:used]
    return larger


@inlined
def _lowest_bit(word: np.uint64) -> int:
    """The position of the lowest bit of a word that is not 0, read from that bit's exponent as a float."""
    return int(np.float64(word & (~word + U(1))).view(np.int64) >> 52) - 1023


@inlined
def _slot(states: States, sets: Bits, column: int) -> np.uint64:
    """Where the table has the state whose open values are in this column, or else a free slot for it."""
    mixed, last = U(0), U(len(states.table) - 1)
    for word in range(len(sets)):
        mixed = (mixed ^ (mixed >> U(32)) ^ sets[word, column]) * U(0x9E3779B97F4A7C15)
    slot = (mixed >> U(40)) & last
    while states.table[slot] >= 0:
        difference = U(0)
        for word in range(len(sets)):
            difference |= states.values[U(states.table[slot]), word] ^ sets[word, column]
        if not difference:
            break
        slot = (slot + U(1)) & last
    return slot


@compiled_in_place
def _index(states: States, found: int) -> None:
    """Enter the states found so far in an empty table."""
    by_column = states.values.T
    for state in range(found):
        states.table[_slot(states, by_column, state)] = state


@inlined
def _find_remaining(inputs: Inputs, values: Bits, state: int, remaining: Bits) -> bool:
    """Fill `remaining` with the grammars of a state, and say whether some are wrong."""
    for column in range(len(remaining)):
        remaining[column] = inputs.legal[column]
    for word in range(values.shape[1]):
        dropped = values[0, word] & ~values[state, word]
        while dropped:
            value = U(64 * word + _lowest_bit(dropped))
            for column in range(len(remaining)):
                remaining[column] &= ~inputs.having[value, column]
            dropped &= dropped - U(1)
    wrong = U(0)
    for column in range(len(remaining)):
        wrong |= remaining[column] & inputs.wrong[column]
    return bool(wrong)


@inlined
def _find_kept(inputs: Inputs, remaining: Bits, kept: Bits) -> None:
    """Fill each kind's column of `kept` with the values of the remaining grammars that generate it."""
    width, kinds = kept.shape  # a whole number of blocks of 64 kinds, each of which becomes SIMD code
    for word in range(width):
        for kind in range(kinds):
            kept[word, kind] = 0
    for column in range(len(remaining)):
        members = remaining[column]
        while members:
            grammar = U(64 * column + _lowest_bit(members))
            members &= members - U(1)
            for word in range(width):
                code = inputs.codes[grammar, word]
                if code:
                    for block in range(inputs.generated.shape[1]):
                        generated = inputs.generated[grammar, block]
                        if generated:
                            for bit in range(64):
                                kept[word, U(64 * block + bit)] |= code * (generated >> U(bit) & U(1))


@compiled_in_place
def _expand(
    inputs: Inputs,
    states: States,
    moves: Moves,
    state: int,
    found: int,
    most: int,
    remaining: Bits,
    kept: Bits,
) -> tuple[int, int]:
    """Find the moves of each state from this one on, while there is room, and return `state` and `found`.

    `found` counts the states so far. `remaining` and `kept` are scratch space.
    """
    kinds, made = len(inputs.weights), states.indptr[state]
    while state < found <= most and found + kinds < len(states.values) and made + kinds <= len(moves.weight):
        first, undecided = made, _find_remaining(inputs, states.values, state, remaining)
        states.learned[state] = not undecided
        if undecided:
            _find_kept(inputs, remaining, kept)
        for kind in range(kinds if undecided else 0):
            left, dropped = U(0), U(0)
            for word in range(len(kept)):
                left |= kept[word, kind]
                dropped |= kept[word, kind] ^ states.values[state, word]
            if not (left and dropped):
                continue
            slot = _slot(states, kept, kind)
            if states.table[slot] < 0:
                for word in range(len(kept)):
                    states.values[found, word] = kept[word, kind]
                states.table[slot], states.last_move[found] = found, -1
                found += 1
            following = U(states.table[slot])
            if states.last_move[following] < first:
                states.last_move[following], moves.destination[made], moves.weight[made] = (
                    made,
                    following,
                    0.0,
                )
                made += 1
            moves.weight[U(states.last_move[following])] += inputs.weights[kind]
        state += 1
        states.indptr[state] = made
    return state, found
