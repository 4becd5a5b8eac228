"""Signs that a column of a table holds labels, weights or remarks, and not a parameter."""

import re
from collections.abc import Callable, Mapping, Sequence
from math import prod
from operator import attrgetter

from learnability.spaces.files.cells import is_number
from learnability.spaces.files.doubts.contrasts import Contrast, Contrasts
from learnability.spaces.files.doubts.values import controlling_values
from learnability.spaces.files.doubts.words import are_settings, are_yes_or_no, describe_forms, opposites
from learnability.spaces.files.headings import is_annotation, is_hinted
from learnability.spaces.space import Space

MAX_VALUES = 4  # the most values of a column whose contrasts are looked at


def doubtful_columns(space: Space, misplaced: Mapping[str, str]) -> dict[str, str]:
    """The parameters that may be something else, each with the reason.

    `misplaced` has the columns that the file's layout makes suspect, each with the reason. One stray column
    hides the contrasts in all the others. So the likeliest strays are tried first, and a doubtful one is
    ignored while the rest are tried.
    """
    names = list(space.parameters)

    def suspicion(name: str) -> tuple[object, ...]:
        is_odd = name in misplaced, is_hinted(name), not _is_conventional(name, space)
        return *is_odd, len(space.parameters[name]), names.index(name)

    doubts: dict[str, str] = {}
    varying = [name for name in names if len(space.parameters[name]) > 1]
    if all(re.fullmatch("[a-z]", name, re.IGNORECASE) and _is_conventional(name, space) for name in names):
        return {}  # an abstract space, whose forms need not be related
    for name in sorted(varying, key=suspicion, reverse=True):
        is_last_one_left = len(doubts) == len(varying) - 1
        if is_last_one_left or re.fullmatch(r"p\d+", name):  # as in the counterexamples that we write
            continue
        contrasts = Contrasts(space, names.index(name), [names.index(other) for other in doubts])
        if reason := _doubt(space, name, contrasts, misplaced.get(name)):
            doubts[name] = reason
    return doubts


def _doubt(space: Space, name: str, column: Contrasts, misplaced: str | None) -> str | None:
    """Why a column may not be a parameter. It is one if its contrasts, or else its values, show that."""
    values = space.parameters[name]
    contrasts = [column.of(v) for v in range(min(len(values), MAX_VALUES))]

    is_conventional = _is_conventional(name, space)
    is_switch = is_conventional or bool(opposites(values, binary=False))  # perhaps with a stray value

    def is_usual(test: Callable[[Contrast], bool]) -> bool:
        if is_switch:  # it may matter in only a few contexts
            return any(3 * sum(map(test, some)) >= len(some) for some in contrasts if some)
        return any(contrasts) and all(_mostly(test, some, column.contexts) for some in contrasts if some)

    if describe_forms(values):
        return "has values that describe forms, as remarks do"
    are_cells = space.complete and space.language_size.max() == 1 and len(values) < len(space)
    if are_cells and not (is_switch or _is_opaque(space, values)):
        return "could name the cells of a paradigm, or the inputs, since each has just one form"
    has_minimal_pairs = is_usual(attrgetter("shares"))
    is_compound = is_conventional and not name.isalpha()  # such as `weight-sensitive`
    is_no_remark = is_conventional and has_minimal_pairs  # a row is not both checked and unchecked
    outweighs_name = is_no_remark if is_annotation(name) else has_minimal_pairs or is_compound
    if is_hinted(name) and not outweighs_name:
        return "is named like a column of weights, labels or notes"
    if has_minimal_pairs:
        return None
    if len(values) == len(space) > 3 and not is_conventional:
        return "has another value for each grammar, as labels do"
    if misplaced:
        return misplaced
    if not any(contrasts):
        may_covary = is_conventional and not _others_are_crossed(space, name)
        is_sound = may_covary or controlling_values(space, name)
        return None if is_sound else "only names combinations of the other columns, as labels do"
    has_all_forms = (len(c.own | c.others) == len(space.forms) for c in contrasts[0])
    if are_yes_or_no(values) and all(has_all_forms):
        return "could hold remarks on the rows, since it judges every form"
    if is_usual(attrgetter("is_related")) or is_usual(attrgetter("is_alternation")):
        return None
    if is_usual(attrgetter("is_even")) and (is_conventional or _is_opaque(space, values)):
        return None
    return "could hold remarks on the rows, since its values have few forms in common"


def _mostly(test: Callable[[Contrast], bool], contrasts: Sequence[Contrast], contexts: int) -> bool:
    """Whether most of some contrasts pass a test, and not just one among many contexts."""
    passed = sum(map(test, contrasts))
    return 2 * passed > len(contrasts) and 3 * passed >= min(contexts, 6)


def _others_are_crossed(space: Space, name: str) -> bool:
    """Whether the other columns, two or more, have every combination of their values."""
    sizes = [len(values) for other, values in space.parameters.items() if other != name and len(values) > 1]
    return len(sizes) > 1 and prod(sizes) == len(space)


def _is_conventional(name: str, space: Space) -> bool:
    """Whether a column is written as parameters usually are, or with the words of another column."""
    values = space.parameters[name]
    others = (set(space.parameters[other]) for other in space.parameters if other != name)
    is_borrowed = any(theirs.issuperset(values) for theirs in others) and not all(map(is_number, values))
    return are_settings(values) or is_borrowed


def _is_opaque(space: Space, values: Sequence[str]) -> bool:
    """Whether some values are a few words, in a table whose forms only have numbers, or repeat the values."""
    are_few_words = len(values) < len(space) and not any(map(is_number, values))
    words = set(values)
    are_names = (re.fullmatch(r"\w|\D+\d+", form) or words.intersection(form.split()) for form in space.forms)
    return are_few_words and all(are_names)
