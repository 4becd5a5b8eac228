"""Finding the smallest space that has some properties."""
