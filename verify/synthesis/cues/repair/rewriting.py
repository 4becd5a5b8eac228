"""Making a repair in the author's file, with the rest of its text and comments left as they are."""

from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit
from tomlkit.items import AoT, Comment, Table, Whitespace

from learnability.learners.designs import Design, Step, to_toml
from learnability.learners.designs.files import BRANCH_KEYS
from learnability.verify.synthesis.cues.repair.mending import Edited


def rewritten(
    text: str, design: Design, steps: Sequence[Edited], classes: Mapping[str, Sequence[str]]
) -> str:
    """The text of a design's file with these steps, and with some more classes."""
    document = tomlkit.parse(text if text.endswith("\n") else text + "\n")
    tables = document[_key(document, "step")]
    for position, (step, origin, sources, _) in enumerate(steps):
        if origin is None:
            _insert(tables, position, _written(step), gap="\n")
        elif step != (old := design.steps[origin]):
            _update(tables[position], old, step, _written(step), ["when", "wait"])
            if step.branches:
                _rewrite_branches(tables[position][_key(tables[position], "branch")], old, step, sources)
    if classes:
        table = document.setdefault(_key(document, "classes"), tomlkit.table())
        tail = _detach_tail(table)
        table.update(classes)
        _attach_tail(table, tail)
    return document.as_string()


def _rewrite_branches(tables: Any, old: Step, new: Step, sources: Sequence[int | None]) -> None:
    """Change, add and drop the tables of a step's branches. `sources` says where each new one stood."""
    for position, source in enumerate(sources):
        if source is not None:
            fresh = _written(new)["branch"][position]
            _update(tables[source], old.branches[source], new.branches[position], fresh, BRANCH_KEYS)
    dropped = [source for source in range(len(old.branches)) if source not in sources]
    tails = [item for source in dropped for item in _detach_tail(tables[source])]
    for source in reversed(dropped):
        del tables[source]
    for position, source in enumerate(sources):
        if source is None:
            _insert(tables, position, _written(new)["branch"][position], gap="")
    _attach_tail(tables[-1], tails)


def _written(step: Step) -> Any:
    """The table that a step has in a new file."""
    tables: Any = tomlkit.parse(to_toml(Design([step])))["step"]
    return tables[0]


def _key(table: Any, key: str) -> str:
    """A key as the table spells it, in whatever letter case."""
    return next((own for own in table if own.lower() == key), key)


def _update(table: Any, old: object, new: object, fresh: Any, keys: Sequence[str]) -> None:
    """Give a table the value from `fresh` of each key in which a new step or branch differs from the old."""
    tail = _detach_tail(table)
    for key in keys:
        if getattr(old, key) == getattr(new, key):
            continue
        if key in fresh:
            table[_key(table, key)] = fresh[key] if isinstance(table, Table) else _inline(fresh[key])
        else:
            table.pop(_key(table, key), None)
    _attach_tail(table, tail)


def _inline(item: Any) -> Any:
    """A copy of an item that can stand within a line."""
    if isinstance(item, Mapping):
        table = tomlkit.inline_table()
        table.update({key: _inline(value) for key, value in item.items()})
        return table
    if isinstance(item, list):
        array = tomlkit.array()
        array.extend(map(_inline, item))
        return array
    return item.unwrap() if hasattr(item, "unwrap") else item


def _insert(tables: Any, position: int, table: Any, gap: str) -> None:
    """Insert a table, before the comments that lead up to the next one."""
    if not isinstance(tables, AoT):
        tables.insert(position, _inline(table))
        return
    tail = _detach_tail(tables[position - 1]) if position else []
    indents = [each.trivia.indent for each in tables]
    tables.insert(position, table)
    indents.insert(position, gap)
    for each, indent in zip(tables, indents, strict=True):  # tomlkit adds blank lines of its own
        each.trivia.indent = indent
    _attach_tail(table, tail)


def _last_body(table: Any) -> list[Any]:
    """The list of items in which a table's text ends. It is a scratch list for an inline table."""
    if not isinstance(table, Table):
        return []
    body = table.value.body
    if body and isinstance(last := body[-1][1], AoT | Table):
        return _last_body(last[-1] if isinstance(last, AoT) else last)
    return body


def _detach_tail(table: Any) -> list[Any]:
    """Take away the comments and blank lines after a table's last key. They belong to what follows it."""
    body, tail = _last_body(table), list[Any]()
    while body and isinstance(body[-1][1], Comment | Whitespace):
        tail.insert(0, body.pop())
    return tail


def _attach_tail(table: Any, tail: list[Any]) -> None:
    _last_body(table).extend(tail)
