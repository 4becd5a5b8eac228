"""The chance of being on a goal after some inputs, for each chain of a batch, with a bound on its error.

Write the transition matrix as P = (1 − λ) I + λ X, where λ is the largest chance of moving (uniformization).
For a + b = 1, the Faber polynomials of an ellipse, applied to the start t, are the vectors

    F₀ = 2 t,     a F₁ = X t,     a Fⱼ₊₁ = X Fⱼ − b Fⱼ₋₁.

So P takes Fⱼ to a mean of itself and its neighbours, with the weights 1 − λ, λ a and λ b. Hence Pⁿ t is
π₀ t + Σ πⱼ Fⱼ over j > 0, where π is the distribution of a lazy random walk after n such steps. With a = b
these are Chebyshev's polynomials, and the walk gets only about √n far (Carne 1985). But complex eigenvalues
then make the vectors grow. A small *drift* a − b stops that, and a drift of 1 gives the plain powers of X.

The bound assumes nothing about the eigenvalues, as it uses the norms of the vectors that were computed. P
never enlarges an error. So each move of the walk adds the rounding of the recurrence at its place, or a whole
vector if it passes the last one. A Fourier transform gives the sum for every n.
"""

from math import ceil, exp, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.bits import Floats
from learnability.verify.engines.markov.batched import kernels
from learnability.verify.engines.markov.batched.kernels import JumpMatrix, LaneMasks
from learnability.verify.engines.markov.batched.simd import LANES, empty_vectors
from learnability.verify.engines.markov.batched.solve import Batch, unpack_lanes
from learnability.verify.engines.markov.linear_system import Uncertified
from learnability.verify.engines.markov.transient import ROUNDING, Chance

MEMORIES = [251 / 256, 31 / 32, 15 / 16, 3 / 4, 0]  # b / a, which is lowered while the vectors grow
MAX_NORM = 200
MAX_DEGREE = 2**17
CHUNK = 256  # the steps between two looks at the norms
TAIL = 36  # a chance below e ** −TAIL is left out, and added to the error


class Expansion(NamedTuple):
    """One chain's chance of being on a goal as a sum of exponentials, up to some number of inputs."""

    weights: NDArray[np.complex128]
    exponents: NDArray[np.complex128]
    decay: Floats  # their real parts, negated. They rise.
    error: float

    def chance(self, inputs: int) -> float:
        """The chance after so many inputs."""
        terms = self.decay.searchsorted(TAIL / inputs) if inputs else len(self.decay)
        return float((self.weights[:terms] @ np.exp(self.exponents[:terms] * inputs)).real)


def leaving_chances(batch: Batch) -> Floats:
    """The chance that one input moves the learner from each state, in each chain."""
    times = batch.holding_time
    return np.divide(1, times, out=np.zeros_like(times), where=times > 0)


def uniformized(batch: Batch, moving: Floats) -> tuple[JumpMatrix, Floats]:
    """The moves and the diagonal of X, in which each state is left with the chance `moving`."""
    jumps, staying = batch.jumps, empty_vectors(len(moving))
    moves = jumps._replace(values=empty_vectors(len(jumps.source)))
    np.multiply(jumps.values, moving.take(jumps.source, axis=0), out=moves.values)
    staying[:] = 1 - moving
    return moves, staying


