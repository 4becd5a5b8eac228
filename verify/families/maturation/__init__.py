"""Maturational barriers: whether a schedule works, how long it must last, and how to find one."""
