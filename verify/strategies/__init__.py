"""Hypothesis strategies, for testing a statement on many small cases."""

from learnability.verify.strategies.random_spaces import spaces

__all__ = ["spaces"]
