"""How long the barriers of Chapter 4 must stay up, which the thesis leaves as "long enough"."""

from typing import Any

from learnability.verify import markov


def needed(space: str, barrier: str) -> dict[str, Any]:
    """The time that `markov` gives a lone barrier, and whether the certified figures bear it out."""
    waiting = markov(space, "tla", barrier=barrier, jobs=1).waiting
    (falls,) = (wait.falls for wait in waiting.waits)

    def suffices(time: int) -> bool:
        targets = markov(space, "tla", barrier=f"{barrier}@{time}", jobs=1).targets
        return all((target.success or 0) >= waiting.confidence for target in targets)

    return {"falls": [falls], "suffices": suffices(falls), "one_fewer_suffices": suffices(falls - 1)}
