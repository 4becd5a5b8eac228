"""One generation: the grammars that learners pass on after some inputs, computed or sampled.

A learner that holds one grammar passes it on. One that holds several passes on any one of them, each being
equally likely. One that holds none passes nothing on, so the shares may add up to less than 1.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from learnability.learners.runs import Step
from learnability.spaces.bits import Floats
from learnability.spaces.speech import Speech

if TYPE_CHECKING:
    from learnability.verify.engines.markov.process import ProcessBuilder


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
    ((chances, error),) = process.distributions([inputs], speech)
    holdings = process.holdings()
    sizes = np.diff(holdings.indptr)
    several = 0.0 if process.lumped else float(chances[sizes > 1].sum())
    shares = np.asarray(holdings.T @ (chances / np.maximum(sizes, 1)))
    error += (len(chances) + 2) * 2.0**-52  # from sharing out each state's chance
    return Children(shares, several, float(chances[sizes == 0].sum()), error)
