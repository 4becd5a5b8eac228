"""Gaps: forms that stay in their languages, but never occur. Goals do not change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from learnability.spaces.bits import Mask
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import tidy
from learnability.spaces.patterns import parse, tokens_of
from learnability.spaces.space import Space


@dataclass(frozen=True)
class FormSet:
    """Some forms, given one by one."""

    forms: frozenset[str]

    @property
    def text(self) -> str:
        """The forms, in order."""
        return " | ".join(sorted(self.forms))

    def matches(self, form: str) -> bool:
        """Whether this is one of the forms."""
        return form in self.forms

    def listed_mask(self, space: Space) -> Mask:
        """Which of a space's listed forms are among these."""
        mask = np.zeros(len(space.forms), np.bool_)
        mask[[space.form_index[form] for form in self.forms]] = True
        return mask


def with_gaps(space: Space, unheard: str | Sequence[str]) -> Space:
    """The same space, in which no form that matches one of these patterns is ever heard.

    >>> space = Space.from_rule({"drop": ["no", "yes"]}, lambda g: ["S V", "V"][: 1 + (g["drop"] == "yes")])
    >>> gapped = with_gaps(space, "V")
    >>> gapped.language(1), gapped.heard_witnesses(1), gapped.scope
    (['V', 'S V'], ['S V'], ('forms that match “V” are never heard',))
    """
    texts = unheard if isinstance(unheard, list | tuple) else [unheard]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"--unheard takes patterns as text, such as 'Adv .*', and not {unheard!r}.")
    if not texts:
        return space
    tokens = set(tokens_of(space))
    patterns = [parse(text, tokens) for text in dict.fromkeys(tidy(str(text)) for text in texts)]
    if space.complete:
        gapped = replace(space, unheard=(*space.unheard, *patterns))
    else:
        from learnability.spaces.regular.refinement import with_unheard

        gapped = with_unheard(space, patterns)
    for pattern in patterns:
        if not pattern.listed_mask(gapped).any():
            raise InputError(
                f"no form of {space.name} matches the unheard pattern {pattern.text!r}. "
                "A pattern must match a whole form, so write .* for the rest of it."
            )
    quoted = " or ".join(f"“{pattern.text}”" for pattern in patterns)
    return replace(gapped, scope=(*space.scope, f"forms that match {quoted} are never heard"))


def without_gaps(space: Space) -> Space:
    """The same space with every form heard, where a weight of 0 becomes 1. Its scope is left as it is."""
    weights = space.weights
    if weights is not None:
        weights = weights.copy()
        weights.data[weights.data == 0] = 1
    return replace(space, weights=weights, unheard=())
