"""What one form tells a deductive learner, read from the table of languages."""

from functools import cached_property

import numpy as np

from learnability.spaces.bits import Indices
from learnability.spaces.cubes import Cubes, GrammarSet, ValueSet
from learnability.spaces.space import Space


class Observer:
    """Forms of one *kind* tell the learner the same, whatever it has set. Here a kind is a class of forms."""

    def __init__(self, space: Space) -> None:
        self.space, self.cubes = space, Cubes(space.parameters, space.settings)

    @cached_property
    def kinds(self) -> Indices:
        """The kind of each form of the space. Kinds are numbered by their first form."""
        return self.space.form_class

    @cached_property
    def examples(self) -> list[str]:
        """The shortest form of each kind."""
        return [self.space.forms[f] for f in np.unique(self.kinds, return_index=True)[1].tolist()]

    @cached_property
    def classes(self) -> Indices:
        """The class of each kind."""
        return self.space.form_class[np.unique(self.kinds, return_index=True)[1]]

    @cached_property
    def members(self) -> list[GrammarSet]:
        """The grammars that generate each kind."""
        return [int.from_bytes(self.space.classes[c].tobytes(), "little") for c in self.classes.tolist()]

    def kind(self, form: str) -> int | None:
        """The kind of a form. None if it is foreign to the space."""
        number = self.space.form_index.get(form)
        return None if number is None else int(self.kinds[number])

    def kinds_of(self, target: int) -> list[int]:
        """The kinds of form that a target generates, shortest first."""
        kinds: list[int] = np.flatnonzero(self.space.generates(target)[self.classes]).tolist()
        return kinds

    def supported(self, values: ValueSet, kind: int) -> ValueSet:
        """The open values that some remaining grammar has which generates the form.

        A form that none of them generates is noise, and changes nothing (section 6.1).
        """
        remaining = self.cubes.grammars(values)
        generating = remaining & self.members[kind]
        return values if generating in (0, remaining) else self.cubes.hull(generating)
