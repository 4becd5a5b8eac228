"""Boolean formulas over the names of properties.

From the loosest to the tightest: `iff`, `implies` (which groups to the right), `or`, `and`, and then
`not` and `after`.
"""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import reduce
from unicodedata import normalize

from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.grammars import spelled
from learnability.spaces.limits import within
from learnability.verify.theorems.logic.model import Model
from learnability.verify.theorems.logic.truth import Truth, all_of, any_of

LONGEST = 10_000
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

    def evaluate(self, model: Model, meaning: Callable[[Model, str], Truth]) -> Truth:
        """Its truth, given that of each property."""
        if not self.operands:
            return meaning(model, self.head)
        parts = [
            part.evaluate(model.after if self.head == "after" else model, meaning) for part in self.operands
        ]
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


def parse(text: str, names: Collection[str]) -> Formula:
    """The formula that a user wrote.

    >>> parse("tla and not (olfo)", ["tla", "olfo"]).operands[1]
    Formula(head='not', operands=(Formula(head='olfo', operands=()),))
    """
    if len(text) > LONGEST:
        raise LimitError(
            f"this formula has {len(text):,} characters, and the limit is {LONGEST:,}. Shorten it."
        )
    reader = _Reader(_tokens(text), names)
    formula = reader.joined(0, 0)
    reader.expect("", "“and”, “or” or the end")
    return formula


def _tokens(text: str) -> Iterator[str]:
    for token in TOKEN.findall(re.sub("[‐‑–−]", "-", normalize("NFKC", text))):
        yield SYMBOLS.get(token, token.lower() if token.lower() in KEYWORDS else token)


class _Reader:
    def __init__(self, tokens: Iterator[str], names: Collection[str]) -> None:
        self.tokens, self.names, self.last, self.next = tokens, names, "", next(tokens, "")

    def take(self, token: str) -> bool:
        if taken := self.next == token:
            self.last, self.next = token, next(self.tokens, "")
        return taken

    def expect(self, token: str, described: str) -> None:
        if not self.take(token):
            raise self.unexpected(described)

    def unexpected(self, described: str) -> InputError:
        place = f"after {self.last!r}" if self.last else "at its start"
        found = f"has {self.next!r}" if self.next else "ends there"
        return InputError(
            f"the formula needs {described} {place}, but {found}. Write it like: tla and not olfo"
        )

    def joined(self, level: int, depth: int) -> Formula:
        if level == len(BINARY):
            return self.operand(depth)
        parts = [self.joined(level + 1, depth)]
        while self.take(BINARY[level]):
            parts.append(self.joined(level + 1, depth))
        return Formula(BINARY[level], tuple(parts)) if len(parts) > 1 else parts[0]

    def operand(self, depth: int) -> Formula:
        within("levels of nesting", depth, "Use fewer parentheses.")
        token = self.next
        if self.take("not") or self.take("after"):
            return Formula(token, (self.operand(depth + 1),))
        if self.take("("):
            inner = self.joined(0, depth + 1)
            self.expect(")", "“)”")
            return inner
        if token in KEYWORDS or not re.fullmatch(NAME, token):
            raise self.unexpected("a property")
        self.take(token)
        return Formula(
            spelled("property", token if token in self.names else token.replace("_", "-"), self.names)
        )
