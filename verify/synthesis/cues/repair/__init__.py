"""Repairing a refuted design with a small change.

`search` goes through the author's steps in order, and `situations` follows the learners through each.
`mending` offers changes to a step that goes wrong, and `rewriting` makes them in the author's file.
"""
