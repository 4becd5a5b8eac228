"""Directed graphs on the grammars of a space, and reachability in them.

A graph is known through the successors and the predecessors of a set of grammars. So the same searches serve
a sparse graph, whose edges are listed, and a dense one, whose edges are too many to list.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Bits, Indices, Mask


class Digraph(ABC):
    """A directed graph whose vertices are the grammars numbered below `size`. Sets of them are masks."""

    size: int

    @abstractmethod
    def successors(self, grammars: Mask) -> Mask:
        """The grammars to which an edge leads from one of these."""

    @abstractmethod
    def predecessors(self, grammars: Mask) -> Mask:
        """The grammars from which an edge leads to one of these."""

    @abstractmethod
    def recurrent(self) -> Mask:
        """The grammars that can be reached again from every grammar that can be reached from them."""

    def descends(self, rank: Indices) -> Mask:
        """The grammars with an edge to one whose rank is lower and not negative."""
        found = np.zeros(self.size, np.bool_)
        for level in np.unique(rank[rank > 0]).tolist():
            found |= (rank == level) & self.predecessors((rank >= 0) & (rank < level))
        return found

    def only(self, grammar: int) -> Mask:
        """The set that holds one grammar."""
        return np.asarray(np.arange(self.size) == grammar)

    def sinks(self) -> Mask:
        """The grammars that no edge leaves."""
        return ~self.predecessors(np.ones(self.size, np.bool_))

    def is_closed(self, grammars: Mask) -> bool:
        """Whether no edge leaves this set."""
        return bool(grammars[self.successors(grammars)].all())

    def has_edge(self, source: int, destination: int) -> bool:
        """Whether an edge leads from one grammar to the other."""
        return bool(self.successors(self.only(source))[destination])

    def reachable_from(self, starts: Mask) -> Mask:
        """The grammars to which a path leads from one of the starts, these included."""
        reached = starts.copy()
        while (frontier := self.successors(reached) & ~reached).any():
            reached |= frontier
        return reached

    def distances_to(self, ends: Mask) -> Indices:
        """The fewest edges from each grammar to one of `ends`, or -1 if none can be reached."""
        distance, frontier, steps = np.where(ends, 0, -1), ends, 0
        while (frontier := self.predecessors(frontier) & (distance < 0)).any():
            steps += 1
            distance[frontier] = steps
        return distance


@dataclass(frozen=True, eq=False)
class EdgeList(Digraph):
    """A graph with an edge from each `source[e]` to `destination[e]`. Edges are sorted by source."""

    size: int
    source: Indices
    destination: Indices

    def successors(self, grammars: Mask) -> Mask:
        """See `Digraph.successors`."""
        return self._mask(self.destination[grammars[self.source]])

    def predecessors(self, grammars: Mask) -> Mask:
        """See `Digraph.predecessors`."""
        return self._mask(self.source[grammars[self.destination]])

    def descends(self, rank: Indices) -> Mask:
        """See `Digraph.descends`. This takes one pass over the edges."""
        before, after = rank[self.source], rank[self.destination]
        return self._mask(self.source[(after >= 0) & (after < before)])

    def recurrent(self) -> Mask:
        """See `Digraph.recurrent`."""
        return self.recurrent_classes()[1]

    def recurrent_classes(self) -> tuple[Indices, Mask]:
        """For each grammar: the number of its strongly connected component, and whether that is closed."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        indptr = np.r_[0, np.cumsum(np.bincount(self.source, minlength=self.size))].astype(np.int32)
        entries = np.ones(len(self.source)), self.destination.astype(np.int32), indptr
        matrix = csr_array(entries, (self.size, self.size))
        component = connected_components(matrix, connection="strong")[1].astype(np.intp)
        leaving = component[self.source] != component[self.destination]
        return component, ~self._mask(component[self.source[leaving]])[component]

    def _mask(self, members: Indices) -> Mask:
        mask = np.zeros(self.size, np.bool_)
        mask[members] = True
        return mask


@dataclass(frozen=True, eq=False)
class Bicliques(Digraph):
    """A union of complete bipartite graphs: each grammar in `sources[k]` leads to each in `destinations[k]`.

    No set of destinations may be empty. A grammar that is in both sets has an edge to itself.
    """

    size: int
    sources: Bits
    destinations: Bits

    def successors(self, grammars: Mask) -> Mask:
        """See `Digraph.successors`."""
        return self._union(self.destinations[_meeting(self.sources, grammars)])

    def predecessors(self, grammars: Mask) -> Mask:
        """See `Digraph.predecessors`."""
        return self._union(self.sources[_meeting(self.destinations, grammars)])

    def recurrent(self) -> Mask:
        """The sinks, and the destinations of the bicliques that are recurrent and lead to no sink."""
        sinks, count = self.sinks(), len(self.sources)
        leads_to = np.zeros((count + 1, count + 1), np.bool_)  # the last vertex stands for all the sinks
        for biclique, destinations in enumerate(self.destinations):
            leads_to[biclique, :count] = (self.sources & destinations).any(axis=1)
        leads_to[:count, count] = _meeting(self.destinations, sinks)
        closed = EdgeList(count + 1, *np.nonzero(leads_to)).recurrent()[:count]
        return sinks | self._union(self.destinations[closed])

    def _union(self, sets: Bits) -> Mask:
        return bits.unpack(np.bitwise_or.reduce(sets, axis=0), self.size)


def _meeting(sets: Bits, grammars: Mask) -> Mask:
    """Which of the sets hold one of these grammars."""
    return np.asarray((sets & bits.pack(grammars)).any(axis=1))
