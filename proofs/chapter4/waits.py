"""How long the barriers of Chapter 4 must stay up, which the thesis leaves as "long enough"."""

from typing import Any

from learnability.proofs.chapter4.maxima import stressed
from learnability.spaces.catalog import SpaceLike
from learnability.verify import markov
from learnability.verify.families.maturation.waits import Waiting


def needed(space: SpaceLike, barrier: str) -> dict[str, Any]:
    """The time that `markov` gives a lone barrier, and whether the certified figures bear it out."""
    waiting = markov(space, "tla", barrier=barrier, jobs=1).waiting
    assert isinstance(waiting, Waiting)
    (falls,) = (wait.falls for wait in waiting.waits)
    assert falls is not None

    def suffices(time: int) -> bool:
        targets = markov(space, "tla", barrier=f"{barrier}@{time}", jobs=1).targets
        return all((target.success or 0) >= waiting.confidence for target in targets)

    return {"falls": [falls], "suffices": suffices(falls), "one_fewer_suffices": suffices(falls - 1)}


def edge_mark() -> dict[str, Any]:
    """The time that section 4.3's barrier on edge marks needs, in the space without stressless grammars."""
    return needed(stressed(), "edge!=none")
