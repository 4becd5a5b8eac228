"""Simulations of the learners that hold a weight for each value."""
