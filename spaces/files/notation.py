"""Signs that a form is not meant as it is typed: it is a placeholder, a list, or another form marked up.

Taken literally, such a form is one of its own, and so changes which grammars share what. But stress and
phrase structure are written with brackets, capitals and punctuation on purpose. So a mark is in doubt only
if it is not part of the table's *notation*: the marks that every form has, or that many forms have inside.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain, filterfalse

from learnability.spaces.files.cells import appearance, letters

PLACEHOLDER = re.compile(
    r"[\W_]*+(n[/.]a|none|no \w+s|nothing|nil|null|nan|empty|blank|missing|unknown|to ?do|tb[acd]|xxx+|ditto"
    r"|(same|(same )?as|see) above|etc|not \w+(able|ed)|ungrammatical|[εø])?[\W_]*+",
    re.IGNORECASE,
)
_ABBREVIATED = {"NA", "na", "same"}  # placeholders, unless all the forms are single tokens
_REMARK = re.compile(r"#|//|%|; | [-–—<=]{1,3}>? |[(（]| \[(?![-+])")  # how one begins
_SILENT = re.compile(r"∅|_+|\[[-+].*\]")  # an empty category or a feature, which is a token like any other
_SYLLABLES = re.compile("([lhc][012]?)+")  # the letters of a token in a stressed word
# The judgements, quotes, brackets and punctuation on the edges of a token. A prime, as in N', is no mark.
OPENING, CLOSING = "*?#%!\"“”„‘'«([{<✓✗（「`_~-", '.,;:!?*+"”»…†)]}>）」。，`_-'


def doubtful_forms(forms: Sequence[str], one_each: bool = False) -> Iterator[tuple[str, str]]:
    """Each form that may not be meant as typed, with the reason. `one_each` says that no grammar has two.

    >>> next(doubtful_forms(["S V", "V S", "[S V]"]))
    ('[S V]', "has '[S', which may be a slip for 'S', or mark a judgement or an option")
    >>> list(doubtful_forms(["[S V] O", "S [V O]", "S V O"]))
    []
    """
    if not any(map(letters, forms)):  # the whole table is in symbols
        return
    tokens = Counter(chain.from_iterable(dict.fromkeys(form.split()) for form in forms))  # of forms with each
    yield from chain(_stand_ins(forms, tokens), _lists_and_remarks(forms, one_each))
    for token, reason in chain(_marked(forms, tokens), _respelt(forms, tokens)):
        yield next(form for form in forms if token in form.split()), f"has {token!r}, which {reason}"


def _stand_ins(forms: Sequence[str], tokens: Counter[str]) -> Iterator[tuple[str, str]]:
    """The forms that may stand for no form or for another. Each has a token that no other form has."""
    unique = {token for token, count in tokens.items() if count == 1}
    phrases = {letters(form): form for form in sorted(forms, key=lambda f: f.count(" ")) if " " in form}
    for form in filterfalse(lambda form: unique.isdisjoint(form.split()), forms):
        if PLACEHOLDER.fullmatch(form) or (phrases and (form in _ABBREVIATED or form.isdecimal())):
            yield form, "may be a placeholder, and not a form"
        if form.startswith("//") and not all(other.startswith("/") for other in forms):
            yield form, "may be commented out"
        if words := unique.intersection(["or", "etc", "etc.", "e.g."], form.split()):
            yield form, f"has the word {min(words)!r}, and so may stand for several forms"
        twin = phrases.get(letters(form), form)
        if len(list(filter(letters, twin.split()))) > len(form.split()):
            yield form, f"may be {twin!r}, with tokens run together"


def _lists_and_remarks(forms: Sequence[str], one_each: bool) -> Iterator[tuple[str, str]]:
    """The forms that may be several, or one that is followed by a remark."""
    known = set(forms)
    bars = {"/", "|"} - {sign for form in forms for sign in (form[0], form[-1])}  # or it is stress: / x x
    separator = re.compile("|".join(map(re.escape, [",", ";", " or ", *bars])))
    commas = {form: len(re.findall("[,;] ", form)) for form in filter(separator.search, forms)}
    commas_are_meant = _are_punctuated(forms) or all(commas.get(form) == 1 for form in forms)
    for form in commas:
        parts = [part.strip() for part in separator.split(form)]
        is_list = all(parts) and (one_each or known.issuperset(parts) or bars.intersection(form.split()))
        if is_list or (commas[form] and not commas_are_meant):
            yield form, "looks like several forms"
    for form in () if _is_notation(" and ", forms) else forms:
        parts = form.split(" and ")  # a lone token that is no form is just a conjunct
        if len(parts) > 1 and known.intersection(parts) and all(" " in p or p in known for p in parts):
            yield form, "looks like several forms"
    numbered = [form for form in forms if re.search(r"^\d[\d.,]* \D|\D \d[\d.,]*%?$", form)]
    for form in numbered if 2 * len(numbered) <= len(forms) else ():
        yield form, "may have a count or a row's number in it"
    plain_tokens = set(" ".join(filterfalse(_REMARK.search, forms)).split())
    for form in filter(_REMARK.search, forms):
        start, remark = _REMARK.split(form, maxsplit=1)
        if start.strip() in known and not plain_tokens.issuperset(re.findall(r"\w{3,}", remark)):
            yield form, "may end with a remark"


def _are_punctuated(forms: Sequence[str]) -> bool:
    """Whether all the forms end as written sentences do."""
    return all(form[-1] in ".?!" for form in forms)


def _is_notation(mark: str, forms: Sequence[str]) -> bool:
    """Whether a mark is used on purpose: by every form, or inside the forms by a third of them."""
    if mark in ".?!" and _are_punctuated(forms):
        return True
    marked = [form for form in forms if mark in form]
    if len(marked) == len(forms) or mark in "*?{":  # shorthand for a judgement, a repeat or a choice
        return len(marked) == len(forms)
    is_common = 3 * len(marked) >= len(forms) and sum(form.count(mark) for form in marked) > 1
    return is_common and any(mark in form[1:-1] for form in marked)


def _marked(forms: Sequence[str], tokens: Counter[str]) -> Iterator[tuple[str, str]]:
    """The tokens that are or bear a mark which is not the table's notation, each with the reason."""
    # Brackets that never span several tokens, as those of feet and phrases do, may mark options.
    options = [(a, b) for a, b in ("()", "[]", "{}", "<>") if all(t.count(a) == t.count(b) for t in tokens)]
    is_stress = all(map(_SYLLABLES.fullmatch, filter(None, map(letters, tokens))))
    is_notation = cache(partial(_is_notation, forms=forms))
    for token in filterfalse(_SILENT.fullmatch, tokens):
        bare = token.lstrip(OPENING).rstrip(CLOSING)
        if not letters(bare):
            if not all(map(is_notation, token)):
                yield token, "is punctuation that few forms have"
            continue
        before, _, after = token.partition(bare)
        stray = set(filterfalse(is_notation, before + after))
        is_optional = (before, after) in options and not is_stress
        # Without a bare twin, `Subj.`, `'ta`, `-ed` and `p=?` are just how those tokens are spelt.
        shorthand = set(before).union("" if bare.endswith("=") else "*?") - set("'<`_~-")
        is_repeat = after == "+" and f"{bare}-" not in tokens and not all("+" in form for form in forms)
        if bare in tokens and (stray or is_optional):
            yield token, f"may be a slip for {bare!r}, or mark a judgement or an option"
        elif stray & shorthand or is_repeat or is_optional:
            yield token, "may mark a judgement, an option or a remark"
        elif bare.isdecimal() and after in (".", ")") and any(f.startswith(f"{token} ") for f in forms):
            yield token, "may number the row"
        elif any(not is_notation(bar) and tokens.keys() & bare.split(bar) for bar in "/|~" if bar in bare):
            yield token, "may offer a choice of tokens"


def _respelt(forms: Sequence[str], tokens: Counter[str]) -> Iterator[tuple[str, str]]:
    """The tokens that are a commoner one in another case or script, each with the reason."""
    usual: dict[str, str] = {}
    twins = {token: usual.setdefault(appearance(token), token) for token, _ in tokens.most_common()}
    if not (twins := {token: twin for token, twin in twins.items() if twin != token}):
        return
    # Capitals are meant if they begin sentences, or contrast with small letters within forms, as in TA ta.
    spellings = {*twins, *twins.values()}
    cases = ({token.islower() for token in form.split() if token in spellings} for form in forms)
    contrasts = 3 * sum(len(both) == 2 for both in cases) >= len(forms)
    are_sentences = 2 * sum(map(str.islower, tokens)) >= len(tokens) and all(f[0].isupper() for f in forms)
    for token, twin in twins.items():
        is_meant = contrasts or are_sentences or any({token, twin} <= set(f.split()) for f in forms)
        if not (is_meant and token.casefold() == twin.casefold()):
            yield token, f"may be a slip for {twin!r}"
