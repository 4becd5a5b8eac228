"""Adds witnesses to a regular space, so that its listed forms answer further questions exactly.

Each function returns a space with the same grammars, languages, classes and digest, and with every witness
that it had. A space that lists all its forms is returned as it is, so callers need not ask which they have.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import compress, product

import numpy as np

from learnability.spaces.limits import within
from learnability.spaces.patterns import Pattern, generating
from learnability.spaces.regular.automata import SIMPLER, Automata, Numbering, product_automaton
from learnability.spaces.regular.patterns import ANYTHING, each_of, outcomes_of
from learnability.spaces.regular.space import RegularSpace
from learnability.spaces.space import Space

BATCH = 2**17  # states of the languages' automata × cues that are searched at once


def with_forms(space: Space, forms: Iterable[str]) -> Space:
    """List these forms too, or those of them that some grammar generates."""
    return space.listing(forms) if isinstance(space, RegularSpace) else space


def refined(space: Space, patterns: Sequence[Pattern]) -> Space:
    """Split each class by which of these patterns a form matches, and list the shortest form of each part.

    After that `Pattern.mask` is allowed, and any Boolean combination of these masks meets just the classes
    that it would meet among all the forms. Patterns from different calls may not be combined in that way.

    >>> from learnability.spaces import from_patterns
    >>> from learnability.spaces.patterns import parse
    >>> space = from_patterns({"order": ["AN", "NA"]}, lambda g: ["A+ N" if g["order"] == "AN" else "N A+"])
    >>> space.forms, refined(space, [parse("A A .*")]).forms
    (('A N', 'N A'), ('A N', 'N A', 'A A N'))
    """
    if not (isinstance(space, RegularSpace) and patterns):
        return space
    outcomes = outcomes_of([*space.unheard, *patterns], space.tokens)
    width = outcomes.output.max()
    parts = product_automaton(
        space.classifier, outcomes, lambda whole, outcome: np.where(whole, whole * width + outcome, 0)
    )
    return space.listing(
        space.spelled(parts.first_word_of_each_output()), [p.tree for p in [*space.unheard, *patterns]]
    )


def with_unheard(space: Space, patterns: Sequence[Pattern]) -> Space:
    """Refine the space by the patterns of forms that never occur, and make later refinements allow for them.

    `refined` then splits by these patterns too, and `with_cues` and `with_pairs` seek forms that match none.
    """
    if not (isinstance(space, RegularSpace) and patterns):
        return space
    return refined(replace(space, unheard=(*space.unheard, *patterns), tests=frozenset()), patterns)


def matching_forms(space: Space, pattern: Pattern) -> tuple[list[str], int | None]:
    """The forms that match, shortest first, and their number, which is None if it is infinite.

    A regular space gives only the shortest of each class.
    """
    if not isinstance(space, RegularSpace):
        forms = list(compress(space.forms, pattern.mask(space)))
        return forms, len(forms)
    matched = product_automaton(space.classifier, each_of([pattern], space.tokens), np.multiply)
    words, counts = matched.first_word_of_each_output(), matched.finite_counts()
    words.sort(key=lambda word: (len(word), word))
    return space.spelled(words), sum(counts.values()) if len(counts) == len(words) else None


def with_cues(space: Space, cues: Sequence[Sequence[Pattern]]) -> Space:
    """For each cue and each language that has a form which matches all its patterns, list such a form.

    This asks less than `refined` does, and so can take thousands of cues.
    """
    if not (isinstance(space, RegularSpace) and cues):
        return space
    numbers, width = Numbering[Pattern](), max(map(len, cues))
    table = np.array([[numbers[p] for p in [*cue, *[ANYTHING] * (width - len(cue))]] for cue in cues])
    patterns = numbers.keys_in_order
    if width > 1:  # a cue need not be sought in a language that lacks one of its patterns
        space = with_cues(space, [[pattern] for pattern in patterns])
        assert isinstance(space, RegularSpace)
    each, heard, languages = each_of(patterns, space.tokens), _heard_forms(space), space.language_grammar
    is_heard = np.ones(len(space.forms), np.bool_)
    for pattern in space.unheard:
        is_heard &= ~pattern.listed_mask(space)
    listed = [pattern.listed_mask(space) & is_heard for pattern in patterns]
    possible = np.array([generating(space, mask)[languages] | (width == 1) for mask in listed])
    found: list[str] = []
    for batch in np.array_split(table, min(len(table), 1 + len(table) * len(heard.next) // BATCH)):
        masks = (reduce(np.logical_and, [listed[number] for number in cue]) for cue in batch.tolist())
        known = np.array([generating(space, mask)[languages] for mask in masks])
        cue, language = np.nonzero(possible[batch].all(axis=1) & ~known)
        tests = reduce(product_automaton, [each.starting_at(each.starts[column]) for column in batch.T])
        tests = tests.minimized()
        sought = product_automaton(
            heard.starting_at(heard.starts[language]), tests.starting_at(tests.starts[cue])
        )
        found += space.spelled(sought.first_words())
    return space.listing(found)


def with_pairs(
    space: Space,
    same: Callable[[str], Hashable],
    different: Callable[[str], Hashable],
    eligible: Callable[[str], bool],
    patterns: Sequence[Pattern],
    test: Hashable,
) -> Space:
    """For each language, list its shortest pair of eligible forms that read the `same` but also `different`.

    Forms are read token by token, so the two have one length, and an automaton can read them side by side.
    Whether a form is `eligible` may depend only on which of the `patterns` it matches. The space records that
    it has been refined by `test`.
    """
    if not isinstance(space, RegularSpace):
        return space
    forms = _only(_heard_forms(space), space, patterns, eligible)
    alike = [same(token) for token in space.tokens]
    pairs = [(a, b) for a, b in product(range(len(alike)), repeat=2) if alike[a] == alike[b]]
    within("automaton transitions", len(forms.next) * len(pairs), SIMPLER)
    sides = np.array(pairs).T  # a pair of tokens is a letter
    one, other = (replace(forms, next=forms.next[:, side]) for side in sides)
    both = product_automaton(one, other)
    differs = [different(space.tokens[a]) != different(space.tokens[b]) for a, b in pairs]
    table = np.array([[0] * len(pairs), np.where(differs, 2, 1), [2] * len(pairs)])
    somewhere_different = Automata(table, np.array([0, 0, 1]), np.ones_like(forms.starts))
    words = product_automaton(both, somewhere_different).first_words()
    return space.listing(space.spelled(side[word].tolist() for word in words for side in sides), [test])


def _heard_forms(space: RegularSpace) -> Automata:
    """For each language, the automaton of its forms that match no unheard pattern."""
    languages = space.automata.starting_at(space.automata.starts[space.language_grammar])
    return _only(
        languages, space, space.unheard, lambda form: not any(p.matches(form) for p in space.unheard)
    )


def _only(
    languages: Automata, space: RegularSpace, patterns: Sequence[Pattern], kept: Callable[[str], bool]
) -> Automata:
    """These languages with only the forms that are `kept`, which depends on the patterns that they match."""
    outcomes = outcomes_of(patterns, space.tokens)
    is_kept = np.array([False, *map(kept, space.spelled(outcomes.first_word_of_each_output()))])
    copies = outcomes.starting_at(outcomes.starts.repeat(len(languages.starts)))
    return product_automaton(
        languages, copies, lambda accepted, outcome: accepted * is_kept[outcome]
    ).minimized()
