"""Estimating the length of a symbolic space's table, without listing it."""

import numpy as np

from learnability.spaces.symbolic.listing import candidates
from learnability.spaces.symbolic.space import SymbolicSpace

DRAWS = 2**16


def count_grammars(space: SymbolicSpace) -> int:
    """The number of legal grammars, found without listing any form."""
    return len(candidates(space.legal, space.any_grammar.variables, "grammars"))


def least_pairs(space: SymbolicSpace) -> int:
    """A Monte Carlo lower bound on the number of grammar–form pairs.

    It scales up the count in a seeded sample, less ten standard deviations.
    """
    settings = candidates(space.legal, space.any_grammar.variables, "grammars")
    forms = candidates(space.rule, space.any_form.variables, "forms")
    if not (len(settings) and len(forms)):
        return 0
    rng = np.random.default_rng(0)
    hits = int(space.parses(rng.choice(settings, DRAWS), rng.choice(forms, DRAWS)).sum())
    return max(0, hits - 10 * int(hits**0.5 + 10)) * len(settings) * len(forms) // DRAWS
