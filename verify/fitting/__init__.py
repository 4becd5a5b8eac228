"""Finds the grammars that account for observed forms, or else the best ones and a conflict."""
