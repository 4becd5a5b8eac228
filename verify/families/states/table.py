"""The transition table of a state learner: for each state and symbol, a distribution of next states.

`step` is never told the target, so all targets share the table. It is filled on demand, so `step` is only
called on a state and an input that some target brings together.

One call fills many cells. `step` is a function of the state and of the answers that `heard` gives it. So
every symbol that gives the same answers, on the grammars that were asked about, has the same outcome.
That fails if `heard` outlives the call, since it can then be asked more. Such a call fills one cell.
"""

import weakref
from array import array
from collections.abc import Hashable, Set
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnability.learners.distributions import Distribution
from learnability.learners.states import (
    WHOLE_INPUT,
    Heard,
    StateLearner,
    brief,
    is_plain,
    require_same_types,
    state_name,
)
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.cubes import as_mask
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.limits import LIMITS
from learnability.spaces.repeatability import Repeats, require_repeatable
from learnability.spaces.space import Space
from learnability.spaces.user_code import running
from learnability.verify.engines.markov.exploration import Numbering
from learnability.verify.families.states.inputs import Alphabet

STATES, CELLS = "states of a learner", "states × kinds of input"
UNKNOWN = -1  # a cell that is not filled yet
SAME_VALUE = "Give the same value for the same arguments: return the chances, and draw nothing at random."
SAME_STATES = f"{SAME_VALUE} Equal states must compare as equal, as tuples do."


class Outcome(NamedTuple):
    """A distribution of next states: their numbers in the table, and each chance as a ratio."""

    states: tuple[int, ...]
    chances: tuple[tuple[int, int], ...]


