"""Queries to z3 in standard SMT-LIB text, and the encodings that they share."""
