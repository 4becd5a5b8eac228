"""At how many parameters does the TLA overtake the random walk? Chapter 5 leaves this open.

Inputs are uniform, and a figure is the mean over all starts. In `clark`, `clauses` and `all-but-self` every
target is like every other, and a learner's chances depend only on its distance from the target. So one target
serves for all, and a chain on distances gives exact figures at sizes that cannot be listed.
"""

from fractions import Fraction
from math import comb
from statistics import fmean

from learnability.spaces import load_space
from learnability.verify.commands.markov import markov
from learnability.verify.commands.simulate import simulate

LEARNERS = ("tla", "random-walk")
MARGIN = 1e-6  # far above the error bound of a Markov figure


def _all_zero(n: int) -> dict[str, str]:
    """The grammar whose n parameters are all 0."""
    return {f"p{i}": "0" for i in range(1, n + 1)}


def listed(family: str, n: int, learner: str) -> tuple[float, float]:
    """Success and inputs by `markov`, as means over the targets."""
    target = None if family == "word-order" else _all_zero(n)
    figures = markov(load_space(f"{family}:n={n}"), learner, target=target, jobs=1).targets
    return fmean(f.success or 0 for f in figures), fmean(f.inputs or 0 for f in figures)


def _step_chances(family: str, n: int, d: int, learner: str) -> tuple[Fraction, Fraction]:
    """At distance `d`, the chances that one input brings the learner closer, and that it takes it further."""
    if family == "clark":  # a trigger shows one wrong parameter, and hides the others
        error, closer, further = 1 - Fraction(1, 2**d), Fraction(1, 2**d), Fraction(0)
    elif family == "clauses":  # the learner fails on one clause for each pair with a wrong parameter
        clause = Fraction(1, 3 * comb(n, 2))
        error, closer, further = (comb(n, 2) - comb(n - d, 2)) * clause, (n - 1) * clause, d * clause
    else:  # it fails on its own name alone, which every neighbour parses
        error = closer = further = Fraction(1, 2**n - 1)
    if learner == "random-walk":
        closer = further = error
    return closer * d / n, further * (n - d) / n


def by_distance(family: str, n: int, learner: str) -> Fraction:
    """The exact mean inputs, from the birth–death chain on the learner's distance from the target."""
    descent = Fraction(0)  # the expected inputs to get from distance d to d − 1
    total = Fraction(0)
    for d in range(n, 0, -1):
        closer, further = _step_chances(family, n, d, learner)
        descent = (1 + further * descent) / closer
        total += descent * sum(comb(n, start) for start in range(d, n + 1))
    return total / (1 << n)


def crossover(family: str, listing: list[int], up_to: int) -> dict[str, object]:
    """The sizes at which the TLA is the faster, and whether the chain on distances agrees with `markov`."""
    sizes = range(min(listing), up_to + 1)
    inputs = {n: [by_distance(family, n, learner) for learner in LEARNERS] for n in sizes}
    faster = [n for n in sizes if inputs[n][0] < inputs[n][1]]
    agreed = all(
        abs(found / exact - 1) < MARGIN
        for n in listing
        for learner, expected in zip(LEARNERS, inputs[n], strict=True)
        for found, exact in zip(listed(family, n, learner), (1.0, float(expected)), strict=True)
    )
    return {
        "agrees_with_markov": agreed,
        "overtakes_at": min(faster, default="never"),
        "stays_ahead": bool(faster) and faster == list(range(faster[0], up_to + 1)),
        "tied": sum(tla == walk for tla, walk in inputs.values()),
        "tla": float(inputs[up_to][0]),
        "random_walk": float(inputs[up_to][1]),
    }


def word_order(up_to: int) -> dict[str, object]:
    """Compare the learners on `word-order`, where the TLA can fail. Each list runs from n = 1."""
    tla, walk = ([listed("word-order", n, learner) for n in range(1, up_to + 1)] for learner in LEARNERS)
    slower = [n for n, (a, b) in enumerate(zip(tla, walk, strict=True), 1) if a[1] > b[1] * (1 - MARGIN)]
    return {
        "fewer_inputs_from": max(slower, default=0) + 1,
        "tla_success": [success for success, _ in tla],
        "random_walk_success": [success for success, _ in walk],
    }


def raced(family: str, n: int, inputs: int, runs: int) -> dict[str, object]:
    """Compare the learners by simulation, without listing the space, using 99.9% intervals."""
    target = {"v2": "no"} | {f"head{i}": ("first", "final")[i % 2] for i in range(1, n + 1)}
    chosen = target if family == "word-order" else _all_zero(n)
    space = f"{family}:n={n}"
    results = [
        simulate(space, each, target=chosen, runs=runs, inputs=inputs, confidence=0.999) for each in LEARNERS
    ]
    tla, walk = (result.targets[0] for result in results)
    found: dict[str, object] = {"tla_succeeds_more_often": tla.success_interval[0] > walk.success_interval[1]}
    if family != "word-order" and tla.inputs_interval:
        low, high = tla.inputs_interval
        found["agrees_with_the_chain"] = tla.success == 1 and low < by_distance(family, n, "tla") < high
    return found
