"""Search learners written out from their definitions, form by form in fractions, as a reference."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

from hypothesis import strategies as st

from learnability.learners.catalog import load_learner
from learnability.verify.strategies import spaces


@dataclass
class Case:
    space: object
    name: str
    epsilon: Fraction
    propose: str
    start: object
    accept_supersets: bool

    @property
    def learner(self):
        options = {"start": self.start, "epsilon": None if self.name == "random-walk" else str(self.epsilon)}
        by_default = self.name == "super-greedy" and self.propose == "parameter"
        return load_learner(self.name, **options, propose=None if by_default else self.propose)

    @property
    def starts(self):
        return [g for g in self.grammars if (self.start or {}).items() <= self.space.grammar(g).items()]

    @property
    def grammars(self):
        return range(len(self.space))

    def goals(self, target):
        wanted, languages = (
            set(self.space.language(target)),
            [set(self.space.language(g)) for g in self.grammars],
        )
        return {
            g
            for g, forms in enumerate(languages)
            if forms == wanted or (self.accept_supersets and forms > wanted)
        }

    def proposals(self, g):
        if self.propose == "any":
            return {h: Fraction(1, len(self.space) - 1) for h in self.grammars if h != g}
        mine, parameters = self.space.grammar(g), self.space.parameters
        changed = {h: [p for p, v in self.space.grammar(h).items() if mine[p] != v] for h in self.grammars}
        near = {h: ps[0] for h, ps in changed.items() if len(ps) == 1}
        if self.propose == "neighbour" or self.name == "super-greedy":
            return {h: Fraction(1, len(near)) for h in near}
        settable = sum(len(values) > 1 for values in parameters.values())
        return {h: Fraction(1, settable * (len(parameters[p]) - 1)) for h, p in near.items()}

    def unyoked(self, chances):
        rows, languages = [], [set(self.space.language(g)) for g in self.grammars]
        for g in self.grammars:
            rows.append(row := defaultdict(Fraction))
            proposals = self.proposals(g)
            for form in chances.keys() - languages[g]:
                parsing = [h for h in proposals if form in languages[h]]
                for h, proposed in proposals.items():
                    if self.name == "super-greedy" and parsing:
                        row[h] += chances[form] * Fraction(h in parsing, len(parsing))
                    else:
                        kept = 1 if h in parsing or self.name == "random-walk" else self.epsilon
                        row[h] += chances[form] * proposed * kept
        return rows

    def chances(self, target):
        weights = [Fraction(repr(w)) for w in self.space.form_weights(target).tolist()]
        return {form: w / sum(weights) for form, w in zip(self.space.language(target), weights, strict=True)}

    def rows(self, target, chances=None):
        rows = self.unyoked(chances or self.chances(target))
        if self.name != "yoked":
            return rows
        stops = self.maxima(target)
        return [
            {h: sum(row.values()) / len(row) for h in row if g not in stops} for g, row in enumerate(rows)
        ]

    def maxima(self, target):
        rows, hopeful = self.unyoked(self.chances(target)), self.goals(target)
        while more := {g for g, row in enumerate(rows) if any(row.get(h) for h in hopeful)} - hopeful:
            hopeful |= more
        return set(self.grammars) - hopeful

    def total(self, target, reward, final):
        """Gauss–Jordan for x = reward + P x on the running grammars, with x = final on the others."""
        rows, stopped, size = self.rows(target), self.goals(target) | self.maxima(target), len(self.space)
        system = []
        for g in self.grammars:
            row = [Fraction(0) if g in stopped else -rows[g].get(h, Fraction(0)) for h in self.grammars]
            row[g] = Fraction(1) if g in stopped else -sum(row)
            system.append([*row, Fraction(final(g) if g in stopped else reward(g))])
        for g in self.grammars:
            pivot = system[g] = [value / system[g][g] for value in system[g]]
            for h in self.grammars:
                if h != g and (factor := system[h][g]):
                    system[h] = [a - factor * b for a, b in zip(system[h], pivot, strict=True)]
        return [row[size] for row in system]

    def success(self, target):
        return self.total(target, lambda g: 0, self.goals(target).__contains__)

    def inputs(self, target):
        return self.total(target, lambda g: 1, lambda g: 0)

    def mean(self, values):
        return sum(values[g] for g in self.starts) / len(self.starts)

    def on_goal(self, target, inputs, chances=None):
        """The chance of being on a goal after 0, 1, … inputs."""
        rows, goals, found = self.rows(target, chances), self.goals(target), []
        state = [(g in self.starts) / len(self.starts) for g in self.grammars]
        rates = [(g, h, float(rate)) for g, row in enumerate(rows) for h, rate in row.items()]
        for _ in range(inputs + 1):
            found.append(sum(state[g] for g in goals))
            for g, h, flow in [(g, h, state[g] * rate) for g, h, rate in rates]:
                state[g], state[h] = state[g] - flow, state[h] + flow
        return found


@st.composite
def cases(draw, epsilons=("0", "0", "1/3", "1e-9"), proposals=("neighbour", "parameter", "any")):
    space = draw(spaces(max_grammars=12))
    values = list(space.grammar(draw(st.integers(0, len(space) - 1))).items())
    return Case(
        space,
        draw(st.sampled_from(["tla", "tla", "random-walk", "yoked", "super-greedy"])),
        Fraction(draw(st.sampled_from(epsilons))),
        draw(st.sampled_from(proposals)),
        dict(values[: draw(st.integers(0, len(values)))]) or None,
        draw(st.booleans()),
    )
