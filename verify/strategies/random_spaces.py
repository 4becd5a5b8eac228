"""A Hypothesis strategy for spaces.

While a space is drawn, a language is an integer with a bit for each form. Every feature is put in or
taken out by construction, so no example is ever rejected.
"""

from collections.abc import Iterable, Sequence
from itertools import count, islice, product
from math import prod

from hypothesis import strategies as st

from learnability.spaces.errors import InputError
from learnability.spaces.space import Space
from learnability.verify.strategies.cases import numbered

Setting = tuple[int, ...]


def spaces(
    *,
    min_parameters: int = 1,
    max_parameters: int = 3,
    max_values: int = 3,
    max_grammars: int = 18,
    max_forms: int = 8,
    multivalued: bool | None = None,
    equivalents: bool | None = None,
    subsets: bool | None = None,
    weights: bool | None = None,
    illegal: bool | None = None,
    tokens: Sequence[str] = ("a", "b", "c"),
) -> st.SearchStrategy[Space]:
    """Small random spaces, which shrink towards few parameters, values and forms.

    Each feature is in every space if `True`, in none if `False`, and in some if `None`. Parameters are
    `p1`, `p2`, … with values `0`, `1`, …, and forms are the shortest strings over `tokens`. Languages are
    drawn from up to `max_forms` forms; more are added where `equivalents` or `subsets` need them.

    >>> from hypothesis import find
    >>> space = find(spaces(equivalents=False, subsets=True), lambda _: True)
    >>> len(space), len(space.forms)
    (2, 2)
    """
    fewest = max(min_parameters, 2 if illegal else 1)
    widest = 2 if multivalued is False else max_values
    min_grammars = 3 if equivalents and subsets else 2
    min_combinations = min_grammars + 1 if illegal else min_grammars
    shapes = [
        shape
        for shape in _shapes(max_parameters, widest, max_grammars)
        if len(shape) >= fewest and prod(shape) >= min_combinations
        if not multivalued or max(shape) > 2
    ]
    if not shapes or max_forms < 1 or not tokens:
        raise InputError("no space meets these options. Allow more parameters, values, grammars or forms.")

    @st.composite
    def space(draw: st.DrawFn) -> Space:
        shape = draw(st.sampled_from(shapes))
        settings = list(product(*map(range, shape)))
        if len(shape) > 1 and _wanted(draw, illegal):
            settings = _some_legal(draw, settings, min_grammars)
        languages = _languages(draw, len(settings), max_forms, equivalents, subsets)
        forms = spellings(tokens, max(languages).bit_length())
        weight = st.integers(1, 9) if _wanted(draw, weights) else None
        listed = [_listed(draw, forms, language, weight) for language in languages]
        return numbered(dict(zip(settings, listed, strict=True)), "random")

    return space()


def spellings(tokens: Sequence[str], how_many: int) -> list[str]:
    """The shortest strings over these tokens.

    >>> spellings("ab", 4)
    ['a', 'b', 'a a', 'a b']
    """
    strings = (" ".join(string) for length in count(1) for string in product(tokens, repeat=length))
    return list(islice(strings, how_many))


def _shapes(max_parameters: int, max_values: int, max_grammars: int) -> list[Setting]:
    """Every choice of how many values each parameter has, simplest first."""
    shapes: list[Setting] = []
    last: list[Setting] = [()]
    for _ in range(max_parameters):
        longer = ((*shape, size) for shape in last for size in range(2, max_values + 1))
        last = [shape for shape in longer if prod(shape) <= max_grammars]
        shapes += last
    return shapes


def _wanted(draw: st.DrawFn, feature: bool | None) -> bool:
    """Whether a space is to have a feature. One that is left open is in about a third of them."""
    return draw(st.integers(0, 2)) == 2 if feature is None else feature


def _some_legal(draw: st.DrawFn, settings: list[Setting], fewest: int) -> list[Setting]:
    """Draw the legal settings: at least `fewest` but not all, with every value still in use."""
    hole = draw(st.sampled_from(settings[::-1]))
    others = [setting for setting in settings if setting != hole]
    dropped = draw(st.sets(st.sampled_from(others), max_size=len(others) - fewest))
    legal = [setting for setting in others if setting not in dropped]
    for setting in others:
        if any(all(kept[p] != value for kept in legal) for p, value in enumerate(setting)):
            legal.append(setting)
    return sorted(legal)


def _languages(
    draw: st.DrawFn, grammars: int, max_forms: int, equivalents: bool | None, subsets: bool | None
) -> list[int]:
    """Draw a language for each grammar, as bits.

    Forms that the same grammars generate seldom arise by chance, so one form is often given some copies.
    """
    forms = draw(st.integers(1, max_forms))
    sparse = st.lists(st.integers(0, forms - 1), min_size=1, max_size=3).map(_language)
    language = draw(st.sampled_from([st.integers(1, 2**forms - 1), sparse]))
    languages = [draw(language) for _ in range(grammars)]
    if equivalents is False or (equivalents is None and _wanted(draw, None)):
        languages = _made_distinct(languages)
    if subsets is False or (subsets is None and _wanted(draw, None)):
        languages = _without_subsets(languages)
    if equivalents or subsets:
        model, *rest = draw(st.permutations(range(grammars)))
        if equivalents:
            languages[rest[0]] = languages[model]
        if subsets:
            languages[rest[-1]] = languages[model] | _fresh(languages)
    forms = max(languages).bit_length()
    if forms < max_forms and draw(st.booleans()):
        copied = draw(st.sampled_from([f for f in range(forms) if any(a >> f & 1 for a in languages)]))
        copies = _language(range(forms, draw(st.integers(forms + 1, max_forms))))
        languages = [a | copies if a >> copied & 1 else a for a in languages]
    return languages


def _language(forms: Iterable[int]) -> int:
    return sum(1 << form for form in set(forms))


def _fresh(languages: list[int]) -> int:
    """The bit of a form that no language has."""
    return 1 << max(languages).bit_length()


def _made_distinct(languages: list[int]) -> list[int]:
    """Make the languages distinct. The nth copy of one gains the fresh forms that write n in binary."""
    fresh = _fresh(languages)
    earlier_copies = [languages[:g].count(language) for g, language in enumerate(languages)]
    return [language | (fresh * n) for language, n in zip(languages, earlier_copies, strict=True)]


def _without_subsets(languages: list[int]) -> list[int]:
    """Make no language a proper subset of another.

    The subsets of one size all gain the same fresh form, which no larger language has.
    """
    inside = {a for a in languages for b in languages if a != b and a & b == a}
    sizes, fresh = sorted({language.bit_count() for language in inside}), _fresh(languages)
    return [a | (fresh << sizes.index(a.bit_count())) if a in inside else a for a in languages]


def _listed(
    draw: st.DrawFn, forms: list[str], language: int, weight: st.SearchStrategy[int] | None
) -> list[str] | dict[str, float]:
    chosen = [form for f, form in enumerate(forms) if language >> f & 1]
    return chosen if weight is None else {form: draw(weight) for form in chosen}
