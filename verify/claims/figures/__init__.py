"""Reads the figures that a claim states, and compares them with computed ones."""
