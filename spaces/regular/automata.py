"""Deterministic finite automata, many at once, with the textbook constructions on them.

The automata of one `Automata` share their states, and differ only in where they start. So thousands of
languages are minimized, or intersected with others, in a few operations on one table. Each state has an
*output*, as in a Moore machine. Output 0 rejects a word, and any other accepts it.

*Letters* are numbers, and a *word* is a list of them. Of two words the *first* is the shorter, or else the
one with the lower letter where they differ. State 0 is *dead*: it rejects, and every letter leads back to it.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias, TypeVar

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Indices
from learnability.spaces.limits import within

State = TypeVar("State", bound=Hashable)
Word: TypeAlias = list[int]
DEAD = 0
SIMPLER = (
    "That is a low estimate. Use fewer or simpler patterns: a long count after a repeat, as in .* V .{20}, "
    "needs the most."
)
SHORTER = "That is a low estimate. Choose a shorter length."


@dataclass(frozen=True, eq=False)
class Automata:
    """Deterministic automata that share their states: there is one for each of `starts`."""

    next: Indices  # states × letters: the state that the letter leads to
    output: Indices
    starts: Indices

    @property
    def letters(self) -> int:
        """The size of the alphabet."""
        return int(self.next.shape[1])

    def starting_at(self, starts: Indices) -> "Automata":
        """The automata that start at these states."""
        return replace(self, starts=starts)

    def moves(self, state: int) -> list[tuple[int, int]]:
        """Each letter that does not lead from this state to the dead one, with the state that it leads to."""
        letters = np.flatnonzero(self.next[state])
        return list(zip(letters.tolist(), self.next[state, letters].tolist(), strict=True))

    def minimized(self) -> "Automata":
        """The same automata with equivalent states merged, by Moore's partition refinement.

        Two automata then have the same start just if they give every word the same output.
        """
        first, block = bits.distinct(self.output[:, None])
        while True:
            blocks = len(first)
            first, block = bits.distinct(np.column_stack([block, block[self.next]]).astype(np.int32))
            if len(first) == blocks:
                return Automata(block[self.next[first]], self.output[first], block[self.starts])

    def first_words(self) -> list[Word]:
        """The first word that each automaton accepts, leaving out the automata that accept none."""
        never = len(self.next)
        distance = np.where(self.output > 0, 0, never)  # to a state that accepts
        while True:
            nearer = np.minimum(distance, distance[self.next].min(axis=1) + 1)
            if np.array_equal(nearer, distance):
                break
            distance = nearer
        letter = distance[self.next].argmin(axis=1)
        words = []
        for state in self.starts[distance[self.starts] < never].tolist():
            word = []
            for _ in range(distance[state]):
                word.append(int(letter[state]))
                state = self.next[state, word[-1]]
            words.append(word)
        return words

    # The rest is for a single automaton, with its states in breadth-first order.

    def first_word_of_each_output(self) -> list[Word]:
        """For each output above 0, in order, the first word that has it."""
        states = np.unique(self.output, return_index=True)[1][1:]
        return [self._first_word_to(state) for state in states.tolist()]

    def first_word_with_each_letter(self) -> list[Word]:
        """For each letter, an accepted word that has it. Every letter and every live state must be of use."""
        before = (self.next != DEAD).argmax(axis=0)
        endings = self.starting_at(self.next[before, np.arange(self.letters)]).first_words()
        return [
            [*self._first_word_to(state), letter, *ending]
            for letter, (state, ending) in enumerate(zip(before.tolist(), endings, strict=True))
        ]

    def _first_word_to(self, state: int) -> Word:
        word, start = [], int(self.starts[0])
        while state != start:
            state, letter = divmod(self._arrival[state], self.letters)
            word.append(letter)
        return word[::-1]

    @cached_property
    def _arrival(self) -> dict[int, int]:
        """For each state, the place in `next` at which a breadth-first search first reaches it."""
        states, places = np.unique(self.next, return_index=True)
        return dict(zip(states.tolist(), places.tolist(), strict=True))

    def finite_counts(self) -> dict[int, int]:
        """The number of words with each output above 0, for the outputs that only finitely many words have.

        States are taken in topological order, by Kahn's algorithm. Those that are left over follow a cycle.
        """
        waiting = np.bincount(
            self.next.ravel(), minlength=len(self.next)
        ).tolist()  # ways in, not yet counted
        words = [0] * len(self.next)
        start = int(self.starts[0])
        words[start], ready = 1, [] if waiting[start] else [start]
        for state in ready:
            for _, to in self.moves(state):
                words[to] += words[state]
                waiting[to] -= 1
                if not waiting[to]:
                    ready.append(to)
        counts: dict[int, int] = defaultdict(int)
        for state in ready:
            counts[int(self.output[state])] += words[state]
        endless = {0, *self.output[np.array(waiting) > 0].tolist()}
        return {output: count for output, count in counts.items() if output not in endless}

    def words_up_to(self, length: int, tokens: Sequence[str]) -> tuple[list[str], Indices]:
        """The accepted words of at most this length, spelled with these tokens, and their outputs."""
        useful = [self.output > 0]  # for each number of further letters, the states that can accept by then
        while (
            len(useful) < length
            and (useful[-1] != (more := useful[-1] | useful[-1][self.next].any(axis=1))).any()
        ):
            useful.append(more)
        states, texts = self.starts, [""]
        found: list[str] = []
        outputs, size = [np.empty(0, np.intp)], 0
        for left in reversed(range(length)):
            onward = useful[min(left, len(useful) - 1)][self.next]
            count = int(onward.sum(axis=1)[states].sum())  # each of these begins a word of its own
            size += count * (length - left)
            within("forms", len(found) + count, SHORTER)
            within("bytes of text", size, SHORTER)
            if not count:
                break
            row, letter = np.nonzero(onward[states])
            states = self.next[states[row], letter]
            texts = [f"{texts[r]} {tokens[t]}" for r, t in zip(row.tolist(), letter.tolist(), strict=True)]
            accepted = np.flatnonzero(self.output[states])
            found += [texts[r][1:] for r in accepted.tolist()]
            outputs.append(self.output[states[accepted]])
        return found, np.concatenate(outputs)


def determinize(
    letters: int,
    starts: Iterable[Iterable[State]],
    moves: Callable[[State], Iterable[tuple[int, State]]],
    output: Callable[[list[State]], int],
) -> Automata:
    """Make nondeterministic automata deterministic, by the subset construction.

    Each automaton begins in one set of `starts`. `moves` gives the pairs of a letter and a next state, and is
    called once for each state. `output` is that of a non-empty set of states. The result numbers its states
    in breadth-first order.

    >>> ends_in_one = determinize(2, [["any"]], lambda state: [(0, "any"), (1, "any"), (1, "end")],
    ...                           lambda states: "end" in states)
    >>> ends_in_one.next.tolist(), ends_in_one.first_words()
    ([[0, 0], [1, 2], [1, 2]], [[1]])
    """
    states, subsets = Numbering[State](), Numbering[tuple[int, ...]]([()])
    first = [subsets[tuple(sorted({states[state] for state in start}))] for start in starts]
    arcs: dict[int, list[tuple[int, int]]] = {}
    rows, outputs, work = [[DEAD] * letters], [0], 0
    while len(rows) < len(subsets):
        subset, reached = subsets.keys_in_order[len(rows)], defaultdict[int, set[int]](set)
        for member in subset:
            if member not in arcs:
                arcs[member] = [(letter, states[to]) for letter, to in moves(states.keys_in_order[member])]
            for letter, to in arcs[member]:
                reached[letter].add(to)
            work += len(arcs[member])
        row = [DEAD] * letters
        for letter in sorted(reached):
            row[letter] = subsets[tuple(sorted(reached[letter]))]
        rows.append(row)
        outputs.append(output([states.keys_in_order[member] for member in subset]))
        work += letters
        within("automaton states", len(subsets), SIMPLER)
        within("automaton transitions", work, SIMPLER)
    return Automata(np.array(rows, np.intp), np.array(outputs, np.intp), np.array(first, np.intp))


def product_automaton(
    one: Automata, other: Automata, output: Callable[[Indices, Indices], Indices] = np.minimum
) -> Automata:
    """Run each automaton of `one` beside the automaton in the same place of `other`.

    `output` combines their outputs, and by default gives the intersection. The pair is dead once either is.
    The result numbers its states in breadth-first order.
    """
    width, numbers = len(other.next), Numbering[int]([0])

    def numbered(left: Indices, right: Indices) -> Indices:
        pairs = np.where((left == DEAD) | (right == DEAD), 0, left * width + right)
        distinct, first, inverse = np.unique(pairs, return_index=True, return_inverse=True)
        order, found = np.argsort(first), np.empty_like(distinct)
        found[order] = [numbers[pair] for pair in distinct[order].tolist()]
        return found[inverse].reshape(pairs.shape)

    starts, rows, done = numbered(one.starts, other.starts), [], 0
    while done < len(numbers):
        within("automaton transitions", len(numbers) * (one.letters + 8), SIMPLER)
        left, right = np.divmod(np.array(numbers.keys_in_order[done:]), width)
        done = len(numbers)
        rows.append(numbered(one.next[left], other.next[right]))
    left, right = np.divmod(np.array(numbers.keys_in_order), width)
    return Automata(np.concatenate(rows), output(one.output[left], other.output[right]), starts)


def every_word(letters: int, copies: int = 1) -> Automata:
    """That many automata, each of which accepts every word."""
    return Automata(np.array([[DEAD] * letters, [1] * letters]), np.array([0, 1]), np.ones(copies, np.intp))


def nonempty_words(letters: int, copies: int = 1) -> Automata:
    """That many automata, each of which accepts every word but the empty one."""
    table = np.array([[DEAD] * letters, [2] * letters, [2] * letters])
    return Automata(table, np.array([0, 0, 1]), np.ones(copies, np.intp))


class Numbering(dict[State, int]):
    """Numbers values in the order in which they are first looked up."""

    def __init__(self, first: Sequence[State] = ()):
        super().__init__((key, number) for number, key in enumerate(first))
        self.keys_in_order = list(first)

    def __missing__(self, key: State) -> int:
        self[key] = number = len(self)
        self.keys_in_order.append(key)
        return number
