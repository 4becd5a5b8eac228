"""Every finite learner, written out again form by form, under any distribution of forms.

A learner here is a start, a step on one form, and the grammars that a state holds. Nothing is shared with the
product but the space's languages, and nothing is skipped or lumped.
"""

from collections import defaultdict
from fractions import Fraction


class Plain:
    """The base of a learner on one space."""

    def __init__(self, space):
        self.space, self.all = space, range(len(space))
        self.languages = [set(space.language(g)) for g in self.all]
        self.values = [set(space.grammar(g).items()) for g in self.all]

    def neighbours(self, g, among):
        return [h for h in among if len(self.values[g] - self.values[h]) == 1]

    def holds(self, state):
        return {state}

    def aim(self, forms, goals):
        """Tell a learner that is yoked what its target is heard to say, and its goals."""

    def after(self, chances, inputs):
        """The chance of each state after some inputs, each drawn by `{form: chance}`."""
        now = self.starts()
        for _ in range(inputs):
            later = defaultdict(float)
            for state, here in now.items():
                for form, chance in chances.items():
                    for new, move in self.step(state, form).items():
                        later[new] += here * float(chance * move)
            now = later
        return now

    def reachable(self, states, forms):
        found = set(states)
        stack = list(found)
        while stack:
            state = stack.pop()
            new = {new for form in forms for new in self.step(state, form)} - found
            found |= new
            stack += new
        return found

    def is_safe(self, state, forms, goals):
        return all(
            self.holds(other) and self.holds(other) <= goals for other in self.reachable([state], forms)
        )

    def learns(self, forms, goals):
        """Whether a safe state can be reached from every state that can be reached."""
        self.aim(forms, goals)
        states = self.reachable(self.starts(), forms)
        safe = {state for state in states if self.is_safe(state, forms, goals)}
        return all(self.reachable([state], forms) & safe for state in states)


def uniform(states):
    states = list(states)
    return {state: Fraction(1, len(states)) for state in states}


class Search(Plain):
    """The TLA or, if it is not greedy, the random walk."""

    def __init__(self, space, greedy=True, anywhere=False):
        super().__init__(space)
        self.greedy, self.anywhere = greedy, anywhere

    def starts(self):
        return uniform(self.all)

    def step(self, g, form, among=None):
        among = self.all if among is None else among
        others = [h for h in among if h != g] if self.anywhere else self.neighbours(g, among)
        if form in self.languages[g] or not others:
            return {g: 1}
        moves = defaultdict(Fraction)
        for h in others:
            moves[h if form in self.languages[h] or not self.greedy else g] += Fraction(1, len(others))
        return moves


class SuperGreedy(Search):
    def step(self, g, form):
        parsing = [h for h in self.neighbours(g, self.all) if form in self.languages[h]]
        return {g: 1} if form in self.languages[g] or not parsing else uniform(parsing)


class Yoked(Search):
    """A walk that moves as often as the TLA, and stops on its local maxima."""

    def aim(self, forms, goals):
        tla = Search(self.space)
        self.stops = {g for g in self.all if not tla.reachable([g], forms) & goals}

    def step(self, g, form):
        moving = 1 - super().step(g, form).get(g, 0)
        if g in self.stops or not moving:
            return {g: 1}
        others = self.neighbours(g, self.all)
        return {h: moving / len(others) for h in others} | ({g: 1 - moving} if moving < 1 else {})


