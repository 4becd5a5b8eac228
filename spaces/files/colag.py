"""The CoLAG lab's own files. They have no header, and a repeated row is another tree, not a weight.

| Form  | Columns                                                          |
| ----- | ---------------------------------------------------------------- |
| ids   | grammar id, sentence id, structure id                            |
| short | grammar id or bits, force, pattern, and perhaps the three ids    |
| flat  | bits, force, pattern, tree, and the three ids                    |
"""

import re
from pathlib import Path

import numpy as np

from learnability.spaces.building import from_pairs
from learnability.spaces.builtin.colag import FORCES, PARAMETERS, names
from learnability.spaces.errors import InputError
from learnability.spaces.files.columns import Sheet, joined, only_worksheet, read_sheet, views
from learnability.spaces.files.grids import Column, Row
from learnability.spaces.files.text import notice
from learnability.spaces.space import Space

SENTENCES = "COLAG_2011_sents.txt"
_NUMBER = re.compile("[0-9]{1,18}")


def read_colag(path: Path, encoding: str | None = None) -> Space:
    """The space in one of the lab's files. Its grammars can be named by id."""
    sheet = _sheet(path, encoding)
    ids = np.array([_grammar_id(sheet, text) for text in sheet.columns[0].values])
    forms = _sentences(sheet) if 2 in sheet.columns else _by_id(sheet, path, encoding)
    grammars, which = np.unique(ids, return_inverse=True)
    settings = grammars[:, None] >> np.arange(len(PARAMETERS))[::-1] & 1
    grammar, form = which[sheet.columns[0].codes], forms.codes.astype(np.intp)
    return from_pairs(
        PARAMETERS, settings, forms.values, grammar, form, name=path.name, names=names(settings)
    )


def _sheet(path: Path, encoding: str | None) -> Sheet:
    """The first three columns, or the first two if they are ids."""
    found = [grid for grid in views(path, encoding) if any(map(_is_data, grid.head))]
    if not found:
        raise InputError(
            "this is not one of the CoLAG lab's files, whose rows begin with a grammar and then "
            "a force and a pattern, or two more ids. Leave out --format colag.",
            path,
            1,
        )
    only_worksheet(found)
    skip, (_, first) = next((k, row) for k, row in enumerate(found[0].head) if _is_data(row))
    return read_sheet(found[0], skip, len(first), range(2 if first[1].isdecimal() else 3))


def _is_data(row: Row) -> bool:
    """Whether a row has a force or an id, which a title or a header does not."""
    return len(row.cells) > 2 and (row.cells[1].upper() in FORCES or any(map(str.isdecimal, row.cells[:3])))


def _grammar_id(sheet: Sheet, text: str) -> int:
    if re.fullmatch(f"[01]{{{len(PARAMETERS)}}}", text):
        return int(text, 2)
    if _NUMBER.fullmatch(text) and int(text) < 2 ** len(PARAMETERS):
        return int(text)
    raise sheet.error(
        f"{text!r} is neither a grammar's 13 bits nor an id below 8,192. If this is the list of sentences, "
        "give the ids file instead, and keep the list beside it.",
        sheet.holding(0, text),
    )


def _sentences(sheet: Sheet) -> Column:
    """Each row's force and pattern, as one form."""
    force, pattern = sheet.columns[1], sheet.text(2, "the pattern is empty. Fill it in, or delete the row.")
    for text in force.values:
        if text.upper() not in FORCES:
            raise sheet.error(f"{text!r} is not a force. Write {', '.join(FORCES)}.", sheet.holding(1, text))
    return joined(force.renamed(map(str.upper, force.values)), pattern)


def _by_id(sheet: Sheet, path: Path, encoding: str | None) -> Column:
    """The forms that sentence ids stand for, if the lab's list of them is in the same folder."""
    ids, listing = sheet.columns[1], path.with_name(SENTENCES)
    if listing.is_file():
        sentences = _sheet(listing, encoding)
        if 2 not in sentences.columns:
            raise InputError("each row should hold a sentence id, a force and a pattern.", listing, 1)
        (keys, key), (forms, form) = sentences.columns[0], _sentences(sentences)
        known = {keys[k]: forms[f] for k, f in zip(key.tolist(), form.tolist(), strict=True)}
    else:
        notice(f"the forms are sentence ids. For their patterns, put {SENTENCES} in the same folder.", path)
        known = {text: text for text in ids.values if _NUMBER.fullmatch(text)}
    for text in ids.values:
        if text not in known:
            raise sheet.error(f"{text!r} is not a known sentence id. Correct it.", sheet.holding(1, text))
    return ids.renamed(known[text] for text in ids.values)
