"""Verdicts, evidence, Markov chains and simulations of a `StateLearner`."""
