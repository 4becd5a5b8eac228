"""Maturational barriers: whether a schedule works, how fast, and how long each barrier must last."""