class Recurrence:
    """The vectors F of all the chains of a batch, computed as far as they are needed.

    If it is `plain`, λ and the drift are 1, so that the vectors are the distributions themselves. The chance
    of each `start` and the `goals` are by default the batch's own.
    """

    def __init__(
        self, batch: Batch, plain: bool = False, start: Floats | None = None, goals: LaneMasks | None = None
    ):
        leaving = leaving_chances(batch)
        self._start = batch.starts[:, None] / batch.learners if start is None else start
        self._goals = batch.goals if goals is None else goals
        self._rate = np.ones(LANES) if plain else np.clip(leaving.max(axis=0, initial=0), 1e-300, 1)  # λ
        self._moves, self._staying = uniformized(batch, leaving / self._rate)
        self._last, self._before = empty_vectors(2, len(leaving))
        self._memories = iter([0] if plain else MEMORIES)
        # The error of one step, for a vector of norm 1. Each move counts at both its ends.
        self._in_step = (2 * batch.roundings + 6 * batch.max_terms + 24) * ROUNDING
        self._in_sum = (len(leaving) + 2) * ROUNDING
        self._restart()

    def stepped(self, lane: int, times: list[int]) -> list[Chance]:
        """One chain's chance of being on a goal at each of these times, if the recurrence is plain."""
        while len(self._sums) <= times[-1]:
            self._extend(times[-1])
        return [Chance(self._sums.item(time, 0, lane), time * self._in_step + self._in_sum) for time in times]

    def expansion(self, lane: int, horizon: int) -> Expansion:
        """One chain's expansion for up to `horizon` inputs."""
        rate = float(self._rate[lane])
        moves = horizon * rate
        # By Bernstein's inequality, the walk strays so far from its mean with a chance below e ** −TAIL.
        spread = ceil(4 * TAIL / 3 + sqrt(2 * TAIL * moves))
        while True:
            drift = (1 - self._memory) / (1 + self._memory)
            degree = ceil(moves * drift) + spread
            if degree > MAX_DEGREE:
                raise Uncertified
            on_goal, norms = self._sums[: degree + 2, :, lane].T
            if not norms.max() <= MAX_NORM:
                self._restart()
            elif len(norms) < degree + 2:
                self._extend(degree + 1)
            else:
                break
        period = 2 ** (degree + spread).bit_length()  # the walk seldom wraps round to a vector
        weights = np.fft.rfft(on_goal[:-1], period) / period
        weights[1:-1] *= 2  # for their conjugates
        angles = np.arange(len(weights)) * (2 * np.pi / period)
        real, imaginary = 1 - 2 * rate * np.sin(angles / 2) ** 2, rate * drift * np.sin(angles)
        decay = -np.log(np.maximum(np.hypot(real, imaginary), 1e-300))
        order = np.argsort(decay, kind="stable")
        exponents = 1j * np.arctan2(imaginary, real) - decay

        peak, total = float(norms.max()), float(np.abs(weights).sum())
        truncation = ((moves + 2) * peak + 2 * total) * exp(-TAIL)
        along_walk = min(moves * peak, norms.sum() / drift)  # it leaves a place 1 / drift times on average
        # The transform is stable (Higham 2002, section 24.1), and errs by far less than is allowed for here.
        in_powers = (horizon * (4 + 48 * rate) + 64 * period) * ROUNDING * total
        error = truncation + along_walk * self._in_step + peak * self._in_sum + in_powers
        return Expansion(weights[order], exponents[order], decay[order], float(error) * 1.01)

    def _restart(self) -> None:
        """Begin again from the start, with the next larger drift."""
        memory = next(self._memories, None)
        if memory is None:
            raise Uncertified
        self._memory = float(memory)
        self._last[:], self._before[:] = self._start, 0
        on_goal = (self._last * unpack_lanes(self._goals)).sum(axis=0)
        self._sums = np.array([[on_goal, np.ones(LANES)]])  # each vector's sum over the goals, and its norm

    def _extend(self, degree: int) -> None:
        """Compute some more vectors, up to this degree at most."""
        is_first = len(self._sums) == 1
        more = np.empty((1 if is_first else min(degree + 1 - len(self._sums), CHUNK), 2, LANES))
        kernels.recur(self._moves, self._staying, self._goals, self._last, self._before, self._memory, more)
        if len(more) % 2:
            self._last, self._before = self._before, self._last
        if is_first:
            self._before *= 2  # F₀ is twice the start
        self._sums = np.concatenate([self._sums, more])
