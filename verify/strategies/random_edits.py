"""A Hypothesis strategy for a space before and after an edit."""

from collections.abc import Iterator
from itertools import count

from hypothesis import strategies as st

from learnability.spaces.space import Space
from learnability.verify.strategies.cases import EDITS, Case, Edit, edit_named
from learnability.verify.strategies.random_spaces import spaces

Languages = list[dict[str, float]]  # for each grammar, the weight of each of its forms


def edits(
    before: st.SearchStrategy[Space] | None = None, kind: Edit | None = None
) -> st.SearchStrategy[Case]:
    """Cases whose `after` is their `space` after an edit of this kind or, by default, of any kind.

    If a form must be removed and no grammar has two, one is added first. A new pair has weight 1.

    >>> from hypothesis import find
    >>> find(edits(kind="add-form"), lambda _: True).changes
    [(0, 'new1')]
    """
    named = edit_named(kind)
    kinds = st.sampled_from([named] if named else EDITS)

    @st.composite
    def case(draw: st.DrawFn) -> Case:
        space, edit = draw(spaces() if before is None else before), draw(kinds)
        languages = [
            dict(zip(space.language(g), space.form_weights(g).tolist(), strict=True))
            for g in range(len(space))
        ]
        fresh = (form for n in count(1) if (form := f"new{n}") not in space.forms)
        if edit == "remove-form" and max(map(len, languages)) == 1:
            _add(draw, languages, fresh)
            space = _with_languages(space, languages)
        if edit == "any":
            changes = draw(st.lists(st.sampled_from([_add, _remove]), min_size=1, max_size=4))
        else:
            changes = [{"add-form": _add, "remove-form": _remove, "add-fresh": _add_fresh}[edit]]
        for change in changes:
            change(draw, languages, fresh)
        return Case(space, _with_languages(space, languages))

    return case()


def _add(draw: st.DrawFn, languages: Languages, fresh: Iterator[str]) -> None:
    language = languages[draw(st.integers(0, len(languages) - 1))]
    lacking = sorted(set().union(*languages) - language.keys())
    language[draw(st.sampled_from([*lacking, next(fresh)]))] = 1


def _remove(draw: st.DrawFn, languages: Languages, fresh: Iterator[str]) -> None:
    removable = [(g, form) for g, forms in enumerate(languages) if len(forms) > 1 for form in forms]
    if removable:
        g, form = draw(st.sampled_from(removable))
        del languages[g][form]


def _add_fresh(draw: st.DrawFn, languages: Languages, fresh: Iterator[str]) -> None:
    most = draw(st.sampled_from([1, len(languages)]))
    owners = st.lists(st.integers(0, len(languages) - 1), min_size=1, max_size=most)
    for grammars, form in zip(draw(st.lists(owners, min_size=1, max_size=4)), fresh, strict=False):
        for g in grammars:
            languages[g][form] = 1


def _with_languages(space: Space, languages: Languages) -> Space:
    """The space with the same grammars and these languages."""
    table = {
        tuple(space.grammar(g).values()): list(language) if space.weights is None else language
        for g, language in enumerate(languages)
    }
    return Space.from_rule(
        space.parameters,
        lambda grammar: table[tuple(grammar.values())],
        legal=lambda grammar: tuple(grammar.values()) in table,
        name=space.name,
    )
