"""The first-order axioms of natural classes.

The sort `Subspace` has an element for each way to keep some values of each parameter. Since `without` may
leave a parameter with none, it has those too. They are not natural classes, so the quantifiers of the
vocabulary pass over them.
"""

from functools import partial

from learnability.verify.theorems.logic.model import GrammarTest, Model
from learnability.verify.theorems.logic.theory import Theory, applied
from learnability.verify.theorems.logic.truth import Grammar, Parameter, Subspace, Truth, truth


def is_natural_class(c: Subspace) -> Truth:
    """The subspace keeps some value of each parameter."""
    return Truth(applied("natural", c))


def define(s: Model, theory: Theory) -> None:
    """Declare the symbols for subspaces, and define each from `allows`."""
    theory.declare("allows", ["Subspace", "Parameter", "Value"])
    theory.declare("within", ["Subspace", "Grammar"])
    theory.declare("includes", ["Subspace", "Subspace"])
    theory.declare("natural", ["Subspace"])
    theory.declare("whole", [], "Subspace")
    theory.declare("without", ["Subspace", "Grammar", "Parameter"], "Subspace")
    every = theory.every

    def keeps_a_value_of_each(c: Subspace) -> Truth:
        return s.every_parameter(lambda p: s.some(lambda g: s.allows(c, g, p)))

    def drops_one_value(c: Subspace, g: Grammar, p: Parameter, h: Grammar, q: Parameter) -> Truth:
        kept = s.allows(c, h, q) & ~((q == p) & s.agree(g, h, q))
        return s.allows(s.without(c, g, p), h, q).iff(kept)

    def drops_its_grammars(c: Subspace, g: Grammar, p: Parameter, h: Grammar) -> Truth:
        return s.within(s.without(c, g, p), h).iff(s.within(c, h) & ~s.agree(g, h, p))

    def extensionality(c: Subspace, d: Subspace) -> Truth:
        return (s.includes(c, d) & s.includes(d, c)).implies(c == d)

    definitions = {
        "within": every(lambda c, g: s.within(c, g).iff(Model.within(s, c, g)), Subspace, Grammar),
        "includes": every(lambda c, d: s.includes(c, d).iff(Model.includes(s, c, d)), Subspace, Subspace),
        "natural": every(lambda c: is_natural_class(c).iff(keeps_a_value_of_each(c)), Subspace),
        "whole": every(partial(s.allows, s.whole()), Grammar, Parameter),
        "without": every(drops_one_value, Subspace, Grammar, Parameter, Grammar, Parameter),
    }
    for symbol, definition in definitions.items():
        theory.assume(definition, "definition", symbol)
    theory.assume(every(extensionality, Subspace, Subspace), "witness")
    # These follow from the definitions, and spare z3 from unfolding them.
    theory.assume(every(lambda c, g: s.within(c, g).implies(is_natural_class(c)), Subspace, Grammar))
    for consequence in (
        every(lambda c, g, p: s.includes(c, s.without(c, g, p)), Subspace, Grammar, Parameter),
        every(drops_its_grammars, Subspace, Grammar, Parameter, Grammar),
    ):
        theory.assume(consequence, about="without")


def coinduction(s: Model, t: Grammar, start: GrammarTest, remains: GrammarTest, c: Subspace) -> Truth:
    """The OLFO keeps a stalled class whole, if it starts with it: a class that loses a grammar has a cue.

    The conjunct with `without` is always true. It names the class after the cue, which z3 would not guess.
    """
    inside = partial(s.within, c)

    def narrows(g: Grammar, p: Parameter) -> Truth:
        return inside(g) & s.cue(t, inside, g, p) & s.includes(c, s.without(c, g, p))

    held = s.every(lambda g: inside(g).implies(start(g)))
    loses = s.some(lambda g: inside(g) & ~truth(remains(g)))
    return (held & loses).implies(s.some(lambda g: s.some_parameter(partial(narrows, g))))
