"""Learners that hold the values still open for each parameter, and only ever drop some (Chapter 6)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from learnability.learners.observers import Observer
from learnability.learners.runs import Step
from learnability.learners.stalling import ENDINGS
from learnability.spaces.cubes import ValueSet, singles
from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.space import Space

DEFAULT_WAIT = 500
MAX_WAIT = 10**6
MAX_THRESHOLD = 10**4


class Belief(NamedTuple):
    """The open values, and for some of them the number of inputs so far that told against each."""

    values: ValueSet
    doubts: tuple[tuple[ValueSet, int], ...] = ()


@dataclass(frozen=True)
class Deductive:
    """A deductive learner: the OLFO, `unique-parse` or `upfs`, with its options."""

    rule: str = "olfo"
    parses: bool = False  # whether it works from parses, and not from the table of languages
    inconsistent: bool = False  # whether a parse may use two values of one parameter
    stalled: str | None = None  # what it does once `patience` inputs in a row have told it nothing
    wait: int | None = None
    threshold: int = 1  # how many inputs must tell against a value before it is dropped
    _observers: list[Observer] = field(default_factory=list, init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.stalled not in (None, *ENDINGS):
            raise unknown_name("value of stalled", str(self.stalled), ENDINGS)
        if self.wait is not None and self.stalled is None:
            raise InputError("wait says when the learner has stalled. Say with stalled what it does then.")
        _check_range("wait", self.patience, MAX_WAIT)
        _check_range("threshold", self.threshold, MAX_THRESHOLD)

    @property
    def patience(self) -> int:
        """How many inputs in a row must tell the learner nothing before it has stalled."""
        return DEFAULT_WAIT if self.wait is None else self.wait

    @property
    def name(self) -> str:
        """The name of the rule, followed by the options that are not at their defaults."""
        options = {
            "parses": self.parses and self.rule == "olfo",
            "inconsistent parses": self.inconsistent,
            f"stalled={self.stalled}": self.stalled,
            f"wait={self.wait}": self.wait,
            f"threshold={self.threshold}": self.threshold > 1,
        }
        given = ", ".join(option for option, on in options.items() if on)
        return f"{self.rule} ({given})" if given else self.rule

    def observer(self, space: Space) -> Observer:
        """The observer that says what each form of a space tells this learner. The latest one is kept."""
        for observer in self._observers:
            if observer.space is space:
                return observer
        if self.parses:
            from learnability.learners.parse_observer import ParseObserver  # the parser is slow to import

            observer = ParseObserver(space, self.rule, self.inconsistent)
        else:
            observer = Observer(space)
        self._observers[:] = [observer]
        return observer

    def hear(self, observer: Observer, belief: Belief, kept: ValueSet) -> Belief:
        """The belief after a form that supports only the values `kept`."""
        if kept == belief.values:
            return belief
        if self.threshold == 1:
            return Belief(kept)
        doubts = dict(belief.doubts)
        doubts |= {value: doubts.get(value, 0) + 1 for value in singles(belief.values & ~kept)}
        dropped = sum(value for value, count in doubts.items() if count >= self.threshold)
        values = observer.cubes.hull(observer.cubes.grammars(belief.values & ~dropped))
        still_open = [(value, count) for value, count in doubts.items() if value & values]
        return Belief(values, tuple(sorted(still_open)))

    def run(
        self, space: Space, forms: Iterable[str], *, rng: np.random.Generator, target: int | None = None
    ) -> Iterator[Step]:
        """Hear the forms in turn, and yield the grammars that remain after each. See `Learner.run`."""
        observer, forms = self.observer(space), iter(forms)
        belief, holds = Belief(observer.cubes.everything), np.arange(len(space))
        quiet = 0  # inputs since the belief last changed
        yield Step(None, holds, "starts with every value open")
        for form in forms:
            before, kind = belief, observer.kind(form)
            if kind is not None:
                belief = self.hear(observer, belief, observer.supported(belief.values, kind))
            if belief.values != before.values:
                holds = np.flatnonzero(observer.cubes.mask(belief.values))
            quiet = quiet + 1 if belief == before else 0
            yield Step(form, holds, "" if quiet else self._event(observer, before, belief))
            if self.stalled and quiet == self.patience and len(holds) > 1:
                yield from ENDINGS[self.stalled](observer, belief.values, forms, rng)

    def _event(self, observer: Observer, before: Belief, after: Belief) -> str:
        """Say in words how the belief changed."""
        events = [observer.cubes.change(before.values, after.values)]
        for value, count in after.doubts:
            if (value, count) not in before.doubts:
                events.append(f"doubts {observer.cubes.name(value)} ({count} of {self.threshold})")
        return ", ".join(filter(None, events))


def olfo(
    *,
    parses: bool = False,
    inconsistent: bool = False,
    stalled: str | None = None,
    wait: int | None = None,
    threshold: int = 1,
) -> Deductive:
    """The OLFO: drop a value when no remaining grammar with that value generates the form in hand."""
    return Deductive("olfo", parses or inconsistent, inconsistent, stalled, wait, threshold)


def _check_range(option: str, number: object, most: int) -> None:
    if not isinstance(number, int) or not 1 <= number <= most:
        raise InputError(f"the {option} must be a whole number from 1 to {most:,}, not {number}.")
