"""Tables with a `pattern` column in place of `form`: each row adds all the forms that match."""

import re

from learnability.spaces.errors import InputError
from learnability.spaces.files.columns import Sheet
from learnability.spaces.grammars import tidy
from learnability.spaces.patterns import Pattern, parse
from learnability.spaces.regular.patterns import from_choices
from learnability.spaces.space import Space

_QUOTED_OR_COUNT = re.compile(r"'(?:[^']|'')*+'|(?<=\{)[^{}]*(?=\})")
# Valid patterns that a linguist is likely to have meant otherwise, each with what to say about it.
_DOUBTS = {
    r"(?<!!)\([^()|]*\)(?! ?[*+?{])": "has parentheses that do nothing. For an optional part, write (Adv)?",
    r"[^\s()|*+?{}!.](?:[*+?][^\s()|*+?{]|\.)": (
        "has one of * + ? . in a word, where it is an operator. Set it apart with a space, or put the token "
        "in single quotes, as in 'S[+WH]'"
    ),
    r"[,;](?: |$)": "looks like several patterns. Give each a row of its own, or join them with |",
    r"(?<![^\s(|!])\[\S": (
        "has square brackets, which would be read as part of a token. Write Adv? for an optional part and "
        "(A N) for a group, or put the token in single quotes"
    ),
    r"[\u2217\uff0a\u207a\u2026\u2018]|^\^|\$$|[(|] ?[ε∅] ?[|)]": (
        "has a sign of another notation, which would be read as a token or part of one. Use the plain "
        "* + ? and .* with no anchors, or put the token in straight single quotes"
    ),
}


def expanded(written: Space, sheet: Sheet, column: int) -> Space:
    """The space that a table means, given the one whose forms are the texts of its patterns."""
    patterns = {}
    for text in sheet.columns[column].values:
        try:
            patterns[tidy(text)] = _checked(tidy(text))
        except InputError as error:
            raise sheet.error_at(error.message, column, text) from None
    return from_choices(
        written.parameters,
        written.settings,
        [patterns[text] for text in written.forms],
        [written.form_numbers(g).tolist() for g in range(len(written))],
        name=written.name,
        bounded=f"{sheet.grid.path}:length=8",
    )


def _checked(text: str) -> Pattern:
    """Parse a pattern, unless it may be a form or another notation that would be misread as one."""
    pattern, bare = parse(text), _QUOTED_OR_COUNT.sub("x", text)
    for doubt, problem in _DOUBTS.items():
        if re.search(doubt, bare):
            raise InputError(f"{text[:80]!r} {problem}. If the column holds plain forms, call it form.")
    return pattern
