"""Who learns: each algorithm, as short as its definition.

The names here are imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["LEARNERS", "Heard", "Learner", "StateLearner", "Step", "load_learner"]

if TYPE_CHECKING:
    from learnability.learners.catalog import load_learner
    from learnability.learners.options import LEARNERS
    from learnability.learners.runs import Learner, Step
    from learnability.learners.states import Heard, StateLearner
else:
    _MODULES = {
        "LEARNERS": "options",
        "Heard": "states",
        "Learner": "runs",
        "StateLearner": "states",
        "Step": "runs",
        "load_learner": "catalog",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
