"""Spaces with forms added or taken away, as sections 3.8 and 3.9 imagine them."""

from collections.abc import Iterator

import numpy as np

from learnability.spaces import bits
from learnability.spaces.builtin.gibson_wexler import PARAMETERS, sentences
from learnability.spaces.catalog import load_space
from learnability.spaces.grammars import Grammar
from learnability.spaces.space import Space


def with_questions() -> Space:
    """Gibson and Wexler's space, with a verb-first question added to the +V2 languages."""

    def forms(grammar: Grammar) -> Iterator[str]:
        yield from sentences(grammar)
        if grammar["v2"] == "yes":
            yield "V S"

    return Space.from_rule(PARAMETERS, forms, name="gibson-wexler with questions")


def with_marked_questions() -> Space:
    """Gibson and Wexler's space, with a fourth parameter that adds a question marked by a particle."""

    def forms(grammar: Grammar) -> Iterator[str]:
        yield from sentences(grammar)
        if grammar["questions"] == "yes":
            yield "V S Q"

    parameters = {**PARAMETERS, "questions": ["no", "yes"]}
    return Space.from_rule(parameters, forms, name="gibson-wexler with marked questions")


def without_adverbs() -> Space:
    """Gibson and Wexler's space, without the sentences that have an adverb."""
    return Space.from_rule(
        PARAMETERS,
        lambda grammar: [form for form in sentences(grammar) if "Adv" not in form],
        name="gibson-wexler without adverbs",
    )


def with_few_adverbs() -> Space:
    """Gibson and Wexler's space, with adverbs only in the sentences that have no object."""
    return Space.from_rule(
        PARAMETERS,
        lambda grammar: [form for form in sentences(grammar) if "Adv" not in form or "O" not in form],
        name="gibson-wexler with few adverbs",
    )


def with_topics() -> Space:
    """Gibson and Wexler's space, with a fourth parameter that lets −V2 languages front a second object."""

    def forms(grammar: Grammar) -> Iterator[str]:
        for form in sentences(grammar):
            yield form
            if grammar["topics"] == "yes" and grammar["v2"] == "no" and "O2" in form:
                yield " ".join(["O2", *(word for word in form.split() if word != "O2")])

    return Space.from_rule({**PARAMETERS, "topics": ["no", "yes"]}, forms, name="gibson-wexler with topics")


def with_an_exception() -> Space:
    """The space `dresher`, with one more word in Selkup: two light syllables, stressed on the second."""
    space = load_space("dresher")
    members = space.classes[space.form_class]
    members[space.form_index["L L1"]] |= bits.pack(np.asarray(space.goals(space.index("selkup"))))
    name = "dresher with a lexical exception"
    return Space.from_members(
        space.parameters, space.settings, space.forms, members, name=name, scope=space.scope
    )
