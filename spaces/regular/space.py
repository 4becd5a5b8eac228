"""The exact reduction of a space of regular languages to a listed one.

Run the automata of all the languages side by side. The state that a form reaches says which grammars
generate it, and there are finitely many states. So there are finitely many classes of forms, and a
breadth-first search meets the shortest form of each, its *witness*. The witnesses make a listed space with
the same classes, and hence the same equivalents, subsets and verdicts, for any learner that sees of a form
only which grammars generate it.

What else a question needs to see of a form, `refinement` adds. What would need all the forms is refused.
"""

import hashlib
import json
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from typing import Any, NoReturn

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.building import empty_language
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Parameters
from learnability.spaces.limits import within
from learnability.spaces.patterns import Pattern
from learnability.spaces.regular.automata import (
    DEAD,
    Automata,
    Numbering,
    Word,
    determinize,
    every_word,
    nonempty_words,
    product_automaton,
)
from learnability.spaces.space import Space


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RegularSpace(Space):
    """A space with too many forms to list, as a rule infinitely many. Its `forms` are only the witnesses."""

    tokens: tuple[str, ...]  # in order: a token's place is its letter in the automata
    automata: Automata  # the minimal automaton of each grammar
    classifier: Automata  # one automaton, whose output is a form's class plus 1, or 0 for a foreign form
    bounded: str = ""  # how to name this space with a bound on length, for messages
    unheard: tuple[Pattern, ...] = ()  # see `refinement.with_unheard`
    tests: frozenset[Hashable] = field(default_factory=frozenset)  # those by which it has been refined

    def __repr__(self) -> str:
        return f"<Space {self.name}: {len(self):,} grammars, {len(self.classes):,} classes of forms>"

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the grammars and their whole languages. It uses their unique minimal automata."""
        keys, order = self._canonical_grammars()
        in_order = self.automata.starting_at(self.automata.starts[order])
        canonical = product_automaton(in_order, every_word(len(self.tokens), len(self)))
        digest = hashlib.sha256(json.dumps(["regular", keys, self.tokens]).encode())
        for table in (canonical.starts, canonical.output, canonical.next):
            digest.update(table.astype("<u8").tobytes())
        return self._with_gaps(digest.hexdigest())

    @property
    def complete(self) -> bool:
        """See `Space.complete`."""
        return False

    def require_complete(self, reason: str) -> NoReturn:
        """See `Space.require_complete`."""
        forms = (
            "infinitely many"
            if self.count_forms(np.ones(len(self.classes), np.bool_)) is None
            else "too many"
        )
        example = self.bounded or "space.up_to(8), or module.py:name:length=8"
        raise InputError(f"{reason}, and {self.name} has {forms} forms. Give a length, as in {example}.")

    def require_refined(self, test: Hashable, text: str) -> None:
        """See `Space.require_refined`."""
        if test not in self.tests:
            self.require_complete(f"here {text} is tried on each form")

    # What needs every form

    @cached_property
    def class_size(self) -> Indices:
        """Refused: see `count_forms`."""
        self.require_complete("this counts forms")

    def language(self, g: int | np.integer[Any]) -> list[str]:
        """Refused: see `witnesses`."""
        self.require_complete("this lists a whole language")

    def form_weights(self, g: int | np.integer[Any]) -> Floats:
        """Refused, since there is no uniform distribution on infinitely many forms."""
        self.require_complete("this needs the chance of each form")

    # What the automata answer

    def class_of(self, form: str) -> int | None:
        """See `Space.class_of`."""
        state = self.classifier.starts[0]
        for token in form.split(" "):
            state = self.classifier.next[state, self._letters[token]] if token in self._letters else DEAD
        output = int(self.classifier.output[state])
        return output - 1 if output else None

    def count_forms(self, classes: Mask) -> int | None:
        """See `Space.count_forms`."""
        sizes = [self._class_sizes.get(c + 1) for c in np.flatnonzero(classes).tolist()]
        return None if None in sizes else sum(filter(None, sizes))

    @cached_property
    def _class_sizes(self) -> dict[int, int]:
        return self.classifier.finite_counts()

    @cached_property
    def _letters(self) -> dict[str, int]:
        return {token: letter for letter, token in enumerate(self.tokens)}

    @property
    def settled_length(self) -> int:
        """The least length such that longer forms add no class, and so change no equivalents or subsets."""
        return max(len(self.forms[f].split()) for f in self.class_form.tolist())

    def spelled(self, words: Iterable[Word]) -> list[str]:
        """The forms that some words of the automata stand for."""
        return [" ".join([self.tokens[letter] for letter in word]) for word in words]

    def listing(self, forms: Iterable[str], tests: Iterable[Hashable] = ()) -> "RegularSpace":
        """The same space with more witnesses, which were found for these tests. It skips a foreign form."""
        classes: dict[str, int | None] = dict(zip(self.forms, self.form_class.tolist(), strict=True))
        classes |= {form: self.class_of(form) for form in set(forms) - classes.keys()}
        listed = [form for form, found in classes.items() if found is not None]
        within("forms", len(listed))
        listed.sort(key=lambda form: (form.count(" "), form))
        form_class = np.array([classes[form] for form in listed], np.intp)
        return replace(self, forms=tuple(listed), form_class=form_class, tests=self.tests.union(tests))

    def up_to(self, length: int) -> Space:
        """See `Space.up_to`."""
        if length < 1:
            raise InputError(f"forms cannot have up to {length} tokens. Choose a length of at least 1.")
        forms, outputs = self.classifier.words_up_to(length, self.tokens)
        if not forms:
            raise InputError(f"no form of {self.name} is so short. Choose a greater length.")
        within("grammars × forms", len(self) * len(forms), "Choose a shorter length.")
        bound = f"forms of 1 to {length} tokens" if length > 1 else "forms of 1 token"
        scope = (*self.scope[:-1], bound)
        members = self.classes[outputs - 1]
        return Space.from_members(
            self.parameters, self.settings, forms, members, name=self.name, scope=scope, names=self.names
        )


def from_automata(
    parameters: Parameters,
    settings: Indices,
    tokens: Sequence[str],
    automata: Automata,
    *,
    name: str = "space",
    scope: Sequence[str] = (),
    unbounded: str = "forms of any length",
    bounded: str = "",
) -> RegularSpace:
    """The space in which grammar `settings[g]` generates the words that automaton `g` accepts.

    The empty word is no form, and is left out. The scope ends with the phrase `unbounded`.
    """
    automata = product_automaton(automata, nonempty_words(len(tokens), len(settings))).minimized()
    if (silent := automata.starts == DEAD).any():
        raise empty_language(parameters, settings[silent.argmax()])
    used = sorted(np.flatnonzero(automata.next.any(axis=0)).tolist(), key=tokens.__getitem__)
    automata, alphabet = replace(automata, next=automata.next[:, used]), tuple(tokens[t] for t in used)
    starts, language_of = np.unique(automata.starts, return_inverse=True)
    classifier, classes = _classifier(automata.starting_at(starts))
    within("grammars × forms", len(settings) * len(classes))
    forms = [
        " ".join([alphabet[letter] for letter in word]) for word in classifier.first_word_of_each_output()
    ]
    generated = np.zeros((len(starts), len(classes)), np.bool_)
    for number, languages in enumerate(classes):
        generated[list(languages), number] = True
    members = bits.transpose(bits.pack(generated)[language_of], len(classes))
    listed = Space.from_members(parameters, settings, forms, members, name=name, scope=(*scope, unbounded))
    renumbered = np.array([0, *(listed.form_class[listed.form_index[form]] + 1 for form in forms)])
    space = RegularSpace(
        **{each.name: getattr(listed, each.name) for each in fields(listed)},
        tokens=alphabet,
        automata=automata,
        classifier=replace(classifier, output=renumbered[classifier.output]),
        bounded=bounded,
    )
    return space.listing(space.spelled(classifier.first_word_with_each_letter()))  # so that every token shows


def _classifier(languages: Automata) -> tuple[Automata, list[tuple[int, ...]]]:
    """One automaton that runs all of these, and for each of its outputs from 1, which of them accept."""
    classes = Numbering[tuple[int, ...]]([()])
    accepts, moves = (languages.output > 0).tolist(), cache(languages.moves)
    classifier = determinize(
        languages.letters,
        [[(language, start) for language, start in enumerate(languages.starts.tolist())]],
        lambda at: [(letter, (at[0], state)) for letter, state in moves(at[1])],
        lambda states: classes[tuple(sorted([language for language, state in states if accepts[state]]))],
    )
    return classifier, classes.keys_in_order[1:]
