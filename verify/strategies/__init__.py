"""Hypothesis strategies, for testing a statement on many small cases."""

from learnability.verify.strategies.random_designs import designs
from learnability.verify.strategies.random_edits import edits
from learnability.verify.strategies.random_spaces import spaces

__all__ = ["designs", "edits", "spaces"]
