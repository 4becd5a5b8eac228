"""Each property of `find`, straight from its definition, on a dict from settings to sets of forms."""

from itertools import combinations, permutations, product


def languages_of(space):
    return {tuple(space.settings[g].tolist()): frozenset(space.language(g)) for g in range(len(space))}


def moves(space, t, g, greedy=True, allowed=None):
    errors = space[t] - space[g]
    near = [h for h in allowed or space if sum(a != b for a, b in zip(g, h, strict=True)) == 1]
    return [h for h in near if (errors & space[h] if greedy else errors)]


def reachable(space, t, g, **how):
    seen = [g]
    for here in seen:
        seen += [h for h in moves(space, t, here, **how) if h not in seen]
    return seen


def maxima(space, t, **how):
    return {g for g in space if all(space[h] != space[t] for h in reachable(space, t, g, **how))}


def barrier_works(space, t, allowed):
    """Every terminal state behind the barrier is safe."""
    behind, traps = {g: reachable(space, t, g, allowed=allowed) for g in allowed}, maxima(space, t)
    terminal = [g for g in allowed if all(g in behind[h] for h in behind[g])]
    return not any(traps.intersection(reachable(space, t, g)) for g in terminal)


def sections(space):
    return [[g for g in space if g[p] == v] for p, v in {pair for g in space for pair in enumerate(g)}]


def barriers(space):
    """For each parameter, the grammars with each choice of its values."""
    for p, values in enumerate(map(set, zip(*space, strict=True))):
        for size in range(len(values)):
            yield from ([g for g in space if g[p] in kept] for kept in combinations(values, size + 1))


def olfo_result(space, t):
    remaining = list(space)
    for form in list(space[t]) * len(space):
        supported = {pair for g in remaining if form in space[g] for pair in enumerate(g)}
        remaining = [g for g in remaining if supported.issuperset(enumerate(g))]
    return remaining


def forms(space):
    return set().union(*space.values())


PROPERTIES = {
    "tla": lambda s: not any(maxima(s, t) for t in s),
    "probabilistic-tla": lambda s: not any(maxima(s, t, greedy=False) for t in s),
    "maturational-tla": lambda s: any(all(barrier_works(s, t, held) for t in s) for held in barriers(s)),
    "olfo": lambda s: all(s[g] == s[t] for t in s for g in olfo_result(s, t)),
    "maxima-cycle": lambda s: any(
        g in reachable(s, t, h) for t in s for g in maxima(s, t) for h in moves(s, t, g)
    ),
    "subset-free": lambda s: not any(a < b for a, b in permutations(s.values(), 2)),
    "distinct": lambda s: len(set(s.values())) == len(s),
    "unique-forms": lambda s: all(s[g].difference(*(s[h] for h in s if h != g)) for g in s),
    "disjoint": lambda s: not any(a & b for a, b in combinations(s.values(), 2)),
    "form-cue": lambda s: any(all(f not in s[g] for g in held) for f in forms(s) for held in sections(s)),
    "complete": lambda s: set(s) == set(product(*map(set, zip(*s, strict=True)))),
}


def every_space(parameters, how_many):
    """The binary spaces with every combination legal and that many forms, no two of which act alike."""
    grammars = list(product([0, 1], repeat=parameters))
    sets = [members for size in range(len(grammars)) for members in combinations(grammars, size + 1)]
    for chosen in combinations(sets, how_many):
        space = {g: frozenset(f for f, members in enumerate(chosen) if g in members) for g in grammars}
        if all(space.values()):
            yield space
