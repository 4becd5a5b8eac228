"""Grammars as users name them: `spec=first,v2=no`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeAlias
from unicodedata import normalize

from learnability.spaces.errors import InputError, unknown_name

Grammar: TypeAlias = dict[str, str]
Parameters: TypeAlias = Mapping[str, Sequence[str]]
Values: TypeAlias = str | Mapping[str, str]
Selection: TypeAlias = Values | Collection[Values]


def show(grammar: Mapping[str, str]) -> str:
    """A grammar, or part of one, as the command line takes it."""
    return ",".join(f"{parameter}={value}" for parameter, value in grammar.items())


class NamedGrammar(dict[str, str]):
    """A grammar that carries the name that its space gives it. It equals any grammar with its values."""

    def __init__(self, values: Mapping[str, str], name: str = "") -> None:
        super().__init__(values)
        self.name = name


def name_of(grammar: Mapping[str, str]) -> str:
    """The name that a grammar's space gives it, or "" if it has none."""
    return grammar.name if isinstance(grammar, NamedGrammar) else ""


def label(grammar: Mapping[str, str]) -> str:
    """A grammar for a reader: its name if it has one, and otherwise its values.

    >>> label({"v2": "no"}), label(NamedGrammar({"v2": "no"}, "English"))
    ('v2=no', 'English')
    """
    return name_of(grammar) or show(grammar)


def tidy(text: str) -> str:
    """Text with single spaces and composed accents, so that what looks the same is the same."""
    return " ".join(normalize("NFC", text).split())


def spelled(kind: str, name: str, known: Iterable[str]) -> str:
    """The one of `known` that `name` spells, in any letter case."""
    name, choices = tidy(name), list(known)
    alike = [name] if name in choices else [c for c in choices if c.casefold() == name.casefold()]
    if len(alike) != 1:
        raise unknown_name(kind, name, choices)
    return alike[0]


def read_values(parameters: Parameters, values: Values) -> Grammar:
    """Check some settings against the parameters.

    >>> read_values({"v2": ["no", "yes"], "spec": ["first", "final"]}, "V2 = no")
    {'v2': 'no'}
    """
    if isinstance(values, str):
        if not all("=" in part for part in values.split(",")):
            example = show({p: v[0] for p, v in list(parameters.items())[:2]})
            raise InputError(f"{values!r} does not name parameter values. Write them like {example}.")
        pairs = [part.partition("=")[::2] for part in values.split(",")]
    else:
        pairs = list(values.items())
    grammar: Grammar = {}
    for name, text in pairs:
        parameter = spelled("parameter", name, parameters)
        value = spelled(f"value of {parameter}", str(text), parameters[parameter])
        if grammar.setdefault(parameter, value) != value:
            raise InputError(f"{parameter} is given two values in {values!r}. Give each in its own option.")
    return grammar


def alternatives(selection: Selection | None) -> list[Values]:
    """The alternatives of a selection. There are none when it selects everything."""
    if selection is None:
        return []
    # An iterator is refused too: on a second reading it would be empty, and so select everything.
    one = isinstance(selection, str | Mapping) or not isinstance(selection, Collection)
    found: list[Any] = [selection] if one else list(selection)
    if not all(isinstance(values, str | Mapping) for values in found):
        raise InputError(
            f"{selection!r} does not name grammars. Give values like 'v2=no', or a list of them."
        )
    return found
