"""Theorems, which are statements about all spaces, and the ways to check them.

`statement` says how one is written. `checking` runs the three checks: `random_tests`, `bounded` and
`all_sizes`. `logic` holds the vocabulary and its encodings, and `finding` searches for the smallest space.

>>> @theorem
... def supersets_trap(s, t, g):
...     return provided(superset=s.proper_subset(t, g)).then(s.maximum(t, g))
>>> check_theorem(supersets_trap).earned
['tested', 'bounded', 'all-sizes']
"""

from learnability.verify.theorems.checking import check_theorem
from learnability.verify.theorems.logic.first_order import FirstOrder
from learnability.verify.theorems.logic.model import Hint, Model, memoized
from learnability.verify.theorems.logic.truth import (
    Form,
    Grammar,
    Module,
    Parameter,
    Subspace,
    Truth,
    all_of,
    any_of,
)
from learnability.verify.theorems.report import TheoremReport
from learnability.verify.theorems.statement import Statement, Theorem, provided, theorem

__all__ = [
    "FirstOrder",
    "Form",
    "Grammar",
    "Hint",
    "Model",
    "Module",
    "Parameter",
    "Statement",
    "Subspace",
    "Theorem",
    "TheoremReport",
    "Truth",
    "all_of",
    "any_of",
    "check_theorem",
    "memoized",
    "provided",
    "theorem",
]
