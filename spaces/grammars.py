"""Grammars as users name them: `spec=first,v2=no`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeAlias
from unicodedata import normalize

from learnability.spaces.errors import InputError, unknown_name

Grammar: TypeAlias = dict[str, str]
Parameters: TypeAlias = Mapping[str, Sequence[str]]
Values: TypeAlias = str | Mapping[str, str]
NamedWeights: TypeAlias = dict[str, dict[str, float]]  # by parameter, and then by value
Selection: TypeAlias = Values | Collection[Values]


def show(grammar: Mapping[str, str]) -> str:
    """A grammar, or part of one, as the command line takes it."""
    return ",".join(f"{parameter}={value}" for parameter, value in grammar.items())


class NamedGrammar(dict[str, str]):
    """A grammar that carries what its space calls it. It equals any grammar with the same values."""

    __slots__ = ("id", "name")

    def __init__(self, values: Mapping[str, str] | Iterable[tuple[str, str]], name: str = "", id: str = ""):
        self.update(values)
        self.name, self.id = name, id


def name_and_id(grammar: Mapping[str, str]) -> tuple[str, str]:
    """The name and the id that a grammar's space gives it. Each is "" if there is none."""
    return (grammar.name, grammar.id) if isinstance(grammar, NamedGrammar) else ("", "")


def called(grammar: Mapping[str, str]) -> str:
    """A grammar's name with its id, or as much of that as it has."""
    name, id = name_and_id(grammar)
    return f"{name} ({id})" if name and id else name or id


def in_full(grammar: Mapping[str, str]) -> str:
    """A grammar's values, with whatever it is called."""
    name, id = name_and_id(grammar)
    if name:
        return f"{called(grammar)}: {show(grammar)}"
    return f"{show(grammar)} (id {id})" if id else show(grammar)


def label(grammar: Mapping[str, str]) -> str:
    """A grammar for a reader. A name stands for its values, which a bare id cannot do.

    >>> values = {"v2": "no"}
    >>> label(values), label(NamedGrammar(values, "English", "611")), label(NamedGrammar(values, id="7"))
    ('v2=no', 'English (611)', 'v2=no (id 7)')
    """
    name, _ = name_and_id(grammar)
    return called(grammar) if name else in_full(grammar)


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


def named_weights(parameters: Parameters, weights: Iterable[float]) -> NamedWeights:
    """A sequence with a weight for each value of each parameter in turn, by parameter and value."""
    each = map(float, weights)
    return {parameter: {value: next(each) for value in values} for parameter, values in parameters.items()}


def alternatives(selection: Selection | None) -> list[Values]:
    """The alternatives of a selection. There are none when it selects everything."""
    if selection is None:
        return []
    # An iterator is refused too: on a second reading it would be empty, and so select everything.
    one = isinstance(selection, str | Mapping) or not isinstance(selection, Collection)
    found: list[Any] = [selection] if one else list(selection)
    if not (found and all(isinstance(values, str | Mapping) for values in found)):
        remedy = "Give values like 'v2=no', or a list of them that is not empty."
        raise InputError(f"{selection!r} does not name grammars. {remedy}")
    return found
