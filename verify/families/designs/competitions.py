"""What a closing competition does with a finite wait, for one target that has a goal among the rivals.

Each of three methods gives, for a wait: (the chance that only goals are left, inputs, roundings).
"""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.space import Space
from learnability.verify.families.designs.outcomes import ROUNDING, Sample, weighing
from learnability.verify.families.designs.subset_chain import MOST_SETS, OutOfReach, Survivors, as_bits

Figures: TypeAlias = Callable[[int], tuple[float, float, float]]
MOST_SIEVED = 20  # wrong rivals


def competition(space: Space, remaining: Indices, goals: Mask, sample: Sample, quick: bool) -> Figures:
    """The best method within reach. If it must be `quick`, the sieve is not."""
    rivals = space.language_grammar[np.unique(space.language_of[remaining])]
    by_class = np.bincount(space.form_class[sample.forms], sample.weights)
    parses = space.generates(rivals)[:, np.flatnonzero(by_class)].T  # classes × rivals
    mass, roundings = by_class[by_class > 0].astype(float), weighing(space, [sample])
    right, wrong = parses[:, goals[rivals]], parses[:, ~goals[rivals]]
    if len(rivals) <= MOST_SETS:
        wrong = wrong[:, _last_to_lose(wrong)]
        with suppress(OutOfReach):
            return _chain(right, wrong, mass, roundings)
        if not quick and wrong.shape[1] <= MOST_SIEVED:
            return _sieve(wrong, mass, right.shape[1] > 1, roundings)
    return _union_bound(mass @ wrong / mass.sum())


def _chain(right: Mask, wrong: Mask, mass: Floats, roundings: int) -> Figures:
    """Follow the set of languages left."""
    parses = np.hstack([wrong, right])
    firsts, kinds = bits.distinct(parses)
    masses, keeps = np.bincount(kinds, mass).astype(float), [*map(as_bits, parses[firsts])]
    chain = Survivors(2 ** parses.shape[1] - 1, keeps, masses[None], masses.sum(keepdims=True), _settled)
    chain.count(~np.array([*map(_settled, chain.sets)]))
    won = np.array([members % 2 ** wrong.shape[1] == 0 for members in chain.sets])
    roundings += 2 * len(keeps) + len(chain.sets) + 4

    def figures(wait: int) -> tuple[float, float, float]:
        sets, inputs = chain.after(wait)
        return sets[0] @ won, inputs[0], (wait + 1) * roundings

    return figures


def _sieve(wrong: Mask, mass: Floats, tied: bool, roundings: int) -> Figures:
    """Inclusion and exclusion. A set of rivals lasts n inputs with chance q^n, if q is that of lasting one.

    Goals that are `tied` keep the competition going for the whole wait. The terms alternate in sign, so a
    figure's error is that of one term, times the sum of their sizes over the figure.
    """
    rivals, hopeless = wrong.shape[1], wrong.all(axis=0).any()
    shared = np.bincount(wrong @ 2 ** np.arange(rivals), mass, 2**rivals)  # by set of rivals
    signs = np.ones(1)
    for rival in range(rivals):
        halves = shared.reshape(-1, 2, 2**rival)
        halves[:, 0] += halves[:, 1]
        signs = np.concatenate([signs, -signs])
    q, kind, sizes = np.unique(shared[1:] / shared[0], return_inverse=True, return_counts=True)
    net = np.bincount(kind, -signs[1:])
    roundings += 2 * rivals + 4

    def figures(wait: int) -> tuple[float, float, float]:
        if hopeless:
            return 0, wait, 0
        with np.errstate(divide="ignore", invalid="ignore"):
            spans = np.where(q < 1, -np.expm1(wait * np.log(q)) / (1 - q), wait)
        success = max(1 - float(net @ q**wait), ROUNDING)
        inputs = wait if tied else max(float(net @ spans), 1)
        loss = max((1 + float(sizes @ q**wait)) / success, float(sizes @ spans) / inputs)
        return success, inputs, ((wait + 1) * roundings + len(q)) * loss

    return figures


def _union_bound(q: Floats) -> Figures:
    """Some wrong rival lasts with at most the sum of their chances. That bounds success from below."""
    return lambda wait: (max(0, 1 - (q**wait).sum()), np.nan, 0)


def _last_to_lose(parses: Mask) -> Mask:
    """The rivals that matter. One that parses no more than another is always dropped no later than it."""
    within = parses.T.astype(np.float32) @ (~parses).astype(np.float32) == 0
    return np.asarray(~(within & (~within.T | np.tri(len(within), k=-1, dtype=np.bool_))).any(axis=1))


def _settled(languages: int) -> bool:
    return languages.bit_count() < 2
