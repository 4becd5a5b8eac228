"""The chances that weights give to grammars, by products over a list."""

from math import prod


def chances(space, named):
    """The chance of each grammar, for weights by parameter and value."""
    masses = [prod(named[p][v] for p, v in space.grammar(g).items()) for g in range(len(space))]
    return [mass / sum(masses) for mass in masses]


def goal_chance(space, named, goals):
    return sum(chance for chance, is_goal in zip(chances(space, named), goals, strict=True) if is_goal)


def grammars_of(diagram):
    """The grammars in a decision diagram, each as the numbers of its values."""
    sets = [set(), {()}]
    for value, high, low in diagram.tolist():
        sets.append({(value, *rest) for rest in sets[high]} | sets[low])
    return sets[-1] if len(diagram) else set()