class Barred(Search):
    """The TLA, kept among some grammars for its first inputs."""

    def __init__(self, space, allowed, wait, anywhere=False):
        super().__init__(space, anywhere=anywhere)
        self.allowed, self.wait, self.free = allowed, wait, Search(space, anywhere=anywhere)

    def starts(self):
        return uniform((g, 0) for g in self.allowed)

    def holds(self, state):
        return {state[0]}

    def step(self, state, form):
        g, heard = state
        moves = self.free.step(g, form, self.allowed if heard < self.wait else None)
        return {(h, min(heard + 1, self.wait)): chance for h, chance in moves.items()}

    def learns(self, forms, goals):
        """As the wait grows, the barrier falls on any grammar to which the learner always can return."""
        barred, mature = (
            Barred(self.space, self.allowed, 1, self.anywhere),
            Search(self.space, True, self.anywhere),
        )
        barred.step = lambda g, form: self.free.step(g, form, self.allowed)
        reach = {g: barred.reachable([g], forms) for g in self.allowed}
        mature.starts = lambda: [g for g in self.allowed if all(g in reach[h] for h in reach[g])]
        return mature.learns(forms, goals)


class Enumerating(Plain):
    def __init__(self, space):
        super().__init__(space)
        self.order = sorted(self.all, key=lambda g: len(self.languages[g]))

    def starts(self):
        return {self.order[0]: 1}

    def step(self, g, form):
        stays = form in self.languages[g] or g == self.order[-1]
        return {g if stays else self.order[self.order.index(g) + 1]: 1}


class Olfo(Plain):
    """The OLFO. A state is (mode, the grammars that remain, doubts, quiet inputs, the grammar picked)."""

    def __init__(self, space, threshold=1, stalled=None, wait=None):
        super().__init__(space)
        self.threshold, self.stalled, self.wait = threshold, stalled, wait

    def starts(self):
        return {("deduce", frozenset(self.all), (), 0, None): 1}

    def holds(self, state):
        return set(state[1]) if state[4] is None else {state[4]}

    def open(self, grammars):
        return set().union(*(self.values[g] for g in grammars))

    def step(self, state, form):
        mode, left, doubts, quiet, grammar = state
        parsing = [g for g in left if form in self.languages[g]]
        if mode == "walk" and grammar not in parsing and (others := self.neighbours(grammar, left)):
            return uniform((mode, left, (), 0, other) for other in others)
        if mode == "gibson":
            return {(mode, self.vote(left, parsing), (), 0, None): 1}
        if mode != "deduce":
            return {state: 1}
        if parsing and (against := self.open(left) - self.open(parsing)):
            doubts = [*doubts, *against]
            left = frozenset(g for g in left if all(doubts.count(v) < self.threshold for v in self.values[g]))
            return {(mode, left, tuple(sorted(v for v in doubts if v in self.open(left))), 0, None): 1}
        if self.wait is None:
            return {state: 1}
        return self.stall(left) if quiet + 1 == self.wait else {(mode, left, doubts, quiet + 1, None): 1}

    def vote(self, left, voters):
        for parameter in self.space.parameters:
            values = [value for value in self.open(left) if value[0] == parameter]
            votes = {value: sum(value in self.values[g] for g in voters) for value in values}
            winners = {value for value in values if votes[value] == max(votes.values())}
            left = frozenset(g for g in left if self.values[g] & winners)
        return left

    def stall(self, left):
        return uniform((self.stalled, left, (), 0, g) for g in ([None] if self.stalled == "gibson" else left))

    def learns(self, forms, goals):
        """As the wait grows, it stalls only where no form tells it anything."""
        plain = Olfo(self.space, self.threshold)
        if self.stalled:
            states = plain.reachable(plain.starts(), forms)
            stuck = [state for state in states if plain.reachable([state], forms) == {state}]
            plain.starts = lambda: [new for state in stuck for new in self.stall(state[1])]
        return Plain.learns(plain, forms, goals)


class Patient(Search):
    """A learner that moves to any grammar that parses the input, but only on its second error in a row."""

    def starts(self):
        return uniform((g, 0) for g in self.all)

    def holds(self, state):
        return {state[0]}

    def step(self, state, form):
        g, errors = state
        if form in self.languages[g]:
            return {(g, 0): 1}
        if not errors:
            return {(g, 1): 1}
        return uniform((h, 0) for h in [h for h in self.all if form in self.languages[h]] or [g])
