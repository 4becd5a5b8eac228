"""Signs that a form in a table is not meant as it is typed: it is a placeholder, a list or a slip.

Taken literally, such a form is one of its own, and so changes which grammars share what.
"""

import re
from collections import Counter
from itertools import chain, filterfalse

from learnability.spaces.files.cells import appearance, letters
from learnability.spaces.files.doubts.marks import (
    MARK,
    Doubts,
    Rows,
    are_punctuated,
    form_with,
    shorthand,
    stray_marks,
)
from learnability.spaces.files.doubts.words import PLACEHOLDER, TOTAL, corrections

_REMARK_WORDS = {"or", "etc", "etc.", "e.g.", "rare", "marginal", "archaic", "colloquial"}
_REMARK = re.compile(r"#|//|%|; | [-–—<=]{1,3}>? |[(（]| \[(?![-+])")  # how one begins
_NUMBER = re.compile(r"^(\d[\d.,]*\)?|[a-z][.)]) (?=\D)|(?<=[^\d\s]):? \d[\d.,]*%?$")  # on a form's edge
_PHONETIC_CAPITAL = re.compile("[a-z][A-Z][A-Za-z]|^[sw]S$|^s+S")  # as in taTA, aTa and sS, and not in vP
MANY_ROWS = 12  # in a table with this many, it is odd if a token has only one


def doubtful_forms(forms: Rows, one_each: bool = False) -> Doubts:
    """Each form that may not be meant as typed, with the reason. `one_each` says that no grammar has two.

    >>> next(doubtful_forms({"S V": 2, "V S": 2, "[S V]": 1}))
    ('[S V]', "may be a slip for 'S V'")
    >>> list(doubtful_forms({"[S V] O": 1, "S [V O]": 1, "S V O": 1}))
    []
    """
    if not any(map(letters, forms)):  # the whole table is in symbols
        return
    tokens = Counter[str]()
    for form, rows in forms.items():
        tokens.update(dict.fromkeys(form.split(), rows))
    yield from chain(
        _damaged(forms), _prose(forms, tokens), _lists(forms, tokens, one_each), _annotated(forms)
    )
    yield from chain(shorthand(forms, tokens), stray_marks(forms, tokens))
    yield from chain(_respelt(forms, tokens), _respaced(forms, tokens))


def _damaged(forms: Rows) -> Doubts:
    """The forms that may have lost a character when a spreadsheet read or saved them."""
    if max(map(max, forms)) <= "ÿ":  # as in a Western code page
        for form in filter(re.compile(r"\w\?[\w?]|(?<!\S)\?\w|^[a-z]+\?$").search, forms):
            yield form, "has a ?, which may be a letter that was lost because the file was not saved as UTF-8"
    if "10" in forms and all(re.fullmatch("[12][012]*", form) for form in forms) and "1" in forms:
        yield "1", "may have lost a leading 0, as it does in a cell that is not formatted as text"


def _prose(forms: Rows, tokens: Rows) -> Doubts:
    """The forms that may be placeholders, or have a word of a remark."""
    forms_with = Counter(chain.from_iterable(set(form.split()) for form in forms))
    own = {token for token, number in forms_with.items() if number == 1}
    common = forms_with.keys() - own - _REMARK_WORDS
    are_categories = bool(common) and all(token[0].isupper() for token in common)
    has_phrases, is_large = any(" " in form for form in forms), sum(forms.values()) >= MANY_ROWS
    short = {"NA", "na", "same", "FALSE"}
    if not any(map(str.isdecimal, common)):
        short.update(filter(str.isdecimal, own))
    for form in forms:
        words = form.split()
        if TOTAL.fullmatch(form):
            yield form, "may be a sum of the weights, and not a form"
        if not own.isdisjoint(words):
            is_short = has_phrases and form in short
            is_lone = is_large and forms[form] == 1 and own.issubset(words)  # no other has its own
            is_prose = are_categories and (form[0].islower() or is_lone) and own.issuperset(words)
            if PLACEHOLDER.fullmatch(form) or is_short or is_prose:
                yield form, "may be a placeholder, and not a form"
        for word in words:
            is_odd = are_categories and is_large and tokens[word] == 1 and word.isalnum() and word.islower()
            if is_odd or (word in _REMARK_WORDS and (are_categories or word in own)):
                yield form, f"has the word {word!r}, and so may be several forms or have a remark"


