"""Supergrammars: feature grammars whose rules each express at most one parameter value (Chapter 6)."""

from learnability.spaces.supergrammars.languages import read_space
from learnability.spaces.supergrammars.notation import read_supergrammar
from learnability.spaces.supergrammars.parses import Parse, Superparser, superparser_of
from learnability.spaces.supergrammars.rules import Supergrammar

__all__ = ["Parse", "Supergrammar", "Superparser", "read_space", "read_supergrammar", "superparser_of"]
