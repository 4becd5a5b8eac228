"""The CoLAG lab's own files. They have no header, and a repeated row is another tree, not a weight.

| Form      | Columns, after which there may be a count                     |
| --------- | ------------------------------------------------------------- |
| ids       | grammar id, sentence id, structure id                         |
| short     | grammar id or bits, force, pattern, and perhaps the three ids |
| flat      | bits, force, pattern, tree, and the three ids                 |
| sentences | sentence id, force, pattern; this is a corpus, not a space    |
"""

import re
from pathlib import Path

import numpy as np

from learnability.spaces.builtin.colag import FORCES, PARAMETERS, legal_settings, names
from learnability.spaces.errors import InputError
from learnability.spaces.files.cells import is_number
from learnability.spaces.files.columns import Column, determines, joined
from learnability.spaces.files.grids import Grid, Row
from learnability.spaces.files.sheet_reader import grids_of, read_sheet
from learnability.spaces.files.sheets import Sheet
from learnability.spaces.files.text import notice
from learnability.spaces.space import Space

SENTENCES = "COLAG_2011_sents.txt"
_NUMBER = re.compile("[0-9]{1,18}")


def read_colag(path: Path, encoding: str | None = None) -> Space:
    """The space in one of the lab's files. Its grammars can be named by id, and counts are its weights."""
    grid, start, left_out = _find_rows(path, encoding)
    first = grid.head[start]
    by_id = first.cells[1].isdecimal()
    counts = count_columns(first, path)
    used = [0, 1, *counts] if by_id else [0, 1, 2, *counts]
    sheet = read_sheet(grid, start, [""] * len(first.cells), used)
    ids = [_grammar_id(text) for text in sheet.columns[0].values]
    if None in ids or (not by_id and len(ids) == len(sheet) > 2 and len(first.cells[0]) < len(PARAMETERS)):
        text = sheet.columns[0].values[ids.index(None) if None in ids else 0]
        problem = f"{text!r} is neither a grammar's 13 bits nor an id below 8,192 with several sentences."
        remedy = "If this is the list of sentences, give the ids file instead, and keep the list beside it."
        raise sheet.error_at(f"{problem} {remedy}", 0, text)
    forms = _forms_by_id(sheet, encoding) if by_id else _forms(sheet)
    weights = sheet.numbers(counts[0], "weight") if counts else None
    grammars, grammar_of_id = np.unique(np.array(ids), return_inverse=True)
    settings = (grammars[:, None] >> np.arange(len(PARAMETERS))[::-1]) & 1
    pairs = grammar_of_id[sheet.columns[0].codes], forms.codes.astype(np.intp)
    space = Space.from_pairs(
        PARAMETERS, settings, forms.values, *pairs, weights, name=path.name, names=names(settings)
    )
    reading = f"read {len(space):,} of CoLAG's grammars from column 1, and forms from "
    reading += "column 2" if by_id else "columns 2 and 3"
    if counts:
        reading += f", with weights from column {counts[0] + 1}"
    sheet.report(reading, used, left_out)
    return space


def count_columns(row: Row, path: Path) -> list[int]:
    """The position of the count that follows one of the lab's rows, in a list that is empty without one."""
    rest = row.cells[3:]
    if len(rest) > 3 and not is_number(rest[0]):  # a tree
        rest = rest[1:]
    if len(rest) >= 3 and _grammar_id(rest[0]) == _grammar_id(row.cells[0]):  # the three ids
        rest = rest[3:]
    if len(rest) > 1:
        problem = f"after the lab's columns there may only be a count, but here are {', '.join(rest)[:80]}."
        raise InputError(f"{problem} Delete the other columns.", path, row.line)
    return [len(row.cells) - 1] if rest else []


