"""Whether a branch can reach its threshold before the branches with lower thresholds reach theirs.

A branch with threshold N needs N − 1 inputs that show its cue and fire no rival, and then any one more, since
a tie may go either way. That is a packing problem: a rival with threshold M may be shown M − 1 times.
"""

from collections.abc import Sequence
from math import prod

from learnability.spaces.errors import LimitError

MAX_COUNTS = 100_000  # the combinations of the rivals' counts that are searched


def winning_inputs(
    shows: Sequence[Sequence[bool]], rivals: Sequence[int], threshold: int
) -> list[int] | None:
    """The kind of each input on which the branch becomes due no later than any rival, or None if it cannot.

    Every kind of input shows the branch's cue, and `shows` says for each which rivals' cues it shows too.
    `rivals` has their thresholds.

    >>> winning_inputs([[True, False], [False, True]], [2, 2], 3), winning_inputs([[True]], [2], 3)
    ([0, 1, 0], None)
    """
    for kind, shown in enumerate(shows):
        if not any(shown):
            return [kind] * threshold
    if not shows or sum(rivals) - len(rivals) < threshold - 1:
        return None
    if prod(rivals) > MAX_COUNTS:
        raise LimitError(
            "a step has too many different thresholds on cues that overlap to say which can be met first. "
            "Give its seen branches the same at_least, or split the step."
        )
    # For each combination of counts that so many inputs can give, the last input and the counts before it.
    layers: list[dict[tuple[int, ...], tuple[int, tuple[int, ...]]]] = [{(0,) * len(rivals): (0, ())}]
    for _ in range(threshold - 1):
        layer: dict[tuple[int, ...], tuple[int, tuple[int, ...]]] = {}
        for counts in layers[-1]:
            for kind, shown in enumerate(shows):
                after = tuple(count + more for count, more in zip(counts, shown, strict=True))
                if all(count < rival for count, rival in zip(after, rivals, strict=True)):
                    layer.setdefault(after, (kind, counts))
        if not layer:
            return None
        layers.append(layer)
    kinds, counts = [0], next(iter(layers[-1]))
    for layer in layers[:0:-1]:
        kind, counts = layer[counts]
        kinds.append(kind)
    return kinds[::-1]
