"""Seeded runs of many learners."""
