"""Verdicts and Markov chains for the learners that move between neighbouring grammars."""
