"""Generations of the TLA on Gibson and Wexler's space. A share that is not certified is None: unknown."""

from learnability.spaces import load_space
from learnability.spaces.grammars import show
from learnability.verify import acquire


def descendants(speakers: str, inputs: int, generations: int) -> dict[str, float | None]:
    """The share of each grammar in the last generation."""
    found = acquire("gibson-wexler", "tla", speakers=speakers, inputs=inputs, generations=generations)
    certified = found.verdict == "certified"
    return {show(each.grammar): each.share if certified else None for each in found.generations[-1]}


def verb_second(languages: str, inputs: int, generations: int) -> dict[str, float | None]:
    """For the speakers of each of some grammars, the share of their last generation that has V2."""
    space, figures = load_space("gibson-wexler"), dict[str, float | None]()
    for speakers in (show(space.grammar(g)) for g in space.having(languages).nonzero()[0]):
        last = descendants(speakers, inputs, generations)
        shares = [share for grammar, share in last.items() if grammar.endswith("v2=yes")]
        figures[speakers] = None if None in last.values() else sum(filter(None, shares))
    return figures
