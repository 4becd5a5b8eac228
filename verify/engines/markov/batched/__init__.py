"""Solving many chains with the same transitions at once, one in each lane of a SIMD vector."""
