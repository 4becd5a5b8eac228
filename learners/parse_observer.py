"""What one form tells a deductive learner, read from a superparser's output (sections 6.1 and 6.2)."""

from functools import cached_property

import numpy as np

from learnability.learners.observers import Observer
from learnability.spaces.bits import Indices
from learnability.spaces.cubes import GrammarSet, ValueSet
from learnability.spaces.errors import InputError
from learnability.spaces.space import Space
from learnability.spaces.supergrammars import Superparser, superparser_of
from learnability.spaces.supergrammars.parse_counts import NONE, ParseCounts


class ParseObserver(Observer):
    """An observer that reads the values that a form supports from its parses.

    Forms are of one kind if their parses use the same values, equally often.
    """

    def __init__(self, space: Space, rule: str, inconsistent: bool) -> None:
        super().__init__(space)
        self.rule = rule
        parser = superparser_of(space, inconsistent=inconsistent)
        self.diagram = parser.diagram
        self.parses: list[ParseCounts] = []  # of each kind
        self.kinds = self._parsed(parser)

    def supported(self, values: ValueSet, kind: int) -> ValueSet:
        """The values that stay open after this kind of form.

        A value is dropped if every parse uses a rival of it. All but the OLFO also need the form to have just
        one parse: `unique-parse` with the open values, and `upfs` with the full supergrammar.
        """
        parses, kept = self.diagram.summary(self.parses[kind], values)
        if kept == values:
            return values
        if self.rule == "unique-parse" and parses != 1:
            return values
        if self.rule == "upfs" and self.counts[kind] != 1:
            return values
        return self.cubes.hull(self.cubes.grammars(kept)) or values

    @cached_property
    def counts(self) -> list[int]:
        """The number of parses of each kind with the full supergrammar."""
        return [self.diagram.summary(counts, self.cubes.everything)[0] for counts in self.parses]

    def _parsed(self, parser: Superparser) -> Indices:
        """Parse every form and return its kind, checking that just the grammars that generate it parse it."""
        numbers: dict[tuple[ParseCounts, int], int] = {}
        licensed: dict[ParseCounts, GrammarSet] = {}
        kinds = []
        generated = np.asarray(self.space.classes.any(axis=1))  # a corpus may add forms of no grammar
        for form, form_class in zip(self.space.forms, self.space.form_class.tolist(), strict=True):
            counts = parser.parse_counts(form) if generated[form_class] else NONE
            kinds.append(numbers.setdefault((counts, form_class), len(numbers)))
            if len(numbers) > len(self.parses):  # the kind is new
                self.parses.append(counts)
                generating = int.from_bytes(self.space.classes[form_class].tobytes(), "little")
                if self._licensed(counts, licensed) != generating:
                    raise InputError(
                        f"this supergrammar and {self.space.name} differ on which grammars generate "
                        f"“{form}”. Correct one of them.",
                        self.space.supergrammar,
                    )
        return np.array(kinds, np.intp)

    def _licensed(self, counts: ParseCounts, known: dict[ParseCounts, GrammarSet]) -> GrammarSet:
        """The grammars that have every value of some parse."""
        if counts not in known:
            known[counts] = self.cubes.legal if counts < 0 else 0
            for used, rest in self.diagram.nodes[max(counts, 0)][1]:
                having = self.cubes.having.get(used, 0) if used else self.cubes.legal
                known[counts] |= having & self._licensed(rest, known)
        return known[counts]
