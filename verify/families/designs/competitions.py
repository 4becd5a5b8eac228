"""What a closing competition does with a finite wait, for one target that has a goal among the rivals.

There are three methods, for ever more rivals: a chain on the subsets of rivals, inclusion and exclusion,
and a union bound. Each gives a function from the wait to a `CompetitionResult`.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeAlias

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.families.designs.outcomes import ROUNDING, weight_roundings
from learnability.verify.families.designs.subset_chain import MAX_SETS, OutOfReach, SubsetChain, as_bits

MAX_WRONG_RIVALS = 20  # for inclusion and exclusion, which has a term for each subset of them


class CompetitionResult(NamedTuple):
    """What a competition does with one wait."""

    success: float  # the chance that only goals are left
    inputs: float  # expected; NaN if `success` is only a lower bound
    roundings: float  # a bound on the relative error of both, in roundings


Competition: TypeAlias = Callable[[int], CompetitionResult]


def competition(space: Space, remaining: Indices, goals: Mask, speech: Speech, quick: bool) -> Competition:
    """The competition among the remaining grammars, by the best method within reach.

    If it must be `quick`, inclusion and exclusion is not tried.
    """
    rivals = space.language_grammar[np.unique(space.language_of[remaining])]
    parses = space.generates(rivals)[:, speech.classes].T  # classes × rivals
    mass, roundings = speech.class_weights, weight_roundings([speech])
    right, wrong = parses[:, goals[rivals]], parses[:, ~goals[rivals]]
    if len(rivals) <= MAX_SETS:
        wrong = wrong[:, _undominated(wrong)]
        with suppress(OutOfReach):
            return _by_subset_chain(right, wrong, mass, roundings)
        if not quick and wrong.shape[1] <= MAX_WRONG_RIVALS:
            return _by_inclusion_exclusion(wrong, mass, right.shape[1] > 1, roundings)
    return _by_union_bound(mass @ wrong / mass.sum())


def _by_subset_chain(right: Mask, wrong: Mask, mass: Floats, roundings: int) -> Competition:
    """Solve the competition as a Markov chain on the set of languages that are left."""
    parses = np.hstack([wrong, right])
    firsts, kinds = bits.distinct(parses)
    masses = np.bincount(kinds, mass).astype(float)
    keeps = [as_bits(parsers) for parsers in parses[firsts]]
    all_rivals, wrong_rivals = 2 ** parses.shape[1] - 1, 2 ** wrong.shape[1] - 1
    chain = SubsetChain(all_rivals, keeps, masses[None], masses.sum(keepdims=True), _is_decided)
    chain.count_inputs_in(np.array([not _is_decided(members) for members in chain.sets]))
    won = np.array([not members & wrong_rivals for members in chain.sets])
    roundings += 2 * len(keeps) + len(chain.sets) + 4

    def result(wait: int) -> CompetitionResult:
        sets, inputs = chain.after(wait)
        return CompetitionResult(sets[0] @ won, inputs[0], (wait + 1) * roundings)

    return result


def _by_inclusion_exclusion(wrong: Mask, mass: Floats, tied: bool, roundings: int) -> Competition:
    """Solve the competition by inclusion and exclusion over the sets of wrong rivals.

    A set lasts n inputs with chance q^n, if q is that of lasting one. Goals that are `tied` keep the
    competition going for the whole wait. The terms alternate in sign, so a result's error is that of one
    term, times the sum of their sizes over the result.
    """
    rivals = wrong.shape[1]
    some_rival_never_loses = wrong.all(axis=0).any()
    shared = np.bincount(wrong @ 2 ** np.arange(rivals), mass, 2**rivals)  # by set of rivals
    signs = np.ones(1)
    for rival in range(rivals):  # the zeta transform: each set gains the mass of its supersets
        halves = shared.reshape(-1, 2, 2**rival)
        halves[:, 0] += halves[:, 1]
        signs = np.concatenate([signs, -signs])
    q, term, sizes = np.unique(shared[1:] / shared[0], return_inverse=True, return_counts=True)
    coefficients = np.bincount(term, -signs[1:])
    roundings += 2 * rivals + 4

    def result(wait: int) -> CompetitionResult:
        if some_rival_never_loses:
            return CompetitionResult(0, wait, 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            spans = np.where(q < 1, -np.expm1(wait * np.log(q)) / (1 - q), wait)
        success = max(1 - float(coefficients @ q**wait), ROUNDING)
        inputs = wait if tied else max(float(coefficients @ spans), 1)
        cancellation = max((1 + float(sizes @ q**wait)) / success, float(sizes @ spans) / inputs)
        return CompetitionResult(success, inputs, ((wait + 1) * roundings + len(q)) * cancellation)

    return result


def _by_union_bound(q: Floats) -> Competition:
    """Bound success from below, given each wrong rival's chance `q` of lasting one input."""
    return lambda wait: CompetitionResult(max(0, 1 - (q**wait).sum()), np.nan, 0)


def _undominated(parses: Mask) -> Mask:
    """The rivals that can be the last to lose, with one of each set that parse the same forms.

    A rival that parses only what another does is always dropped no later than that one.
    """
    included = parses.T.astype(np.float32) @ (~parses).astype(np.float32) == 0
    earlier = np.tri(len(included), k=-1, dtype=np.bool_)
    dominated = included & (~included.T | earlier)
    return np.asarray(~dominated.any(axis=1))


def _is_decided(languages: int) -> bool:
    return languages.bit_count() < 2
