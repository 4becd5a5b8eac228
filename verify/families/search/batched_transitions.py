"""The probabilities of a search learner's moves for several targets at once, one in each SIMD lane.

They are those of `transitions`, computed from packed bits in compiled loops for the batched solver. There are
three methods. If the rule ignores `parsing`, a move needs only the weights of two languages and of their
intersection: these are summed over listed `Overlaps` where those are small, and otherwise found by counting
bits. For any other rule, each grammar's errors are sorted by how many of its neighbours parse them.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from learnability.learners.moves import Moves
from learnability.spaces.bits import Bits, Floats, Indices, Mask
from learnability.spaces.class_distribution import ClassDistribution
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech, possible_noise
from learnability.verify.engines.jit import compiled, compiled_in_place
from learnability.verify.engines.markov.batched.kernels import LaneMasks, Pattern, add_by_source
from learnability.verify.engines.markov.batched.simd import (
    LANES,
    difference_size,
    empty_vectors,
    load,
    lowest_bit,
    store,
    zero,
)
from learnability.verify.engines.markov.batched.solve import (
    Batch,
    Layout,
    goal_reachability,
    pack_lanes,
    unpack_lanes,
)
from learnability.verify.families.search.overlaps import Limb, Overlaps, overlaps

SAMPLED_TARGETS, SORTING_CLASSES = 256, 128
ONE = np.uint64(1)


@dataclass(frozen=True)
class Prepared:
    """What the chains of all targets share."""

    moves: Moves
    layout: Layout
    shared: Overlaps | None

    @staticmethod
    def of(moves: Moves) -> "Prepared":
        """Lay out these moves for the batched solver. There must be at least one."""
        layout = Layout.of(moves.source, moves.destination, len(moves.space))
        return Prepared(moves, layout, overlaps(moves, layout.entry))

    def noise(self, target: int) -> ClassDistribution:
        """The noise of `Speech.of` by itself, in whole counts. It has no class if the target has no noise."""
        others = np.flatnonzero(self._noise_size * ~self.moves.space.generates(target))
        return ClassDistribution.of_counts(others, self._noise_size[others], exact=False)

    @cached_property
    def _noise_size(self) -> Indices:
        """How many forms of each class can be noise."""
        space = self.moves.space
        return np.bincount(space.form_class[possible_noise(space)], minlength=len(space.classes))


def alike_together(space: Space, targets: list[int]) -> list[int]:
    """The targets, sorted by which of the commonest classes they hear.

    A batch follows every state that any of its chains needs, and targets that sound alike need the same.
    """
    sample = np.array(targets[:: 1 + len(targets) // SAMPLED_TARGETS])
    common = np.argsort(space.heard(sample).sum(axis=0), kind="stable")[-SORTING_CLASSES:]
    hears = (
        space.heard_classes[np.array(targets)[:, None], common // 64] >> (common % 64).astype(np.uint64) & ONE
    )
    return [targets[n] for n in np.lexsort(np.packbits(hears, axis=1, bitorder="little").T).tolist()]


def batch_for(
    prepared: Prepared, starts: Mask, accept_supersets: bool, targets: list[int], noise: Fraction | int = 0
) -> Batch:
    """The chains of at most `LANES` targets. With noise, a learner may leave a goal."""
    moves = prepared.moves
    goals = goals_for(moves.space, targets, accept_supersets)
    if not moves.yoked:
        layout, rates, roundings = unyoked_rates(prepared, targets, noise)
        return Batch(layout, rates, goals, starts, roundings, absorbing=not noise)
    layout, rates, roundings = _noiseless_rates(prepared, targets, keep_all=True)
    reaches_goal, _ = goal_reachability(layout, rates, goals)  # noise does not change the local maxima
    if noise:
        roundings += _mix_in_noise(prepared, targets, noise, rates)
    total = np.zeros((len(goals), LANES))
    add_by_source(rates, layout.source, total)
    each_move = total * unpack_lanes(reaches_goal) / np.maximum(moves.degree, 1)[:, None]
    each_move.take(layout.source, axis=0, out=rates, mode="clip")
    return Batch(layout, rates, goals, starts, roundings + int(moves.degree.max()), absorbing=not noise)


def goals_for(space: Space, targets: list[int], accept_supersets: bool) -> LaneMasks:
    """The chains in which each grammar is a goal."""
    return pack_lanes(np.array([space.goals(target, accept_supersets) for target in _padded(targets)]).T)


def unyoked_rates(
    prepared: Prepared, targets: list[int], noise: Fraction | int = 0
) -> tuple[Layout, Floats, int]:
    """A layout, the rate of each of its entries in each chain before any yoking, and the roundings in one.

    The layout may leave out moves that no chain makes.
    """
    layout, rates, roundings = _noiseless_rates(prepared, targets, keep_all=bool(noise))
    if noise:
        roundings += _mix_in_noise(prepared, targets, noise, rates)
    return layout, rates, roundings


def _padded(targets: list[int]) -> list[int]:
    """The target of each lane. They are repeated to fill any lanes that are left."""
    return (targets * LANES)[:LANES]


def _noiseless_rates(prepared: Prepared, targets: list[int], keep_all: bool) -> tuple[Layout, Floats, int]:
    """The `unyoked_rates` without noise. With `keep_all`, the layout has every move."""
    moves, space, padded = prepared.moves, prepared.moves.space, _padded(targets)
    if prepared.shared and space.weights is None and not space.unheard:
        # All at once, which spares the threads much waiting.
        limb, roundings = Limb(empty_vectors(len(space.classes)), np.empty(LANES)), 2
        _count_forms(space.heard_classes, np.array(padded), space.class_size, *limb)
        layout, rates = prepared.shared.rates(moves, prepared.layout, [limb], keep_all)
    else:
        inputs = [Speech.of(space, target).by_class() for target in padded]
        roundings = max(each.roundings for each in inputs)
        layout, rates = _rates(prepared, inputs, keep_all)
    terms = 2 if moves.ignores_parsing else 2 + moves.chances.shape[2]
    return layout, rates, roundings + 1 + terms


def _mix_in_noise(prepared: Prepared, targets: list[int], noise: Fraction | int, rates: Floats) -> int:
    """Change the noiseless rates of every move to those under noise, and return the roundings that this adds.

    A rate is linear in the chances of the inputs, so the noise has rates of its own.
    """
    inputs = [prepared.noise(target) for target in _padded(targets)]
    _, noise_rates = _rates(prepared, inputs, keep_all=True)
    noise_rates *= float(noise)
    rates *= [float(1 - noise) if len(each.classes) else 1.0 for each in inputs]
    rates += noise_rates
    return 4


def _rates(prepared: Prepared, inputs: list[ClassDistribution], keep_all: bool) -> tuple[Layout, Floats]:
    """A layout and its rates for the inputs of each lane, by whichever method suits the rule."""
    moves, layout = prepared.moves, prepared.layout
    if prepared.shared:
        return prepared.shared.rates(moves, layout, _limbs(moves.space, inputs), keep_all)
    rates = empty_vectors(len(moves.source))
    fill = _fill_by_counting_bits if moves.ignores_parsing else _fill_by_parsing
    fill(moves, layout, inputs, rates)
    return layout, rates


def _limbs(space: Space, inputs: list[ClassDistribution]) -> list[Limb]:
    """The limbs of these distributions, side by side."""
    count = max(len(each.scales) for each in inputs)
    weights, scales = np.zeros((count, len(space.classes), LANES)), np.zeros((count, LANES))
    for lane, each in enumerate(inputs):
        weights[: len(each.scales), each.classes, lane] = each.limbs.T
        scales[: len(each.scales), lane] = each.scales
    return list(map(Limb, weights, scales))


def _fill_by_counting_bits(
    moves: Moves, layout: Layout, inputs: list[ClassDistribution], rates: Floats
) -> None:
    """Fill in the rates by counting bits. A class takes one for each binary digit set in its weight."""
    for limb in range(max(len(each.scales) for each in inputs)):
        mine = [(k, each) for k, each in enumerate(inputs) if limb < len(each.scales)]
        placed = [_assign_bits(each.limbs[:, limb].astype(np.int64)) for _, each in mine]
        words = max(len(weight) for _, _, weight in placed)
        generated = np.zeros((len(moves.space) + 1, words, LANES), np.uint64)  # the last has every class
        weights, chances = np.zeros((words, LANES)), np.zeros((len(moves.chances), 2, LANES))
        for (k, each), (which, position, weight) in zip(mine, placed, strict=True):
            _set_bits(moves.space.classes, each.classes[which], position, generated, k)
            weights[: len(weight), k], chances[:, :, k] = weight, moves.chances[:, :, 0] * each.scales[limb]
        _rates_by_counting_bits(generated, weights, layout.pattern, moves.row, chances, rates, limb > 0)


def _fill_by_parsing(moves: Moves, layout: Layout, inputs: list[ClassDistribution], rates: Floats) -> None:
    """Fill in the rates of a rule that reads `parsing`, one target at a time."""
    found = np.zeros((LANES, len(moves.source)))
    for each, rate in zip(inputs, found, strict=True):
        generated = np.zeros((len(moves.space) + 1, -(-len(each.classes) // 64), 1), np.uint64)
        _set_bits(moves.space.classes, each.classes, np.arange(len(each.classes)), generated, 0)
        for limb, scale in zip(each.limbs.T.astype(np.int64, order="C"), each.scales, strict=True):
            _rates_by_parsing(
                generated[:-1, :, 0],
                limb,
                moves.indptr,
                moves.destination,
                moves.row,
                moves.chances * scale,
                rate,
            )
    rates[:] = found.T[layout.entry]


@compiled_in_place
def _count_forms(heard: Bits, targets: Indices, class_size: Indices, counts: Floats, scales: Floats) -> None:
    """Give each lane the number of forms in each class that its target hears, and the chance of one form."""
    for c in range(len(counts)):
        store(counts, c, zero())
    for lane in range(LANES):
        total = 0
        for w in range(heard.shape[1]):
            rest = heard[targets[lane], w]
            while rest:
                c = 64 * w + lowest_bit(rest)
                counts[c, lane] = class_size[c]
                total += class_size[c]
                rest &= rest - ONE
        scales[lane] = 1 / max(total, 1)


@compiled
def _assign_bits(weights: Indices) -> tuple[Indices, Indices, Floats]:
    """Give a bit to each binary digit that is set in a weight, so that the bits of a word weigh the same.

    Returns the class and the position of each bit, and the weight of a bit in each word.
    """
    which, position = np.empty(53 * len(weights), np.intp), np.empty(53 * len(weights), np.intp)
    weight, found, bit = np.empty(len(weights) + 53), 0, 0
    for digit in range(53):
        for c in range(len(weights)):
            if weights[c] >> digit & 1:
                which[found], position[found], weight[bit // 64] = c, bit, 1 << digit
                found, bit = found + 1, bit + 1
        bit += -bit % 64
    return which[:found], position[:found], weight[: bit // 64]


@compiled_in_place
def _set_bits(generators: Bits, classes: Indices, position: Indices, generated: Bits, lane: int) -> None:
    """Set each class's position in the rows of the grammars that generate it, and in the last row."""
    for c in range(len(classes)):
        word, bit = np.uintp(position[c] // 64), ONE << np.uint64(position[c] % 64)
        generated[-1, word, lane] |= bit
        for w in range(generators.shape[1]):
            rest = generators[classes[c], w]
            while rest:
                generated[np.uintp(64 * w + lowest_bit(rest)), word, lane] |= bit
                rest &= rest - ONE


@compiled
def _rates_by_counting_bits(
    generated: Bits, weights: Floats, moves: Pattern, row: Indices, chances: Floats, rates: Floats, add: bool
) -> None:
    """Store each move's rate, or `add` to it, by counting the bits in the difference of two languages.

    One count serves a move and its reverse, whose entry is the next in the other grammar's upper row.
    """
    source, indptr, entry = moves
    size, words = len(generated) - 1, len(weights)
    errors, reverse = np.empty((size, LANES)), indptr[size:].copy()
    for g in range(size):
        total = zero()
        for w in range(words):
            total = total + difference_size(generated, size * words + w, g * words + w) * load(weights, w)
        store(errors, g, total)
        for e in range(indptr[g], indptr[g + 1]):
            lower, parsed = source[e], zero()
            for w in range(words):
                gained = difference_size(generated, g * words + w, lower * words + w)
                parsed = parsed + gained * load(weights, w)
            neither = load(errors, lower) - parsed
            for move, mass in ((np.intp(e), parsed), (np.intp(reverse[lower]), total - neither)):
                k = 2 * row[entry[move]]
                rate = mass * load(chances, k + 1) + neither * load(chances, k)
                store(rates, move, load(rates, move) + rate if add else rate)
            reverse[lower] += 1


@compiled
def _rates_by_parsing(
    generated: Bits,
    weight: Indices,
    indptr: Indices,
    destination: Indices,
    row: Indices,
    chance: Floats,
    rate: Floats,
) -> None:
    """Add each move's rate for one target, summing weights as integers by how many neighbours parse them."""
    parsing = np.zeros(len(weight), np.intp)  # for each class that the grammar errs on
    errors = np.zeros(chance.shape[2], np.int64)  # the weight of its errors, by `parsing`
    parsed = np.zeros(chance.shape[2], np.int64)  # the weight of those that one neighbour parses
    triggers, ends = np.empty(len(weight) * chance.shape[2], np.intp), np.zeros(chance.shape[2] + 1, np.intp)
    for g in range(len(generated)):
        found, degree = 0, indptr[g + 1] - indptr[g]
        for n in range(degree):
            for w in range(generated.shape[1]):
                rest = generated[destination[indptr[g] + n], w] & ~generated[g, w]
                while rest:
                    triggers[found] = 64 * w + lowest_bit(rest)
                    parsing[triggers[found]] += 1
                    found += 1
                    rest &= rest - ONE
            ends[n + 1] = found
        for c in range(len(weight)):
            errors[parsing[c]] += weight[c] * np.int64(~generated[g, c >> 6] >> np.uint64(c & 63) & ONE)
        occurring = np.flatnonzero(errors)
        for n in range(degree):
            m, total = indptr[g] + n, 0.0
            for t in range(ends[n], ends[n + 1]):
                parsed[parsing[triggers[t]]] += weight[triggers[t]]
            for k in occurring:
                total += parsed[k] * chance[row[m], 1, k] + (errors[k] - parsed[k]) * chance[row[m], 0, k]
                parsed[k] = 0
            rate[m] += total
        parsing[:] = 0
        errors[:] = 0
