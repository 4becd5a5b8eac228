"""A small logic of spaces, in which a statement is written once and read in three ways.

`model` has the vocabulary. `observed` reads it on one space with the real learners, `sketch` on all
spaces of one shape, and `first_order` on all spaces.
"""
