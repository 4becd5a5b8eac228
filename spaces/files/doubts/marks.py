"""Signs that punctuation in a table's forms is a slip or shorthand, and no part of the forms.

Stress and phrase structure are written with brackets and punctuation on purpose. So a mark is in doubt only
if it is the field's usual shorthand, or is no part of the table's *notation*.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from learnability.spaces.files.cells import letters

Rows: TypeAlias = Mapping[str, int]  # the number of rows that have each form, or each token
Doubts: TypeAlias = Iterator[tuple[str, str]]  # each a form and the reason

MARK = re.compile(r"[!-/:-@\[-`{-~´·«»×±¹²³\u2010-\u205e⁰⁴-⁹✓✗∗\u3001-\u303f\uff01-\uff0f\uff1a-\uff20]")
_EDGES = re.compile(rf"^({MARK.pattern}| )+|({MARK.pattern}| )+$")
_WITHIN_WORDS = set("'’′´`-‐–+=.:_~^·@$¹²³")  # marks that may spell a token, however few forms have them
_SPELLING = re.compile(  # marks that are always meant
    r"""\[[-+−][^\]]*\] | (?<=\w)\[[a-zA-Z][\w,=]*\] | =\?  # a feature, as in [+WH], V[fin] and p=?
      | (?<=\w)['’′´]+$ | ^_+$                             # a prime or a gap
      | (?<=[aeiouɑɛɔ]): | (?<=[ptkq])['’](?=[aeiou]) | (?<=\w)<[a-z]+>(?=\w)  # length, an ejective, an infix
      | [¹²³⁴⁵]{2}                                         # a tone""",
    re.VERBOSE,
)
_STOPS = ".?!。？！"
_DECORATED = re.compile(r"\[([^\]]+)\]|(.*\S) ?[.,;]")  # a form in brackets, or before a stop
_FOOT = re.compile(
    r"""\([^()]*(
        [ˈˌ'σμá-ú]                  # a stress mark or a syllable
      | \b[LH]+\b | [LH][012]       # light and heavy syllables
      | \b[sSwW]\ ?[wW]\b | \bw\ ?[sS]\b  # strong and weak ones
      | [A-Z]{2}\ [a-z] | [a-z]\ [A-Z]{2}\)  # stress in capitals
    )""",
    re.VERBOSE,
)
_GRID = re.compile(r"\(x( \.)+\)|\((\. )+x\)")  # a foot of a metrical grid
_TREE = re.compile(r"\([^)]*\(.*\)|\([^()]*\)")
_OPERATOR = re.compile(
    r"""(?<![HL])[*∗]  # a star, unless it is on a tone
      | \w\?(?=\ )      # a question mark before the end
      | \)[+?] | [A-Z]ⁿ(?!\w) | \{.*[,/|].*\} | \.\.\. | …""",
    re.VERBOSE,
)


def are_punctuated(forms: Rows) -> bool:
    """Whether all the forms end as written sentences do."""
    return all(form[-1] in _STOPS for form in forms)


def _has_feet(forms: Rows) -> bool:
    """Whether parentheses mark metrical feet: half of the forms have some, and one is like a foot."""
    bracketed = [form for form in forms if "(" in form]
    return 2 * len(bracketed) >= len(forms) and any(_FOOT.search(f) or _GRID.search(f) for f in bracketed)


def form_with(token: str, forms: Rows) -> str:
    """The first form that has a token."""
    return next(form for form in forms if token in form.split())


def shorthand(forms: Rows, tokens: Rows) -> Doubts:
    """The forms that may have a judgement, an optional part or a repeated one, however many they are."""
    marked = list(filter(MARK.search, forms))
    judged = [form for form in marked if form.startswith(("?", "#", "%", "//"))]
    if len(judged) < len(forms):
        yield from ((form, "may be judged or commented out") for form in judged)
    has_constituents = all(map(_TREE.fullmatch, forms)) or _has_feet(forms)
    has_phrases = any(re.search(r"\[[^\]]* ", form) for form in marked)
    for form in filter(_OPERATOR.search, forms):
        yield form, "may have a judgement, or an optional or repeated part"
    for token in filter(MARK.search, tokens):
        if re.fullmatch(r"\w+\+", token) and f"{token[:-1]}-" not in tokens:
            yield form_with(token, forms), f"has {token!r}, which may be a repeat"
        parts = re.split(r"(?<=.)/(?=.)|^±(?=[A-Z])", token)
        if len(parts) > 1 and any(part in tokens or part.endswith("∅") for part in parts):
            yield form_with(token, forms), f"has {token!r}, which may mark a choice or an option"
        readings = {re.sub(part, "", token) for part in (r"\((?=.*\))|\)", r"\(.*\)")} - {token}
        is_option = re.search(r"(^|-)\(|\([CVGN]\)", token) or ("(" in token and readings & tokens.keys())
        in_round = is_option and not has_constituents
        in_square = not has_phrases and token[0] + token[-1] == "[]" and token[1:-1] in tokens
        if in_round or in_square:
            yield form_with(token, forms), f"has {token!r}, whose brackets may mark an option or a remark"


def stray_marks(forms: Rows, tokens: Rows) -> Doubts:
    """The forms with a mark that is not the table's notation. One within a word needs a plain twin."""
    marked = list(filter(MARK.search, forms))
    for match in filter(None, map(_DECORATED.fullmatch, marked)):
        if (plain := match[1] or match[2]) in forms and not re.fullmatch(r"[x.() ]+", plain):  # or a grid
            yield match[0], f"may be a slip for {plain!r}"
    notation = _notation(forms, marked)
    spellings = Counter(map(letters, forms if marked else ()))
    for token in filter(MARK.search, tokens):
        if not (stray := set(MARK.findall(_SPELLING.sub("", token))) - notation):
            continue
        form, bare = form_with(token, forms), _EDGES.sub("", token)
        if bare != token and bare in tokens:
            yield form, f"has {token!r}, which may be a slip for {bare!r}, or mark a judgement"
        elif stray - _WITHIN_WORDS or not bare or spellings[letters(form)] > 1:
            yield form, f"has {min(stray)!r}, which is punctuation that few forms have"


def _notation(forms: Rows, marked: list[str]) -> set[str]:
    """The marks that are used on purpose: by every form, or by several rows and not only on forms' edges.

    Quotes, bullets and full stops stand on the edges. A question or an exclamation is a form of its own.
    """
    forms_with, rows_with, inside = Counter[str](), Counter[str](), {"?", "!"}
    for form in marked:
        marks = set(MARK.findall(form))
        forms_with.update(marks)
        rows_with.update(dict.fromkeys(marks, forms[form]))
        inside.update(MARK.findall(_EDGES.sub("", form)))
    notation = {mark for mark in forms_with if forms_with[mark] == len(forms)}
    notation |= {mark for mark in inside if rows_with[mark] > 1}
    if are_punctuated(forms):
        notation.update(_STOPS)
    if _has_feet(forms):
        notation.add("(")
    return notation.union(*(pair for pair in ("()", "[]", "<>") if notation.intersection(pair)))
