"""The contents of a `Space`, from a rule, from grammar–form pairs, or from sets of grammars.

Each function checks its input and puts it in the order that `Space` promises. `Space.from_rule`,
`Space.from_pairs` and `Space.from_members` call them.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from decimal import Context, Decimal, localcontext
from functools import partial
from math import prod
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import is_normalized

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Bits, Floats, Indices
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Grammar, Parameters, show, tidy
from learnability.spaces.limits import within
from learnability.spaces.rules import NO_GRAMMAR, Language, languages

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Contents(NamedTuple):
    """The fields of a `Space` that say which grammars generate which forms."""

    parameters: dict[str, tuple[str, ...]]
    settings: Indices
    forms: tuple[str, ...]
    form_class: Indices
    classes: Bits
    weights: "csr_array[np.float64] | None" = None
    float_sums: "csr_array[np.float64] | None" = None
    decomposed: bool = False


def every_setting(parameters: Parameters) -> Indices:
    """The full product of the parameters' values, as positions, in order."""
    sizes = [len(values) for values in checked(parameters).values()]
    within("grammars", prod(sizes), "Use fewer parameters or values.")
    return np.stack(np.unravel_index(np.arange(prod(sizes)), sizes), axis=1)


def checked(parameters: Parameters) -> dict[str, tuple[str, ...]]:
    """The parameters, if each has a name and some distinct values, all of them text."""
    if not (isinstance(parameters, Mapping) and parameters):
        raise InputError("a space needs at least one parameter, with its values: {'v2': ['no', 'yes']}.")
    for name, values in parameters.items():
        ordered = isinstance(values, Collection) and not isinstance(values, str | set | frozenset)
        if not ordered or not all(isinstance(v, str) and v.strip() for v in [name, *values]):
            raise InputError(
                f"parameter {name!r} needs a name and a list of text values, like ['no', 'yes']."
            )
        if len(values) == 0 or len(set(map(tidy, values))) < len(values):
            raise InputError(f"parameter {name!r} needs at least one value, and none twice.")
    if len(set(map(tidy, parameters))) < len(parameters):
        raise InputError("two parameters have the same name, apart from spaces or accents. Rename one.")
    return {tidy(name): tuple(map(tidy, values)) for name, values in parameters.items()}


def from_rule(
    parameters: Parameters,
    rule: Callable[[Grammar], Language],
    *,
    legal: Callable[[Grammar], bool] | None = None,
) -> Contents:
    """The contents of the space in which `rule(grammar)` gives each legal grammar's forms."""
    kept, sizes = [], []
    numbers: dict[str, int] = {}
    form, weight = array("q"), array("d")
    for setting, (forms, weights) in languages(parameters, every_setting(parameters), rule, legal):
        form.extend([numbers.setdefault(text, len(numbers)) for text in forms])
        weight.extend(weights)
        kept.append(setting)
        sizes.append(len(forms))
        within("grammar–form pairs", len(form))
        within("forms", len(numbers))
    if 0 < len(weight) < len(form):
        raise InputError("some forms have a weight and some have none. Give every form a weight, or none.")
    grammars = np.repeat(np.arange(len(kept)), sizes)
    given = np.asarray(weight) if weight else None
    return from_pairs(parameters, np.array(kept), list(numbers), grammars, np.asarray(form), given)


def from_pairs(
    parameters: Parameters,
    settings: Indices,
    forms: Sequence[str],
    grammar: Indices,
    form: Indices,
    weights: Floats | None = None,
) -> Contents:
    """The contents of the space in which grammar `settings[grammar[i]]` generates `forms[form[i]]`.

    A repeated pair counts once, but its weights add up.
    """
    within("grammars", len(settings))
    within("grammars × forms", len(settings) * len(forms))
    settings, position = np.unique(settings, axis=0, return_inverse=True)
    grammar = position.reshape(-1)[grammar]
    members = bits.empty(len(forms), len(settings))
    np.bitwise_or.at(members, (form, grammar >> 6), np.uint64(1) << (grammar & 63).astype(np.uint64))
    contents = from_members(parameters, settings, forms, members)
    if weights is None:
        return contents
    from scipy.sparse import coo_array

    form_index = {text: f for f, text in enumerate(contents.forms)}
    renumbered = np.array([form_index.get(tidy(text), -1) for text in forms])
    pairs, pair = np.unique(grammar * len(contents.forms) + renumbered[form], return_inverse=True)
    entries = decimal_sums(pair, weights), np.divmod(pairs, len(contents.forms))
    table = coo_array(entries, shape=(len(contents.settings), len(contents.forms))).tocsr()
    if not (weights > 0).all() or not np.isfinite(table.sum(axis=1)).all():
        raise InputError(
            "every weight must be a positive, finite number. Leave out a form that never occurs."
        )
    if len(pairs) < len(weights):
        float_sums = coo_array((weights, (grammar, renumbered[form])), shape=table.shape).tocsr()
        contents = contents._replace(float_sums=float_sums)
    return contents._replace(weights=table)


