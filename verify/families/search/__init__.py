"""Verdicts, Markov chains and simulations of the learners that hold one grammar and move after an error."""
