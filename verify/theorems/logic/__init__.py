"""A small logic of spaces, in which a statement is written once and interpreted in three ways.

`model` has the vocabulary, `truth` its values, and `sorts` checks its arguments.

`concrete` evaluates a statement on one space with the real learners.
`bounded` encodes it in propositional logic for all spaces of one shape, and shares the
expansion of quantifiers in `finite` with `concrete`. `first_order` encodes it for spaces of every size,
with the axioms in `natural_classes`. It builds a `theory`, and `induction` searches for a proof in that.
"""
