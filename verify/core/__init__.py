"""The question that every command poses, and the results that it returns."""
