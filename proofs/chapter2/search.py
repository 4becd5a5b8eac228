"""Exhaustive search, in series and in parallel."""

from statistics import fmean

from learnability.learners.designs import Design, Step
from learnability.spaces import Space
from learnability.verify import markov, prove

COMPETITION = Design([Step("all at once", compete=True)])


def disjoint(parameters: int) -> Space:
    """A space of binary parameters in which each grammar has one form, which no other generates."""
    values = {f"p{i}": ["0", "1"] for i in range(parameters)}
    return Space.from_rule(values, lambda grammar: ["".join(grammar.values())])


def exhaustive(spaces: list[str]) -> dict[str, object]:
    """For each space, how many targets each scheme fails on."""
    return {
        "serial": [len(prove(space, "enumerate", jobs=1).failing) for space in spaces],
        "parallel": [len(prove(space, design=COMPETITION, jobs=1).failing) for space in spaces],
    }


def cost(sizes: list[int]) -> dict[str, object]:
    """The inputs that enumeration takes when no form is shared, so that each input rejects a grammar."""
    found = [markov(disjoint(n), "enumerate", jobs=1).targets for n in sizes]
    inputs = [[float(target.inputs or 0) for target in targets] for targets in found]
    return {"mean": [fmean(each) for each in inputs], "worst": [max(each) for each in inputs]}
