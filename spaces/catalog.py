"""From what a user types to a space: a built-in with options, a file, or `module.py:name`."""

import csv
import inspect
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from math import prod
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypeAlias, cast, get_args

from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files.python import load_object, needs_arguments
from learnability.spaces.grammars import spelled, tidy
from learnability.spaces.limits import within
from learnability.spaces.space import Space, Unlisted
from learnability.spaces.user_code import is_users, running, wrong_value

SpaceLike: TypeAlias = Space | Unlisted | str | os.PathLike[str]

# Each is a function whose keyword arguments, all with defaults, are the options.
BUILT_IN = {
    "gibson-wexler": "gibson_wexler:gibson_wexler",
    "six-parameter": "six_parameter:six_parameter",
    "stress-one-level": "stress:one_level",
    "stress-backward": "stress:backward",
    "stress-two-level": "stress:two_level",
    "stress-binary": "stress:binary",
    "stress-conflating": "stress:conflating",
    "dresher": "stress:dresher",
    "colag": "colag:colag",
    "clark": "families:clark",
    "all-but-self": "families:all_but_self",
    "clauses": "families:clauses",
    "word-order": "word_order:word_order",
}
TRUTH_VALUES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def built_in(name: str) -> Callable[..., Space | Unlisted]:
    """The function that generates a built-in space."""
    function: Callable[..., Space | Unlisted] = resolve_name(f"learnability.spaces.builtin.{BUILT_IN[name]}")
    return function


def load_space(
    space: SpaceLike,
    *,
    base: Path = Path(),
    encoding: str | None = None,
    format: str | None = None,
    parameters: str | Sequence[str] | None = None,
) -> Space:
    """The listed space that `space` names. Paths are relative to `base`.

    `parameters` names the columns of a table that are parameters, as a list or as `"a,b,c"`.

    >>> load_space("gibson-wexler")
    <Space gibson-wexler: 8 grammars, 72 forms>
    """
    if isinstance(space, str) and len(modules(space, base)) > 1:
        within("grammar–form pairs", least_size(space, base).pairs, "Use smaller modules.")
    found = open_space(space, base=base, encoding=encoding, format=format, parameters=parameters)
    return found if isinstance(found, Space) else found.tabulate()


class Size(NamedTuple):
    """The numbers of grammars and of grammar–form pairs in a space."""

    grammars: int
    pairs: int


