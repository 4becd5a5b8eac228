"""Natural classes of grammars (cubes), each held as the set of parameter values that it leaves open.

A set of values is an integer with one bit for each value of each parameter, in order. A set of
grammars is an integer with one bit for each grammar. Deductive learners meet millions of both.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from operator import lshift
from typing import TypeAlias

import numpy as np

from learnability.spaces.bits import Indices, Mask
from learnability.spaces.grammars import Parameters

ValueSet: TypeAlias = int
GrammarSet: TypeAlias = int
MAX_MEMOIZED_BITS = 2**28  # for hulls, each of which takes about 1,000 bits beside its grammars
MAX_CODES = 2**14  # the most grammars whose values are listed, for the hulls of small sets


def singles(values: ValueSet) -> Iterator[ValueSet]:
    """Each value of a set, as a set of its own.

    >>> list(singles(0b1010))
    [2, 8]
    """
    while values:
        lowest = values & -values
        yield lowest
        values ^= lowest


def as_set(grammars: Mask) -> GrammarSet:
    """Turn a Boolean mask over grammars into a set."""
    return int.from_bytes(np.packbits(grammars, bitorder="little").tobytes(), "little")


def as_mask(grammars: GrammarSet, size: int) -> Mask:
    """Turn a set of grammars into a Boolean mask over `size` of them."""
    octets = np.frombuffer(grammars.to_bytes(-(-size // 8), "little"), np.uint8)
    return np.unpackbits(octets, count=size, bitorder="little").view(np.bool_)


class Coding:
    """Assigns a bit to each value of each parameter. `rivals[p]` is the set of all values of parameter p."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        pairs = [(parameter, value) for parameter, values in parameters.items() for value in values]
        self.bit = {pair: 1 << i for i, pair in enumerate(pairs)}
        edges = [0, *accumulate(map(len, parameters.values()))]
        self.rivals = [(1 << edges[p + 1]) - (1 << edges[p]) for p in range(len(parameters))]
        self.everything = sum(self.rivals)

    def named(self, values: ValueSet) -> dict[str, list[str]]:
        """These values by name, for each parameter."""
        return {p: [v for v in vs if self.bit[p, v] & values] for p, vs in self.parameters.items()}

    def fixed(self, values: ValueSet) -> dict[str, str]:
        """The parameters that have lost some value, with what is left of each.

        >>> Coding({"v2": ["no", "yes"], "edge": ["none", "left", "right"]}).fixed(0b110_11)
        {'edge': 'left/right'}
        """
        return {p: "/".join(vs) for p, vs in self.named(values).items() if len(vs) < len(self.parameters[p])}

    def name(self, value: ValueSet) -> str:
        """One value, as `parameter=value`."""
        return "=".join(list(self.bit)[value.bit_length() - 1])

    def change(self, before: ValueSet, after: ValueSet) -> str:
        """Say in words which values were lost between two sets."""
        lost, left = self.named(before & ~after), self.named(after)
        changes = []
        for p, values in lost.items():
            if values and len(left[p]) == 1:
                changes.append(f"sets {p}={left[p][0]}")
            elif values:
                changes.append(f"drops {p}={'/'.join(values)}")
        return ", ".join(changes)


class Cubes(Coding):
    """Converts between a set of open values and the set of legal grammars that have only those values."""

    def __init__(self, parameters: Parameters, settings: Indices) -> None:
        super().__init__(parameters)
        self.settings = settings
        self.legal: GrammarSet = (1 << len(settings)) - 1
        self._last = (self.everything, self.legal)
        self._hulls: dict[GrammarSet, ValueSet] = {}

    @cached_property
    def having(self) -> dict[ValueSet, GrammarSet]:
        """For each value, the grammars that have it."""
        return {
            value: as_set(column == v)
            for rivals, column in zip(self.rivals, self.settings.T, strict=True)
            for v, value in enumerate(singles(rivals))
        }

    def grammars(self, values: ValueSet) -> GrammarSet:
        """The legal grammars that have only these values."""
        last, found = self._last
        if values != last:
            found = self.legal
            for rivals in self.rivals:
                if lost := rivals & ~values:
                    kept = rivals ^ lost  # whichever has fewer values is looked up
                    found &= (
                        self._any_of(kept) if kept.bit_count() < lost.bit_count() else ~self._any_of(lost)
                    )
            self._last = (values, found)
        return found

    def _any_of(self, values: ValueSet) -> GrammarSet:
        """The grammars that have one of these values of a parameter."""
        if values in self.having:
            return self.having[values]
        return sum([self.having[value] for value in singles(values)])

    @cached_property
    def _codes(self) -> list[ValueSet]:
        """The values of each grammar."""
        firsts = [rivals & -rivals for rivals in self.rivals]
        return [sum(map(lshift, firsts, row)) for row in self.settings.tolist()]

    def hull(self, grammars: GrammarSet) -> ValueSet:
        """The values that some of these grammars have: the smallest natural class that holds them."""
        if (found := self._hulls.get(grammars)) is None:
            if len(self._hulls) * (len(self.settings) + 1000) > MAX_MEMOIZED_BITS:
                self._hulls.clear()
            if 4 * grammars.bit_count() < len(self.having) and len(self.settings) <= MAX_CODES:
                found = 0
                for grammar in singles(grammars):
                    found |= self._codes[grammar.bit_length() - 1]
            else:
                found = sum([value for value, having in self.having.items() if having & grammars])
            self._hulls[grammars] = found
        return found

    def mask(self, values: ValueSet) -> Mask:
        """`grammars(values)` as a mask."""
        return as_mask(self.grammars(values), len(self.settings))
