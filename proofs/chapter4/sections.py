"""Section 4.4: what merging sections does to their local maxima, and to a barrier."""

from typing import Any

from learnability.spaces import Space
from learnability.verify import prove


def merged(languages: dict[str, str], barrier: str | None = None) -> dict[str, Any]:
    """The TLA's verdict on the targets with p=0, in their own section and in the whole space.

    A key of `languages` spells the values of p, q and r. Each letter of a language is a form.
    """

    def verdict(sections: list[str]) -> str:
        parameters = {"p": sections, "q": ["0", "1"], "r": ["0", "1"]}
        space = Space.from_rule(parameters, lambda grammar: list(languages["".join(grammar.values())]))
        return prove(space, "tla", barrier=barrier, target="p=0", jobs=1).verdict

    return {"section": verdict(["0"]), "whole": verdict(["0", "1"])}
