"""Yang's (2002) variational learner, which holds a weight for each value of each parameter."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from learnability.learners.runs import Step
from learnability.spaces.bits import Floats, Indices
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import show
from learnability.spaces.space import Space


def reinforce(weights: Floats, sizes: Indices, tried: Indices, parsed: bool, rate: float) -> None:
    """Move weight to the values that were tried if they parsed, and evenly to their rivals if not.

    Written in loops so that the simulator can compile it.
    """
    for p in range(len(sizes)):
        if sizes[p] > 1:
            own, rival = (rate, 0.0) if parsed else (0.0, rate / (sizes[p] - 1))
            for v in range(sizes[p]):
                weights[p, v] = (1 - rate) * weights[p, v] + (own if v == tried[p] else rival)


def even_weights(space: Space) -> tuple[Floats, Indices]:
    """The weights at the start, parameters × values, and the number of values of each parameter."""
    sizes = np.array([len(values) for values in space.parameters.values()])
    return (np.arange(sizes.max()) < sizes[:, None]) / sizes[:, None], sizes


@dataclass(frozen=True)
class Variational:
    """For each input, draw a legal grammar by the weights, and reward its values if it parses the input."""

    name: str
    rate: float
    penalty: bool
    tolerance: float

    def run(
        self, space: Space, forms: Iterable[str], *, rng: np.random.Generator, target: int | None = None
    ) -> Iterator[Step]:
        """See `Learner.run`. It holds every grammar, except while its weights are within tolerance of one."""
        weights, sizes = even_weights(space)
        every, rows = np.arange(len(space)), np.arange(len(sizes))
        yield Step(None, every, "starts with even weights")
        for form in forms:
            chances = weights[rows, space.settings].prod(axis=1)
            tried = rng.choice(every, p=chances / chances.sum())
            parsed = bool(space.parsers(form)[tried])
            event = f"tries {show(space.grammar(tried))}, which {'parses it' if parsed else 'fails'}"
            if parsed or self.penalty:
                reinforce(weights, sizes, space.settings[tried], parsed, self.rate)
                event += f"; now {_leading(space, weights)}"
            settled = (weights[rows, space.settings] >= 1 - self.tolerance).all(axis=1)
            yield Step(form, every[settled] if settled.any() else every, event)


def _leading(space: Space, weights: Floats) -> str:
    rows = zip(space.parameters.items(), weights, strict=True)
    return ", ".join(
        f"{parameter}={values[row.argmax()]} {row.max():.3f}" for (parameter, values), row in rows
    )


def variational(*, rate: float = 0.02, penalty: bool = False, tolerance: float = 0.02) -> Variational:
    """The variational learner: reward-only, or with `penalty`, reward–penalty.

    It succeeds once every parameter has a weight of at least 1 − `tolerance` on one goal's value.
    """
    if not 0 < rate < 1:
        raise InputError(f"the rate must lie between 0 and 1, like 0.02, not {rate}.")
    if not 0 < tolerance < 0.5:
        raise InputError(f"the tolerance must lie between 0 and 0.5, like 0.02, not {tolerance}.")
    if rate * tolerance < 1e-13:
        raise InputError("with so small a rate and tolerance, rounding would stall the weights. Raise one.")
    kind = "reward–penalty" if penalty else "reward-only"
    return Variational(
        f"variational ({kind}, rate {rate:g}, tolerance {tolerance:g})", rate, penalty, tolerance
    )
