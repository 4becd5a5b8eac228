"""Cues that are conditions on a form's features, such as `{ features = { H1 = "before" } }`.

A form shows each feature as a token `feature=value`, so a condition means the same on a symbolic space, on
its listed copy and on a stream of forms.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from learnability.spaces.bits import Mask
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import tidy
from learnability.spaces.pattern_syntax import Repeat, Series, Tokens
from learnability.spaces.patterns import Pattern
from learnability.spaces.space import Space


@dataclass(frozen=True)
class Features:
    """A cue that matches a form in which every named feature has one of its listed values.

    >>> cue = Features.read({"H1": "before", "H2": ["after", "absent"]})
    >>> cue.text, cue.matches("H1=before H2=absent H3=after"), cue.matches("H1=after H2=after H3=after")
    ('H1=before and H2=after/absent', True, False)
    """

    wanted: tuple[tuple[str, tuple[str, ...]], ...]

    @staticmethod
    def read(table: Mapping[str, str | Sequence[str]]) -> "Features":
        """The condition that a design's table states."""
        lists = {name: [values] if isinstance(values, str) else values for name, values in table.items()}
        if not lists or not all(
            isinstance(values, Sequence) and values and all(isinstance(value, str) for value in values)
            for values in lists.values()
        ):
            raise InputError(
                'give each feature a value in quotes, or a list of them, like { H1 = "before" }.'
            )
        return Features(tuple((tidy(name), tuple(map(tidy, values))) for name, values in lists.items()))

    @property
    def text(self) -> str:
        """The condition, in words."""
        return " and ".join(f"{feature}={'/'.join(values)}" for feature, values in self.wanted)

    @property
    def tokens(self) -> frozenset[str]:
        """The tokens `feature=value` that the condition mentions."""
        return frozenset(f"{feature}={value}" for feature, values in self.wanted for value in values)

    @property
    def patterns(self) -> list[Pattern]:
        """For each feature, the pattern of the forms in which it has one of its values."""
        choices = (frozenset(f"{feature}={value}" for value in values) for feature, values in self.wanted)
        anything = Repeat(Tokens(frozenset(), negated=True), 0, None)
        return [Pattern(self.text, Series((anything, Tokens(tokens), anything))) for tokens in choices]

    def matches(self, form: str) -> bool:
        """Whether a form meets the condition."""
        tokens = set(form.split())
        return all(any(f"{feature}={value}" in tokens for value in values) for feature, values in self.wanted)

    def mask(self, space: Space) -> Mask:
        """Which forms of a listed space meet the condition."""
        for pattern in self.patterns:
            space.require_refined(pattern.tree, self.text)
        return np.fromiter(map(self.matches, space.forms), np.bool_, len(space.forms))
