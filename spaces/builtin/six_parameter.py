"""The six parameters of word order of Wexler, Gibson, Bertolo and Broihier (thesis, section 6.3).

CP is Spec-CP, then C before or after an optional Adjunct followed by TP. TP is T with AP, AP is Subj
with A′, and A′ is A with VP.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

from learnability.spaces.grammars import Grammar, spelled
from learnability.spaces.space import Space

PARAMETERS = {
    name: ["no", "yes"] for name in ["spec_final", "comp_final", "c_final", "v_to_agr", "v_fronting", "v2"]
}
SUPERGRAMMARS = {"either-side": "six_parameter.fcfg", "verb-side": "six_parameter_verb_side.fcfg"}
TOPICS = {"Subj", "Obj", "Obj1", "Obj2", "Adjunct"}


def ordered(first: list[str], second: list[str], keep: bool) -> list[str]:
    """Two sisters, in this order or the other."""
    return first + second if keep else second + first


def verb_phrases(grammar: Grammar, adverbs: str) -> Iterator[list[str]]:
    """Every VP, with `V` for the verb's base position."""
    for objects in [[], ["Obj"], ["Obj1", "Obj2"]]:
        core = ["V", *objects]
        far_side = [[*core, "Adv"]] if adverbs == "either-side" or not objects else []
        for phrase in [core, ["Adv", *core], *far_side]:
            yield phrase if grammar["comp_final"] == "yes" else phrase[::-1]


def clause(grammar: Grammar, verb_phrase: list[str], adjunct: list[str]) -> list[str]:
    """The base order of C′, with `C`, `T`, `A` and `V` for the heads."""
    head_first = grammar["comp_final"] == "yes"
    a_bar = ordered(["A"], verb_phrase, head_first)
    ap = ordered(["Subj"], a_bar, grammar["spec_final"] == "no")
    tp = ordered(["T"], ap, head_first)
    return ordered(["C"], adjunct + tp, grammar["c_final"] == "no")


def landing_site(grammar: Grammar, aux: bool) -> str:
    """The head in which the finite element ends up."""
    if grammar["v2"] == "yes":
        return "C"
    if grammar["v_fronting"] == "yes":
        return "T"
    return "A" if aux or grammar["v_to_agr"] == "yes" else "V"


def sentences(grammar: Grammar, adverbs: str) -> Iterator[str]:
    """The root clauses of one grammar."""
    for verb_phrase, adjunct, aux in product(
        verb_phrases(grammar, adverbs), [[], ["Adjunct"]], [False, True]
    ):
        heads = {"C": "", "T": "", "A": "", "V": "Verb" if aux else ""}
        heads[landing_site(grammar, aux)] = "Aux" if aux else "Verb"
        words = [word for slot in clause(grammar, verb_phrase, adjunct) if (word := heads.get(slot, slot))]
        if grammar["v2"] == "no":
            yield " ".join(words)
        else:
            yield from (
                " ".join([w, *words[:i], *words[i + 1 :]]) for i, w in enumerate(words) if w in TOPICS
            )


def six_parameter(*, adverbs: str = "either-side") -> Space:
    """Word orders with verb movement. With objects, Adv is at either edge of VP, or only at the verb's."""
    side = spelled("value of adverbs", adverbs, SUPERGRAMMARS)
    name = "six-parameter" if side == "either-side" else f"six-parameter:adverbs={side}"
    space = Space.from_rule(PARAMETERS, lambda grammar: sentences(grammar, side), name=name)
    return replace(space, supergrammar=Path(__file__).with_name(SUPERGRAMMARS[side]))
