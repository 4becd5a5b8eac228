"""Observed forms, as the field spells them, in the spelling of a space."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property
from unicodedata import category, normalize

from learnability.spaces.files.cells import appearance, letters
from learnability.spaces.files.notation import CLOSING, OPENING, PLACEHOLDER
from learnability.spaces.patterns import tokens_of
from learnability.spaces.space import Space

_SYLLABLE = re.compile("[LHC][012]?")
_STRESSED_WORD = re.compile(r"[\[/|]?[-. ()]*+(?:[LHC][012]?[-. ()]*+)++[\]/|]?")
_PAGES = [f"cp{n}" for n in (874, 932, 936, 949, 950, *range(1250, 1259))] + ["gb18030", "mac-roman"]


@dataclass(frozen=True)
class Spelling:
    """How to read forms for `space`. With `any_stress`, every stress is read as `1`."""

    space: Space
    any_stress: bool = False
    strict: bool = False  # whether a likely slip is an error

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

    def unknown_tokens(self, text: str) -> list[str]:
        """The tokens of a form that the space does not use."""
        return [token for token in text.split() if token not in self.tokens]

    def fault(self, text: str) -> str:
        """Why a text cannot be taken for an observed form, even of no grammar. It is empty if it can."""
        if text in self.space.form_index or self.resembles(text):
            return ""
        unknown = self.unknown_tokens(text)
        if PLACEHOLDER.fullmatch(text):
            return f"{text!r} is a placeholder, and no form of the space. Delete it."
        if mark := next(filter(self.is_marked, unknown), None):
            return f"the space has no token {mark!r}. Remove the mark or respell it, or delete the form."
        for token in unknown:
            if meant := self._by_appearance.get(appearance(token)):
                return f"in {text[:80]!r}, {token!r} may be a slip for {meant!r}. Spell it as the space does."
        if self.strict and (slip := self._slip(text)):
            return slip
        if 2 * len(unknown) > len(text.split()):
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

    def _is_unlike_tokens(self, word: str) -> bool:
        """Whether a foreign word is two tokens in one, or begins in a way that no token of the space does."""
        bare = re.sub(r"[-_.+]", "", word[:100])
        is_two = any(bare[:k] in self.tokens and bare[k:] in self.tokens for k in range(len(bare)))
        return is_two or category(word[0]) not in self._beginnings

    @cached_property
    def _beginnings(self) -> set[str]:
        """The Unicode categories, such as capital or digit, of the first characters of the space's tokens."""
        return {category(token[0]) for token in self.tokens}

    @cached_property
    def _by_appearance(self) -> dict[str, str]:
        """The space's tokens, by how they look in any letter case."""
        return {appearance(token): token for token in sorted(self.tokens)}

    def _slip(self, text: str) -> str:
        """The error, if any, for a form with foreign tokens that is nearly one of the space's."""
        nearest = map(self._nearest, text.split())
        if meant := self._by_letters.get(letters(text)) or self._by_letters.get(letters("".join(nearest))):
            return (
                f"{text!r} may be a slip for {meant!r}. Correct it or, since no target hears it, delete it."
            )
        return ""

    @cached_property
    def _nearest(self) -> Callable[[str], str]:
        """The function from a token to the space's most similar one, or to itself if none is close."""
        return cache(lambda token: min(get_close_matches(token, self.tokens, 1), default=token))

    @cached_property
    def _by_letters(self) -> dict[str, str]:
        """The space's forms, by their letters."""
        return {letters(form): form for form in self.space.forms}

    def is_marked(self, token: str) -> bool:
        """Whether a foreign token is punctuation, a remark, or one of the space's with a mark on it."""
        parts = token.strip(f"{OPENING}{CLOSING}ˈˌ").split("/")
        return token[0] in "(#" or not letters(token) or not self.tokens.isdisjoint(parts)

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


def _saved(token: str) -> list[bytes]:
    """The bytes of a token in each code page that has its letters."""
    return [saved for page in _PAGES if (saved := token.encode(page, "ignore")).decode(page) == token]
