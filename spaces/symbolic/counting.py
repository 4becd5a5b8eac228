"""How long a symbolic space's table would be, without listing it."""

import numpy as np

from learnability.spaces.symbolic.listing import _candidates
from learnability.spaces.symbolic.space import SymbolicSpace

DRAWS = 2**16


def least_pairs(space: SymbolicSpace) -> int:
    """Fewer than the grammar–form pairs: their share of a sample, less ten standard deviations."""
    settings = _candidates(space.legal, space.any_grammar.variables, "grammars")
    forms = _candidates(space.rule, space.any_form.variables, "forms")
    if not len(settings) * len(forms):
        return 0
    rng = np.random.default_rng(0)
    hits = int(space.parses(rng.choice(settings, DRAWS), rng.choice(forms, DRAWS)).sum())
    return max(0, hits - 10 * int(hits**0.5 + 10)) * len(settings) * len(forms) // DRAWS
