"""Claim files: what is expected to be true, and whether it is."""
