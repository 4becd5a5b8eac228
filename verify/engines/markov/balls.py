"""The chance of being on a goal in ball arithmetic, for a small chain of Fractions.

A chain that makes some 10¹² moves before it stops has no useful bound in floating point. Balls carry their
own bounds (Johansson 2017), and take as many digits as the number of inputs needs.
"""

from collections.abc import Sequence

from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.linear_system import Uncertified
from learnability.verify.engines.markov.rationals import to_flint
from learnability.verify.engines.markov.transient import MAX_ERROR, ROUNDING, Chance

MAX_STATES = 64  # beyond which a product takes too long


def on_goal_in_balls(chain: Chain, times: Sequence[int]) -> list[Chance]:
    """The chance of being on a goal after each of these numbers of inputs, which must rise."""
    if not chain.is_rational or len(chain) > MAX_STATES:
        raise Uncertified
    from flint import arb_mat, ctx, fmpq, fmpq_mat

    step, levels = fmpq_mat(len(chain), len(chain)), times[-1].bit_length()
    for state in range(len(chain)):
        step[state, state] = 1
    source, destination = chain.source[chain.running].tolist(), chain.destination[chain.running].tolist()
    rates = to_flint(chain.probability[chain.running])
    for state, following, rate in zip(source, destination, rates, strict=True):
        step[state, state] -= rate
        step[state, following] += rate
    weights = to_flint(chain.start)
    found, now = [], 0
    with ctx.workprec(128 + 2 * levels):
        powers, chances = [arb_mat(step)], arb_mat(fmpq_mat([weights]) / sum(weights, fmpq()))
        goals = arb_mat([[int(goal)] for goal in chain.goal])
        while len(powers) < levels:
            powers.append(powers[-1] * powers[-1])
        for time in times:
            for level, power in enumerate(powers):
                if (time - now) >> level & 1:
                    chances = chances * power
            now, ball = time, (chances * goals)[0, 0]
            found.append(Chance(min(max(float(ball.mid()), 0.0), 1.0), 2 * (float(ball.rad()) + ROUNDING)))
    if not all(error <= MAX_ERROR for _, error in found):
        raise Uncertified
    return found
