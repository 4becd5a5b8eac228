"""The rates of `chains.rates`, from packed bits in compiled loops, for solving many targets together."""

from dataclasses import dataclass

import numpy as np

from learnability.learners.moves import Moves
from learnability.spaces.bits import Bits, Floats, Indices, Mask
from learnability.verify.engines.jit import compiled
from learnability.verify.engines.markov.batched.kernels import Indices32
from learnability.verify.engines.markov.batched.simd import (
    LANES,
    difference_size,
    empty_vectors,
    load,
    popcount,
    positive,
    store,
    zero,
)
from learnability.verify.engines.markov.batched.solve import (
    Layout,
    Means,
    goal_reachability,
    solve_batch,
    unpack_lanes,
)
from learnability.verify.families.search.overlaps import Overlaps, overlaps
from learnability.verify.families.search.transitions import Inputs, inputs_of

ONE = np.uint64(1)


@dataclass(frozen=True)
class Prepared:
    """What the chains of all targets share."""

    moves: Moves
    layout: Layout
    shared: Overlaps | None

    @staticmethod
    def of(moves: Moves) -> "Prepared":
        """For these moves, of which there must be some."""
        layout = Layout.of(moves.source, moves.other, len(moves.space))
        return Prepared(moves, layout, overlaps(moves, layout.entry))


def means(prepared: Prepared, starts: Mask, accept_supersets: bool, targets: Indices) -> list[Means | None]:
    """The figures for at most LANES targets, or None for those that could not be certified."""
    moves, layout = prepared.moves, prepared.layout
    space, lanes = moves.space, np.resize(targets, LANES)
    goals = np.zeros(len(space), np.uint8)
    for k, target in enumerate(lanes.tolist()):
        goals[space.goals(target, accept_supersets)] |= 1 << k
    inputs, rates = [inputs_of(space, target) for target in lanes], empty_vectors(len(moves.source))
    if prepared.shared:
        _fill_listed(moves, prepared.shared, inputs, rates)
    else:
        (_fill_linear if moves.linear else _fill_general)(moves, layout, inputs, rates)
    roundings = (
        max(each.roundings for each in inputs) + 1 + (2 if moves.linear else 2 + moves.chances.shape[2])
    )
    if moves.yoked:
        hopeful, leave = goal_reachability(layout, rates, goals)
        (leave * unpack_lanes(hopeful) / np.maximum(moves.degree, 1)[:, None]).take(
            layout.source, 0, rates, "clip"
        )
        roundings += int(moves.degree.max())
    return solve_batch(layout, rates, goals, starts, roundings)[: len(targets)]


def _fill_listed(moves: Moves, shared: Overlaps, inputs: list[Inputs], rates: Floats) -> None:
    sums = empty_vectors(shared.sets)
    for limb in range(max(len(each.scales) for each in inputs)):
        weights, scales = np.zeros((len(moves.space.classes), LANES)), np.zeros(LANES)
        for k, each in enumerate(inputs):
            if limb < len(each.scales):
                weights[each.classes, k], scales[k] = each.limbs[:, limb], each.scales[limb]
        chances = moves.chances[:, :, :1] * scales
        _listed(weights, shared.cuts, shared.holders, shared.moves, chances, sums, rates, limb > 0)


def _fill_linear(moves: Moves, layout: Layout, inputs: list[Inputs], rates: Floats) -> None:
    """A class takes one bit for each binary digit of its weight, so that counting bits adds up weights."""
    for limb in range(max(len(each.scales) for each in inputs)):
        mine = [(k, each) for k, each in enumerate(inputs) if limb < len(each.scales)]
        placed = [_place(each.limbs[:, limb].astype(np.int64)) for _, each in mine]
        words = max(len(weight) for _, _, weight in placed)
        generated = np.zeros((len(moves.space) + 1, words, LANES), np.uint64)  # the last has every class
        weights, chances = np.zeros((words, LANES)), np.zeros((len(moves.chances), 2, LANES))
        for (k, each), (which, position, weight) in zip(mine, placed, strict=True):
            _mark(moves.space.classes, each.classes[which], position, generated, k)
            weights[: len(weight), k], chances[:, :, k] = weight, moves.chances[:, :, 0] * each.scales[limb]
        _linear(
            generated,
            weights,
            layout.source,
            layout.indptr,
            layout.entry,
            moves.kind,
            chances,
            rates,
            limb > 0,
        )


