"""The figures of section 3.9, on Gibson and Wexler's space."""

import csv
from pathlib import Path

import numpy as np

from learnability.learners.designs import load_design
from learnability.spaces.catalog import load_space
from learnability.spaces.grammars import show
from learnability.spaces.patterns import generating, matching
from learnability.spaces.space import Space

HERE = Path(__file__).parent


def _space() -> Space:
    return load_space("gibson-wexler")


def _against(table: str, pairs: set[tuple[str, str]]) -> dict[str, object]:
    """Grammar–form pairs held against a printed table."""
    rows = csv.DictReader((HERE / table).read_text(encoding="utf-8").splitlines())
    printed = {(show({p: row[p] for p in _space().parameters}), row["form"]) for row in rows}
    return {
        "pairs": len(pairs),
        "not_printed": sorted(pairs - printed),
        "only_printed": sorted(printed - pairs),
    }


def languages() -> dict[str, object]:
    """Table 3.9.2."""
    space = _space()
    pairs = {(show(space.grammar(g)), form) for g in range(len(space)) for form in space.language(g)}
    return _against("table-3.9.2.csv", pairs)


def unique_forms() -> dict[str, object]:
    """Table 3.9.4."""
    space = _space()
    owners = {form: np.flatnonzero(space.parsers(form)) for form in space.forms}
    pairs = {(show(space.grammar(gs[0])), form) for form, gs in owners.items() if len(gs) == 1}
    return {**_against("table-3.9.4.csv", pairs), "languages": len({grammar for grammar, _ in pairs})}


def giveaways() -> dict[str, list[str]]:
    """For each form of (3.9.3), the grammars that generate it."""
    space, (step,) = _space(), load_design(HERE / "eight-forms.toml").steps
    forms = [str(branch.seen) for branch in step.branches]
    return {form: [show(space.grammar(g)) for g in np.flatnonzero(space.parsers(form))] for form in forms}


def forms_like(grammars: str, pattern: str, within: str = ".+") -> dict[str, object]:
    """Of these grammars' forms that match `within`, those that match the pattern and those that do not."""
    space = _space()
    own = np.logical_or.reduce(space.generates(np.flatnonzero(space.having(grammars))))[space.form_class]
    own, like = own & matching(space, within), matching(space, pattern)
    return {
        "matching": int((own & like).sum()),
        "others": int((own & ~like).sum()),
        "forms": [space.forms[f] for f in np.flatnonzero(own & like)],
    }


def values_with(pattern: str, given: str | None = None) -> dict[str, object]:
    """The values of the grammars, among those given, that have a form like this."""
    space = _space()
    found = [
        space.grammar(g)
        for g in np.flatnonzero(generating(space, matching(space, pattern)) & space.select(given))
    ]
    return {
        "grammars": len(found),
        **{p: sorted({grammar[p] for grammar in found}) for p in space.parameters},
    }
