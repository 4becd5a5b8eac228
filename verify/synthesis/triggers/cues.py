"""A few short patterns that match triggers alone, and between them some trigger in each language.

In an infinite space the patterns are chosen on a sample of the forms, and then held against the automata. A
form that shows one to be wrong joins the sample, and the search is repeated. So no pattern that is returned
matches any form of a rival, however long.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from learnability.spaces.bits import Mask
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.pattern_syntax import Tokens, words
from learnability.spaces.patterns import Pattern, generating, parse
from learnability.spaces.regular.refinement import with_cues, with_forms
from learnability.spaces.space import Space
from learnability.verify.synthesis.cues.budget import WORDS_PER_UNIT, OutOfBudget, SearchBudget
from learnability.verify.synthesis.cues.covering import (
    BREVITY,
    PatternFinder,
    Separator,
)
from learnability.verify.synthesis.cues.families import ANY_FORM
from learnability.verify.synthesis.triggers.conditions import Condition
from learnability.verify.synthesis.triggers.rates import ClassRates

SAMPLE = 2000  # in an infinite space, all forms are listed up to the length at which there are so many
MAX_LENGTH = 16  # or up to this one
ROUNDS = 8  # of searching and checking, in an infinite space
CHECK_COST = 0.005  # the budget that it takes to hold one cue against the automata


class Covering(NamedTuple):
    """The cues for one condition, each as patterns that one form must all match."""

    cues: list[tuple[str, ...]]
    served: Mask  # which of the condition's grammars have a form for some cue


def find_cues(
    space: Space, conditions: Sequence[Condition], rates: ClassRates, most: int, budget: SearchBudget
) -> tuple[dict[int, Covering], dict[str, list[str]]]:
    """At most `most` cues for each condition, by its position, and the token classes that they name.

    The conditions with the most grammars come first, and those that the budget does not reach are left out.
    """
    found: dict[int, Covering] = {}
    classes: dict[str, list[str]] = {}
    waiting = sorted(range(len(conditions)), key=lambda n: -len(conditions[n].grammars))
    with suppress(OutOfBudget, LimitError):
        space = _with_short_forms(space)
        for families in [()] * ROUNDS + [("forms",)]:  # a whole form is sure to be right
            finder = PatternFinder(space, families=families, spend=budget.spend)
            classes |= finder.classes
            guesses = {}
            for n in waiting:
                guesses[n] = _cover(finder, conditions[n], rates, most, found.get(n))
                if space.complete:
                    found[n] = guesses[n]
            if space.complete:
                break
            budget.spend(CHECK_COST * sum(len(guess.cues) for guess in guesses.values()))
            space, checked = _checked(space, guesses, conditions, classes)
            found |= checked
            if not (waiting := [n for n in waiting if checked[n].cues != guesses[n].cues]):
                break
    used = {
        word for covering in found.values() for cue in covering.cues for text in cue for word in words(text)
    }
    return found, {name: tokens for name, tokens in classes.items() if name in used}


def _cover(
    finder: PatternFinder, condition: Condition, rates: ClassRates, most: int, start: Covering | None
) -> Covering:
    """Add cues one by one to any that are known, each for the languages that are not yet served."""
    space, grammars = finder.space, condition.grammars
    finder.spend((len(space.forms) + space.generated.size + space.settings.size) / WORDS_PER_UNIT)
    ambiguous = condition.ambiguous(space)
    if not ambiguous.any():
        return Covering([ANY_FORM.patterns], np.ones(len(grammars), np.bool_))
    separator, chances = Separator(finder, ambiguous[space.form_class]), rates.of(grammars)
    heard = ~space.unheard_forms
    sizes = np.maximum(np.bincount(space.form_class, heard), 1)
    evidence = chances @ (~ambiguous).astype(np.float64)
    needy, cues = (~start.served, list(start.cues)) if start else (np.ones(len(grammars), np.bool_), [])
    while needy.any() and len(cues) < most:
        finder.spend((chances.nnz + 20 * len(space.forms) + 8 * space.classes.size) / WORDS_PER_UNIT)
        # Each language that is not yet served shares out the same weight among its triggers.
        wanted = ((needy / evidence) @ chances * ~ambiguous / sizes)[space.form_class] * heard
        forms = np.flatnonzero(wanted)
        options = separator.candidates(forms, wanted[forms])
        served = [space.speakers(cue.forms)[grammars] & needy for cue in options]
        scores = [
            np.mean(own[needy]) ** 2 * wanted[cue.forms].sum() * BREVITY ** len(cue.patterns)
            for cue, own in zip(options, served, strict=True)
        ]
        if not max(scores):
            break
        best = int(np.argmax(scores))
        cues.append(options[best].patterns)
        needy &= ~served[best]
    return Covering(cues, ~needy)


def _with_short_forms(space: Space) -> Space:
    """An infinite space with all its shortest forms listed, on which good patterns can be told from bad."""
    if space.complete:
        return space
    forms: Sequence[str] = ()
    for length in range(1, MAX_LENGTH + 1):
        with suppress(InputError):  # some language has no form so short, or there are too many
            forms = space.up_to(length).forms
        if len(forms) >= SAMPLE:
            break
    return with_forms(space, forms)


def _checked(
    space: Space,
    guesses: dict[int, Covering],
    conditions: Sequence[Condition],
    classes: dict[str, list[str]],
) -> tuple[Space, dict[int, Covering]]:
    """The space with a witness of each cue in each language that has one, and the cues that are right."""
    names = {name: Tokens(frozenset(tokens)) for name, tokens in classes.items()}
    parsed = {
        cue: [parse(text, names=names) for text in cue] for guess in guesses.values() for cue in guess.cues
    }
    space = with_cues(space, list(parsed.values()))
    if space.unheard:  # a rival's form counts against a cue even if it is never heard
        space = with_forms(space, with_cues(replace(space, unheard=()), list(parsed.values())).forms)
    matched = {cue: _matching_all(space, patterns) for cue, patterns in parsed.items()}
    checked = {}
    for n, guess in guesses.items():
        rivals = conditions[n].rivals(space)
        right = [cue for cue in guess.cues if not generating(space, matched[cue])[rivals].any()]
        forms = np.logical_or.reduce([np.zeros(len(space.forms), np.bool_), *(matched[cue] for cue in right)])
        checked[n] = Covering(right, space.speakers(forms)[conditions[n].grammars])
    return space, checked


def _matching_all(space: Space, patterns: Sequence[Pattern]) -> Mask:
    return np.asarray(np.logical_and.reduce([pattern.listed_mask(space) for pattern in patterns]))
