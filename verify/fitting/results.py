"""The result of `fit`, and its text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from learnability.spaces.grammars import Grammar, show
from learnability.verify.core.results import Result
from learnability.verify.core.text import count, table
from learnability.verify.core.truncation import and_more, listing

MAX_FORMS_SHOWN, MAX_NEAR_MISSES_SHOWN = 10, 3


@dataclass(frozen=True)
class NearMiss:
    """A group of grammars with the greatest coverage, which all miss the same observed forms."""

    grammars: list[Grammar]
    covered: int  # how many of the forms they generate
    coverage: float  # the share of the observations, so a form weighs as much as its count
    missed: list[str]  # commonest first


@dataclass(frozen=True)
class LanguageFit:
    """How one language's observed forms fit a space."""

    language: str  # empty if the file does not name it
    forms: int  # distinct observed forms
    grammars: list[Grammar] = field(default_factory=list)  # those that generate them all
    exact: list[Grammar] = field(default_factory=list)  # those of them that generate nothing else
    # If no grammar generates them all:
    best: list[NearMiss] = field(default_factory=list)  # the grammars with the greatest coverage
    conflict: list[str] = field(default_factory=list)  # forms that no grammar generates together
    conflict_at_least: int = 0  # no conflict has fewer forms than this
    foreign: list[str] = field(default_factory=list)  # the forms that no grammar generates

    def __str__(self) -> str:
        if self.grammars:
            return self._grammars_text()
        return "\n".join([*self._near_miss_lines(), self._conflict_text()])

    def _grammars_text(self) -> str:
        exact = set(map(show, self.exact))
        lines = [
            f"{text}  (and no other form)" if text in exact else text for text in map(show, self.grammars)
        ]
        verb = "generates" if len(lines) == 1 else "generate"
        return listing(f"{count(len(lines), 'grammar')} {verb} the {count(self.forms, 'form')}:", lines, 50)

    def _near_miss_lines(self) -> Iterator[str]:
        yield f"No grammar generates the {count(self.forms, 'form')}. The best cover {_share(self.best[0])}."
        for near in self.best[:MAX_NEAR_MISSES_SHOWN]:
            yield listing(f"{count(len(near.grammars), 'grammar')}:", list(map(show, near.grammars)), 5)
            yield listing(f"with {count(len(near.missed), 'form')} missed:", near.missed, MAX_FORMS_SHOWN)
        yield from and_more(len(self.best), MAX_NEAR_MISSES_SHOWN, " ways to cover as much.")

    def _conflict_text(self) -> str:
        if self.foreign:
            return listing("Each of these is a form of no grammar at all:", self.foreign, MAX_FORMS_SHOWN)
        if len(self.conflict) == self.conflict_at_least:
            title = "A smallest set of forms that no grammar generates together:"
        else:
            title = (
                f"No grammar generates these together, though as few as {self.conflict_at_least} might do:"
            )
        return listing(title, self.conflict, 50)


@dataclass(frozen=True)
class Fit(Result):
    """Which grammars account for observed forms. The verdict is `found` if every language has one."""

    verdict: Literal["found", "none"]
    space: str
    scope: str
    languages: list[LanguageFit]
    notes: list[str]

    def __str__(self) -> str:
        fitted = sum(bool(language.grammars) for language in self.languages)
        if len(self.languages) == 1:
            outcome = "accounts for the observed forms" if fitted else "has no grammar for the observed forms"
            body = str(self.languages[0])
        else:
            outcome = f"accounts for {fitted:,} of {count(len(self.languages), 'language')}"
            headers = ["language", "forms", "grammars", "best cover", "a grammar, or forms that conflict"]
            body = table(list(map(_row, self.languages)), headers) + "\n\n--language NAME shows one in full."
        head = f"{self.verdict}: {self.space} {outcome}."
        if self.scope:
            head += f"\nScope: {self.scope}."
        return "\n\n".join([head, body, *self.notes])


def _row(fit: LanguageFit) -> list[str]:
    """One language's row in the table of several."""
    if fit.grammars:
        return [
            fit.language,
            f"{fit.forms:,}",
            f"{len(fit.grammars):,}",
            "all",
            show((fit.exact or fit.grammars)[0]),
        ]
    return [fit.language, f"{fit.forms:,}", "0", _share(fit.best[0]), "; ".join(fit.conflict)]


def _share(near: NearMiss) -> str:
    """The coverage as a percentage, which is never rounded up to 100%."""
    return f"{min(near.coverage, 0.999):.1%}"
