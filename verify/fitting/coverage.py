"""How much of one language's observed forms each grammar generates."""

from collections.abc import Iterable
from math import nextafter

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Floats, Indices
from learnability.spaces.files.corpora.languages import Counts
from learnability.spaces.grammars import Grammar
from learnability.spaces.space import Space
from learnability.verify.fitting.conflicts import smallest_conflict
from learnability.verify.fitting.results import LanguageFit, NearMiss

MAX_NEAR_MISSES = 100  # the most sets of missed forms that are listed
ALMOST_ALL = nextafter(1, 0)  # the greatest coverage of a grammar that misses a form


def fit_language(space: Space, budget: float, language: tuple[str, Counts]) -> LanguageFit:
    """The grammars that generate all of a language's forms or, failing that, the best and a conflict.

    The space must list each of the observed forms that some grammar generates.
    """
    name, counts = language
    observed = sorted(counts, key=lambda form: (-counts[form], form.count(" "), form))  # commonest first
    foreign = [form for form in observed if form not in space.form_index]
    forms = np.array([space.form_index[form] for form in observed if form in space.form_index], np.intp)
    classes, first_form, class_of = np.unique(space.form_class[forms], return_index=True, return_inverse=True)
    class_counts = np.bincount(class_of, [counts[space.forms[f]] for f in forms.tolist()], len(classes))
    classes_missed, counts_missed = _missed(space, classes, np.stack([np.ones(len(classes)), class_counts]))
    fitting = np.flatnonzero(classes_missed == 0)
    if len(fitting) and not foreign:
        # A grammar's language is just the observed forms if it has no other class, and they fill theirs.
        filled = space.count_forms(np.isin(np.arange(len(space.classes)), classes)) == len(forms)
        exact = fitting[filled & (np.bitwise_count(space.generated[fitting]).sum(axis=1) == len(classes))]
        return LanguageFit(
            name, len(observed), grammars=_grammars(space, fitting), exact=_grammars(space, exact)
        )
    if foreign:
        conflict, lower_bound = foreign[:1], 1
    else:
        holding = len(classes) - classes_missed.astype(np.intp)
        rows, lower_bound = smallest_conflict(space.classes[classes], holding, budget)
        conflict = [space.forms[f] for f in np.sort(forms[first_form[rows]])]
    # Equal sums may round apart. In a sum of what is covered, a common form would hide the rare ones.
    leaders = np.flatnonzero(counts_missed <= counts_missed.min() * (1 + 1e-12))
    best = _near_misses(space, leaders, classes, {form: counts[form] for form in observed})
    return LanguageFit(
        name, len(observed), best=best, conflict=conflict, conflict_at_least=lower_bound, foreign=foreign
    )


def _missed(space: Space, classes: Indices, weights: Floats) -> Floats:
    """Sum the weights of the classes that each grammar does not generate, once for each row of `weights`.

    `weights` has a column for each of `classes`. The grammars are taken in strips, to bound the memory used.
    """
    strips = np.array_split(
        np.arange(len(space)), min(len(space), 1 + len(space) * len(space.classes) // 2**22)
    )
    return np.concatenate([weights @ ~space.generates(strip)[:, classes].T for strip in strips], axis=1)


def _near_misses(space: Space, leaders: Indices, classes: Indices, counts: Counts) -> list[NearMiss]:
    """Group the grammars with the greatest coverage by the observed forms that they miss."""
    observed = bits.pack(np.isin(np.arange(len(space.classes)), classes))
    first, group_of = bits.distinct(space.generated[leaders] & observed)
    found, total = [], sum(counts.values())
    for k, g in enumerate(leaders[first[:MAX_NEAR_MISSES]]):
        language = set(space.witnesses(g))
        missed = [form for form in counts if form not in language]
        share = sum(count for form, count in counts.items() if form in language) / total
        grammars = _grammars(space, leaders[group_of == k])
        found.append(NearMiss(grammars, len(counts) - len(missed), min(share, ALMOST_ALL), missed))
    return sorted(found, key=lambda near: -near.covered)


def _grammars(space: Space, grammars: Iterable[int]) -> list[Grammar]:
    return [space.grammar(g) for g in grammars]
