"""The evidence that a space offers for each parameter value, after Sakas and Fodor (2012).

A grammar *needs* a value if all its equivalents have that value too. A *trigger* of a value is a form that
only grammars with that value generate. A *conditioned* trigger is one among the grammars with some other
settings. A value that a grammar needs, and that has no trigger in its language under any settings, must be a
*default*.
"""
