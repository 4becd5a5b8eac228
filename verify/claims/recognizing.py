"""Tells claim files from other TOML files. pytest loads this in every project, so it imports little.

Another program's file must be left alone, even if it has a table called `claims` or is not valid TOML. A
claim file with a slip must be taken, so that the slip is reported. So a file is judged by its keys as well as
its headers.
"""

import re
import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

# The keys that say what a claim is about. With `expect`, they are the ones that other files seldom have.
SUBJECT_KEYS = ("space", "learner", "design", "theorem", "compute", "figures", "formula")
GENERAL_KEYS = {"name", "kind", "statement", "source"}


class Table(NamedTuple):
    """A TOML table, by its names in lower case."""

    header: str
    repeats: bool  # whether it is in an array of tables, as [[claim]] is
    keys: set[str]


def holds_claims(path: Path) -> bool:
    """Whether a file is meant as a claim file, whether or not it is a valid one."""
    text = path.read_bytes().replace(b"\0", b"").decode(errors="ignore")  # dropping zeros covers UTF-16
    try:
        tables = list(_parsed_tables(tomllib.loads(text)))
    except (ValueError, RecursionError):
        tables = _scanned_tables(text)
    return any(map(_is_claim, tables))


def _is_claim(table: Table) -> bool:
    has_expect = _resembles("expect", table.keys)
    has_subject = any(_resembles(key, table.keys) for key in SUBJECT_KEYS)
    if not _resembles("claim", {table.header}):
        return "expect" in table.keys and not table.keys.isdisjoint(SUBJECT_KEYS)
    only_begun = table.repeats and table.header != "claims" and table.keys <= GENERAL_KEYS
    return has_expect or has_subject or only_begun


def _resembles(word: str, names: set[str]) -> bool:
    return bool(get_close_matches(word, names, cutoff=0.8))


def _parsed_tables(document: dict[str, object]) -> Iterator[Table]:
    """The document itself, and the tables at its top."""
    yield Table("", False, {key.lower() for key in document})
    for header, value in document.items():
        members = value if isinstance(value, list) else [value]
        if isinstance(value, dict) and _resembles("claim", {header.lower()}):  # written as [claim.NAME]
            members = [value, *value.values()]
        for member in members:
            if isinstance(member, dict):
                yield Table(header.lower(), isinstance(value, list), {key.lower() for key in member})


def _scanned_tables(text: str) -> list[Table]:
    """The tables of a file that is not valid TOML, as far as its lines show them."""
    tables = [Table("", False, set())]
    for line in text.lower().splitlines():
        line = line.partition("#")[0]
        if header := re.match(r"\W*?(\[\[?)\W*(\w+)[^=]*$", line):
            tables.append(Table(header[2], header[1] == "[[", set()))
            continue
        if inline := re.match(r"\W*(claims?)\W*=\s*\[\s*(?=\{|$)", line):
            tables.append(Table(inline[1], True, set()))
            line = line[inline.end() :]
        tables[-1].keys.update(re.findall(r"(?:^|[{,])\W*?(\w+)[\"']?\s*[=:]", line))
    return tables
