"""Spaces as tables: a column for each parameter, a `form` column and an optional `weight`."""

import csv
from pathlib import Path

import numpy as np

from learnability.spaces.building import from_pairs
from learnability.spaces.files.guard import writing
from learnability.spaces.files.text import read_text
from learnability.spaces.space import Space


def read_table(path: Path, *, encoding: str | None = None, format: str | None = None) -> Space:
    """The space that a table lists."""
    rows = list(csv.DictReader(read_text(path, encoding).splitlines()))
    names = [name for name in rows[0] if name not in ("form", "weight")]
    parameters = {name: list(dict.fromkeys(row[name] for row in rows)) for name in names}
    settings = np.array([[parameters[name].index(row[name]) for name in names] for row in rows])
    weights = np.array([float(row["weight"]) for row in rows]) if "weight" in rows[0] else None
    each = np.arange(len(rows))
    return from_pairs(
        parameters, settings, [row["form"] for row in rows], each, each, weights, name=path.name
    )


def write_table(space: Space, path: Path) -> None:
    """Write a table that reads back as the same space."""
    weighted = space.weights is not None
    with writing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*space.parameters, "form", *["weight"] * weighted])
        for g in range(len(space)):
            for form, weight in zip(space.language(g), space.form_weights(g).tolist(), strict=True):
                writer.writerow([*space.grammar(g).values(), form, *[weight] * weighted])
