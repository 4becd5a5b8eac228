"""A family of word orders that grows: `n` nested phrases, each with its own head direction, and verb-second.

Head H1 takes the phrase of H2 as its complement, and so on down to the verb Hn, which takes the object. A
sentence has a subject, may open with an adverb, and may leave out any phrase but the innermost `required`.
Its highest head is finite. Under verb-second the finite head moves to second place, which hides its
direction, so `head1` never shows.

A form's features say what a listener hears: how it opens, and on which side of the object each head stands.
"""

import numpy as np

from learnability.spaces.bits import Indices
from learnability.spaces.builtin.families import numbered
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Grammar
from learnability.spaces.symbolic import Choices, SymbolicSpace, Term, all_of, when

OPENINGS = ("S", "Adv-S", "Adv-finite")
SIDES = ("before", "after", "absent")


def words(form: dict[str, str]) -> str:
    """The sentence with these features.

    >>> words({"opening": "Adv-finite", "H1": "before", "H2": "absent", "H3": "after", "H4": "after"})
    'Adv H1 S O H4 H3'
    """
    before, after = ([head for head, side in form.items() if side == wanted] for wanted in SIDES[:2])
    before.insert(1 if form["opening"] == "Adv-finite" else 0, "S")
    if form["opening"] != "S":
        before.insert(0, "Adv")
    return " ".join([*before, "O", *reversed(after)])


def word_order(*, n: int = 3, required: int = 1) -> SymbolicSpace:
    """A head direction for each of n nested phrases, most of them optional, and verb-second."""
    directions, heads = numbered("head", n), numbered("H", n)
    if not 1 <= required <= n:
        raise InputError(f"the option required counts phrases, so it must be from 1 to {n}, not {required}.")

    def rule(grammar: Choices, form: Choices) -> Term:
        moves = grammar["v2"] == "yes"  # whether the next head that is present moves
        conditions = [form["opening"] != when(moves, "Adv-S", "Adv-finite")]
        for direction, head in zip(directions, heads, strict=True):
            side = when(moves | (grammar[direction] == "first"), "before", "after")
            conditions.append((form[head] == side) | ((form[head] == "absent") & (head in heads[:-required])))
            moves &= form[head] == "absent"
        return all_of(conditions)

    def sampler(grammar: Grammar, size: int, rng: np.random.Generator) -> Indices:
        present = rng.integers(2, size=(size, n), dtype=np.bool_) | (np.arange(n) >= n - required)
        sides = np.where(present, np.array([grammar[d] == "final" for d in directions], np.int8), 2)
        if grammar["v2"] == "yes":
            sides[np.arange(size), present.argmax(axis=1)] = 0
        openings = rng.integers(2, size=size, dtype=np.int8) * (2 if grammar["v2"] == "yes" else 1)
        return np.column_stack([openings, sides])

    return SymbolicSpace(
        {"v2": ("no", "yes")} | dict.fromkeys(directions, ("first", "final")),
        {"opening": OPENINGS} | dict.fromkeys(heads, SIDES),
        rule,
        sampler=sampler,
        gloss=words,
        name=f"word-order:n={n}" if required == 1 else f"word-order:n={n},required={required}",
    )
