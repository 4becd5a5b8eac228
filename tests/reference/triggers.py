"""Triggers, conditions and defaults, form by form and grammar by grammar, straight from their definitions."""

from itertools import combinations


class Reference:
    def __init__(self, space):
        self.parameters = list(space.parameters)
        self.grammars = [dict(space.grammar(g)) for g in range(len(space))]
        self.languages = [set(space.language(g)) for g in range(len(space))]
        self.weights = [
            {
                form: weight
                for form, weight in zip(space.language(g), space.form_weights(g), strict=True)
                if weight and not any(test.matches(form) for test in space.unheard)
            }
            for g in range(len(space))
        ]

    def having(self, settings):
        return [g for g, grammar in enumerate(self.grammars) if settings.items() <= grammar.items()]

    def needs(self, g, parameter):
        equivalents = [h for h, language in enumerate(self.languages) if language == self.languages[g]]
        return len({self.grammars[h][parameter] for h in equivalents}) == 1

    def rival_forms(self, parameter, value, settings):
        rivals = [h for h in self.having(settings) if self.grammars[h][parameter] != value]
        return set().union(*(self.languages[h] for h in rivals))

    def triggers(self, g, parameter, given=()):
        """The triggers that are heard from a grammar, among those that share its given settings."""
        grammar = self.grammars[g]
        settings = {p: grammar[p] for p in given}
        return set(self.weights[g]) - self.rival_forms(parameter, grammar[parameter], settings)

    def share(self, g, forms):
        return sum(self.weights[g][form] for form in forms) / sum(self.weights[g].values())

    def fewest(self, g, parameter, pool):
        """How many of these parameters give a grammar a trigger, or None if all of them do not."""
        for size in range(len(pool) + 1):
            if any(self.triggers(g, parameter, given) for given in combinations(pool, size)):
                return size
        return None

    def orderable(self, order):
        """Whether these parameters can be set in turn, if no two grammars are equivalent."""
        for place, parameter in enumerate(order):
            defaults = {}
            for g, grammar in enumerate(self.grammars):
                cell = tuple(grammar[p] for p in order[:place])
                if self.triggers(g, parameter, order[:place]):
                    continue
                if defaults.setdefault(cell, grammar[parameter]) != grammar[parameter]:
                    return False
        return True
