"""What `fit` returns."""

from dataclasses import dataclass
from typing import Literal

from learnability.spaces.grammars import Grammar, show
from learnability.verify.core.results import Result, count, table
from learnability.verify.core.truncation import and_more, listing

SHOWN = 10


@dataclass(frozen=True)
class NearMiss:
    """Grammars that miss the same observed forms."""

    grammars: list[Grammar]
    covered: int  # how many of the forms they generate
    coverage: float  # the share of the observations, so a form weighs as much as its count
    missed: list[str]  # commonest first


@dataclass(frozen=True)
class LanguageFit:
    """How one language's observed forms fit a space."""

    language: str  # empty if the file does not name it
    forms: int  # distinct observed forms
    grammars: list[Grammar]  # those that generate them all
    exact: list[Grammar]  # those of them that generate nothing else
    best: list[NearMiss]  # if there is none: those with the greatest coverage
    conflict: list[str]  # if there is none: forms that no grammar generates together
    conflict_at_least: int  # no conflict has fewer forms than this
    foreign: list[str]  # the forms that no grammar generates

    def __str__(self) -> str:
        if self.grammars:
            exact = set(map(show, self.exact))
            lines = [text + "  (and no other form)" * (text in exact) for text in map(show, self.grammars)]
            verb = "generates" if len(lines) == 1 else "generate"
            return listing(
                f"{count(len(lines), 'grammar')} {verb} the {count(self.forms, 'form')}:", lines, 50
            )
        best = self.best[0]
        parts = [f"No grammar generates the {count(self.forms, 'form')}. The best cover {_share(best)}."]
        for near in self.best[:3]:
            parts.append(
                listing(f"{count(len(near.grammars), 'grammar')}:", list(map(show, near.grammars)), 5)
            )
            parts.append(listing(f"with {count(len(near.missed), 'form')} missed:", near.missed, SHOWN))
        parts += and_more(len(self.best), 3, " ways to cover as much.")
        if self.foreign:
            return "\n".join(
                [*parts, listing("Each of these is a form of no grammar at all:", self.foreign, SHOWN)]
            )
        if len(self.conflict) == self.conflict_at_least:
            title = "A smallest set of forms that no grammar generates together:"
        else:
            title = (
                f"No grammar generates these together, though as few as {self.conflict_at_least} might do:"
            )
        return "\n".join([*parts, listing(title, self.conflict, 50)])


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
            what, body = (
                ("the" if fitted else "no grammar for the") + " observed forms",
                str(self.languages[0]),
            )
        else:
            what = f"{fitted:,} of {count(len(self.languages), 'language')}"
            headers = ["language", "forms", "grammars", "best cover", "a grammar, or forms that conflict"]
            body = table(list(map(_row, self.languages)), headers) + "\n\n--language NAME shows one in full."
        verb = "has" if what.startswith("no ") else "accounts for"
        head = [f"{self.verdict}: {self.space} {verb} {what}.", *[f"Scope: {self.scope}."] * bool(self.scope)]
        return "\n\n".join(["\n".join(head), body, *self.notes])


def _row(fit: LanguageFit) -> list[str]:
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
    return f"{min(near.coverage, 0.999):.1%}"  # never rounded up to all of it
