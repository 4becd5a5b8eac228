"""A cue design for the word-order family, and the same design with one cue broken."""

from learnability.learners.designs import Branch, Design, Step


def design(n: int, broken: int | None = None) -> Design:
    """A design for n heads, which settles verb-second first and then each head.

    Under verb-second, a head before the object shows its direction only if a higher head has moved in its
    place. The cue for the head `broken` forgets that.
    """

    def sets(parameter: str, value: str, **features: str | list[str]) -> Branch:
        return Branch(seen={"features": features}, set={parameter: value})

    def head(k: int, v2: str, **above: list[str]) -> Step:
        first = sets(f"head{k}", "first", **above, **{f"H{k}": "before"})
        final = sets(f"head{k}", "final", **{f"H{k}": "after"})
        return Step(f"head {k}, {'with' if v2 == 'yes' else 'without'} V2", [first, final], when={"v2": v2})

    second = Step("verb-second", [sets("v2", "yes", opening="Adv-finite"), sets("v2", "no", opening="Adv-S")])
    in_place = [head(k, "no") for k in range(1, n + 1)]
    moving = [head(k, "yes", **({} if k == broken else {"H1": ["before"]})) for k in range(2, n + 1)]
    name = "verb-second first, one cue broken" if broken else "verb-second first"
    return Design([second, *in_place, *moving], name=name)


FORTY, FORTY_BROKEN = design(40), design(40, broken=23)
TEN, TEN_BROKEN = design(10), design(10, broken=7)
