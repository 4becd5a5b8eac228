"""The compiled loop that takes one variational learner through some forms of a symbolic space."""

from typing import NamedTuple

import numpy as np

from learnability.spaces.bits import Floats, Indices
from learnability.verify.engines.jit import compiled
from learnability.verify.engines.symbolic.circuits import Circuit, evaluate, load_grammar, new_literals
from learnability.verify.families.variational.criterion import Criterion, judge
from learnability.verify.families.variational.sampling_kernel import move, reward_rivals

MAX_REDRAWS = 10**6


class Rules(NamedTuple):
    """A symbolic space as the loop reads it. Only the values of legal grammars have weights."""

    generates: Circuit
    legal: Circuit
    sizes: Indices  # how many values the space declares for each parameter
    first: Indices  # the number of each parameter's first weight
    positions: Indices  # for each weight, the position of its value among those declared


@compiled
def advance(
    rules: Rules,
    criterion: Criterion,
    rate: float,
    penalty: bool,
    weights: Floats,
    forms: Indices,
    rng: np.random.Generator,
) -> tuple[int, bool]:
    """Update `weights` on each form, until they meet the criterion.

    Returns the number of forms used, and whether they met it. The number is −1 if no legal grammar could be
    drawn.
    """
    rule, legal, sizes, first, positions = rules
    rewards, settings, no_lanes = np.zeros_like(weights), np.zeros_like(sizes), sizes[:0]
    rule_literals, legal_literals = new_literals(rule, 1), new_literals(legal, 1)
    due = 0
    for row in range(len(forms)):
        for _ in range(MAX_REDRAWS):
            rewards.fill(0.0)
            for p in range(len(sizes)):
                v, left = first[p], rng.random() - weights[first[p]]
                while left >= 0 and v < first[p + 1] - 1:
                    v += 1
                    left -= weights[v]
                rewards[v], settings[p] = 1.0, positions[v]
            load_grammar(legal, legal_literals, settings, sizes, no_lanes)
            if evaluate(legal, legal_literals, 0, forms, row):
                break
        else:
            return -1, False
        load_grammar(rule, rule_literals, settings, sizes, no_lanes)
        parsed = evaluate(rule, rule_literals, 0, forms, row) != 0
        if parsed or penalty:
            if not parsed:
                reward_rivals(rewards, first)
            move(weights, rewards, rate)
            if row >= due:
                met, safe = judge(criterion, weights)
                if met:
                    return row + 1, True
                due = row + 1 + safe
    return len(forms), False
