"""Chapter 5: the TLA and its variants as Markov chains."""