def least_size(space: SpaceLike, base: Path = Path()) -> Size:
    """Lower bounds that are known of a built-in space, or of a product, before it is built or listed.

    >>> least_size("stress-one-level:syllables=12"), least_size("clark:n=3 x my-table.csv")
    (Size(grammars=210, pairs=1719900), Size(grammars=8, pairs=16))
    """
    if not isinstance(space, str):
        return Size(1, 1)
    if len(parts := modules(space, base)) > 1:
        sizes = [least_size(part, base) for part in parts]
        grammars = prod(size.grammars for size in sizes)
        return Size(grammars, sum(size.pairs * grammars // size.grammars for size in sizes))
    name, _, text = space.partition(":")
    if name not in BUILT_IN:
        return Size(1, 1)
    options = _options(built_in(name), text)
    syllables = options.get("syllables")
    if isinstance(syllables, int) and syllables < 100:  # each grammar has one form for each word
        shortest = load_space(built_in(name)(**options | {"syllables": 1}))
        words = sum(len(shortest.language(0)) ** length for length in range(1, syllables + 1))
        return Size(len(shortest), len(shortest) * words)
    generated = _generated(space)
    count = resolve_name("learnability.spaces.symbolic.counting:count_grammars")
    grammars = len(generated) if isinstance(generated, Space) else count(generated)
    return Size(grammars, grammars)


def open_space(
    space: SpaceLike,
    *,
    base: Path = Path(),
    encoding: str | None = None,
    format: str | None = None,
    parameters: str | Sequence[str] | None = None,
) -> Space | Unlisted:
    """Like `load_space`, but a space that is given by a symbolic rule stays unlisted."""
    declared = _declared(parameters)
    opened = _open(space, base, encoding, format, declared)
    if declared:
        _check_parameters(opened, declared)
    return opened


def _declared(parameters: str | Sequence[str] | None) -> dict[str, list[str]]:
    """The columns that `--parameters` names, each with the values that it lists for the column, if any.

    >>> _declared("v2, height=low/law")
    {'v2': [], 'height': ['low', 'law']}
    """
    if parameters is None:
        return {}
    items = (
        next(csv.reader([tidy(parameters)], skipinitialspace=True))
        if isinstance(parameters, str)
        else parameters
    )
    if not (isinstance(items, Sequence) and items and all(isinstance(i, str) and i.strip() for i in items)):
        raise InputError(f"{parameters!r} does not name columns. Write it like --parameters v2,drop.")
    declared = {}
    for item in items:
        with_values = re.fullmatch("([^=]+)=(.*/.*)", item)
        name, values = (with_values[1], re.split(r"(?<!\\)/", with_values[2])) if with_values else (item, [])
        declared[tidy(name)] = [tidy(value.replace(r"\/", "/")) for value in values]
    return declared


def _check_parameters(space: Space | Unlisted, names: Iterable[str]) -> None:
    """Refuse a `--parameters` that the space did not follow, as one that is not a table cannot."""
    known = list(getattr(space, "parameters", ()))
    is_product = hasattr(space, "modules")
    if is_product:  # its parameters are called `module.column`
        known = [name.partition(".")[2] for name in known]
    chosen = {spelled("parameter", name, dict.fromkeys(known)) for name in names if name.casefold() != "form"}
    if chosen and not is_product and len(chosen) < len(known):
        raise InputError("--parameters chooses among the columns of a table with a header. Leave it out.")


def _open(
    space: SpaceLike,
    base: Path,
    encoding: str | None,
    format: str | None,
    declared: Mapping[str, Sequence[str]],
    in_product: bool = False,
) -> Space | Unlisted:
    """Open a space with the reader that its name calls for."""
    with running(type(space)):  # even asking what it is can run a property of a user's class
        is_space = isinstance(space, Space | Unlisted)
    if is_space:
        return _checked(cast("Space | Unlisted", space))
    if not isinstance(space, str | os.PathLike):
        raise InputError(f"{space!r} is not a space. Give a Space, a built-in name or a path.")
    text = os.fspath(space)
    if isinstance(space, str) and len(parts := modules(text, base)) > 1:
        opened = [_open(part, base, encoding, format, declared, in_product=True) for part in parts]
        combined: Unlisted = resolve_name("learnability.spaces.symbolic.products:product")(*opened)
        return combined
    if isinstance(space, str) and text.partition(":")[0] in BUILT_IN:
        return _generated(text)
    if ".py:" in text or text.endswith(".py"):
        return _from_python(text, base)
    if rules := re.fullmatch(r"(.*\.f?cfg)(?::(.*))?", text, re.IGNORECASE):
        reader = resolve_name("learnability.spaces.supergrammars:read_space")
        found: Space = reader(base / rules[1], encoding, **_options(reader, rules[2] or ""))
        return found
    if (bounded := re.fullmatch(r"(.*):length=(.*)", text)) and not os.path.exists(base / text):
        return _up_to(_open(bounded[1], base, encoding, format, declared, in_product), bounded[2])
    if not os.path.exists(base / text) and not Path(text).suffix:
        raise unknown_name("space", text.partition(":")[0], BUILT_IN)
    from learnability.spaces.files.table import read_table

    return read_table(base / text, encoding=encoding, format=format, declared=declared, in_product=in_product)


def _up_to(space: Space | Unlisted, length: str) -> Space:
    """The forms of a space of patterns up to a length, which is given as the user typed it."""
    return load_space(space).up_to(_whole_number("length", length.strip()))


def modules(text: str, base: Path) -> list[str]:
    """The parts of a product, `A x B`, unless a file has that name."""
    return [text] if os.path.exists(base / text) else re.split(" [x×] ", text)


@lru_cache(maxsize=8)
def _generated(text: str) -> Space | Unlisted:
    name, _, options = text.partition(":")
    return built_in(name)(**_options(built_in(name), options))


def _from_python(text: str, base: Path) -> Space | Unlisted:
    file, separator, rest = text.rpartition(".py:")
    name, _, options = rest.partition(":")
    found = load_object(f"{file}{separator}{name}", base)
    others, bounded, length = f",{options}".partition(",length=")
    if bounded and "," not in length and not (callable(found) and "length" in defaults(found)):
        return _up_to(_from_python(f"{file}{separator}{name}:{others[1:]}", base), length)
    with running(found if callable(found) else base / f"{file}.py"):
        if callable(found) and not needs_arguments(found):
            found = found(**_options(found, options))
        elif options and isinstance(found, Space | Unlisted):
            raise InputError(f"{name} is not a function, so it takes no options. Leave them out.")
        if not isinstance(found, Space | Unlisted):
            raise InputError(f"{name} is not a space. Build one with Space.from_rule, and give its name.")
    return _checked(found)


def _checked(space: Space | Unlisted) -> Space | Unlisted:
    """The space, listed at once if a user wrote its `tabulate`, since no symbolic method can read that."""
    if isinstance(space, Space) or not is_users(space.tabulate):
        return space
    with running(space.tabulate):
        listed = space.tabulate()
        if not isinstance(listed, Space):
            raise wrong_value(listed, "Return a Space")
    return listed


def defaults(function: Callable[..., object]) -> dict[str, Any]:
    """The options of a function that generates a space: its keyword arguments, with their defaults."""
    parameters = inspect.signature(function).parameters.values()
    return {p.name: p.default for p in parameters if p.default is not p.empty}


def _options(function: Callable[..., object], text: str) -> dict[str, Any]:
    """`n=3,adverbs=verb-side` as keyword arguments: whole numbers, unless the default has another type."""
    known = defaults(function)
    options: dict[str, Any] = {}
    for part in filter(None, text.split(",")):
        key, _, value = (piece.strip() for piece in part.partition("="))
        if key not in known:
            raise unknown_name("option of this space", key, known)
        if key in options:
            raise InputError(f"the option {key} is given twice. Keep one.")
        words = _words(inspect.signature(function).parameters[key].annotation)
        is_text = isinstance(known[key], str) or value in words
        if isinstance(known[key], bool):
            options[key] = TRUTH_VALUES[spelled(f"value of {key}", value, TRUTH_VALUES)]
        elif isinstance(known[key], float) and re.fullmatch(r"-?\d*\.?\d+([eE][-+]?\d+)?", value):
            options[key] = float(value)
        else:
            options[key] = value if is_text else _whole_number(key, value, words)
    return options


def _words(annotation: object) -> list[str]:
    """The words that an option takes beside numbers, if its type is like `int | Literal["any"]`."""
    return [word for part in get_args(annotation) for word in get_args(part) if isinstance(word, str)]


def _whole_number(option: str, value: str, words: Sequence[str] = ()) -> int:
    if not (value.isdecimal() and len(value) < 10):
        choices = " or ".join(["a whole number below a billion", *map(repr, words)])
        raise InputError(f"the option {option} takes {choices}, not {value!r}.")
    return int(value)
