"""What can be learned: the `Space` type, its files and the built-in spaces."""

from learnability.spaces.catalog import BUILT_IN, load_space, open_space
from learnability.spaces.errors import InputError, LearnabilityError, LimitError
from learnability.spaces.grammars import Grammar
from learnability.spaces.regular.patterns import from_patterns
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech

__all__ = [
    "BUILT_IN",
    "Grammar",
    "InputError",
    "LearnabilityError",
    "LimitError",
    "Space",
    "Speech",
    "from_patterns",
    "load_space",
    "open_space",
]
