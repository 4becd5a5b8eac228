"""A learner that goes on hearing any speech, as a Markov process on which time never stops.

It answers what the learner holds after some number of inputs. Unlike the chains behind success and inputs, it
does not assume that the inputs come from a target, nor that a learner stays on a goal.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import expm1
from typing import NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_array

from learnability.spaces.bits import Indices
from learnability.spaces.speech import Speech
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.factored import MAX_MULTIPLIED, FactoredChain
from learnability.verify.engines.markov.linear_system import Uncertified
from learnability.verify.engines.markov.transient import (
    MAX_DENSE_BYTES,
    MAX_SPARSE_WORK,
    ROUNDING,
    Chance,
    Distribution,
    TransientSolver,
)
from learnability.verify.engines.markov.uniformization import factored_distributions


class Timeout(NamedTuple):
    """Moves made once the state has been the same for `wait` inputs. They lead to states that have none."""

    wait: int
    source: Indices
    destination: Indices  # those of one source are equally likely


@dataclass(frozen=True)
class Process:
    """A learner that follows each of `chains` for its wait, and the last for good. All have the same states.

    It begins at the first chain's `start` and makes every `moving` transition. Its goals are `goal`.
    """

    chains: Sequence[Chain | FactoredChain]
    # Makes the matrix, states × grammars, of the grammars that are held in each state.
    holdings: Callable[[], csr_array[np.bool_]]
    waits: Sequence[int] = ()
    lumped: bool = False  # whether a state holds just one of its row's grammars, each being equally likely
    timeout: Timeout | None = None  # only with a single chain

    def distributions(self, times: Sequence[int], speech: Speech) -> Iterator[Distribution]:
        """The chance of each state after each of these numbers of inputs of its speech, which must rise.

        It raises `Uncertified` if that would take too long.
        """
        in_speech = 2 * (speech.roundings + len(speech.forms))  # a chain may take the weights as exact
        chains = [replace(chain, roundings=chain.roundings + in_speech) for chain in self.chains]
        if self.timeout is not None:
            assert isinstance(chains[0], Chain)
            yield from _with_timeout(chains[0], self.timeout, times)
            return
        start, error, begin = chains[0].start, 0.0, 0
        for chain, wait in zip(chains, [*self.waits, None], strict=True):
            follow = partial(_distributions, replace(chain, start=start), error)
            remaining = [time - begin for time in times if time >= begin]
            if wait is None or remaining[-1] < wait:
                yield from follow(remaining)
                return
            *during, (start, error) = follow([*(time for time in remaining if time < wait), wait])
            yield from during
            begin += wait

    def on_goal(self, times: Sequence[int], speech: Speech) -> list[Chance]:
        """The chance of being on a goal after each of these numbers of inputs, which must rise."""
        return [each.of(self.chains[0].goal) for each in self.distributions(times, speech)]


class ProcessBuilder(Protocol):
    """One learner on one space, ready to hear any speech in that space."""

    def __call__(self, speech: Speech, target: int | None = None, accept_supersets: bool = False) -> Process:
        """The learner's process. Without a target, no state is a goal.

        With one, the process may stop following a learner that is sure to hold only goals from then on.
        """


def holding(held: Sequence[Indices], grammars: int) -> csr_array[np.bool_]:
    """The holdings of a learner, given the numbers of the grammars that it holds in each state."""
    columns, indptr = np.concatenate(held), np.cumsum([0, *map(len, held)])
    return csr_array((np.ones(len(columns), np.bool_), columns, indptr), (len(held), grammars))


def holding_one(state_of: Indices) -> csr_array[np.bool_]:
    """The holdings of a learner whose states are grammars or blocks of them, given each grammar's state."""
    return csr_array((np.ones(len(state_of), np.bool_), (state_of, np.arange(len(state_of)))))


def _distributions(
    chain: Chain | FactoredChain, inherited: float, times: list[int]
) -> Iterable[Distribution]:
    """Follow one chain, whose start has so much error."""
    if isinstance(chain, FactoredChain):
        if len(chain.goal) > MAX_MULTIPLIED and (found := factored_distributions(chain, inherited, times)):
            return found
        chain = chain.listed()
    return TransientSolver(chain, chain.moving, inherited).distributions(times)


def _with_timeout(chain: Chain, timeout: Timeout, times: Sequence[int]) -> Iterator[Distribution]:
    """Follow a semi-Markov process one input at a time.

    The learners that time out on an input are those that entered their state `wait` inputs earlier, and have
    stayed there since. So it is enough to remember the last `wait` arrivals, and no state needs a counter.

    Each input errs by the roundings in a state's probabilities, counted twice since staying is what they
    leave, and by those of a few sums with at most a term for each state.
    """
    moves = chain.matrix(chain.moving)
    staying, entering = np.maximum(1 - moves.sum(axis=1), 0), moves.T.tocsr()
    timed, position, choices = np.unique(timeout.source, return_inverse=True, return_counts=True)
    onward = csr_array((1 / choices[position], (timeout.destination, position)), (len(chain), len(timed)))
    work = times[-1] * (entering.nnz + onward.nnz + 5 * len(chain) + 20_000)
    if work > MAX_SPARSE_WORK or 8 * len(timed) * min(timeout.wait, times[-1]) > MAX_DENSE_BYTES:
        raise Uncertified
    lasting = staying[timed] ** timeout.wait
    for_each_input = (2 * chain.roundings + 8 * (len(chain) + 2)) * ROUNDING
    chances, heard = chain.initial, 0
    arrivals = deque([chances[timed]])
    for time in times:
        for _ in range(time - heard):
            arriving = np.asarray(entering @ chances)
            chances = chances * staying + arriving
            if len(arrivals) == timeout.wait:
                expiring = arrivals.popleft() * lasting
                chances[timed] = np.maximum(chances[timed] - expiring, 0)
                chances += onward @ expiring
            arrivals.append(arriving[timed])
        heard = time
        yield Distribution(chances, expm1((time + 1) * for_each_input))
