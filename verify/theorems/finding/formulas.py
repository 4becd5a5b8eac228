"""Boolean formulas over the names of properties.

From the loosest to the tightest: `iff`, `implies` (which groups to the right), `or`, `and`, and then
`not` and `after`.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from unicodedata import normalize

from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.grammars import spelled
from learnability.spaces.limits import within
from learnability.verify.theorems.finding.properties import Property
from learnability.verify.theorems.logic.model import Model
from learnability.verify.theorems.logic.truth import Truth, all_of, any_of
from learnability.verify.theorems.repeatability import PropertyTrials

MAX_CHARACTERS = 10_000
BINARY = ("iff", "implies", "or", "and")
KEYWORDS = (*BINARY, "not", "after")
NAME = r"\w+(?:-\w+)*"
SYMBOLS = {"<->": "iff", "↔": "iff", "->": "implies", "→": "implies", "||": "or", "|": "or", "∨": "or"}
SYMBOLS |= {"&&": "and", "&": "and", "∧": "and", "!": "not", "~": "not", "¬": "not"}
TOKEN = re.compile("|".join([NAME, *map(re.escape, SYMBOLS), r"\S"]))


@dataclass(frozen=True)
class Formula:
    """An operator and its operands, or the name of a property."""

    head: str
    operands: tuple["Formula", ...] = ()
    trials: PropertyTrials | None = field(default=None, repr=False)  # of a property; None for an operator

    def evaluate(self, model: Model, meaning: Callable[[Model, str], Truth]) -> Truth:
        """Whether the formula holds of a model, where `meaning` says whether a named property does."""
        if self.trials is not None:
            holds = meaning(model, self.head)
            self.trials.require_repeatable(model, holds)
            return holds
        subject = model.after if self.head == "after" else model
        parts = [operand.evaluate(subject, meaning) for operand in self.operands]
        match self.head:
            case "iff":
                return reduce(Truth.iff, parts)
            case "implies":
                return all_of(parts[:-1]).implies(parts[-1])
            case "or":
                return any_of(parts)
            case "not":
                return ~parts[0]
        return all_of(parts)


def parse(text: str, properties: Mapping[str, Property]) -> Formula:
    """Parse a formula over these properties.

    >>> from learnability.verify.theorems.finding.properties import PROPERTIES
    >>> parse("tla and not (olfo)", PROPERTIES).operands[1]
    Formula(head='not', operands=(Formula(head='olfo', operands=()),))
    """
    if len(text) > MAX_CHARACTERS:
        raise LimitError(
            f"this formula has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Shorten it."
        )
    parser = _Parser(_tokens(text), properties)
    formula = parser.binary(0, 0)
    parser.expect("", "“and”, “or” or the end")
    return formula


def _tokens(text: str) -> Iterator[str]:
    for token in TOKEN.findall(re.sub("[‐‑–−]", "-", normalize("NFKC", text))):
        yield SYMBOLS.get(token, token.lower() if token.lower() in KEYWORDS else token)


class _Parser:
    """A recursive-descent parser with one token of look-ahead. The end of the text is the empty token."""

    def __init__(self, tokens: Iterator[str], properties: Mapping[str, Property]) -> None:
        self.tokens = tokens
        self.trials = {name: PropertyTrials(definition) for name, definition in properties.items()}
        self.last, self.next = "", next(tokens, "")

    def accept(self, token: str) -> bool:
        if taken := self.next == token:
            self.last, self.next = token, next(self.tokens, "")
        return taken

    def expect(self, token: str, described: str) -> None:
        if not self.accept(token):
            raise self.unexpected(described)

    def unexpected(self, described: str) -> InputError:
        place = f"after {self.last!r}" if self.last else "at its start"
        found = f"has {self.next!r}" if self.next else "ends there"
        return InputError(
            f"the formula needs {described} {place}, but {found}. Write it like: tla and not olfo"
        )

    def binary(self, level: int, depth: int) -> Formula:
        """A formula whose operators bind at least as tightly as `BINARY[level]`."""
        if level == len(BINARY):
            return self.operand(depth)
        parts = [self.binary(level + 1, depth)]
        while self.accept(BINARY[level]):
            parts.append(self.binary(level + 1, depth))
        return Formula(BINARY[level], tuple(parts)) if len(parts) > 1 else parts[0]

    def operand(self, depth: int) -> Formula:
        within("levels of nesting", depth, "Use fewer parentheses.")
        token = self.next
        if self.accept("not") or self.accept("after"):
            return Formula(token, (self.operand(depth + 1),))
        if self.accept("("):
            inner = self.binary(0, depth + 1)
            self.expect(")", "“)”")
            return inner
        if token in KEYWORDS or not re.fullmatch(NAME, token):
            raise self.unexpected("a property")
        self.accept(token)
        name = spelled("property", token if token in self.trials else token.replace("_", "-"), self.trials)
        return Formula(name, trials=self.trials[name])
