"""One generation: the grammars that learners pass on after some inputs, computed or sampled.

A learner that holds one grammar passes it on. One that holds several passes on any one of them, each being
equally likely. One that holds none passes nothing on, so the shares may add up to less than 1.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from math import expm1
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from learnability.learners.runs import Step
from learnability.spaces.bits import Floats
from learnability.spaces.speech import Speech

if TYPE_CHECKING:
    from learnability.verify.engines.markov.process import Process, ProcessBuilder


class Children(NamedTuple):
    """What some learners pass on. The amounts are shares if they are computed, and counts if sampled."""

    grammars: Floats  # the amount that passes on each grammar
    several: float = 0.0  # the amount that held several grammars, and is spread over them
    none: float = 0.0  # the amount that holds no grammar
    error: float = 0.0  # for computed shares: a bound on the sum of the errors in `grammars`


Compute: TypeAlias = Callable[[Speech, int], Children]  # from the speech and the number of inputs
Sample: TypeAlias = Callable[[Speech, int, int, np.random.Generator], Children]  # also the number of runs


class Acquirer(NamedTuple):
    """The ways to find what one learner passes on in one space. Seeded results depend on `batch`."""

    sample: Sample
    compute: Compute | None = None  # it raises `Uncertified` or a `LimitError` for what is out of its reach
    scope: tuple[str, ...] = ()  # what the shares are limited to, beyond the scope of the space
    batch: int = 2**5  # the most runs that are sampled together
    compiled: bool = False  # whether `sample` releases the GIL, so that threads can share the work


def acquirer(run: Callable[..., Iterator[Step]], process: ProcessBuilder | None) -> Acquirer:
    """The ways that need no family: following a learner's process, if it has one, and running it."""
    return Acquirer(partial(by_runs, run), None if process is None else partial(by_process, process))


def by_runs(
    run: Callable[..., Iterator[Step]], speech: Speech, inputs: int, runs: int, rng: np.random.Generator
) -> Children:
    """Sample children by running a learner, which is told of no target, one input at a time."""
    counts, several, none = np.zeros(len(speech.space)), 0, 0
    for _ in range(runs):
        steps = run(speech.space, islice(speech.stream(rng), inputs), rng=rng, target=None)
        held = np.unique(deque(steps, maxlen=1)[0].holds)
        if len(held):
            counts[rng.choice(held)] += 1
        several += len(held) > 1
        none += not len(held)
    return Children(counts, several, none)


def by_process(builder: ProcessBuilder, speech: Speech, inputs: int) -> Children:
    """Compute the children from the chance of each state of a learner's process."""
    process = builder(speech)
    (chances,) = process.distributions([inputs])
    holdings = process.holdings()
    sizes = np.diff(holdings.indptr)
    several = 0.0 if process.lumped else float(chances[sizes > 1].sum())
    shares = np.asarray(holdings.T @ (chances / np.maximum(sizes, 1)))
    return Children(shares, several, float(chances[sizes == 0].sum()), _error_bound(process, speech, inputs))


def _error_bound(process: Process, speech: Speech, inputs: int) -> float:
    """A bound on the sum of the rounding errors in the shares that a process gives.

    A stochastic matrix never enlarges a sum of errors, so those of the single inputs add up. Each input errs
    by the roundings in a state's probabilities, counted twice since staying is what they leave, and by those
    of sums with at most a term for each state. A squaring doubles its matrix's error and adds such sums,
    which comes to no more for each input. A timeout only moves chance between states, with a few more sums.
    """
    from learnability.verify.engines.markov.chain import UNIT_ROUNDOFF

    in_speech = 2 * (speech.roundings + len(speech.forms))  # a chain may take the weights as exact
    in_probabilities = in_speech + max(chain.roundings for chain in process.chains)
    for_each_input = 2 * in_probabilities + 8 * (len(process.chains[0]) + 2)
    # The start of each stage is normalized, and at the end each state's chance is shared out.
    return expm1((inputs + len(process.chains) + 1) * for_each_input * UNIT_ROUNDOFF)