def _lists(forms: Rows, tokens: Rows, one_each: bool) -> Doubts:
    """The forms that may be several."""
    bars = {"/", "|"} - {sign for form in forms for sign in (form[0], form[-1])}  # or it is stress: / x x
    separator = re.compile("|".join(map(re.escape, [*",;，、；", " or ", *bars])))
    commas = {form: len(re.findall("[,;] |[，、；]", form)) for form in filter(separator.search, forms)}
    are_sentences, are_words = are_punctuated(forms), _are_words(tokens)
    commas_are_meant = are_sentences or all(commas.get(form) == 1 for form in forms)
    enough = all if commas_are_meant else any  # of the parts must be forms too
    for form in commas:
        parts = [part.strip() for part in separator.split(form)]
        repeats_a_token = len(set(" ".join(parts).split())) < len(form.split()) and not are_sentences
        are_forms = one_each or repeats_a_token or enough(part in forms for part in parts)
        is_list = all(parts) and (are_forms or not bars.isdisjoint(form.split()))
        if is_list or (commas[form] and not (commas_are_meant or are_words)):
            yield form, "looks like several forms"
    conjunction = re.compile(" and | & | ?~ ?")
    for form in filter(conjunction.search, forms):
        parts = conjunction.split(form)  # a lone token that is no form is just a conjunct
        are_forms = all(" " in part or part in forms for part in parts) and len(set(parts)) > 1
        is_long = len(parts) > 2 and " ~ " in form
        if is_long or (are_forms and (one_each or any(part in forms for part in parts))):
            yield form, "looks like several forms"


def _annotated(forms: Rows) -> Doubts:
    """The forms that may have a number or a remark beside them. In `sentence 1`, the number is the form."""
    numbered = list(filter(_NUMBER.search, forms))
    rests = {_NUMBER.sub("", form) for form in numbered}
    are_phrases = len(rests) > 1 and any(" " in rest for rest in rests)
    has_other_numbers = any(re.search(r"\b\d", rest) for rest in rests)
    if 2 * len(numbered) <= len(forms) or (are_phrases and not has_other_numbers):
        yield from ((form, "may have a count or a row's number in it") for form in numbered)
    plain_tokens = set(" ".join(filterfalse(_REMARK.search, forms)).split())
    for form in filter(_REMARK.search, forms):
        start, remark = _REMARK.split(form, maxsplit=1)
        if start.strip() in forms and not plain_tokens.issuperset(re.findall(r"\w{3,}", remark)):
            yield form, "may end with a remark"


def _respelt(forms: Rows, tokens: Counter[str]) -> Doubts:
    """The forms with a token that is a commoner one in another case or script, or with a typo."""
    usual: dict[str, str] = {}
    twins = {token: usual.setdefault(appearance(token), token) for token, _ in tokens.most_common()}
    twins = {token: twin for token, twin in twins.items() if twin != token}
    if twins and _capitals_are_meant(forms, tokens, {*twins, *twins.values()}):
        twins = {token: twin for token, twin in twins.items() if token.casefold() != twin.casefold()}
    twins = {token: twin for token, twin in twins.items() if not _are_contrasted(token, twin, forms)}
    for token, rows in tokens.items():
        for meant in corrections(token, tokens) if rows == 1 else ():
            if tokens[meant] > 2:
                twins[token] = meant
    for token, twin in twins.items():
        yield form_with(token, forms), f"has {token!r}, which may be a slip for {twin!r}"


def _are_contrasted(token: str, twin: str, forms: Rows) -> bool:
    """Whether two tokens differ in sound, or some form has both, or the two marks in which they differ."""
    if token.casefold() == twin.casefold():
        is_phonetic = token.isalpha() and any(map(_PHONETIC_CAPITAL.search, [token, twin]))
        return is_phonetic or any({token, twin}.issubset(form.split()) for form in forms)
    marks = set(token) ^ set(twin)
    return len(marks) == 2 and all(map(MARK.match, marks)) and any(map(marks.issubset, forms))


def _capitals_are_meant(forms: Rows, tokens: Rows, spellings: set[str]) -> bool:
    """Whether capitals contrast within many forms, as in TA ta, or spell words and tell no forms apart."""
    cases = ({token.islower() for token in form.split() if token in spellings} for form in forms)
    are_contrasted = 3 * sum(len(both) == 2 for both in cases) >= len(forms)
    return are_contrasted or (_are_words(tokens) and len(set(map(str.casefold, forms))) == len(forms))


def _are_words(tokens: Rows) -> bool:
    """Whether some tokens are the words of a language, and not categories, since many are in lower case."""
    words = sum(token.islower() and len(token) > 1 for token in tokens)
    return words > 1 and 5 * words >= len(tokens)


def _respaced(forms: Rows, tokens: Rows) -> Doubts:
    """The forms that are another with its tokens parted otherwise, as `S VO`, `SVO` and `S-V-O` are."""
    joined = {form: re.sub(r"(?<=\w)( ?[-–_+.~·] ?| )(?=\w)", "", form) for form in forms}
    plain = sorted(filterfalse(MARK.search, forms), key=lambda form: form.count(" "))
    most_spaced = {joined[form]: form for form in plain}
    for form in forms:
        if (twin := most_spaced.get(joined[form], form)) == form:
            continue
        is_rare = any(tokens[token] == 1 for token in [*form.split(), *twin.split()])
        is_one_token = " " not in form.replace(" + ", "") and tokens.get(form, 0) <= forms[form]
        if is_rare or (is_one_token and all(token[0].isupper() for token in twin.split())):
            yield form, f"may be a slip for {twin!r}"
