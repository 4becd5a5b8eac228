"""Identification by enumeration (Chapter 2)."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from learnability.learners.runs import Step
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.grammars import show
from learnability.spaces.repeatability import repeatable_value, require_steady
from learnability.spaces.space import Space
from learnability.spaces.user_code import running, wrong_value


def subsets_first(space: Space) -> Indices:
    """The grammars from the fewest forms to the most, so that each comes before its proper supersets.

    Infinite languages come last, from the fewest classes of forms to the most, which also puts subsets first.
    """
    if space.complete:
        return np.argsort(space.language_size[space.language_of], kind="stable")

    def size(classes: Mask) -> tuple[bool, int]:
        forms = space.count_forms(classes)
        return (True, int(classes.sum())) if forms is None else (False, forms)

    sizes = [size(space.generates(g)) for g in space.language_grammar]
    return np.array(sorted(range(len(space)), key=lambda g: sizes[space.language_of[g]]))


@dataclass(frozen=True)
class Enumeration:
    """A learner that starts at the head of a list of all the grammars, and steps down it on each error."""

    ordering: Callable[[Space], Indices] = subsets_first
    name: str = "enumerate"

    def order(self, space: Space) -> Indices:
        """The learner's list, which holds the number of each grammar of the space once."""
        call = partial(self._checked_order, space)
        order = repeatable_value(self.ordering, call)
        require_steady(self.ordering, [(call, order)])
        return np.array(order, np.intp)

    def _checked_order(self, space: Space) -> list[int]:
        with running(self.ordering):
            given = self.ordering(space)
            order = np.asarray(given)
            numbers = order.ndim == 1 and order.dtype.kind in "iu"
            if not (numbers and np.array_equal(np.sort(order), np.arange(len(space)))):
                raise wrong_value(given, f"Return a list of each number from 0 to {len(space) - 1}, once")
        return list(order.tolist())

    def run(
        self, space: Space, forms: Iterable[str], *, rng: np.random.Generator, target: int | None = None
    ) -> Iterator[Step]:
        """See `Learner.run`."""
        ahead = self.order(space)
        yield Step(None, ahead[:1], f"starts on {show(space.grammar(ahead[0]))}")
        for form in forms:
            if space.parsers(form)[ahead[0]]:
                yield Step(form, ahead[:1])
            elif len(ahead) == 1:
                yield Step(form, ahead, "cannot parse it, and is at the end of its list")
            else:
                ahead = ahead[1:]
                yield Step(form, ahead[:1], f"cannot parse it, and steps to {show(space.grammar(ahead[0]))}")


def enumeration() -> Enumeration:
    """Enumeration with subsets first."""
    return Enumeration()
