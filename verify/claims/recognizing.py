"""Telling claim files from other TOML files. pytest loads this in every project, so it imports little."""

import re
import tomllib
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


def names_claims(keys: Iterable[str]) -> bool:
    """Whether these top-level keys are a claim file's. A misspelling counts, so that it is not passed over.

    >>> names_claims(["Cliam"]), names_claims(["project", "tool"])
    (True, False)
    """
    return bool(get_close_matches("claim", [key.lower() for key in keys], cutoff=0.75))


def holds_claims(path: Path) -> bool:
    """Whether a file is meant for claims. If it is not plain TOML, its headers decide."""
    text = path.read_bytes().replace(b"\0", b"").decode(errors="ignore")  # dropping zeros covers UTF-16
    try:
        return names_claims(tomllib.loads(text))
    except (ValueError, RecursionError):
        return names_claims(re.findall(r"(?m)^[^\w#\n]*?(?:\[\[?[^\w\n]*|(?=claims? *=))(\w+)", text))
