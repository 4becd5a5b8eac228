"""Talking to z3, in standard SMT-LIB text."""
