"""Reads and writes designs as TOML files."""

import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from learnability.learners.designs.checking import checked_wait, listed
from learnability.learners.designs.design import Design
from learnability.learners.designs.syntax import DEFAULT_WAIT, Branch, Step
from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files.guard import write_text
from learnability.spaces.files.python import load_object, require_permission
from learnability.spaces.files.toml import Document, Place, read_toml

DESIGN_KEYS = ["name", "wait", "classes", "meta", "step"]
STEP_KEYS = ["name", "when", "wait", "compete", "branch"]
BRANCH_KEYS = [field.name for field in fields(Branch)]


def load_design(
    design: object, base: Path = Path(), encoding: str | None = None, *, wait: int | None = None
) -> Design:
    """The design in a TOML file or at `module.py:name`. A `wait` replaces those of all its steps."""
    if isinstance(design, str) and (".py:" in design or design.endswith(".py")):
        design = load_object(design, base)
    elif isinstance(design, str | os.PathLike):
        design = read_design(read_toml(base / design, encoding))
    if not isinstance(design, Design):
        raise InputError(f"a {type(design).__name__} is not a design. Give a TOML file or a Design.")
    return design if wait is None else design.waiting(checked_wait(wait))


def read_design(document: Document) -> Design:
    """The design in a parsed file."""
    data = _table(document, document.data, DESIGN_KEYS, ())
    if _names_python(data.get("step")):  # the cues are loaded only when the design meets a space
        require_permission(document.path)
    steps = []
    for number, step in enumerate(_tables(document, data, STEP_KEYS, ("step",))):
        tables = _tables(document, step, BRANCH_KEYS, ("step", number, "branch"))
        branches = [Branch(**table) for table in tables]
        steps.append(Step(branches=branches, **{key: step[key] for key in step if key != "branch"}))
    classes = _table(document, data.get("classes", {}), None, ("classes",))
    meta = _table(document, data.get("meta", {}), None, ("meta",))
    name = str(data.get("name", document.path.name))
    return Design(steps, classes, meta, data.get("wait", DEFAULT_WAIT), name, document)


def _names_python(data: object) -> bool:
    """Whether some table within the data has the key `python`."""
    pending = [data]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            if "python" in value:
                return True
            pending += value.values()
        elif isinstance(value, list):
            pending += value
    return False


def _tables(
    document: Document, parent: dict[str, Any], keys: list[str], place: Place
) -> list[dict[str, Any]]:
    """The array of tables at a place in the file, each checked to have no other keys than these."""
    tables = parent.get(str(place[-1]), [])
    if not isinstance(tables, list):
        header = ".".join(part for part in place if isinstance(part, str))
        raise document.error(f"each {place[-1]} starts with [[{header}]], in double brackets.", place)
    return [_table(document, table, keys, (*place, number)) for number, table in enumerate(tables)]


def _table(document: Document, table: object, keys: list[str] | None, place: Place) -> dict[str, Any]:
    """Return a table, after checking its keys. With `keys` None, any key is allowed."""
    if not isinstance(table, dict):
        raise document.error(f"a table of keys and values is needed here, not {table!r}.", place)
    for key in table:
        if keys is not None and key not in keys:
            homes = {"[[step]]": STEP_KEYS, "[[step.branch]]": BRANCH_KEYS, "no header": DESIGN_KEYS}
            home = next((f" This key belongs under {h}." for h, known in homes.items() if key in known), "")
            raise document.error(unknown_name("key", key, keys).message + home, (*place, key))
    return table


def to_toml(design: Design, comment: str = "") -> str:
    """The text of a file that reads back as the same design."""
    top: dict[str, object] = {}
    if design.name != "design":
        top["name"] = design.name
    if design.wait != DEFAULT_WAIT:
        top["wait"] = design.wait
    blocks = [[f"# {line}".rstrip() for line in comment.splitlines()] + toml_lines(top)]
    if design.classes:
        blocks.append(["[classes]", *toml_lines(design.classes)])
    for name, cases in design.meta.items():
        block = []
        for case in listed(cases):
            block += [f"[[meta.{_key(name)}]]", *toml_lines(case)]
        blocks.append(block)
    for step in design.steps:
        keys = {key: getattr(step, key) for key in STEP_KEYS if key != "branch"}
        block = ["[[step]]", *toml_lines(keys)]
        for branch in step.branches:
            threshold = None if branch.at_least == 1 else branch.at_least
            block += ["[[step.branch]]", *toml_lines(vars(branch) | {"at_least": threshold})]
        blocks.append(block)
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def write_design(design: Design, path: str | os.PathLike[str], comment: str = "") -> None:
    """Write a design file."""
    write_text(path, to_toml(design, comment))


def toml_lines(table: Mapping[str, object]) -> list[str]:
    """A line for each key of a table, except those whose values are empty, false or None."""
    return [f"{_key(key)} = {_inline(value)}" for key, value in table.items() if value]


def _key(key: str) -> str:
    import tomli_w

    return tomli_w.dumps({key: 0}).removesuffix(" = 0\n")


def _inline(value: object) -> str:
    """A value as TOML on one line, which `tomli_w` does not offer for lists and tables."""
    import tomli_w

    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_key(key)} = {_inline(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    if callable(value):
        raise InputError('a file cannot hold a Python function. Name it as { python = "cues.py:name" }.')
    return tomli_w.dumps({"v": value}).removeprefix("v = ").removesuffix("\n")
