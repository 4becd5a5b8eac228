"""The result of `fit`, and what it shows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from learnability.spaces.grammars import Grammar, label
from learnability.verify.core.figures import Bars, Plot
from learnability.verify.core.results import Result
from learnability.verify.core.tables import Part, Table, Value
from learnability.verify.core.text import count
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

    @property
    def coverage(self) -> float:
        """The greatest share of the observations that one grammar generates."""
        return 1.0 if self.grammars else self.best[0].coverage

    def __str__(self) -> str:
        if self.grammars:
            return self._grammars_text()
        return "\n".join([*self._near_miss_lines(), self._conflict_text()])

    def _grammars_text(self) -> str:
        lines = [label(grammar) for grammar in self.grammars]
        exact = set(map(label, self.exact))
        lines = [f"{line}  (and no other form)" if line in exact else line for line in lines]
        verb = "generates" if len(lines) == 1 else "generate"
        return listing(f"{count(len(lines), 'grammar')} {verb} the {count(self.forms, 'form')}:", lines, 50)

    def _near_miss_lines(self) -> Iterator[str]:
        yield f"No grammar generates the {count(self.forms, 'form')}. The best cover {_share(self.coverage)}."
        for near in self.best[:MAX_NEAR_MISSES_SHOWN]:
            yield listing(f"{count(len(near.grammars), 'grammar')}:", list(map(label, near.grammars)), 5)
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

    def contents(self) -> Iterator[Part]:
        fitted = sum(bool(language.grammars) for language in self.languages)
        if len(self.languages) == 1:
            outcome = "accounts for the observed forms" if fitted else "has no grammar for the observed forms"
        else:
            outcome = f"accounts for {fitted:,} of {count(len(self.languages), 'language')}"
        head = f"{self.verdict}: {self.space} {outcome}."
        yield f"{head}\nScope: {self.scope}." if self.scope else head
        if len(self.languages) == 1:
            yield str(self.languages[0])
        else:
            columns = ["language", "forms", "grammars", "best cover", "a grammar, or forms that conflict"]
            rows = [_language_row(language) for language in self.languages]
            yield Table("languages", columns, rows, shown=None, formats={"best cover": _share})
            yield "--language NAME shows one in full."
        yield from self.notes

    def appendices(self) -> Iterator[Table]:
        unsaid = ["language"] if len(self.languages) == 1 else []
        yield Table(
            "grammars",
            ["language", "grammar", "cover", "no other form"],
            [row for language in self.languages for row in _grammar_rows(language)],
            title="The grammars that generate the most of what was observed",
            formats={"cover": _share},
            for_programs=unsaid,
        )
        if rows := [row for language in self.languages for row in _form_rows(language)]:
            title = "The forms that stand in the way"
            yield Table("forms", ["language", "form", "why"], rows, title=title, for_programs=unsaid)

    def figures(self) -> Iterator[Plot]:
        worst_first = sorted(self.languages, key=lambda fit: fit.coverage)
        shares = {fit.language or "the observed forms": fit.coverage for fit in worst_first}
        title = f"How well the best grammar of {self.space} fits."
        yield Bars("cover", title, "share of the observations that it generates", {"": shares}, shares=True)


def _language_row(fit: LanguageFit) -> list[Value]:
    """One language's row in the table of several."""
    example = label((fit.exact or fit.grammars)[0]) if fit.grammars else "; ".join(fit.conflict)
    return [fit.language, fit.forms, len(fit.grammars), fit.coverage, example]


def _grammar_rows(fit: LanguageFit) -> Iterator[list[Value]]:
    exact = set(map(label, fit.exact))
    for grammar in fit.grammars:
        yield [fit.language, grammar, 1.0, label(grammar) in exact]
    for near in fit.best:
        for grammar in near.grammars:
            yield [fit.language, grammar, near.coverage, None]


def _form_rows(fit: LanguageFit) -> Iterator[list[Value]]:
    why = "no grammar generates it" if fit.foreign else "no grammar generates these together"
    for form in fit.foreign or fit.conflict:
        yield [fit.language, form, why]


def _share(coverage: float) -> str:
    """The coverage as a percentage, which is never rounded up to 100%."""
    return "all" if coverage == 1 else f"{min(coverage, 0.999):.1%}"
