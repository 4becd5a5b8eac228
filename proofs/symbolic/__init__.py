"""Claims about spaces that are too large to list."""
