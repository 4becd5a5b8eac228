"""Who learns: each algorithm, as short as its definition."""

from learnability.learners.catalog import LEARNERS, load_learner
from learnability.learners.runs import Learner, Step, stream

__all__ = ["LEARNERS", "Learner", "Step", "load_learner", "stream"]
