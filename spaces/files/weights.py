"""Corpus counts as the distribution from which inputs are drawn."""

import logging
from dataclasses import replace
from numbers import Real
from os import PathLike
from typing import NamedTuple

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Floats, Indices
from learnability.spaces.errors import InputError
from learnability.spaces.files.corpora.languages import Counts
from learnability.spaces.files.corpus import CorpusLike, load_corpus
from learnability.spaces.grammars import show
from learnability.spaces.limits import within
from learnability.spaces.space import Space


class Reweighted(NamedTuple):
    """A space with a corpus's weights, and for each target the share of the corpus that it does not hear."""

    space: Space
    left_out: Floats | None  # by grammar; None without a corpus


def reweighted(
    space: Space,
    weights: CorpusLike | None,
    *,
    missing_weight: float | None = None,
    targets: Indices | None = None,
    encoding: str | None = None,
) -> Reweighted:
    """The same space, in which each of the `targets` draws its forms in proportion to their counts.

    A form that the corpus lacks would never be heard, which could change a verdict. It is an error
    unless it gets `missing_weight`, which may be 0. A corpus of several languages must name the grammar of
    each. A lone language serves every target, unless its name is a grammar's.

    >>> space = Space.from_rule({"drop": ["no", "yes"]}, lambda g: ["S V", "V"][: 1 + (g["drop"] == "yes")])
    >>> reweighted(space, {"S V": 9}, missing_weight=0.5).space.form_weights(1).tolist()
    [0.5, 9.0]
    """
    if missing_weight is not None and not (isinstance(missing_weight, Real) and 0 <= missing_weight < 1e300):
        raise InputError(
            f"--missing-weight must be 0 or a positive number, such as 0.5, not {missing_weight!r}."
        )
    if weights is None:
        if missing_weight is not None:
            raise InputError("--missing-weight fills the gaps in a corpus. Give the corpus with --weights.")
        return Reweighted(space, None)
    space.require_complete("--weights gives a weight to each form")
    from scipy.sparse import csr_array

    path = weights if isinstance(weights, str | PathLike) else None
    within(
        "grammar–form pairs",
        int(np.bitwise_count(space.classes).sum(axis=1) @ space.class_size),
        "Use a smaller space, or no weights.",
    )
    languages = [space.form_numbers(g).astype(np.int32) for g in range(len(space))]
    data = [np.ones(len(forms)) for forms in languages]
    chosen = np.arange(len(space)) if targets is None else np.asarray(targets)
    left_out = np.zeros(len(space))
    try:
        corpus = load_corpus(weights, space, encoding=encoding)
        for grammars, counts in _served(space, corpus, chosen):
            by_form = _by_form(space, counts, grammars, missing_weight)
            for g in grammars.tolist():
                data[g] = by_form[languages[g]]
            left_out[grammars] = _left_out(space, counts, grammars)
    except InputError as error:
        raise error.at(path) from None
    starts = np.cumsum([0, *map(len, languages)]).astype(np.int32)
    table = csr_array(
        (np.concatenate(data), np.concatenate(languages), starts), (len(space), len(space.forms))
    )
    scope = "inputs drawn by corpus counts"
    if missing_weight:
        scope += f", {missing_weight:g} if missing"
    elif missing_weight is not None:
        scope += ", and never if missing"
    return Reweighted(replace(space, weights=table, scope=(*space.scope, scope)), left_out)


def _left_out(space: Space, counts: Counts, targets: Indices) -> list[float]:
    """For each target, the share of the count that is on forms which it lacks, or which are unheard."""
    by_class, for_all = np.zeros(len(space.classes)), 0.0
    for form, count in counts.items():
        number = space.form_index.get(form)
        if number is None or space.unheard_forms[number]:
            for_all += count
        else:
            by_class[space.form_class[number]] += count
    total = for_all + by_class.sum()
    return [min((for_all + by_class @ ~space.generates(target)) / total, 1.0) for target in targets]


def _served(space: Space, corpus: dict[str, Counts], targets: Indices) -> list[tuple[Indices, Counts]]:
    """Each language's counts, with the targets that draw by them."""
    served, times = [], np.zeros(len(space), np.intp)
    for name, counts in corpus.items():
        try:
            grammars = space.select(name or None)
        except InputError as error:
            if len(corpus) == 1:  # the name is only a label
                return [(targets, counts)]
            remedy = "Keep one language, or name each as --target would."
            raise InputError(
                f"there are {len(corpus)} languages, and {name!r} is not a grammar. {remedy}"
            ) from error
        served.append((targets[grammars[targets]], counts))
        times += grammars
    if len(unserved := targets[times[targets] != 1]):
        g = unserved[0]
        raise InputError(
            f"{times[g]} of the languages are for the target {show(space.grammar(g))}, and one is needed. "
            "Choose the targets with --target."
        )
    return [(grammars, counts) for grammars, counts in served if len(grammars)]


def _by_form(space: Space, counts: Counts, targets: Indices, missing_weight: float | None) -> Floats:
    """A weight for each form of the targets."""
    by_form = np.array([counts.get(form, 0.0) for form in space.forms])
    needed = bits.unpack(np.bitwise_or.reduce(space.generated[targets]), len(space.classes))[space.form_class]
    if not by_form[needed].any():
        raise InputError(
            f"none of these forms, such as {next(iter(counts))!r}, is a form of a target. "
            f"Spell them as the space does, like {space.forms[needed.argmax()]!r}."
        )
    if foreign := [form for form in counts if form not in space.form_index]:
        logging.getLogger("learnability").warning(
            "no grammar generates %s of the corpus's forms, such as %r, so they are left out.",
            f"{len(foreign):,}",
            foreign[0],
        )
    needed &= ~space.unheard_forms
    if missing_weight is None and len(missing := np.flatnonzero(needed & (by_form == 0))):
        raise InputError(
            f"the corpus lacks {len(missing):,} of the targets' {needed.sum():,} forms, such as "
            f"{space.forms[missing[0]]!r}. A form that is never heard could change the verdict. "
            "Add them, or say what they weigh with --missing-weight, where 0 is never."
        )
    return np.where(by_form > 0, by_form, missing_weight or 0.0)
