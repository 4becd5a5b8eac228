"""What a closing competition does with a finite wait, for one target that has a goal among the rivals.

There are three methods, for ever more rivals: a chain on the subsets of rivals, inclusion and exclusion,
and a union bound. Each gives a function from the wait to a `CompetitionResult`. Under noise a goal can
lose too, and the inputs are counted only while one is left.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import filterfalse
from typing import NamedTuple, TypeAlias

import numpy as np

from learnability.learners.designs.checking import LONGEST_WAIT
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
    wrong = wrong & right.any(axis=1, keepdims=True)  # once no goal is left, the others do not matter
    if len(rivals) <= MAX_SETS:
        wrong = wrong[:, _undominated(wrong)]
        with suppress(OutOfReach):
            return _by_subset_chain(right, wrong, mass, roundings)
        if not quick and wrong.shape[1] <= MAX_WRONG_RIVALS:
            if right.all():
                return _by_inclusion_exclusion(wrong, mass, right.shape[1] > 1, roundings)
            if right.shape[1] == 1:
                return _by_noisy_inclusion_exclusion(right[:, 0], wrong, mass, roundings)
    if right.all():
        return _by_union_bound(mass @ wrong / mass.sum())
    kept = right[:, (mass @ right).argmax()]
    lasting = mass[kept] @ wrong[kept] / mass.sum()
    return _by_noisy_union_bound(float(mass[kept].sum() / mass.sum()), lasting, right.shape[1] > 1)


def _by_subset_chain(right: Mask, wrong: Mask, mass: Floats, roundings: int) -> Competition:
    """Solve the competition as a Markov chain on the set of languages that are left."""
    parses = np.hstack([wrong, right])
    firsts, kinds = bits.distinct(parses)
    masses = np.bincount(kinds, mass).astype(float)
    keeps = [as_bits(parsers) for parsers in parses[firsts]]
    all_rivals, wrong_rivals = 2 ** parses.shape[1] - 1, 2 ** wrong.shape[1] - 1

    def is_decided(members: int) -> bool:
        return members.bit_count() < 2 or not members & ~wrong_rivals

    _require_few_sets(all_rivals, keeps, is_decided)
    chain = SubsetChain(all_rivals, keeps, masses[None], masses.sum(keepdims=True), is_decided)
    chain.count_inputs_in(np.array([not is_decided(members) for members in chain.sets]))
    won = np.array([members > 0 and not members & wrong_rivals for members in chain.sets])
    roundings += 2 * len(keeps) + len(chain.sets) + 4

    def result(wait: int) -> CompetitionResult:
        sets, inputs = chain.after(wait)
        return CompetitionResult(sets[0] @ won, inputs[0], (wait + 1) * roundings)

    return result


def _require_few_sets(rivals: int, keeps: Sequence[int], is_decided: Callable[[int], bool]) -> None:
    """Give up on a chain with too many undecided sets, far sooner than by finding all its moves."""
    sets = {rivals}
    for kept in sorted(keeps, key=int.bit_count, reverse=True):
        sets.update(filterfalse(is_decided, {members & kept for members in sets} - sets))
        if len(sets) > MAX_SETS:
            raise OutOfReach("a competition has too many rival grammars to follow")


def _by_inclusion_exclusion(wrong: Mask, mass: Floats, tied: bool, roundings: int) -> Competition:
    """Solve the competition by inclusion and exclusion over the sets of wrong rivals.

    A set lasts n inputs with chance q^n, if q is that of lasting one. Goals that are `tied` keep the
    competition going for the whole wait. The terms alternate in sign, so a result's error is that of one
    term, times the sum of their sizes over the result.
    """
    rivals = wrong.shape[1]
    some_rival_never_loses = wrong.all(axis=0).any()
    q, coefficients, sizes = _sieve(wrong, mass)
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


def _sieve(wrong: Mask, mass: Floats) -> tuple[Floats, Floats, Indices]:
    """The terms of inclusion and exclusion: some wrong rival lasts n inputs with chance Σ coefficient × q^n.

    Returns each distinct q, its coefficient, and the number of sets of rivals that have it.
    """
    rivals = wrong.shape[1]
    shared = np.bincount(wrong @ 2 ** np.arange(rivals), mass, 2**rivals)  # by set of rivals
    signs = np.ones(1)
    for rival in range(rivals):  # the zeta transform: each set gains the mass of its supersets
        halves = shared.reshape(-1, 2, 2**rival)
        halves[:, 0] += halves[:, 1]
        signs = np.concatenate([signs, -signs])
    q, term, sizes = np.unique(shared[1:] / shared[0], return_inverse=True, return_counts=True)
    return q, np.bincount(term, -signs[1:]).astype(np.float64), sizes


def _by_noisy_inclusion_exclusion(kept: Mask, wrong: Mask, mass: Floats, roundings: int) -> Competition:
    """Solve by inclusion and exclusion a competition whose one goal lasts only the `kept` kinds of input.

    No `wrong` rival lasts any other kind.
    Let g be the chance that the goal lasts one input, and q that a set of wrong rivals lasts it too. The set
    spends (1 − q^n) / (1 − q) of n inputs beside the goal, and on each the set loses and the goal does not
    with chance g − q.
    """
    g = float(mass[kept].sum() / mass.sum())
    q, coefficients, sizes = _sieve(wrong, mass)
    some_rival_never_loses = wrong[kept].all(axis=0).any()
    roundings += 2 * wrong.shape[1] + 8

    def result(wait: int) -> CompetitionResult:
        with np.errstate(divide="ignore", invalid="ignore"):
            spans = np.where(q < 1, -np.expm1(wait * np.log(q)) / (1 - q), wait)
        inputs = max(float(coefficients @ spans), 1)
        success = 0 if some_rival_never_loses else max(float(coefficients @ ((g - q) * spans)), ROUNDING)
        cancellation = 2 * float(sizes @ spans) / (success or inputs)
        return CompetitionResult(success, inputs, ((wait + 1) * roundings + len(q)) * cancellation)

    return result


def _by_noisy_union_bound(g: float, q: Floats, tied: bool) -> Competition:
    """Bound success from below by the chance that a goal lasts t inputs and no wrong rival does.

    The goal lasts one input with chance `g`, and each wrong rival with it with chance `q`. Unless goals are
    `tied` the competition has ended by then, so t may be any time within the wait.
    """
    if not g:
        return lambda _: CompetitionResult(0, np.nan, 0)

    def falls_after(t: int) -> bool:
        return bool((q / g) ** t @ (1 - q) <= 1 - g)

    peak = LONGEST_WAIT if tied else bisect_left(range(LONGEST_WAIT), True, key=falls_after)

    def result(wait: int) -> CompetitionResult:
        t = min(wait, peak)
        return CompetitionResult(max(0, g**t - (q**t).sum()), np.nan, 0)

    return result


def _by_union_bound(q: Floats) -> Competition:
    """Bound success from below, given each wrong rival's chance `q` of lasting one input."""
    return lambda wait: CompetitionResult(max(0, 1 - (q**wait).sum()), np.nan, 0)


def _undominated(parses: Mask) -> Indices:
    """The rivals that can be the last to lose, with one of each set that parse the same forms.

    A rival that parses only what another does is always dropped no later than that one.
    """
    firsts = np.sort(bits.distinct(parses.T)[0]) if parses.size else np.empty(0, np.intp)
    packed = bits.pack(parses[:, firsts].T)
    includers = [np.count_nonzero(~(row & ~packed).any(axis=1)) for row in packed]
    return np.asarray(firsts[np.array(includers) == 1])
