"""Chapter 2: parameters that fall into modules, each of which can be learned on its own.

`tla_products` and `olfo_products` prove that. Here it is tested on `product` itself.
"""

from itertools import product as pairs

from learnability.spaces import Grammar as Settings
from learnability.spaces import Space
from learnability.spaces.symbolic import product
from learnability.verify.commands.prove import prove
from learnability.verify.strategies import spaces
from learnability.verify.theorems import (
    Model,
    theorem,
)


@theorem(
    spaces=spaces(max_parameters=2),
    draws={"other": lambda _: spaces(max_parameters=2)},
)
def products_follow_their_modules(s: Model, other: Space) -> bool:
    """The TLA and the OLFO learn a target of a product exactly if they learn both of its factors.

    This tests `product` itself and the real learners, with and without supersets as goals.
    """

    def learned(space: Space, learner: str, supersets: bool) -> list[bool | None]:
        return [t.learnable for t in prove(space, learner, accept_supersets=supersets, jobs=1).targets]

    whole = product(a=s.space, b=other).tabulate()
    for learner, supersets in pairs(["tla", "olfo"], [False, True]):
        factors = pairs(learned(s.space, learner, supersets), learned(other, learner, supersets))
        if learned(whole, learner, supersets) != [a and b for a, b in factors]:
            return False
    return True


def _stress(grammar: Settings) -> list[str]:
    return ["L1 L" if grammar["head"] == "left" else "L L1"]


def _syntax(grammar: Settings) -> list[str]:
    return ["O V" if grammar["comp"] == "first" else "V O"]


stress = Space.from_rule({"head": ["left", "right"]}, _stress, name="stress")
syntax = Space.from_rule({"comp": ["first", "final"]}, _syntax, name="syntax")
apart = product(stress, syntax)
paired = Space.from_rule(
    stress.parameters | syntax.parameters,
    lambda grammar: map(" ".join, pairs(_stress(grammar), _syntax(grammar))),
    name="stress paired with syntax",
)