def decimal_sums(group: Indices, numbers: Floats) -> Floats:
    """The sum of the numbers in each group. They are added as the decimals that they print as.

    >>> decimal_sums(np.array([0, 1, 0]), np.array([0.1, 5, 0.2])).tolist()
    [0.3, 5.0]
    """
    sums = np.bincount(group, numbers).astype(np.float64)
    has_fractions = np.bincount(group, numbers != np.floor(numbers)) > 0
    inexact = (has_fractions & (np.bincount(group) > 1) & np.isfinite(sums))[group]
    exact: dict[int, Decimal] = defaultdict(Decimal)
    with localcontext(Context(prec=1000)):  # enough digits for any two floats
        for g, number in zip(group[inexact].tolist(), numbers[inexact].tolist(), strict=True):
            exact[g] += Decimal(repr(number))
    sums[list(exact)] = [float(total) for total in exact.values()]
    return sums


def from_members(parameters: Parameters, settings: Indices, forms: Sequence[str], members: Bits) -> Contents:
    """The contents of the space in which `forms[f]` is generated by the grammars `members[f]`.

    `settings` must be in order, without repeats. Forms and values that no grammar has are dropped.
    """
    if not len(settings):
        raise InputError(NO_GRAMMAR)
    within("forms", len(forms))
    names = checked(parameters)
    spelled, members = _in_order(forms, members)
    silent = ~bits.unpack(np.bitwise_or.reduce(members), len(settings))
    if silent.any():
        raise empty_language(names, settings[silent.argmax()])
    columns = [np.unique(column, return_inverse=True) for column in settings.T]
    first, form_class = bits.distinct(members)
    return Contents(
        {p: tuple(vs[v] for v in kept) for (p, vs), (kept, _) in zip(names.items(), columns, strict=True)},
        np.stack([column for _, column in columns], axis=1),
        spelled,
        form_class,
        np.ascontiguousarray(members) if len(first) == len(members) else members[first],
        decomposed=not all(map(partial(is_normalized, "NFC"), forms)),
    )


def empty_language(parameters: Parameters, setting: Indices) -> InputError:
    """The error for a grammar that generates no form."""
    grammar = {p: values[v] for (p, values), v in zip(parameters.items(), setting, strict=True)}
    return InputError(f"{show(grammar)} has an empty language. Give it a form, or make it illegal.")


def _in_order(forms: Sequence[str], members: Bits) -> tuple[tuple[str, ...], Bits]:
    """The forms that some grammar generates, shortest first, with spellings of one form merged."""
    used = np.flatnonzero(members.any(axis=1)).tolist()
    together = " ".join(forms)
    plain = together.isascii() and together.isprintable() and "  " not in f" {together} "
    spelled = forms if plain else [tidy(text) for text in forms]
    order = np.array(sorted(used, key=spelled.__getitem__), np.intp)
    order = order[np.argsort(np.array([text.count(" ") for text in spelled])[order], kind="stable")]
    texts = np.array(spelled, dtype=object)[order]
    if len(texts) and not texts[0]:
        raise InputError("a form is empty. A form needs at least one token.")
    repeated = texts[1:] == texts[:-1]
    if not np.array_equal(order, np.arange(len(members))):  # a copy may take half a gigabyte
        members = members[order]
    if not repeated.any():
        return tuple(texts), members
    starts = np.flatnonzero(np.r_[True, ~repeated])
    return tuple(texts[starts]), np.bitwise_or.reduceat(members, starts)
