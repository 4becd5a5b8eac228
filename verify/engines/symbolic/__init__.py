"""Verdicts and simulations on spaces that are too large to list."""
