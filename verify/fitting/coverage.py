"""How much of one language's observed forms each grammar generates."""

from collections.abc import Iterable

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Floats, Indices
from learnability.spaces.files.corpus import Counts
from learnability.spaces.grammars import Grammar
from learnability.spaces.space import Space
from learnability.verify.fitting.conflicts import smallest_conflict
from learnability.verify.fitting.results import LanguageFit, NearMiss

NEAR_MISSES = 100  # the most sets of missed forms that are listed


def fit_language(space: Space, budget: float, language: tuple[str, Counts]) -> LanguageFit:
    """The grammars that generate all of a language's forms or, failing that, the best and a conflict."""
    name, counts = language
    order = sorted(counts, key=lambda form: (-counts[form], form.count(" "), form))
    foreign = [form for form in order if form not in space.form_index]
    forms = np.array([space.form_index[form] for form in order if form in space.form_index], np.intp)
    classes, first, kind = np.unique(space.form_class[forms], return_index=True, return_inverse=True)
    weights = np.bincount(kind, [counts[space.forms[f]] for f in forms.tolist()], len(classes))
    holding, weight = _totals(space, classes, np.stack([np.ones(len(classes)), weights]))
    if not foreign and len(fitting := np.flatnonzero(holding == len(classes))):
        (sizes,) = _totals(
            space, np.arange(len(space.classes)), space.class_size[None].astype(float), fitting
        )
        exact = fitting[sizes == len(forms)]
        return LanguageFit(name, len(order), _shown(space, fitting), _shown(space, exact), [], [], 0, [])
    if foreign:
        conflict, least = foreign[:1], 1
    else:
        rows, least = smallest_conflict(space.classes[classes], holding.astype(np.intp), budget)
        conflict = [space.forms[f] for f in np.sort(forms[first[rows]])]
    leaders = np.flatnonzero(weight >= weight.max() * (1 - 1e-12))  # sums of equal counts may round apart
    best = _near_misses(space, leaders, classes, {form: counts[form] for form in order})
    return LanguageFit(name, len(order), [], [], best, conflict, least, foreign)


def _totals(space: Space, classes: Indices, weights: Floats, grammars: Indices | None = None) -> Floats:
    """For each row of `weights`, each grammar's sum over the classes that it generates."""
    chosen = np.arange(len(space)) if grammars is None else grammars
    strips = np.array_split(chosen, min(len(chosen), 1 + len(chosen) * len(space.classes) // 2**22))
    return np.concatenate([weights @ space.generates(strip)[:, classes].T for strip in strips], axis=1)


def _near_misses(space: Space, leaders: Indices, classes: Indices, counts: Counts) -> list[NearMiss]:
    """The leaders, grouped by what they miss."""
    observed = bits.pack(np.isin(np.arange(len(space.classes)), classes))
    first, kind = bits.distinct(space.generated[leaders] & observed)
    found, total = [], sum(counts.values())
    for k, g in enumerate(leaders[first[:NEAR_MISSES]]):
        language = set(space.language(g))
        missed = [form for form in counts if form not in language]
        coverage = sum(count for form, count in counts.items() if form in language) / total
        found.append(NearMiss(_shown(space, leaders[kind == k]), len(counts) - len(missed), coverage, missed))
    return sorted(found, key=lambda near: -near.covered)


def _shown(space: Space, grammars: Iterable[int]) -> list[Grammar]:
    return [space.grammar(g) for g in grammars]
