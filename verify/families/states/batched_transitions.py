"""The chains of several targets on one set of states, for the solver that takes them side by side.

Targets often reach the same states. So the part of the table that one batch has explored is kept as sparse
matrices, and serves each later batch that never leaves it. A batch holds only what its own targets reach, in
the order of the states' names, so its figures do not depend on the batches before it.
"""

import numpy as np
from scipy.sparse import csr_array

from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.class_distribution import ClassDistribution
from learnability.verify.engines.markov.batched.kernels import LaneMasks
from learnability.verify.engines.markov.batched.simd import LANES, empty_vectors
from learnability.verify.engines.markov.batched.solve import Batch, Layout, goal_reachability, unpack_lanes
from learnability.verify.engines.markov.process import holding
from learnability.verify.families.states.graph import explore, right_states
from learnability.verify.families.states.table import UNKNOWN, TransitionTable

MAX_SPARE_SYMBOLS = 4  # all the symbols are kept if they are at most so many times those that a batch hears


class BatchBuilder:
    """Builds the batch of at most `LANES` targets. The starts must be equally likely."""

    def __init__(self, table: TransitionTable, accept_supersets: bool):
        self.table, self.accept_supersets = table, accept_supersets
        self._known: KnownMoves | None = None

    def __call__(self, targets: list[int]) -> Batch | None:
        """The batch, or None if it has no move or too many states."""
        table, padded = self.table, np.resize(targets, LANES).tolist()
        inputs = [table.alphabet.distribution(target) for target in padded]
        goals = np.column_stack([table.space.goals(target, self.accept_supersets) for target in padded])
        if self._known and (batch := self._known.batch(inputs, goals)):
            return batch
        table.trim()
        starts, states = list(table.starts()), set[int]()
        for each in inputs[: len(targets)]:
            states.update(explore(table, starts, each.classes))
            if table.is_full:
                return None
        symbols = np.unique(np.concatenate([each.classes for each in inputs]))
        if len(table.alphabet) <= MAX_SPARE_SYMBOLS * len(symbols):
            symbols = np.arange(len(table.alphabet))
        self._known = KnownMoves(table, starts + table.in_order(states.difference(starts)), symbols)
        return self._known.batch(inputs, goals)


class KnownMoves:
    """The moves between some states of a table, with the starts first, as far as it knows them.

    A *pair* is a state and one of its outcomes. A *term* is a move and a chance that an outcome gives it.
    """

    def __init__(self, table: TransitionTable, states: list[int], symbols: Indices):
        size, cells = len(states), table.cells(states, symbols)
        self.symbols, self.starts = symbols, np.arange(size) < len(table.starts())
        self.holdings = holding([table.held(state) for state in states], len(table.space))
        is_unknown = cells == UNKNOWN  # or else it leads out of these states
        row, column = np.nonzero(~is_unknown)
        pairs, pair_of = np.unique(row * len(table.outcomes) + cells[row, column], return_inverse=True)
        state, outcome = np.divmod(pairs, len(table.outcomes))
        pair, entry, following = table.entries(states, outcome)
        leads_out = np.bincount(pair[following < 0], minlength=len(pairs)) > 0
        is_unknown[row, column] = leads_out[pair_of]
        self.unknown = csr_array(is_unknown)

        moving = (following >= 0) & (following != state[pair])
        pair, entry, following = pair[moving], entry[moving], following[moving]
        moves, move_of = np.unique(state[pair] * size + following, return_inverse=True)
        chances, chance_of = np.unique(np.frombuffer(table.chances)[entry], return_inverse=True)
        terms, term_of = np.unique(move_of * len(chances) + chance_of, return_inverse=True)
        move, chance = np.divmod(terms, max(len(chances), 1))
        moved = np.bincount(pair, minlength=len(pairs))[pair_of] > 0  # of the cells
        self.by_pair = _ones(pair_of[moved], column[moved], (len(pairs), len(symbols)))
        self.by_term = _ones(term_of, pair, (len(terms), len(pairs)))
        self.by_move = csr_array((chances[chance], (move, np.arange(len(terms)))), (len(moves), len(terms)))
        self.terms_of_move = _ones(move, np.arange(len(terms)), (len(moves), len(terms)))
        self.source, self.destination = np.divmod(moves, size)
        self.reversed = Layout.of(self.destination, self.source, size)

    def batch(self, inputs: list[ClassDistribution], goals: Mask) -> Batch | None:
        """The chains for these inputs and goal grammars, or None if one leaves what is known, or none moves.

        In each chain, a state that only the others reach is a goal that no move enters.
        """
        if not all(np.isin(each.classes, self.symbols, kind="table").all() for each in inputs):
            return None
        masses, heard = self._masses(inputs)
        rates = self.by_move @ masses
        starts = self.starts * np.uint8(2**LANES - 1)
        reached = unpack_lanes(goal_reachability(self.reversed, rates[self.reversed.entry], starts)[0])
        rates *= reached[self.source]
        moves = np.flatnonzero(_lanes(rates > 0))
        if not len(moves) or (reached & (self.unknown @ heard)).any():
            return None

        kept = _lanes(reached) > 0
        number = np.cumsum(kept) - 1
        layout = Layout.of(number[self.source[moves]], number[self.destination[moves]], int(kept.sum()))
        aligned = rates.take(moves[layout.entry], 0, empty_vectors(len(moves)), mode="clip")
        right = right_states(self.holdings, goals)
        unsafe, _ = goal_reachability(layout, aligned, _lanes(reached & ~right)[kept])
        terms = ((self.terms_of_move @ (masses > 0)) * reached[self.source]).max()
        roundings = max(each.roundings for each in inputs) + 2 + int(terms)
        return Batch(layout, aligned, ~unsafe, self.starts[kept], roundings)

    def _masses(self, inputs: list[ClassDistribution]) -> tuple[Floats, Mask]:
        """In each chain, the chance of an input that gives each term, and which symbols can be heard."""
        masses = np.zeros((self.by_term.shape[0], LANES))
        heard = np.zeros((len(self.symbols), LANES), np.bool_)
        for limb in range(max(len(each.scales) for each in inputs)):
            weights, scales = np.zeros(heard.shape), np.zeros(LANES)
            for lane, each in enumerate(inputs):
                if limb < len(each.scales):
                    rows = np.searchsorted(self.symbols, each.classes)
                    weights[rows, lane], scales[lane] = each.limbs[:, limb], each.scales[limb]
                    heard[rows, lane] = True
            masses += np.asarray(self.by_term @ (self.by_pair @ weights)) * scales  # sums of limbs are exact
        return masses, heard


def _ones(rows: Indices, columns: Indices, shape: tuple[int, int]) -> csr_array[np.float64]:
    """A sparse matrix with 1 in these places."""
    return csr_array((np.ones(len(rows)), (rows, columns)), shape)


def _lanes(chains: Mask) -> LaneMasks:
    """Rows of Booleans as sets of chains."""
    return np.packbits(chains, bitorder="little")