class TransitionTable:
    """The part of a learner's table that has been needed so far. States and outcomes go by their numbers.

    The numbers depend on what was asked for earlier. Whatever orders states uses `name`, which does not.
    """

    def __init__(self, learner: StateLearner, space: Space):
        self.learner, self.space = learner, space
        self.alphabet = Alphabet(space, learner.reads_forms)
        self._step_repeats, self._holds_repeats = Repeats(), Repeats()
        self._generated: dict[int, int] = {}  # for a grammar, its symbols as the bits of an integer
        self._generates: dict[int, bytes] = {}  # for a symbol, a byte for each grammar
        self._clear()

    def _clear(self) -> None:
        self.states: Numbering[Hashable] = Numbering()
        self.outcomes: Numbering[Outcome] = Numbering()
        # The same outcomes as the rows of a sparse matrix, with a column for each state, in floats.
        self.indptr, self.next_states, self.chances = array("q", [0]), array("q"), array("d")
        self._rows: dict[int, NDArray[np.int32]] = {}
        self._successors: dict[int, set[int]] = {}  # the next states of all the outcomes in each row
        self._held: dict[int, Indices] = {}
        self._names: dict[int, str] = {}
        self._starts: dict[int, Fraction] = {}
        self._all_plain = True  # of the states that have been met

    @property
    def is_full(self) -> bool:
        """Whether it holds more than one target may need."""
        return len(self.states) > LIMITS[STATES] or len(self._rows) * len(self.alphabet) > LIMITS[CELLS]

    def trim(self) -> None:
        """Forget everything, if earlier targets have left the table full."""
        if self.is_full:
            self._clear()

    def starts(self) -> dict[int, Fraction]:
        """The chance of starting in each state, in the order of their names."""
        if not self._starts:
            chances = self.learner.starts(self.space)
            again = partial(self.learner.starts, self.space)
            require_repeatable(self.learner.initial, again, chances, advice=SAME_STATES)
            self._all_plain = self._all_plain and is_plain(chances)
            numbered = {self.states.number(state): Fraction(chance) for state, chance in chances.items()}
            self._starts = {state: numbered[state] for state in self.in_order(set(numbered))}
        return self._starts

    def name(self, state: int) -> str:
        """A state as text."""
        if state not in self._names:
            self._names[state] = self._spelled(state)
        return self._names[state]

    def _spelled(self, state: int) -> str:
        with running(self.learner.step):
            try:
                return state_name(self.states.states[state])
            except RecursionError:
                message = "its states are nested ever more deeply. Put a bound on what it remembers."
                raise LimitError(message) from None

    def in_order(self, states: set[int]) -> list[int]:
        """Some states in the order of their names."""
        if len(states) > 1:
            for state in states.difference(self._names):
                self.name(state)
            return sorted(sorted(states), key=self._names.__getitem__)
        return list(states)

    def held(self, state: int) -> Indices:
        """The grammars that are held in a state."""
        if state not in self._held:
            held = partial(self.learner.held, self.space, self.states.states[state])
            self._held[state] = held()
            if self._holds_repeats.is_due():
                first, case = self._held[state].tolist(), f" in state {brief(self.name(state))}"
                self._holds_repeats.require(self.learner.holds, lambda: held().tolist(), first, case)
        return self._held[state]

    def row(self, state: int, symbols: Indices) -> NDArray[np.int32]:
        """The number of the outcome of each of these symbols in a state."""
        if state not in self._rows:
            self._rows[state] = np.full(len(self.alphabet), UNKNOWN, np.int32)
            self._successors[state] = set()
        row = self._rows[state]
        outcomes = row.take(symbols)
        unknown = symbols[outcomes == UNKNOWN].tolist()
        for symbol in unknown:
            if row[symbol] == UNKNOWN:
                self._fill(row, state, symbol)
        return row.take(symbols) if unknown else outcomes

    def cells(self, states: list[int], symbols: Indices) -> NDArray[np.int32]:
        """The rows of states that have been explored with these symbols."""
        return np.array([self._rows[state].take(symbols) for state in states])

    def new_successors(self, state: int, symbols: Indices, known: Set[int]) -> list[int]:
        """The states but the known ones that can follow this one on these symbols, in the order of names."""
        outcomes = self.row(state, symbols)
        if known >= self._successors[state]:
            return []
        following = set[int]().union(*[self.outcomes.states[n].states for n in set(outcomes.tolist())])
        return self.in_order({each for each in following if each not in known})

    def entries(self, states: list[int], outcomes: Indices) -> tuple[Indices, Indices, Indices]:
        """Each next state of these outcomes: its outcome's position, its entry here, and its own position.

        A next state that is not among `states` has the position -1.
        """
        indptr = np.frombuffer(self.indptr, np.int64)
        first, sizes = indptr[outcomes], indptr[outcomes + 1] - indptr[outcomes]
        which = np.repeat(np.arange(len(outcomes)), sizes)
        entry = np.arange(len(which)) + np.repeat(first - np.cumsum(sizes) + sizes, sizes)
        position = np.full(len(self.states), -1)
        position[states] = np.arange(len(states))
        return which, entry, position[np.frombuffer(self.next_states, np.int64)[entry]]

    def require_repeatable(self, agrees: bool) -> None:
        """Refuse the learner unless a run of it agrees with the table."""
        if not agrees:
            with running(self.learner.step):
                raise InputError(
                    f"{self.learner.name} did not do the same when it was run again. {SAME_VALUE}"
                )

    def _fill(self, row: NDArray[np.int32], state: int, symbol: int) -> None:
        """Call `step`, and enter its outcome for every symbol that it cannot tell from this one."""
        step = partial(self.learner.successors, self.space, self.states.states[state])
        heard, is_repeated = self._hear(symbol), self._step_repeats.is_due()
        consulted, kept = heard.consulted, weakref.ref(heard.parsed_by.func)
        name = self.name(state) if is_repeated else None
        chances = step(heard)
        with running(self.learner.step):
            is_lost = self.states.numbers.get(self.states.states[state]) != state  # its hash has changed
            if is_lost or (is_repeated and self._spelled(state) != name):
                raise InputError("it changed the state that it was given. Return a new one instead.")
            outcome = self._outcome_number(chances)
        if name is not None:
            case = f" for “{self.alphabet.form(symbol)}” in state {brief(name)}"
            again = partial(step, self._hear(symbol))
            self._step_repeats.require(self.learner.step, again, chances, case, SAME_STATES)
        del heard
        self._successors[state].update(self.outcomes.states[outcome].states)
        row[self._alike(symbol, consulted) if kept() is None else symbol] = outcome

    def _outcome_number(self, chances: Distribution) -> int:
        ratios = tuple([chance.as_integer_ratio() for chance in chances.values()])
        outcome = Outcome(self.states.number_all(chances), ratios)
        self._all_plain = self._all_plain and is_plain(chances)
        if not self._all_plain:
            require_same_types(list(map(self.states.states.__getitem__, outcome.states)), list(chances))
        number = self.outcomes.number(outcome)
        if number + 1 == len(self.indptr):
            self.next_states.extend(outcome.states)
            self.chances.extend([numerator / denominator for numerator, denominator in ratios])
            self.indptr.append(len(self.chances))
        return number

    def _hear(self, symbol: int) -> Heard:
        if symbol not in self._generates:
            self._generates[symbol] = self.alphabet.space.generators(symbol).tobytes()
        return Heard(
            self._generates[symbol], self.alphabet.form(symbol) if self.learner.reads_forms else None
        )

    def _alike(self, symbol: int, consulted: bytearray) -> int | Mask:
        """The symbols on which the consulted grammars agree with this one, or just this one."""
        whole_class = consulted.find(0) == len(self.space) and not self.learner.reads_forms
        if whole_class or consulted[WHOLE_INPUT]:
            return symbol
        size, generates = len(self.alphabet), self._generates[symbol]
        alike, alone = (1 << size) - 1, 1 << symbol
        for grammar in np.frombuffer(consulted, np.bool_).nonzero()[0].tolist():
            if grammar not in self._generated:
                symbols = self.alphabet.space.generated[grammar]
                self._generated[grammar] = int.from_bytes(symbols.tobytes(), "little")
            alike &= self._generated[grammar] if generates[grammar] else ~self._generated[grammar]
            if alike == alone:
                return symbol
        return as_mask(alike, size)
