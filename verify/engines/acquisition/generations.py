"""Niyogi and Berwick's dynamical system: the children of each generation are the speakers of the next."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from math import log10

import numpy as np

from learnability.spaces.bits import Floats
from learnability.spaces.errors import LimitError
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.engines.acquisition.children import Acquirer, Children, Compute
from learnability.verify.engines.acquisition.error_growth import error_bounds, forward_differences
from learnability.verify.engines.simulation.results import Plan
from learnability.verify.parallel import progress
from learnability.verify.parallel.executor import Executor

NEGLIGIBLE = 1e-100  # a smaller part of the speakers is not heard, which is far less than any stated error
MAX_COMPILED, MAX_INTERPRETED = 10**12, 10**9  # the inputs of a whole simulation
NUDGE = 1e-10  # the relative change in each share by which stability is tested, far more than rounding makes


def speech_of(space: Space, amounts: Floats) -> Speech:
    """The speech of a generation in which these amounts of learners pass on each grammar."""
    shares = amounts / amounts.sum()
    return Speech.of_population(space, np.where(shares < NEGLIGIBLE, 0, shares))


def lineage(
    first: Speech, generations: int, learn: Callable[[Speech, int], Children], label: str = "generations"
) -> list[Children]:
    """Each generation, where `learn` is told its number. It ends early if one has no speaker left."""
    found = []
    with progress.counting(generations, label) as advance, progress.showing(False):
        speech = first
        for number in range(1, generations + 1):
            found.append(learn(speech, number))
            advance(1)
            if number == generations or not found[-1].grammars.any():
                break
            speech = speech_of(first.space, found[-1].grammars)
    return found


def computed(compute: Compute, inputs: int, speech: Speech, number: int = 0) -> Children:
    """One generation's computed shares. Their error allows for the roundings in the speakers' own shares."""
    children = compute(speech, inputs)
    return children._replace(error=children.error + inputs * (len(speech.space) + 8) * 2.0**-52)


def sampled(acquirer: Acquirer, plan: Plan, executor: Executor, speech: Speech, number: int) -> Children:
    """The counts of one generation's runs, which depend on the plan and the speech alone."""
    task = partial(_batch, acquirer, plan, speech, number)
    batches = executor.map(task, range(0, plan.runs, acquirer.batch), threads=acquirer.compiled)
    counts = np.sum([each.grammars for each in batches], axis=0)
    return Children(counts, sum(each.several for each in batches), sum(each.none for each in batches))


def _batch(acquirer: Acquirer, plan: Plan, speech: Speech, number: int, first: int) -> Children:
    runs = min(acquirer.batch, plan.runs - first)
    return acquirer.sample(speech, plan.inputs, runs, plan.rng(number, first))


def require_feasible(acquirer: Acquirer, plan: Plan, generations: int) -> None:
    """Refuse a simulation that would take days."""
    total, most = (
        generations * plan.runs * plan.inputs,
        MAX_COMPILED if acquirer.compiled else MAX_INTERPRETED,
    )
    if total > most:
        raise LimitError(
            f"this has to be simulated, which takes {total:,} inputs in all, and the limit is {most:,}. "
            "Use fewer inputs, runs or generations."
        )


def speaker_kinds(space: Space) -> list[list[int]]:
    """The grammars, in groups that are known to speak alike."""
    grammars = range(len(space))
    return space.by_language(grammars) if space.weights is None else [[g] for g in grammars]


def certified_bounds(
    space: Space, compute: Compute, inputs: int, found: list[Children], executor: Executor
) -> list[float]:
    """Bounds on the generations' errors, for the cost of computing each again for each kind of speaker."""
    task = partial(
        forward_differences, partial(_offspring, space, compute, inputs), speaker_kinds(space), inputs
    )
    return error_bounds(found, inputs, executor.map(task, list(pairwise(found)), label="bounding errors"))


def _offspring(space: Space, compute: Compute, inputs: int, shares: Floats) -> Children:
    return computed(compute, inputs, speech_of(space, shares))


def sensitivity(compute: Compute, inputs: int, first: Speech, found: list[Children]) -> list[float]:
    """How far each generation moves if the shares of all those before it are nudged at random.

    It is a test of stability that any space can afford, and no proof. A share that is negligible is raised
    until it is heard. So is a share of 0, if there is time for one that has underflowed to grow.
    """
    rng = np.random.default_rng(0)
    underflow_matters = len(found) * log10(max(inputs, 1)) > 300

    def nudged(speech: Speech, number: int) -> Children:
        shares = (found[0] if number == 1 else compute(speech, inputs)).grammars
        shares = shares + 2 * NEGLIGIBLE * ((shares > 0) | underflow_matters)
        return Children(shares * (1 + NUDGE * rng.uniform(-1, 1, len(shares))))

    twins = lineage(first, len(found), nudged, "testing stability")
    distances = [float(np.abs(a.grammars - b.grammars).sum()) for a, b in zip(found, twins, strict=False)]
    return distances + [1.0] * (len(found) - len(twins))
