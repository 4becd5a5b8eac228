"""Section 5.3: the TLA that keeps, with probability epsilon, a change that does not help."""

from collections import defaultdict
from fractions import Fraction

from hypothesis import strategies as st

from learnability.learners.search import SearchLearner, random_walk, tla
from learnability.spaces import Space
from learnability.verify.families.search.transitions import chain_for
from learnability.verify.theorems import FirstOrder, Grammar, Model, Statement, Truth, provided, theorem

Chances = dict[int, dict[int, Fraction]]  # from one grammar, to another, for one input


def _no_proper_superset(s: Model, t: Grammar) -> Truth:
    return s.every(lambda g: ~s.proper_subset(t, g))


@theorem
def converges(s: Model, t: Grammar) -> Statement:
    s.induct(
        lambda g: _no_proper_superset(s, t).implies(~s.maximum(t, g, True)), lambda h, g: s.closer(t, h, g)
    )
    return provided(complete=s.complete()).then(s.learns(t, True).iff(_no_proper_superset(s, t)))


@theorem
def converges_in_any_finite_space(s: Model, t: Grammar) -> Statement:
    return provided(no_proper_superset=_no_proper_superset(s, t)).then(s.learns(t, True))


@theorem
def converges_with_illegal_combinations(s: Model, t: Grammar) -> Truth:
    connected = s.every(s.reach(lambda g: s.goal(t, g), lambda g, h: True))
    return s.learns(t, True).iff(_no_proper_superset(s, t) & connected)


def _chances(space: Space, learner: SearchLearner, t: int) -> Chances:
    """The exact chance, for one input, of each move that can happen."""
    chain = chain_for(learner.moves(space), t, learner.starts(space), exact=True)
    chances: Chances = defaultdict(dict)
    for g, h, chance in zip(
        chain.source.tolist(), chain.destination.tolist(), chain.probability, strict=True
    ):
        if chance:
            chances[g][h] = chance
    return chances


def _absorbing_paths(chances: Chances, goals: list[int]) -> tuple[int, Fraction]:
    """The greatest length and the least probability among one shortest path from each grammar."""
    likelihood, length = dict.fromkeys(goals, Fraction(1)), 0
    while further := {
        g: chance * likelihood[h]
        for g in chances.keys() - likelihood.keys()
        for h, chance in chances[g].items()
        if h in likelihood
    }:
        likelihood, length = likelihood | further, length + 1
    return length, min(likelihood.values())


def _adding_one_term(s: FirstOrder) -> Truth:
    """A sum of chances times tails, each tail at most b, is at most b times the sum of the chances."""
    return Truth(
        """(forall ((sum Real) (mass Real) (chance Real) (tail Real) (b Real))
             (=> (and (<= sum (* b mass)) (<= 0 chance) (<= tail b))
                 (<= (+ sum (* chance tail)) (* b (+ mass chance)))))"""
    )


def _one_more_block(s: FirstOrder) -> Truth:
    """The chances of ending a block short of a goal add up to at most 1 - p, so b becomes b (1 - p)."""
    return Truth(
        """(forall ((sum Real) (mass Real) (b Real) (p Real))
             (=> (and (<= sum (* b mass)) (<= 0 b) (<= mass (- 1 p))) (<= sum (* b (- 1 p)))))"""
    )


@theorem(
    draws={"epsilon": lambda _: st.sampled_from(["1/2", "1/100", "1"])},
    steps=[_adding_one_term, _one_more_block],
)
def tail_is_geometric(s: Model, t: Grammar, epsilon: str) -> Statement:
    chances = _chances(s.space, tla(epsilon=epsilon), int(t))
    short = [Fraction(not goal) for goal in s.space.goals(int(t))]  # the chance of not having converged
    longest, least = _absorbing_paths(chances, [g for g, chance in enumerate(short) if not chance])
    within_bound = True
    for blocks in (1, 2, 3):
        for _ in range(longest):
            short = [u + sum(p * (short[h] - u) for h, p in chances[g].items()) for g, u in enumerate(short)]
        within_bound &= max(short) <= (1 - least) ** blocks
    return provided(no_maximum=s.learns(t, True)).then(within_bound)


@theorem
def epsilon_one_is_the_random_walk(s: Model, t: Grammar) -> bool:
    space, grammars = s.space, range(len(s.space))
    weights = dict(
        zip(space.language(int(t)), map(Fraction, space.form_weights(int(t)).tolist()), strict=True)
    )
    walk: Chances = {}
    for g in grammars:
        error = sum((w for form, w in weights.items() if form not in space.language(g)), Fraction(0))
        neighbours = [h for h in grammars if (space.settings[g] != space.settings[h]).sum() == 1]
        if error and neighbours:
            walk[g] = dict.fromkeys(neighbours, error / sum(weights.values()) / len(neighbours))
    return all(_chances(space, learner, int(t)) == walk for learner in (tla(epsilon=1), random_walk()))
