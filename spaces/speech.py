"""What is heard: a distribution over forms, from which each input is drawn independently.

Every chain, sampler and run takes its inputs from a `Speech`. It may be one target's language, with or
without gaps and noise, a mix of speakers, or a corpus as it stands. A verdict needs only the support of each
target's speech, which is `Space.heard`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, repeat

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.class_distribution import ClassDistribution, whole_numbers
from learnability.spaces.errors import InputError
from learnability.spaces.space import Space

NEEDS_CHANCES = "this needs the chance of each form"
STRIP = 2**22  # grammars × classes that are unpacked at once


@dataclass(frozen=True, eq=False)
class Speech:
    """A distribution over the forms of a space. Build one with `of`, `of_population` or `of_corpus`.

    >>> space = Space.from_rule({"drop": ["no", "yes"]}, lambda g: ["S V", "V"][: 1 + (g["drop"] == "yes")])
    >>> Speech.of(space, 0).to_dict(), Speech.of(space, 0, noise=0.25).to_dict()
    ({'S V': 1.0}, {'V': 0.25, 'S V': 0.75})
    >>> Speech.of_population(space, np.array([0.5, 0.5])).to_dict()
    {'V': 0.25, 'S V': 0.75}
    >>> Speech.of_corpus(space, {"S V": 3, "V S": 1}).to_dict()
    {'S V': 0.75, 'V S': 0.25}
    """

    space: Space
    support: Mask  # the classes of which some form can occur
    # The forms that can occur, and their weights. None stands for all the forms of `support`, equally likely.
    listed: tuple[Indices, Floats] | None = None
    # The roundings in each weight. With none, a weight stands for the decimal that prints as it.
    roundings: int = 0

    @staticmethod
    def of(space: Space, target: int | np.integer, noise: Fraction | float = 0) -> Speech:
        """The forms of a target that can be heard, by their weights, with a share of `noise`.

        Noise is any other grammar's form that the target does not generate and that is not unheard, all being
        equally likely. Where there is no such form, there is no noise.
        """
        space.require_complete(NEEDS_CHANCES)
        own = Speech(space, space.heard(target))
        if space.weights is not None or space.unheard:
            space.require_heard(np.array([target]), "target")
            forms, weights = space.form_numbers(target), space.form_weights(target)
            occurs = (weights > 0) & ~space.unheard_forms[forms]
            own = replace(own, listed=(forms[occurs], weights[occurs]))
        if not noise:
            return own
        others = possible_noise(space) & ~space.generates(target)[space.form_class]
        if not others.any():
            return own
        chances = others * (float(noise) / others.sum())
        chances[own.forms] = float(1 - noise) * own.chances
        return Speech.of_weights(space, chances, len(own.forms) + 4)

    @staticmethod
    def of_population(space: Space, shares: Floats) -> Speech:
        """The speech that picks a speaker by each grammar's share, and then a form that is heard from it."""
        space.require_complete(NEEDS_CHANCES)
        speakers, occurs = np.flatnonzero(shares), ~space.unheard_forms
        space.require_heard(speakers, "speaker")
        if space.weights is None:
            sizes, by_class = np.bincount(space.form_class, occurs), np.zeros(len(space.classes))
            for some in np.array_split(speakers, 1 + len(speakers) * len(sizes) // STRIP):
                generates = space.generates(some).astype(np.float64)
                by_class += shares[some] / (generates @ sizes) @ generates
            weights, roundings = by_class[space.form_class], 2
        else:
            rows = space.weights[speakers]
            weights = np.asarray(rows.T @ (shares[speakers] / (rows @ occurs)))
            roundings = int(np.diff(rows.indptr).max()) + 3
        return Speech.of_weights(space, weights * occurs, roundings + len(speakers))

    @staticmethod
    def of_corpus(space: Space, counts: Mapping[str, float]) -> Speech:
        """A corpus as it stands, but for any unheard forms.

        Its `space` also lists the corpus's forms that no grammar generates, so give that one to the learner.
        """
        space.require_complete(NEEDS_CHANCES)
        space = _with_foreign(space, [form for form in counts if form not in space.form_index])
        weights = np.zeros(len(space.forms))
        weights[[space.form_index[form] for form in counts]] = list(counts.values())
        return Speech.of_weights(space, weights * ~space.unheard_forms)

    @staticmethod
    def of_weights(space: Space, weights: Floats, roundings: int = 0) -> Speech:
        """The speech with a weight for each form of the space, which is 0 if the form never occurs."""
        forms = np.flatnonzero(weights)
        if not len(forms):
            raise InputError("no form is left to hear. Leave out fewer forms.")
        support = np.bincount(space.form_class[forms], minlength=len(space.classes)) > 0
        return Speech(space, support, (forms, weights[forms]), roundings)

    def on(self, space: Space) -> Speech:
        """The same speech in a space that has the same forms, and divides them into other classes."""
        if space is self.space:
            return self
        weights = np.zeros(len(space.forms))
        weights[self.forms] = self.weights
        return Speech.of_weights(space, weights, self.roundings)

    # Form by form

    @cached_property
    def forms(self) -> Indices:
        """The numbers of the forms that can occur, in increasing order."""
        return np.flatnonzero(self.support[self.space.form_class]) if self.listed is None else self.listed[0]

    @cached_property
    def weights(self) -> Floats:
        """The weight of each of `forms`, which is positive."""
        return np.ones(len(self.forms)) if self.listed is None else self.listed[1]

    @cached_property
    def chances(self) -> Floats:
        """The chance of each of `forms`."""
        return np.asarray(self.weights / self.weights.sum())

    def to_dict(self) -> dict[str, float]:
        """Each form that can occur, with its chance."""
        return dict(zip(self._texts(), self.chances.tolist(), strict=True))

    def stream(self, rng: np.random.Generator) -> Iterator[str]:
        """Inputs without end."""
        texts = self._texts()
        batches = (rng.choice(len(texts), size, p=self.chances).tolist() for size in repeat(256))
        return (texts[drawn] for drawn in chain.from_iterable(batches))

    def _texts(self) -> list[str]:
        return [self.space.forms[form] for form in self.forms.tolist()]

    # Class by class

    @cached_property
    def classes(self) -> Indices:
        """The numbers of the classes that can occur, in increasing order."""
        return np.flatnonzero(self.support)

    @cached_property
    def class_weights(self) -> Floats:
        """The weight of each of `classes`: the sum of those of its forms."""
        if self.listed is None:
            return self.space.class_size[self.classes].astype(np.float64)
        return np.asarray(
            np.bincount(self.space.form_class[self.forms], self.weights)[self.classes], np.float64
        )

    @property
    def class_chances(self) -> Floats:
        """The chance of each of `classes`."""
        return np.asarray(self.class_weights / self.class_weights.sum())

    def by_class(self, exact: bool = False) -> ClassDistribution:
        """The chances of the classes in Fractions, or in floats whose roundings are counted."""
        if self.listed is None:
            return ClassDistribution.of_counts(self.classes, self.space.class_size[self.classes], exact)
        if exact or not self.roundings:
            class_of_form = self.space.form_class[self.forms]
            return ClassDistribution.of_weights(self.classes, class_of_form, self.weights, exact)
        roundings = 2 * (self.roundings + len(self.forms) + len(self.classes))
        return ClassDistribution(self.classes, self.class_chances[:, None], np.ones(1), roundings)

    def by_kind(self, kinds: Indices) -> dict[int, int]:
        """A whole weight for each kind of form that can occur, given the kind of each form of the space."""
        heard = kinds[self.forms].tolist()
        if self.listed is None:
            return Counter(heard)
        sums = Counter[int]()
        for kind, weight in zip(heard, whole_numbers(self.weights).tolist(), strict=True):
            sums[kind] += weight
        return sums


def possible_noise(space: Space) -> Mask:
    """The forms that are noise for each target that does not generate them."""
    return np.asarray(space.classes.any(axis=1))[space.form_class] & ~space.unheard_forms


def _with_foreign(space: Space, forms: list[str]) -> Space:
    """The space with these forms after its own, in one more class that no grammar generates."""
    if not forms:
        return space
    weights = None
    if space.weights is not None:
        from scipy.sparse import csr_array

        parts = space.weights.data, space.weights.indices, space.weights.indptr
        weights = csr_array(parts, (len(space), len(space.forms) + len(forms)))
    return replace(
        space,
        forms=(*space.forms, *forms),
        form_class=np.r_[space.form_class, np.full(len(forms), len(space.classes))],
        classes=np.vstack([space.classes, bits.empty(1, len(space))]),
        weights=weights,
    )
