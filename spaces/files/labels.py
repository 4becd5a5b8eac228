"""The names that a table's columns of labels give its grammars."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from learnability.spaces.files import cells
from learnability.spaces.files.columns import Column
from learnability.spaces.grammars import tidy
from learnability.spaces.space import Space


def grammar_names(space: Space, parameters: Sequence[Column], labels: Sequence[Column]) -> dict[str, int]:
    """The number of the grammar that each label stands for, given the columns of a space's parameters.

    A label is left out if it stands beside several grammars, in any column and any letter case. So is one
    with an equals sign, which `--target` could not tell from a parameter's value.
    """
    if not labels:
        return {}
    number = {tuple(setting): g for g, setting in enumerate(space.settings.tolist())}
    spelling: dict[str, str] = {}
    grammars: dict[str, set[int]] = defaultdict(set)
    for column in labels:
        rows = np.stack([each.codes for each in [column, *parameters]], axis=1)
        changed = np.r_[True, (rows[1:] != rows[:-1]).any(axis=1)]  # most rows repeat the one above
        for code, *setting in np.unique(rows[changed], axis=0).tolist():
            text = tidy(column.values[code])
            if text and "=" not in text and not cells.fault(text):
                spelling.setdefault(text.casefold(), text)
                grammars[text.casefold()].add(number[tuple(setting)])
    return {spelling[key]: min(found) for key, found in grammars.items() if len(found) == 1}
