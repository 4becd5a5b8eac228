"""What the usual headings of columns stand for."""

import re

from learnability.spaces.files.cells import letters, near_spellings

FORM, PATTERN, WEIGHT = "form", "pattern", "weight"
_USUAL = {
    "form": "form sentence pattern word output surface sr stress",
    "force": "force illoc",
    "count": "count frequency freq weight wt n token occurrence",
    "share": "probability prob likelihood proportion percent percentage % total",
    "language": "language lang grammar",
    "id": "id no. # rank index",
    "note": "note comment remark gloss example translation",
    "other": "source ur input shape hr hidden",
}
_ROLES = {heading: role for role, headings in _USUAL.items() for heading in headings.split()}
_QUALIFIERS = ("raw", "absolute", "observed", "total")  # which leave a count a count, as `log` does not
FORM_HEADINGS = _USUAL["form"].split()
JUDGEMENTS = "remarks on the forms"
# Headings that are too often something else to be taken for a parameter's, by what they could hold.
_SUSPECTS = {
    "labels": "language lang grammar name id no. #",
    "weights": "weight wt count frequency freq probability prob",
    JUDGEMENTS: "source grammatical ungrammatical wellformed attested judgement judgment allowed "
    "permitted possible",
}
_ANNOTATION = re.compile(  # headings of what is often said about a row
    r"(sentence|clause|form|utterance|word)(type|kind|category|class)s?|(is)?(label|speaker|informant|child"
    r"|consultant|annotator|author|corpus|dataset|transcript|session|book|paper|ref|reference|page|date|status"
    r"|checked|ok|valid|acceptable|acceptability|grammaticality|verified|confirmed|reviewed|done|seen|heard"
    r"|observed|rare|common|dialect|sure|certain|include|keep|ur|item|meaning|context|construction)s?"
)
_MEASURE = re.compile(  # headings of columns that judge, measure or summarize forms
    r"(un|in)?(accept(ed|able)?|grammatical|correct|attested)|reject(ed)?|yes|true|false|good|bad|right|wrong"
    r"|mean|average|avg|median|std|stdev|variance|min|max|rating|score|age|errors?|hits|misses|target|response"
    r"|winners?|losers?|rivals?|(sub)?optimal|positive|negative|not|observed|expected|predicted|syllables?"
    r"|ftbin|parse|nonfin(ality)?|wsp|align|onset|nocoda|ident"
)


def is_measure(heading: str) -> bool:
    """Whether a word of a heading is a judgement, a statistic or a constraint, and so names no language."""
    words = re.findall(r"[^\W\d_]+", heading.casefold())
    return "=" not in heading and any(map(_MEASURE.fullmatch, words))  # `drop=yes` names grammars


def singular(heading: str) -> str:
    """A heading in lower case, and in the singular if that is a usual heading.

    >>> singular("Frequencies"), singular("Glosses"), singular("Stress")
    ('frequency', 'gloss', 'stress')
    """
    word = heading.casefold()
    stems = [word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)]
    return next((stem for stem in stems if stem in _ROLES), word)


def role_of(heading: str) -> str | None:
    """What a column with a usual heading holds. For any other heading this is None.

    >>> role_of("Counts"), role_of("Tree no."), role_of("Grammar ID"), role_of("v2")
    ('count', 'id', 'language', None)
    """
    if numbered := re.fullmatch(r"(\w+)[ _](id|no\.?|number|#)", heading, re.IGNORECASE):
        return "language" if role_of(numbered[1]) == "language" else "id"
    if pivoted := re.fullmatch(r"count of (form|sentence|pattern)s?|sum of (\w+)", heading, re.IGNORECASE):
        return "count" if pivoted[1] or role_of(pivoted[2]) == "count" else None  # as a pivot table has it
    if re.fullmatch(r"rel(ative|\.)?[ _]?freq\w*\.?", heading, re.IGNORECASE):
        return "share"
    words = [
        singular(word) for word in re.findall(r"[^\W_]+|%", heading) if word.casefold() not in _QUALIFIERS
    ]
    roles = {_ROLES.get(word) for word in words}
    if "count" in roles and roles <= {"count", "share"}:  # such as `Freq.` and `Count (n)`
        return "share" if "share" in roles else "count"
    return _ROLES.get(singular(heading))


def suspected_content(heading: str) -> str | None:
    """What a table's column is likelier to hold than a parameter, by its heading alone."""
    if role_of(heading) == "language":
        return "labels"
    spellings = {singular(heading), singular(letters(heading))}
    return next((what for what, usual in _SUSPECTS.items() if spellings.intersection(usual.split())), None)


def is_label(heading: str) -> bool:
    """Whether a heading is that of names for the grammars, or of numbers for the rows."""
    return suspected_content(heading) == "labels"


def is_annotation(heading: str) -> bool:
    """Whether a heading is that of something that is said about a row, such as its source or its status."""
    return bool(_ANNOTATION.fullmatch(letters(heading)))


def is_hinted(heading: str) -> bool:
    """Whether a heading is somewhat like those of weights, labels or notes."""
    return bool(hinted_role(heading)) or is_annotation(heading)


def hinted_role(heading: str) -> str | None:
    """The role of a usual heading that some word of this one spells, or spells but for a typo.

    >>> hinted_role("wieght"), hinted_role("My notes"), hinted_role("freq2"), hinted_role("height")
    ('count', 'note', 'count', None)
    """
    for word in re.findall(r"[^\W\d_]{3,}", heading.casefold()):
        spellings = near_spellings(singular(word)) | near_spellings(word.removesuffix("s"))
        for usual, role in _ROLES.items():
            are_comparable = min(len(usual), len(word)) > 3 and usual[0] == word[0] and role != "form"
            if are_comparable and spellings & near_spellings(usual):
                return role
    return None
