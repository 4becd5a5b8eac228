"""Whether cues can decide one parameter among some targets, and with how few of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Bits, Indices, Mask
from learnability.verify.synthesis.task import Step, Task, When


@dataclass(frozen=True)
class Group:
    """Some targets, with the values of the grammars chosen for all targets."""

    task: Task
    settings: Indices
    members: Indices

    def _set(self, targets: Indices) -> Bits:
        mask = np.zeros(len(self.task.targets), np.bool_)
        mask[targets] = True
        return bits.pack(mask)[self._words]

    @cached_property
    def _words(self) -> Indices:
        return np.unique(self.members >> 6)

    @cached_property
    def _holds(self) -> Bits:
        """Words × cues, which makes the reductions below fast."""
        return np.ascontiguousarray(self.task.cues.holds.T[self._words]) & self._set(self.members)[:, None]

    def sufficient(self, parameter: int, value: int) -> tuple[Bits, Indices, Bits]:
        """The members with this value, the cues that are true of some of them and no other, and of which."""
        having = self._set(self.members[self.settings[self.members, parameter] == value])
        cues = np.flatnonzero(self._heard & ~(self._holds & ~having[:, None]).any(axis=0))
        return having, cues, self._holds[:, cues].T

    @cached_property
    def _heard(self) -> Mask:
        return np.asarray(self._holds.any(axis=0))

    def values(self, parameter: int) -> list[int]:
        """The values that members have."""
        return sorted(set(self.settings[self.members, parameter].tolist()))

    def decidable(self, parameter: int) -> bool:
        """Whether each member has a sufficient cue for its value. `otherwise` can serve one value."""
        spare = 0 if self.task.positive else 1
        for value in self.values(parameter):
            having, _, holds = self.sufficient(parameter, value)
            spare -= not np.array_equal(np.bitwise_or.reduce(holds), having)
            if spare < 0:
                return False
        return True

    def step(self, when: When, parameter: int) -> Step:
        """A step with few cues for a parameter that is decidable."""
        covers = {value: _cover(*self.sufficient(parameter, value)) for value in self.values(parameter)}
        otherwise = None
        if not self.task.positive and len(covers) > 1:
            otherwise = max(covers, key=lambda v: (not covers[v], len(covers[v]), covers[v]))
        branches = tuple((cue, v) for v, cues in covers.items() if v != otherwise for cue in cues)
        return Step(when, parameter, branches, otherwise)


def _cover(having: Bits, cues: Indices, holds: Bits) -> list[int]:
    """Cues that together are true of all of `having`, the most useful first; none if there are not enough."""
    if not np.array_equal(np.bitwise_or.reduce(holds), having):
        return []
    picked = []
    while having.any():
        picked.append(int(np.bitwise_count(holds & having).sum(axis=1).argmax()))
        having = having & ~holds[picked[-1]]
    for one in picked[:]:
        rest = [other for other in picked if other != one]
        if not (holds[one] & ~np.bitwise_or.reduce(holds[rest])).any():
            picked = rest
    return [int(cues[one]) for one in picked]
