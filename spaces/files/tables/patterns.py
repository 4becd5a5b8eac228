"""Tables with a `pattern` column in place of `form`: each row adds all the forms that match."""

import re
from collections.abc import Collection, Iterator
from itertools import chain

from learnability.spaces.errors import InputError
from learnability.spaces.files.doubts.forms import doubtful_forms
from learnability.spaces.files.headings import WEIGHT
from learnability.spaces.files.sheets import Sheet
from learnability.spaces.pattern_syntax import BARE
from learnability.spaces.patterns import parse
from learnability.spaces.regular.patterns import from_choices
from learnability.spaces.space import Space

_QUOTED_OR_COUNT = re.compile(r"'(?:[^']|'')*+'|(?<=\{)[^{}]*(?=\})")
_QUOTE = "If a token is meant as typed, put it in straight single quotes"
# Valid patterns that a linguist is likely to have meant otherwise, each with what to say about it.
_DOUBTS = {
    r"(?<!!)\((?!\w+[*?]\))[^()|]*\)(?! ?[*+?{])": (
        "has parentheses that do nothing. For an optional part, write (Adv)?"
    ),
    r"[^\s()|*+?{}!.](?:[*+?][^\s()|*+?{]|\.)": f"has one of * + ? . in a word, as an operator. {_QUOTE}",
    r"[^\s(|!*+?}),]\(|\)[*+?]?[^\s()|*+?{]": (
        "has parentheses within a word, which would part it into tokens. Put a space between all tokens"
    ),
    r"(?<![^\s(|])([CVGLHSO01σ\u0300-\u036f]{2,}|\w+-\w[\w-]*)[*+?{]": (
        "has a repeat that applies to the whole word before it, and not to its last part. Put a space "
        f"between all tokens. {_QUOTE}"
    ),
    r"\. \. \.": "has dots that are one token each. Write .* for any tokens, or .{3} for three",
    r"^[^()]*( \S+\|[^\s(][^()]*|\S\|[^\s()]+ [^|()]*)$": (
        "has a | that parts the whole pattern, and not just two tokens. Put parentheses round the choice, "
        "or put spaces round the |"
    ),
    r"[,;]": f"looks like several patterns. Give each a row of its own, or join them with |. {_QUOTE}",
    r"(?<![^\s(|!])\[\S": f"has square brackets. Write Adv? for an option and (A N) for a group. {_QUOTE}",
    r"[^\w\s()|*+?{}!.\[\]=:\u02b0-\u036f-]|₀|(?<![^\s(|])([εøØλ]|eps(ilon)?)(?!\w)": (
        f"has a remark, or a sign of another notation. The operators are ( | ) * + ? {{ }} ! and . {_QUOTE}"
    ),
}
# In a table that marks no option with ?, parentheses may be the linguist's way to mark one.
_BARE_CHOICE = {
    r"(?<!!)\([^()]*\)(?! ?[*+?{])": "has a choice that may be optional. Write (A | B)? or (A | B){1}"
}


def expanded(written: Space, sheet: Sheet, column: int) -> Space:
    """The space that a table means, given the one whose forms are the texts of its patterns."""
    if written.weights is not None:
        raise sheet.header_error(
            f"a pattern takes no {WEIGHT}. Remove that column, or call plain forms form."
        )
    bare = {text: _QUOTED_OR_COUNT.sub("_", text) for text in sheet.columns[column].values}
    doubts = _DOUBTS if re.search("[?{]", "".join(bare.values())) else _DOUBTS | _BARE_CHOICE

    def refusal(text: str, problem: str) -> InputError:
        message = f"{text[:80]!r} {problem}. If the column holds plain forms, call it form."
        return sheet.error_at(message, column, text)

    patterns = {}
    for text in bare:
        try:
            patterns[text] = parse(text)
        except InputError as error:
            raise sheet.error_at(error.message, column, text) from None
        for doubt, problem in doubts.items():
            if re.search(doubt, bare[text]):
                raise refusal(text, problem)
    rows = sheet.columns[column].counts()
    by_words = {" ".join(w for w in BARE.findall(bare[text]) if w != "_"): text for text in reversed(bare)}
    plain = {words: rows[text] for words, text in reversed(by_words.items()) if words}
    for words, reason in chain(doubtful_forms(plain), _run_together(plain)):
        raise refusal(by_words[words], f"{reason}. {_QUOTE}")
    return from_choices(
        written.parameters,
        written.settings,
        [patterns[text] for text in written.forms],
        [written.form_numbers(g).tolist() for g in range(len(written))],
        name=written.name,
        bounded=f"{sheet.grid.path}:length=8",
    )


def _run_together(texts: Collection[str]) -> Iterator[tuple[str, str]]:
    """The texts with a token that spells some that stand in a row elsewhere, as `CV` does `C V`."""
    runs = {
        "".join(words[k : k + n]): " ".join(words[k : k + n])
        for words in map(str.split, texts)
        for n in (2, 3, 4)
        for k in range(len(words) - n + 1)
    }
    for text in texts:
        for token in filter(runs.__contains__, text.split()):
            yield text, f"has the one token {token!r}, which may be meant as {runs[token]!r}"
