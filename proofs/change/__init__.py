"""Language change: what generations of learners make of a language."""
