"""The worked examples of sections 3.5 and 3.6 that lie outside the space `dresher`."""

import numpy as np

from learnability.spaces.catalog import load_space
from learnability.spaces.patterns import matching


def stressed(space: str, grammar: str, word: str) -> dict[str, str]:
    """A word as one grammar stresses it."""
    listed = load_space(space)
    forms = listed.language(listed.index(grammar))
    (form,) = (form for form in forms if [token[0] for token in form.split()] == word.split())
    return {"form": form}


def always(space: str, grammars: str, pattern: str) -> dict[str, int]:
    """How many languages some grammars have, and how many of their forms do not match the pattern."""
    listed = load_space(space)
    chosen = np.flatnonzero(listed.select(grammars))
    forms = np.logical_or.reduce(listed.generates(chosen))[listed.form_class]
    exceptions = int((forms & ~matching(listed, pattern)).sum())
    return {"grammars": len(chosen), "languages": len(listed.by_language(chosen)), "exceptions": exceptions}


def equivalent_edges(space: str, grammar: str) -> dict[str, list[str]]:
    """The line 0 edge marks that, with a grammar's other values, give its language."""
    listed = load_space(space)
    number = listed.index(grammar)
    others = {p: value for p, value in listed.grammar(number).items() if p != "edge"}
    equivalents = np.flatnonzero(listed.goals(number) & listed.having(others))
    return {"edges": [listed.grammar(g)["edge"] for g in equivalents]}


def edge_trapping() -> dict[str, int]:
    """The languages of `stress-backward` that no grammar generates without LLR or RRL."""
    space = load_space("stress-backward")
    kept = space.by_language(np.flatnonzero(~space.select(["edge=LLR", "edge=RRL"])))
    return {"languages": len(space.language_grammar), "lost": len(space.language_grammar) - len(kept)}
