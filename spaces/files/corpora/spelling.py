"""Observed forms, as the field spells them, in the spelling of a space."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from unicodedata import category, normalize

from learnability.spaces.builtin.colag import FORCES
from learnability.spaces.files.cells import appearance, letters
from learnability.spaces.files.doubts.words import PLACEHOLDER, TOTAL, corrections
from learnability.spaces.patterns import tokens_of
from learnability.spaces.space import Space

_SYLLABLE = re.compile("[LHC][012]?")
_SEVERAL_WORDS = re.compile(r"(?=.* )(?=.*\S[LHC])[LHC012 ]*")  # spaces that do not part every syllable
_STRESSED_WORD = re.compile(
    rf"(?!{_SEVERAL_WORDS.pattern}$)[\[/|]?[-. ()]*+(?:[LHC][012]?[-. ()]*+)++[\]/|]?"
)
_SUMMARY = re.compile(rf"{TOTAL.pattern}|sum|others?|all|rest", re.IGNORECASE)
_KINDS = {"Lu": "A", "Nd": "9"} | dict.fromkeys(["Ll", "Lt", "Lm", "Lo", "Mn", "Mc"], "a")
_PAGES = [f"cp{n}" for n in (874, 932, 936, 949, 950, *range(1250, 1259))] + ["gb18030", "mac-roman"]


@dataclass(frozen=True)
class Spelling:
    """How to read forms for `space`. With `any_stress`, every stress is read as `1`."""

    space: Space
    any_stress: bool = False

    @cached_property
    def tokens(self) -> frozenset[str]:
        """The tokens that the space uses."""
        return frozenset(tokens_of(self.space))

    @cached_property
    def stress(self) -> bool:
        """Whether the space's forms are rows of syllables, like `L1 H L2`."""
        return all(map(_SYLLABLE.fullmatch, self.tokens))

    @cached_property
    def unstressed(self) -> str:
        """What marks a syllable without stress."""
        return "0" if any(token.endswith("0") for token in self.tokens) else ""

    def __call__(self, text: str) -> str:
        """The form that a cleaned cell spells. The brackets and hyphens of a stressed word go.

        >>> from learnability.spaces import load_space
        >>> Spelling(load_space("stress-one-level:syllables=2"))("[(L1 H) L2]")
        'L1 H L2'
        """
        if text in self.space.form_index or not (self.stress and _STRESSED_WORD.fullmatch(text)):
            return text
        marks = {"": self.unstressed, "0": self.unstressed, "1": "1", "2": "1" if self.any_stress else "2"}
        return " ".join(syllable[0] + marks[syllable[1:]] for syllable in _SYLLABLE.findall(text))

    def resembles(self, text: str) -> bool:
        """Whether a cell is made of the same stuff as the space's forms."""
        if self.stress:
            return len(text) > 1 and bool(_STRESSED_WORD.fullmatch(text))  # `C` may name a language
        return bool(text) and self.tokens.issuperset(text.split())

    def force(self, text: str) -> str:
        """The token that a cell in a column of forces spells: `dec` is `DEC`."""
        return text if text in self.tokens else normalize("NFKC", text).upper()

    def lack_forces(self, forms: Iterable[str]) -> bool:
        """Whether none of some forms begins with a force, though each of the space's does, as in CoLAG."""
        starts = tuple(f"{force} " for force in FORCES)
        if any(form.startswith(starts) for form in forms):
            return False
        return self.tokens.issuperset(FORCES) and all(form.startswith(starts) for form in self.space.forms)

    def unknown_tokens(self, text: str) -> list[str]:
        """The tokens of a form that the space does not use."""
        return [token for token in text.split() if token not in self.tokens]

    def fault(self, text: str) -> str:
        """Why a text cannot be taken for an observed form, even of no grammar. It is empty if it can.

        A form may have new tokens, provided that they are written as the space's are, and are no slips.
        """
        if text in self.space.form_index or self.resembles(text):
            return ""
        if PLACEHOLDER.fullmatch(text):
            return f"{text!r} is a placeholder, and no form of the space. Delete it."
        if text.isdecimal() and any("0" * n + text in self.space.form_index for n in range(1, 9)):
            return f"{text!r} may have lost a leading 0. Format its cell as text, and type it again."
        unknown = self.unknown_tokens(text)
        for token in unknown:
            if set(_outline(token)) - set("Aa9") - self._marks or token.endswith(":"):
                return f"the space has no token {token!r}. Remove the mark or respell it, or delete the form."
            if meant := self._meant(token):
                return f"in {text[:80]!r}, {token!r} may be a slip for {meant!r}. Spell it as the space does."
        if not self.stress and (meant := self._by_letters.get(letters(text))):
            return f"{text!r} may be a slip for {meant!r}. Spell it as the space does."
        is_mostly_new = 2 * len(unknown) > len(text.split())
        if is_mostly_new and (_outline(text) not in self._outlines or _SUMMARY.fullmatch(text)):
            return (
                f"{text[:80]!r} is mostly made of tokens that the space lacks. Delete any total, heading, "
                f"title or note, and spell forms as the space does, like {self.space.forms[-1]!r}."
            )
        if odd := next(filter(self._is_unlike_tokens, unknown), None):
            return (
                f"in {text[:80]!r}, {odd!r} may be a number, a remark, or tokens run together. Give one form "
                "alone, with a space between its tokens, and any count in a column of its own."
            )
        return ""

    def _meant(self, token: str) -> str | None:
        """The space's token that a new one spells in another case or script, or with a typo."""
        typo_of = min(corrections(token, self.tokens), default=None)
        return self._by_appearance.get(appearance(token), typo_of)

    def _is_unlike_tokens(self, word: str) -> bool:
        """Whether a new token is two of the space's in one, or begins in a way that none of them does."""
        bare = re.sub(r"[-_.+]", "", word[:100])
        is_two = any(bare[:k] in self.tokens and bare[k:] in self.tokens for k in range(len(bare)))
        return (is_two and self.has_phrases) or _outline(word)[0] not in self._beginnings

    @cached_property
    def has_phrases(self) -> bool:
        """Whether some form of the space has several tokens."""
        return any(" " in outline for outline in self._outlines)

    @cached_property
    def _outlines(self) -> set[str]:
        """The outlines of the space's forms."""
        of_token = {token: _outline(token) for token in self.tokens}
        return {" ".join(map(of_token.__getitem__, form.split())) for form in self.space.forms}

    @cached_property
    def _beginnings(self) -> set[str]:
        """How the space's tokens begin: with a capital, a small letter, a digit or some mark."""
        return {_outline(token)[0] for token in self.tokens}

    @cached_property
    def _marks(self) -> set[str]:
        """The characters of the outlines of the space's tokens."""
        return set(_outline("".join(self.tokens)))

    @cached_property
    def _by_appearance(self) -> dict[str, str]:
        """The space's tokens, by how they look in any letter case."""
        return {appearance(token): token for token in sorted(self.tokens)}

    @cached_property
    def _by_letters(self) -> dict[str, str]:
        """The space's forms, by their letters."""
        return {letters(form): form for form in self.space.forms}

    def garbled(self, token: str) -> str | None:
        """The space's token that a foreign one would be, had either file been read in a wrong code page."""
        return next(filter(None, map(self._saved_as.get, _saved(token))), None)

    @cached_property
    def _saved_as(self) -> dict[bytes, str]:
        """The space's tokens, by their bytes in each code page."""
        return {saved: token for token in sorted(self.tokens) for saved in _saved(token)}

    def is_shape(self, text: str) -> bool:
        """Whether a cell gives a word's syllables without their stress."""
        return self.stress and not re.search("[12]", text)


def _outline(text: str) -> str:
    """How a text is written: `A` for capitals, `a` for other letters, `9` for digits, and marks as they are.

    >>> _outline("Adv O1 [+WH] sleeps.")
    'Aa A9 [+A] a.'
    """
    kinds = (_KINDS.get(category(character), character) for character in text)
    return "".join(kind for kind, _ in groupby(kinds))


def _saved(token: str) -> list[bytes]:
    """The bytes of a token in each code page that has its letters."""
    return [saved for page in _PAGES if (saved := token.encode(page, "ignore")).decode(page) == token]
