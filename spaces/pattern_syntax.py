"""The syntax of patterns: regular expressions over whole tokens.

choice = series ("|" series)*
series = repeat+
repeat = atom ("*" | "+" | "?" | "{m,n}")*
atom   = token | 'token' | name | "." | "!" atom | "(" choice ")"
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.grammars import tidy
from learnability.spaces.limits import within

BARE = re.compile(r"[^\s()|*+?{}!.'…]+")
QUOTED = re.compile(r"'(?:[^']|'')*+'")
_LEXEME = re.compile(rf"{QUOTED.pattern}|\{{[^{{}}]*\}}|{BARE.pattern}|\S")
_ELLIPSIS = re.compile(r"…|\.\.(?![*+?{])")
_CLEAR_REPEAT = (
    r"(?:\.|\s\))\s+[*?]|\s\+(?=\s*(?:[|)]|$))"  # `. *`, `( A | B ) ?`, and + with nothing after it
)
_SPACED_REPEAT = re.compile(rf"{QUOTED.pattern}|{_CLEAR_REPEAT}|(?<=[^\s(|])\s+(?P<sign>[*+?])")
_OTHER_READINGS = {"*": (" .*", "any tokens"), "+": ("", "“and then”"), "?": (" .", "any one token")}
_BOUNDS = re.compile(r"\{ ?([0-9]{0,9}) ?(,?) ?([0-9]{0,9}) ?\}")
_REPEATS = {"*": (0, None), "+": (1, None), "?": (0, 1)}


@dataclass(frozen=True)
class Tokens:
    """Any one of these tokens or, if `negated`, any other."""

    tokens: frozenset[str]
    negated: bool = False

    def __contains__(self, token: str) -> bool:
        return (token in self.tokens) != self.negated

    def __invert__(self) -> Tokens:
        return Tokens(self.tokens, not self.negated)

    def __or__(self, other: Tokens) -> Tokens:
        named, negated = self.tokens | other.tokens, self.negated or other.negated
        return Tokens(frozenset(t for t in named if (t in self or t in other) != negated), negated)


@dataclass(frozen=True)
class Series:
    """Each part in turn."""

    parts: tuple[Tree, ...]


@dataclass(frozen=True)
class Choice:
    """Any one of the parts."""

    parts: tuple[Tree, ...]


@dataclass(frozen=True)
class Repeat:
    """The part, from `least` to `most` times. None is no bound."""

    part: Tree
    least: int
    most: int | None


Tree: TypeAlias = Tokens | Series | Choice | Repeat


def quote(token: str) -> str:
    """A token as a pattern.

    >>> print(quote("V"), quote("S[+WH]"), quote("A'"))
    V 'S[+WH]' 'A'''
    """
    return token if BARE.fullmatch(token) else "'" + token.replace("'", "''") + "'"


def quote_all(tokens: Collection[str]) -> dict[str, str]:
    """Each of a space's tokens as a pattern that spells no other token, whatever operator stands beside it.

    >>> print(*quote_all(["L", "H", "!H"]).values())
    L 'H' '!H'
    """
    pieces = {piece for token in tokens if quote(token) != token for piece in BARE.findall(token)}
    return {token: f"'{token}'" if token in pieces else quote(token) for token in tokens}


def words(text: str) -> list[str]:
    """The tokens, names and operators of a pattern."""
    within("characters in a pattern", len(text), "Split the cue, or name a token class.")
    return _LEXEME.findall(tidy(text))


def known_token(token: str, tokens: Collection[str] | None, names: Collection[str] = ()) -> str:
    """The token, if the space uses it."""
    if tokens is not None and token not in tokens:
        error = unknown_name("token", token, [*names, *sorted(tokens)])
        special = sorted(t for t in tokens if t.startswith(token) and quote(t) != t)
        hint = (
            f" A token with special characters needs single quotes: {quote(special[0])}." if special else ""
        )
        raise InputError(error.message + hint)
    return token


def check_spacing(text: str) -> None:
    """Refuse a repeat that stands apart, as in `Det + N` or `Adv *`, where it may mean something else."""
    text = tidy(text)
    for found in _SPACED_REPEAT.finditer(text):
        if sign := found["sign"]:
            before, after = text[: found.start()], text[found.end() :]
            other, meaning = _OTHER_READINGS[sign]
            raise InputError(
                f"the pattern {text[:80]!r} has a space before {sign}. Write “{before}{sign}{after}” if "
                f"{sign} applies to what comes before it, or “{before}{other}{after}” if it means {meaning}. "
                f"The token '{sign}' needs single quotes."
            )


def unquoted_token(text: str, tokens: Collection[str]) -> str | None:
    """A token that the pattern spells without the quotes that it needs, so that it reads as operators.

    A dot is always any token. Another token that is only an operator may also be used as one, in a pattern
    that shows the difference by quoting it elsewhere.

    >>> unquoted_token(".* V+I .*", ["V", "I", "V+I"]), unquoted_token(".* V+ I .*", ["V", "I", "V+I"])
    ('V+I', None)
    """
    text = tidy(text)
    special = [token for token in tokens if token in text and token != "." and quote(token) != token]
    suspects = [token for token in special if BARE.search(token) or quote(token) not in words(text)]
    if not suspects:
        return None
    spellings = "|".join(map(re.escape, sorted(suspects, key=len, reverse=True)))
    in_a_tokens_place = rf"(?<![^\s(|!])({spellings})(?![^\s)|*+?{{])"
    return next(filter(None, re.findall(f"{QUOTED.pattern}|{in_a_tokens_place}", text)), None)


def _misreading(token: str, tokens: Collection[str]) -> str:
    """What is wrong with a pattern that spells this token unquoted, and how to write either meaning."""
    pieces = BARE.findall(token)
    problem = f"reads the {BARE.sub('', token)[0]} of {token} as an operator."
    if not pieces:
        problem = f"reads {token} as an operator. If it is one, leave out the spaces beside it."
    elif all(piece in tokens for piece in pieces) and "'" not in token:
        problem += " If it is one, write " + BARE.sub(r"'\g<0>'", token) + "."
    return f"{problem} The token needs single quotes: {quote(token)}"


def read_tree(text: str, tokens: Collection[str] | None, names: Mapping[str, Tree]) -> Tree:
    """Parse a pattern. A bare word among `names` stands for that tree, and any other for a token."""
    parser = _Parser(text, tokens, names)
    if tokens and (token := unquoted_token(text, tokens)):
        raise parser.error(_misreading(token, tokens))
    if _ELLIPSIS.search(QUOTED.sub("''", text)):
        raise parser.error("has dots that may mean any tokens. Write .* for that, or .{3} for exactly three")
    tree = parser.choice(1)
    if parser.next():
        raise parser.error("has a ) that closes nothing. Remove it, or add a (")
    check_spacing(text)
    _written_out(tree, 1)
    return tree


def _written_out(tree: Tree, depth: int) -> int:
    """The size of a tree with each repeat written out, which must be within the limits."""
    within("levels of nesting", depth // 3, "Simplify the pattern.")  # a level is a choice, series and repeat
    if isinstance(tree, Tokens):
        return 1
    if isinstance(tree, Repeat):
        size = 1 + _written_out(tree.part, depth + 1) * max(1, tree.least, tree.most or 0)
    else:
        size = 1 + sum(_written_out(part, depth + 1) for part in tree.parts)
    within("characters in a pattern", size, "Repeats count as written out, so use * or a smaller bound.")
    return size


class _Parser:
    """Recursive descent, with a method for each rule of the syntax."""

    def __init__(self, text: str, tokens: Collection[str] | None, names: Mapping[str, Tree]):
        self.text, self.tokens, self.names = text, tokens, names
        self.rest: list[str] = words(text)[::-1]

    def next(self) -> str:
        return self.rest[-1] if self.rest else ""

    def error(self, problem: str) -> InputError:
        return InputError(f"the pattern {self.text[:80] + '…' * (len(self.text) > 80)!r} {problem}.")

    def choice(self, depth: int) -> Tree:
        parts = [self.series(depth)]
        while self.next() == "|":
            self.rest.pop()
            parts.append(self.series(depth))
        if len(singles := [part for part in parts if isinstance(part, Tokens)]) == len(parts):
            union = Tokens(frozenset().union(*(part.tokens for part in singles if not part.negated)))
            for part in singles:
                union = union | part if part.negated else union
            return union
        return Choice(tuple(parts)) if len(parts) > 1 else parts[0]

    def series(self, depth: int) -> Tree:
        parts = [self.repeat(depth)]
        while self.next() not in ("", "|", ")"):
            parts.append(self.repeat(depth))
        return Series(tuple(parts)) if len(parts) > 1 else parts[0]

    def repeat(self, depth: int) -> Tree:
        tree = atom = self.atom(depth)
        while self.next() in _REPEATS or self.next().startswith("{"):
            lexeme = self.rest.pop()
            tree = Repeat(tree, *(_REPEATS.get(lexeme) or self.bounds(lexeme)))
            if tree.part is atom:
                self.check_modifier(lexeme, tree)
        return tree

    def check_modifier(self, lexeme: str, repeat: Repeat) -> None:
        """Refuse a next ? or + that would change a repeat's bounds, since in a regex it leaves them alone."""
        sign = self.next()
        if (sign == "?" and repeat.least > 0) or (sign == "+" and repeat.most):
            raise self.error(
                f"has {lexeme}{sign}, which a regex reads as a kind of {lexeme}. "
                f"Write {lexeme} alone for that, or (X{lexeme}){sign} to apply {sign} to the whole"
            )

    def bounds(self, lexeme: str) -> tuple[int, int | None]:
        if (found := _BOUNDS.fullmatch(lexeme)) and (found[1] or found[3]) and (found[2] or not found[3]):
            least = int(found[1] or 0)
            most = int(found[3]) if found[3] else None if found[2] else least
            if most is None or least <= most:
                return least, most
        raise self.error("has a bad repeat. Write {2}, {2,} or {2,4}, with the smaller number first")

    def atom(self, depth: int) -> Tree:
        within("levels of nesting", depth - 1, "Simplify the pattern.")
        lexeme = self.rest.pop() if self.rest else ""
        if lexeme == "(":
            tree = self.choice(depth + 1)
            if not self.rest:
                raise self.error("has a ( that is never closed. Add a )")
            self.rest.pop()
            return tree
        if lexeme == "!":
            if not isinstance(tree := self.atom(depth + 1), Tokens):
                raise self.error("has ! before more than one token. Write !X or !(X | Y)")
            return ~tree
        return self.token(lexeme)

    def token(self, lexeme: str) -> Tree:
        if lexeme == ".":
            return Tokens(frozenset(), negated=True)
        if lexeme in self.names:
            return self.names[lexeme]
        if lexeme == "'":
            raise self.error("has a quote that is never closed. Write the token A' as 'A'''")
        if lexeme.startswith("'"):
            lexeme = lexeme[1:-1].replace("''", "'")
            if " " in lexeme:
                raise self.error("has a space inside quotes, and no token has one. Quote each token alone")
        elif not BARE.fullmatch(lexeme):
            place = f"before {lexeme}" if lexeme else "at its end"
            raise self.error(f"needs a token {place}. Write . for any token, and .* for any tokens")
        return Tokens(frozenset([known_token(lexeme, self.tokens, self.names)]))
