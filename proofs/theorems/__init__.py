"""Theorems about all spaces."""
