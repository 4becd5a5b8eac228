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

Tokens = Counter[str]  # how often each token occurs in the distinct forms

_PLACEHOLDER = re.compile(
    r"[\W_]*(n[/.]a|none|no \w+s|nothing|nil|null|nan|empty|blank|missing|unknown|to ?do|tb[acd]|xxx+|ditto"
    r"|(same|(same )?as|see) above|etc|not \w+(able|ed)|ungrammatical|[εø])?[\W_]*",
    re.IGNORECASE,
)
_ABBREVIATED = {"NA", "na", "0", "same"}  # placeholders, unless all the forms are single tokens
_REMARK = re.compile(r"#|//|%|; | [-–—<=]{1,3}>? |\(| \[(?![-+])")  # how one begins
_SILENT = re.compile(r"∅|_+|\[[-+].*\]")  # an empty category or a feature, which is a token like any other
# A judgement, quote, bracket or punctuation on the edge of a token. A prime, as in N', is not a mark.
_MARKED = re.compile(r"""([*?#%!"“”„‘'«(\[{<✓✗]*)(.*?[^\W_].*?)((?<!=)[.,;:!?*+"”»…†)\]}>]*)""")


def doubtful_forms(forms: Sequence[str], one_each: bool = False) -> Iterator[tuple[str, str]]:
    """Each form that may not be meant as typed, with the reason. `one_each` says that no grammar has two.

    >>> next(doubtful_forms(["S V", "V S", "[S V]"]))
    ('[S V]', "has '[S', which may be a slip for 'S', or mark a judgement or an option")
    >>> list(doubtful_forms(["[S V] O", "S [V O]", "S V O"]))
    []
    """
    tokens = Counter(chain.from_iterable(map(str.split, forms)))
    yield from _stand_ins(forms, tokens, one_each)
    for token, reason in chain(_marked(forms, tokens), _respelt(forms, tokens)):
        yield next(form for form in forms if token in form.split()), f"has {token!r}, which {reason}"


def _stand_ins(forms: Sequence[str], tokens: Tokens, one_each: bool) -> Iterator[tuple[str, str]]:
    """The forms that may stand for no form, for several, or for another."""
    known = set(forms)
    phrases = {letters(form): form for form in sorted(forms, key=lambda f: f.count(" ")) if " " in form}
    outer = {sign for form in forms for sign in (form[0], form[-1])}  # such as the / of the stress in / x x
    separators = [",", ";", " or ", *(sign for sign in "/|" if sign not in outer)]
    separator = re.compile("|".join(map(re.escape, separators)))
    plain_tokens = set(" ".join(filterfalse(_REMARK.search, forms)).split())
    has_letters = any(map(letters, tokens))
    for form in forms:
        is_placeholder = _PLACEHOLDER.fullmatch(form) or (phrases and form in _ABBREVIATED)
        is_isolated = any(tokens[token] == form.split().count(token) for token in form.split())
        if is_placeholder and is_isolated and has_letters:
            yield form, "may be a placeholder, and not a form"
        parts = [part.strip() for part in separator.split(form)]
        has_spaced_bar = any(f" {sign} " in form for sign in separators[3:])
        if len(parts) > 1 and all(parts) and (one_each or has_spaced_bar or known.issuperset(parts)):
            yield form, "looks like several forms"
        remark = _REMARK.search(form)
        words = re.findall(r"\w{3,}", form[remark.end() :]) if remark else []
        if remark and form[: remark.start()].strip() in known and not plain_tokens.issuperset(words):
            yield form, "may end with a remark"
        twin = phrases.get(letters(form), form) if min(map(tokens.__getitem__, form.split())) == 1 else form
        if sum(map(bool, map(letters, twin.split()))) > form.count(" ") + 1:
            yield form, f"may be {twin!r}, with tokens run together"


def _is_notation(mark: str, forms: Sequence[str]) -> bool:
    """Whether a mark is used on purpose: by every form, or inside the forms by a third of them."""
    if mark in ".?!" and all(form[-1] in ".?!" for form in forms):  # they are punctuated sentences
        return True
    marked = [form for form in forms if mark in form]
    is_common = 3 * len(marked) >= len(forms) and sum(form.count(mark) for form in marked) > 1
    is_shorthand = mark in "*?{"  # for a judgement, a repeat or a choice, however common it is
    return len(marked) == len(forms) or (
        is_common and not is_shorthand and any(mark in form[1:-1] for form in marked)
    )


def _marked(forms: Sequence[str], tokens: Tokens) -> Iterator[tuple[str, str]]:
    """The tokens that are or bear a mark which is not the table's notation, each with the reason."""
    spans = any(token.count("(") != token.count(")") for token in tokens)  # as feet and phrases do
    has_letters = any(map(letters, tokens))
    is_notation = cache(partial(_is_notation, forms=forms))
    for token in tokens:
        if token.isalnum() or _SILENT.fullmatch(token):
            continue
        if not (marked := _MARKED.fullmatch(token)):
            if not all(map(is_notation, token)) and has_letters:
                yield token, "is punctuation that few forms have"
            continue
        before, bare, after = marked.groups()
        stray = [mark for mark in before + after if not is_notation(mark)]
        is_optional = before == "(" and after == ")" and not spans
        if bare in tokens and (stray or is_optional):
            yield token, f"may be a slip for {bare!r}, or mark a judgement or an option"
        elif set(stray) & set(before + "*?") - set("'<") or (
            is_optional and not all("(" in f for f in forms)
        ):
            yield token, "may mark a judgement, an option or a remark"
        elif bare.isdecimal() and after in (".", ")") and any(f.startswith(f"{token} ") for f in forms):
            yield token, "may number the row"
        elif "/" in bare and not is_notation("/") and any(part in tokens for part in bare.split("/")):
            yield token, "may offer a choice of tokens"


def _respelt(forms: Sequence[str], tokens: Tokens) -> Iterator[tuple[str, str]]:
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
