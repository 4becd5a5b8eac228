"""Which branches of a step are due."""

import numpy as np

from learnability.learners.designs.stages import Case
from learnability.spaces.bits import Mask


def due(case: Case, shown: Mask, over: bool | Mask) -> Mask:
    """The branches that are due, given those whose cues have `shown` and whether the wait is just `over`."""
    kinds = np.array([rule.kind for rule in case.rules])
    cued = np.where(shown, kinds == "seen", (kinds == "unseen") & over)
    by_default = (kinds == "otherwise") & over & ~cued.any(axis=-1, keepdims=True)
    return np.asarray(cued | by_default)
