"""Random draws for the compiled loops of a simulation.

A run's random numbers are hashes of its key and a counter. They do not depend on where a loop was paused,
or on which other runs it served.
"""

import numpy as np

from learnability.spaces.bits import Bits, Floats, Indices
from learnability.verify.engines.jit import inlined

U = np.uint64


@inlined
def splitmix64(key: np.uint64, counter: int) -> np.uint64:
    """The SplitMix64 hash of a run's key and a counter."""
    z = key + U(counter) * U(0x9E3779B97F4A7C15)
    z = (z ^ (z >> U(30))) * U(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> U(27))) * U(0x94D049BB133111EB)
    return z ^ (z >> U(31))


@inlined
def uniform(key: np.uint64, counter: int) -> float:
    """A number drawn uniformly from [0, 1)."""
    return float(np.int64(splitmix64(key, counter) >> U(11))) * 2.0**-53


@inlined
def draw_class(cumulative: Floats, guide: Indices, u: float) -> int:
    """The class of forms that a uniform number draws, by a `GuideTable`."""
    c: int = guide[U(u * len(guide))]
    while cumulative[U(c)] <= u:
        c += 1
    return c


@inlined
def generates(parsers: Bits, c: int, g: int) -> int:
    """1 if grammar `g` generates class `c`, and otherwise 0."""
    return int(np.int64(parsers[U(c), U(g) >> U(6)] >> (U(g) & U(63)) & U(1)))