def numbers_are_grammars(sheet: Sheet, forms: Column, has_counts: bool) -> bool:
    """Whether the first column of a corpus in the lab's layout names grammars, and not sentences.

    It is an error if the numbers could be either, or could be counts.
    """
    column = sheet.columns[0]
    if not any(map(is_number, column.values)):
        return True  # they are names
    for text in column.values:
        if not _NUMBER.fullmatch(text):
            raise sheet.error_at(f"{text!r} is not an id. Write each as a whole number, like 611.", 0, text)
    if len(column.values[0]) == len(PARAMETERS):
        return True  # they are bits
    steps = np.diff([int(text) for text in column.values])
    are_legal = set(column.values) <= set(names(legal_settings()))
    if determines([column], forms) and len(column.values) > 1:  # each number has one sentence
        could_be_counts = not has_counts and len(column.values) == len(sheet) and (steps < 0).any()
        if (steps == 1).all() or not (are_legal or could_be_counts):
            return False
    else:
        could_be_counts = not has_counts and "1" in column.values and np.bincount(column.codes).min() == 1
        if (are_legal and not could_be_counts) or (len(column.values) == 1 and has_counts):
            return True
    problem = f"the numbers {', '.join(column.values[:3])}, … could be sentence ids, languages or counts."
    remedy = "Add a header that calls this column id, language or count, and the next two force and form."
    raise sheet.error_at(f"{problem} {remedy}", 0, column.values[0])


def _find_rows(path: Path, encoding: str | None) -> tuple[Grid, int, list[str]]:
    """The grid that has the lab's rows, the position of the first, and what that grid leaves out."""
    found = [grid for grid in grids_of(path, encoding) if any(map(_is_data, grid.head))]
    if not found:
        problem = "this is not one of the CoLAG lab's files, whose rows begin with a grammar and then a force"
        raise InputError(f"{problem} and a pattern, or two more ids. Leave out --format colag.", path, 1)
    start = next(position for position, row in enumerate(found[0].head) if _is_data(row))
    return found[0], start, found[0].left_out(found)


def _is_data(row: Row) -> bool:
    """Whether a row has a force or an id, which a title or a header does not."""
    return len(row.cells) > 2 and (row.cells[1].upper() in FORCES or any(map(str.isdecimal, row.cells[:3])))


def _grammar_id(text: str) -> int | None:
    """The id that a grammar's bits or number stand for, or None if the text is neither."""
    if re.fullmatch(f"[01]{{{len(PARAMETERS)}}}", text):
        return int(text, 2)
    return int(text) if _NUMBER.fullmatch(text) and int(text) < 2 ** len(PARAMETERS) else None


def _forms(sheet: Sheet) -> Column:
    """Each row's force and pattern, as one form."""
    forces = sheet.columns[1]
    for text in forces.values:
        if text.upper() not in FORCES:
            raise sheet.error_at(f"{text!r} is not a force. Write {', '.join(FORCES)}.", 1, text)
    return joined(forces.renamed(map(str.upper, forces.values)), sheet.forms(2))


def _forms_by_id(sheet: Sheet, encoding: str | None) -> Column:
    """The forms that sentence ids stand for, if the lab's list of them is in the same folder."""
    ids, path = sheet.columns[1], sheet.grid.path
    if (listing := path.with_name(SENTENCES)).is_file():
        grid, start, _ = _find_rows(listing, encoding)
        sentences = read_sheet(grid, start, [""] * len(grid.head[start].cells), [0, 1, 2])
        (keys, key), (forms, form) = sentences.columns[0], _forms(sentences)
        known = {keys[k]: forms[f] for k, f in zip(key.tolist(), form.tolist(), strict=True)}
    else:
        notice(f"the forms are sentence ids. For their patterns, put {SENTENCES} in the same folder.", path)
        known = {text: text for text in ids.values if _NUMBER.fullmatch(text)}
    for text in ids.values:
        if text not in known:
            raise sheet.error_at(f"{text!r} is not a known sentence id. Correct it.", 1, text)
    return ids.renamed(known[text] for text in ids.values)