def _fill_general(moves: Moves, layout: Layout, inputs: list[Inputs], rates: Floats) -> None:
    found = np.zeros((LANES, len(moves.source)))
    for each, rate in zip(inputs, found, strict=True):
        generated = np.zeros((len(moves.space) + 1, -(-len(each.classes) // 64), 1), np.uint64)
        _mark(moves.space.classes, each.classes, np.arange(len(each.classes)), generated, 0)
        for limb, scale in zip(each.limbs.T.astype(np.int64, order="C"), each.scales, strict=True):
            _general(
                generated[:-1, :, 0], limb, moves.first, moves.other, moves.kind, moves.chances * scale, rate
            )
    rates[:] = found.T[layout.entry]


@compiled
def _listed(
    weights: Floats,
    cuts: Indices32,
    holders: Indices32,
    moves: Indices32,
    chances: Floats,
    sums: Floats,
    rates: Floats,
    add: bool,
) -> None:
    """The weights are whole and add up to less than 2**53, so their sums and differences are exact."""
    total = zero()
    for s in range(len(sums)):
        store(sums, s, zero())
    for c in range(len(weights)):
        weight = load(weights, c)
        if positive(weight):
            total = total + weight
            for h in range(cuts[c], cuts[c + 1]):
                store(sums, holders[h], load(sums, holders[h]) + weight)
    for m in range(len(moves)):
        parsed, k = load(sums, moves[m, 1]) - load(sums, moves[m, 2]), 2 * moves[m, 3]
        neither = total - load(sums, moves[m, 0]) - parsed
        rate = parsed * load(chances, k + 1) + neither * load(chances, k)
        store(rates, m, load(rates, m) + rate if add else rate)


@compiled
def _place(weights: Indices) -> tuple[Indices, Indices, Floats]:
    """For each binary digit that is set, its class and its position; and what a bit weighs in each word."""
    which, position = np.empty(53 * len(weights), np.intp), np.empty(53 * len(weights), np.intp)
    weight, found, bit = np.empty(len(weights) + 53), 0, 0
    for digit in range(53):
        for c in range(len(weights)):
            if weights[c] >> digit & 1:
                which[found], position[found], weight[bit // 64] = c, bit, 1 << digit
                found, bit = found + 1, bit + 1
        bit += -bit % 64
    return which[:found], position[:found], weight[: bit // 64]


@compiled
def _mark(generators: Bits, classes: Indices, position: Indices, generated: Bits, lane: int) -> None:
    """Set each class's position in the rows of the grammars that generate it, and in the last row."""
    for c in range(len(classes)):
        word, bit = np.uintp(position[c] // 64), ONE << np.uint64(position[c] % 64)
        generated[-1, word, lane] |= bit
        for w in range(generators.shape[1]):
            rest = generators[classes[c], w]
            while rest:
                generated[np.uintp(64 * w + popcount(~rest & (rest - ONE))), word, lane] |= bit
                rest &= rest - ONE


@compiled
def _linear(
    generated: Bits,
    weights: Floats,
    origin: Indices32,
    cuts: Indices32,
    entry: Indices32,
    kind: Indices,
    chances: Floats,
    rates: Floats,
    add: bool,
) -> None:
    """One count serves a move and its reverse, whose entry is the next in the other grammar's upper row."""
    size, words = len(generated) - 1, len(weights)
    errors, reverse = np.empty((size, LANES)), cuts[size:].copy()
    for g in range(size):
        total = zero()
        for w in range(words):
            total = total + difference_size(generated, size * words + w, g * words + w) * load(weights, w)
        store(errors, g, total)
        for e in range(cuts[g], cuts[g + 1]):
            lower, parsed = origin[e], zero()
            for w in range(words):
                parsed = parsed + difference_size(generated, g * words + w, lower * words + w) * load(
                    weights, w
                )
            neither = load(errors, lower) - parsed
            for move, mass in ((np.intp(e), parsed), (np.intp(reverse[lower]), total - neither)):
                k = 2 * kind[entry[move]]
                rate = mass * load(chances, k + 1) + neither * load(chances, k)
                store(rates, move, load(rates, move) + rate if add else rate)
            reverse[lower] += 1


@compiled
def _general(
    generated: Bits,
    weight: Indices,
    first: Indices,
    other: Indices,
    kind: Indices,
    chance: Floats,
    rate: Floats,
) -> None:
    """Weights are added up as integers, by how many neighbours parse their class."""
    parsing, errors, parsed = (
        np.zeros(len(weight), np.intp),
        np.zeros(chance.shape[2], np.int64),
        np.zeros(chance.shape[2], np.int64),
    )
    triggers, ends = np.empty(len(weight) * chance.shape[2], np.intp), np.zeros(chance.shape[2] + 1, np.intp)
    for g in range(len(generated)):
        found, degree = 0, first[g + 1] - first[g]
        for n in range(degree):
            for w in range(generated.shape[1]):
                rest = generated[other[first[g] + n], w] & ~generated[g, w]
                while rest:
                    triggers[found] = 64 * w + popcount(~rest & (rest - ONE))
                    parsing[triggers[found]] += 1
                    found += 1
                    rest &= rest - ONE
            ends[n + 1] = found
        for c in range(len(weight)):
            errors[parsing[c]] += weight[c] * np.int64(~generated[g, c >> 6] >> np.uint64(c & 63) & ONE)
        for n in range(degree):
            m, total = first[g] + n, 0.0
            for t in range(ends[n], ends[n + 1]):
                parsed[parsing[triggers[t]]] += weight[triggers[t]]
            for k in range(degree + 1):
                total += parsed[k] * chance[kind[m], 1, k] + (errors[k] - parsed[k]) * chance[kind[m], 0, k]
                parsed[k] = 0
            rate[m] += total
        parsing[:] = 0
        errors[:] = 0
