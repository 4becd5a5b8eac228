"""Claims about learners with weights."""
