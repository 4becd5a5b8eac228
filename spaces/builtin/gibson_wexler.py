"""Gibson and Wexler's (1994) three parameters of word order (thesis, section 3.9)."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

from learnability.spaces.grammars import Grammar
from learnability.spaces.space import Space

PARAMETERS = {"spec": ["first", "final"], "comp": ["first", "final"], "v2": ["no", "yes"]}


def sentences(grammar: Grammar) -> Iterator[str]:
    """The unembedded sentences of one grammar. An adverb is always first in its sentence."""
    for aux, objects in product([[], ["Aux"]], [[], ["O"], ["O1", "O2"]]):
        predicate = [*aux, "V", *objects][:: 1 if grammar["comp"] == "final" else -1]
        base = ["S", *predicate] if grammar["spec"] == "first" else [*predicate, "S"]
        if grammar["v2"] == "no":
            yield from (" ".join(base), " ".join(["Adv", *base]))
            continue
        finite = "Aux" if aux else "V"
        for topic in ["S", *objects, "Adv"]:
            yield " ".join([topic, finite, *(word for word in base if word not in (topic, finite))])


def gibson_wexler() -> Space:
    """Gibson and Wexler's word orders: specifiers, complements and verb-second."""
    space = Space.from_rule(PARAMETERS, sentences, name="gibson-wexler")
    return replace(space, supergrammar=Path(__file__).with_suffix(".fcfg"))
