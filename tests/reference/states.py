"""State learners: the built-in learners rewritten, random ones, and a brute-force analysis."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from random import Random

from hypothesis import strategies as st

from learnability.learners import StateLearner
from learnability.learners.enumeration import subsets_first
from learnability.verify.strategies import spaces


def state_tla(space):
    near = [((space.settings != mine).sum(axis=1) == 1).nonzero()[0].tolist() for mine in space.settings]

    def step(space, grammar, heard):
        if heard.parsed_by(grammar) or not near[grammar]:
            return {grammar: 1}
        moves = {other: Fraction(1, len(near[grammar])) for other in near[grammar] if heard.parsed_by(other)}
        return moves | {grammar: Fraction(len(near[grammar]) - len(moves), len(near[grammar]))}

    return StateLearner("state-tla", lambda space: range(len(space)), step, lambda space, grammar: grammar)


def state_olfo():
    """It keeps the grammars all of whose values occur in some remaining grammar that parses the input."""

    def step(space, remaining, heard):
        parsing = [g for g in remaining if heard.parsed_by(g)]
        if not parsing:
            return {remaining: 1}
        values = {item for g in parsing for item in space.grammar(g).items()}
        return {frozenset(g for g in remaining if space.grammar(g).items() <= values): 1}

    return StateLearner(
        "state-olfo", lambda space: [frozenset(range(len(space)))], step, lambda _, held: held
    )


def state_enumeration():
    def step(space, place, heard):
        stays = heard.parsed_by(subsets_first(space)[place]) or place == len(space) - 1
        return {place if stays else place + 1: 1}

    return StateLearner(
        "state-enumerate", lambda _: [0], step, lambda space, place: subsets_first(space)[place]
    )


def random_learner(seed, size, reads_forms):
    """It asks about grammars that depend on earlier answers, and may hold several grammars or none."""

    def chances(rng):
        weights = {("s", rng.randrange(size)): rng.randint(1, 3) for _ in range(rng.choice([1, 1, 2, 3]))}
        return {state: Fraction(weight, sum(weights.values())) for state, weight in weights.items()}

    def holds(space, state):
        rng = Random(f"{seed} holds {state}")
        return [rng.randrange(len(space)) for _ in range(rng.choice([0, 1, 1, 1, 1, 1, 2]))]

    def step(space, state, heard):
        known = f"{seed} {state}"
        if Random(known).random() < 0.6 and all(heard.parsed_by(g) for g in holds(space, state)):
            return {state: 1}
        for _ in range(2):
            known += str(heard.parsed_by(Random(known).randrange(len(space))))
        if Random(known).random() < 0.3:
            known += heard.form if reads_forms else str(sorted(heard.parsers))
        return chances(Random(known))

    return StateLearner("random", lambda _: chances(Random(seed)), step, holds, reads_forms)


class PlainHeard:
    def __init__(self, space, form):
        self.form, self.parsers = form, {g for g in range(len(space)) if form in space.language(g)}

    def parsed_by(self, grammar):
        return grammar in self.parsers


@dataclass
class Reference:
    """One target, straight from the definitions."""

    space: object
    learner: StateLearner
    target: int
    accept_supersets: bool

    def __post_init__(self):
        space, wanted = self.space, set(self.space.language(self.target))
        weights = [Fraction(repr(weight)) for weight in space.form_weights(self.target).tolist()]
        forms = zip(space.language(self.target), weights, strict=True)
        self.chances = {form: weight / sum(weights) for form, weight in forms}
        languages = [set(space.language(g)) for g in range(len(space))]
        self.goals = {
            g
            for g, mine in enumerate(languages)
            if mine == wanted or (self.accept_supersets and mine > wanted)
        }
        self.starts, self.own_row = self.learner.initial(space), cache(lambda s: self.row(s, self.chances))
        self.states = sorted(self.reachable(self.starts))
        self.doomed = {s for s in self.states if not any(map(self.is_safe, self.reachable([s])))}

    def row(self, state, chances):
        row = defaultdict(Fraction)
        for form, chance in chances.items():
            for new, share in self.learner.step(self.space, state, PlainHeard(self.space, form)).items():
                row[new] += chance * share
        return row

    def reachable(self, states):
        found = set(states)
        while more := {new for old in found for new in self.own_row(old)} - found:
            found |= more
        return found

    def held(self, state):
        return set(self.learner.holds(self.space, state))

    def is_right(self, state):
        return bool(self.held(state)) and self.held(state) <= self.goals

    def is_safe(self, state):
        return all(map(self.is_right, self.reachable([state])))

    def total(self, reward, final):
        """Gauss–Jordan for x = reward + P x on the running states, with x = final on the others."""
        system = []
        for old in self.states:
            stopped = old in self.doomed or self.is_safe(old)
            row = {} if stopped else self.own_row(old)
            system.append([Fraction(old == new) - row.get(new, 0) for new in self.states])
            system[-1].append(Fraction(final(old) if stopped else reward))
        for i in range(len(system)):
            pivot = system[i] = [value / system[i][i] for value in system[i]]
            for j, row in enumerate(system):
                if j != i:
                    system[j] = [a - row[i] * b for a, b in zip(row, pivot, strict=True)]
        return {state: row[-1] for state, row in zip(self.states, system, strict=True)}

    def success(self):
        return self.total(0, self.is_safe)

    def inputs(self):
        return self.total(1, lambda state: 0)

    def mean(self, values):
        return sum(chance * values[state] for state, chance in self.starts.items())

    def safe_after(self, inputs, noise=0):
        foreign = set(self.space.forms) - self.chances.keys()
        noise = noise if foreign else 0
        chances = {form: (1 - noise) * chance for form, chance in self.chances.items()}
        chances |= {form: Fraction(noise) / len(foreign) for form in foreign}
        now, row = self.starts, cache(lambda state: self.row(state, chances))
        for _ in range(inputs):
            before, now = now, defaultdict(Fraction)
            for old, chance in before.items():
                for new, share in row(old).items():
                    now[new] += chance * share
        return sum(chance for state, chance in now.items() if self.is_safe(state))


@st.composite
def cases(draw):
    """A space, a random learner, and whether supersets are accepted."""
    learner = random_learner(draw(st.integers(0, 10**6)), draw(st.integers(1, 7)), draw(st.booleans()))
    return draw(spaces(max_grammars=4)), learner, draw(st.booleans())
