"""Chapter 4: the TLA in the limit, and maturation."""
