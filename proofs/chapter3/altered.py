"""Spaces with forms added or taken away, as sections 3.8 and 3.9 imagine them."""

from collections.abc import Iterator

import numpy as np

from learnability.spaces import bits
from learnability.spaces.building import from_members
from learnability.spaces.builtin.gibson_wexler import PARAMETERS, sentences
from learnability.spaces.catalog import load_space
from learnability.spaces.grammars import Grammar
from learnability.spaces.space import Space


def with_questions() -> Space:
    """The +V2 languages gain a verb-first question."""

    def forms(grammar: Grammar) -> Iterator[str]:
        yield from sentences(grammar)
        if grammar["v2"] == "yes":
            yield "V S"

    return Space.from_rule(PARAMETERS, forms, name="gibson-wexler with questions")


def with_marked_questions() -> Space:
    """A fourth parameter adds a verb-first question, which a particle gives away."""
    return Space.from_rule(
        {**PARAMETERS, "questions": ["no", "yes"]},
        lambda grammar: [*sentences(grammar), *["V S Q"] * (grammar["questions"] == "yes")],
        name="gibson-wexler with marked questions",
    )


def without_adverbs() -> Space:
    """No language has sentences with an adverb."""
    return Space.from_rule(
        PARAMETERS,
        lambda grammar: [form for form in sentences(grammar) if "Adv" not in form],
        name="gibson-wexler without adverbs",
    )


def with_few_adverbs() -> Space:
    """Adverbs occur only in sentences with no object."""
    return Space.from_rule(
        PARAMETERS,
        lambda grammar: [form for form in sentences(grammar) if "Adv" not in form or "O" not in form],
        name="gibson-wexler with few adverbs",
    )


def with_topics() -> Space:
    """A fourth parameter lets the −V2 languages put a second object first. Without it, nothing changes."""

    def forms(grammar: Grammar) -> Iterator[str]:
        for form in sentences(grammar):
            yield form
            if grammar["topics"] == "yes" and grammar["v2"] == "no" and "O2" in form:
                yield " ".join(["O2", *(word for word in form.split() if word != "O2")])

    return Space.from_rule({**PARAMETERS, "topics": ["no", "yes"]}, forms, name="gibson-wexler with topics")


def with_an_exception() -> Space:
    """In Selkup one word of two light syllables is stressed, by exception, on the second."""
    space = load_space("dresher")
    members = space.classes[space.form_class]
    members[space.form_index["L L1"]] |= bits.pack(np.asarray(space.goals(space.index("selkup"))))
    name = "dresher with a lexical exception"
    return from_members(space.parameters, space.settings, space.forms, members, name=name, scope=space.scope)
