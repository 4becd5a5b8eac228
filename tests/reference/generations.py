"""Generations by brute force. A population is a list of shares, and speech is `{form: chance}`."""

from collections import defaultdict
from fractions import Fraction
from itertools import product
from math import prod

from reference.heard import Search


def speech(space, shares):
    """Pick a speaker by share, and then one of its forms by the space's weights."""
    chances = defaultdict(float)
    for g, share in enumerate(shares):
        weights = space.form_weights(g)
        for form, weight in zip(space.language(g), weights, strict=True):
            if share:
                chances[form] += share / sum(shares) * weight / sum(weights)
    return chances


def generations(space, holdings, chances, count):
    """The shares of each generation, where `holdings(chances)` gives pairs of held grammars and a chance."""
    found = []
    while len(found) < count and chances:
        shares = [0.0] * len(space)
        for held, chance in holdings(chances):
            for g in held:
                shares[g] += float(chance) / len(held)
        found.append(shares)
        chances = speech(space, shares)
    return found


def by_states(plain, inputs, chances):
    """What a learner of `reference.heard` holds."""
    return [(plain.holds(state), chance) for state, chance in plain.after(chances, inputs).items()]


def by_streams(run, inputs, chances):
    """What `run(forms, choose)` ends with, over every stream of forms and every way to choose."""
    for forms in product(chances, repeat=inputs):
        pending = [[]]
        while pending:
            script, widths = pending.pop(), []

            def choose(options, script=script, widths=widths, pending=pending):
                if len(widths) == len(script):
                    pending.extend([*script, other] for other in range(1, len(options)))
                    script.append(0)
                widths.append(len(options))
                return options[script[len(widths) - 1]]

            *_, last = run(iter(forms), choose)
            yield last.holds.tolist(), prod(chances[form] for form in forms) / prod(widths)


class SuperGreedy(Search):
    def step(self, g, form):
        others = [h for h in self.all if h != g] if self.anywhere else self.neighbours(g, self.all)
        parsing = [h for h in others if form in self.languages[h]]
        if form in self.languages[g] or not parsing:
            return {g: 1}
        return dict.fromkeys(parsing, Fraction(1, len(parsing)))


class ByParameter(Search):
    """The TLA that proposes a parameter and then a value, and keeps a failing proposal half the time."""

    def step(self, g, form):
        moves, varying = {}, [p for p, values in self.space.parameters.items() if len(values) > 1]
        for h in self.neighbours(g, self.all) if form not in self.languages[g] else []:
            ((parameter, _),) = self.values[h] - self.values[g]
            proposed = Fraction(1, len(varying) * (len(self.space.parameters[parameter]) - 1))
            moves[h] = proposed if form in self.languages[h] else proposed / 2
        return moves | {g: 1 - sum(moves.values())}
