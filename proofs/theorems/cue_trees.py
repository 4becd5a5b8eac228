"""Section 3.4: how deep a cue tree is."""

from itertools import pairwise

import numpy as np
from hypothesis import strategies as st

from learnability.learners.deductive import olfo
from learnability.learners.designs import Design
from learnability.spaces import Space
from learnability.verify.families.designs.costs import costs
from learnability.verify.families.designs.paths import explore
from learnability.verify.strategies import designs, spaces
from learnability.verify.theorems import FirstOrder, Grammar, Model, Statement, Truth, provided, theorem


def _sizes_along_path(space: Space, t: int) -> list[int]:
    """How many grammars remain at each node on one path of the OLFO's cue tree."""
    forms = space.language(t) * len(space)
    sizes = (len(step.holds) for step in olfo().run(space, forms, rng=np.random.default_rng(0)))
    return list(dict.fromkeys(sizes))


def _each_cue_spends_a_value(s: FirstOrder) -> Truth:
    """Cues used and values still to drop never add up to more than there were to drop."""
    return Truth(
        """(forall ((cues Int) (left Int) (total Int) (dropped Int))
             (=> (and (<= (+ cues left) total) (<= 1 dropped left))
                 (and (<= (+ (+ cues 1) (- left dropped)) total) (<= (+ cues 1) total))))"""
    )


@theorem(steps=[_each_cue_spends_a_value])
def depth_is_linear(s: Model, t: Grammar) -> bool:
    return len(_sizes_along_path(s.space, int(t))) - 1 <= sum(
        len(values) - 1 for values in s.space.parameters.values()
    )


@theorem(spaces=st.booleans().flatmap(lambda illegal: spaces(max_grammars=9, illegal=illegal, subsets=False)))
def each_cue_removes_a_fixed_fraction(s: Model, t: Grammar) -> Statement:
    widest = max(map(len, s.space.parameters.values()))
    removes = all(
        (before - after) * widest >= before for before, after in pairwise(_sizes_along_path(s.space, int(t)))
    )
    return provided(complete=s.complete()).then(removes)


def _one_more_level(s: FirstOrder) -> Truth:
    """Up to b subtrees, each with at most `bound` leaves, have at most b times as many in all."""
    return Truth(
        """(forall ((sum Real) (subtrees Real) (leaves Real) (bound Real) (b Real))
             (=> (and (<= sum (* subtrees bound)) (<= 0 leaves bound) (<= (+ subtrees 1) b))
                 (and (<= (+ sum leaves) (* (+ subtrees 1) bound)) (<= (+ sum leaves) (* b bound)))))"""
    )


@theorem(draws={"design": designs}, steps=[_one_more_level])
def depth_is_at_least_logarithmic(s: Model, design: Design) -> Statement:
    paths = explore(s.space, design, np.arange(len(s.space)))
    learned = {s.space.language_of[t] for t in range(len(s.space)) if t not in paths.failures}
    branches = max(len(step.branches) for step in design.steps)
    premises = provided(no_competition=not any(step.compete for step in design.steps))
    return premises.then(len(learned) <= max(branches, 1) ** costs(paths).depth)
