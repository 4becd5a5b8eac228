"""Spaces that are given by a rule, and may be too large to list."""

from learnability.spaces.symbolic.products import Product, product
from learnability.spaces.symbolic.space import SymbolicSpace
from learnability.spaces.symbolic.terms import Choice, Choices, Term, all_of, any_of, at_least, implies, when

__all__ = [
    "Choice",
    "Choices",
    "Product",
    "SymbolicSpace",
    "Term",
    "all_of",
    "any_of",
    "at_least",
    "implies",
    "product",
    "when",
]
