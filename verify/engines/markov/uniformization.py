"""Uniformization (Jensen 1953): following a chain that seldom moves in fewer steps than it has inputs.

Write the transition matrix as P = (1 − λ) I + λ X, where no state is left with a greater chance than λ. Then
Pⁿ t is the mean of Xᵏ t over a binomial number k of steps, which takes little more than λ n products. The
weights are found outwards from the mode (Fox and Glynn 1988), and only their upper tail is left out.
"""

from collections.abc import Sequence
from math import ceil, expm1, log, sqrt

import numpy as np
from scipy.sparse import csr_array

from learnability.spaces.bits import Floats, Mask
from learnability.verify.engines.markov.factored import FactoredChain
from learnability.verify.engines.markov.transient import ROUNDING, Distribution

MIN_RATE = 1e-15  # λ
TAIL = 45  # the chance of the steps that are left out is below e ** −TAIL, divided by the number of inputs
WEIGHT_ROUNDINGS = 20  # for each step: in a weight, and in a mean that is taken with the weights
STEP_OVERHEAD = 20_000  # the fixed cost of one step, in entries of a sparse matrix
PRODUCT_SPEEDUP = 20  # how much sooner a product of dense matrices takes one term than a step takes an entry


def enough_steps(inputs: int, rate: float) -> int:
    """The most steps of X that count for so many inputs, by Bernstein's inequality."""
    tail = TAIL + log(max(inputs, 1))
    return min(inputs, ceil(inputs * rate + 2 * tail / 3 + sqrt(2 * tail * inputs * rate * (1 - rate))))


def step_weights(inputs: int, rate: float) -> Floats:
    """The chance of each number of steps, given that there are no more than `enough_steps`."""
    if rate == 1:
        return np.append(np.zeros(inputs), 1.0)
    steps, mode = np.arange(enough_steps(inputs, rate)), int(inputs * rate)
    ratios = (inputs - steps) / (steps + 1) * (rate / (1 - rate))
    weights = np.r_[np.cumprod(1 / ratios[:mode][::-1])[::-1], 1, np.cumprod(ratios[mode:])]
    return np.asarray(weights / weights.sum())


def factored_distributions(
    chain: FactoredChain, inherited: float, times: Sequence[int]
) -> list[Distribution] | None:
    """The chance of each state at these rising times, or None if making the chain's matrix is quicker.

    `inherited` bounds the error of the start, and each step adds its own. Following the factors pays where
    the left one is mostly 1 and the right one is mostly 0.
    """
    size, inner = chain.left.shape
    totals = chain.right.sum(axis=1)
    leaving = chain.left @ totals  # with the diagonal, which cancels in each step
    rate = min(max(float(leaving.max()) * 1.001, MIN_RATE), 1.0)
    is_zero, is_move, steps = chain.left.T == 0, chain.right > 0, enough_steps(times[-1], rate)
    entries = int(np.count_nonzero(is_zero) + np.count_nonzero(is_move))  # a NumPy integer could overflow
    step_cost = entries + size * len(times) + STEP_OVERHEAD
    if steps * step_cost > size**2 * (inner / PRODUCT_SPEEDUP + min(times[-1], size)):
        return None
    zeros, moves = _sparse(is_zero, is_zero), _sparse(chain.right, is_move).T
    weights = np.zeros((len(times), steps + 1))
    for row, time in zip(weights, times, strict=True):
        own = step_weights(time, rate)
        row[: len(own)] = own
    chances, found = chain.start / chain.start.sum(), np.zeros((len(times), size))
    for column in weights.T:
        found += column[:, None] * chances
        chances = chances + (moves @ (chances.sum() - zeros @ chances) - leaving * chances) / rate
    in_subtraction = 2 * (size + 1) * float(totals.sum()) / rate
    in_step = in_subtraction + max(float(leaving.max()) / rate, 1) * 2 * (chain.roundings + size + inner + 6)
    error = 2.1 * inherited + (size + 3 + steps * (in_step + WEIGHT_ROUNDINGS)) * ROUNDING
    return [Distribution(np.maximum(row, 0), expm1(min(error, 1))) for row in found]


def _sparse(matrix: Floats | Mask, is_entry: Mask) -> "csr_array[np.float64]":
    """A sparse copy of a matrix, with only the entries that `is_entry` marks."""
    rows, columns = np.divmod(np.flatnonzero(is_entry), matrix.shape[1])
    return csr_array((matrix[rows, columns].astype(np.float64), (rows, columns)), matrix.shape)
