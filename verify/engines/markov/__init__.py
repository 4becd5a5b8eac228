"""Absorbing Markov chains, whatever learner they come from: certified solutions, and export."""
