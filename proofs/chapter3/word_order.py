"""The figures of section 3.9, on Gibson and Wexler's space."""

import csv
import math
from pathlib import Path

import numpy as np

from learnability.learners.designs import Branch, Design, Step, load_design
from learnability.spaces.catalog import load_space
from learnability.spaces.grammars import show
from learnability.spaces.patterns import generating, literal, matching
from learnability.spaces.space import Space
from learnability.verify.core.problem import pose
from learnability.verify.families.designs.chain import statistics
from learnability.verify.families.designs.paths import explore

HERE = Path(__file__).parent


def _space() -> Space:
    return load_space("gibson-wexler")


def _printed(table: str) -> list[tuple[dict[str, str], str]]:
    """The grammar–form pairs of one of the thesis's tables."""
    rows = csv.DictReader((HERE / table).read_text(encoding="utf-8").splitlines())
    return [({p: row[p] for p in _space().parameters}, row["form"]) for row in rows]


def _against(table: str, pairs: set[tuple[str, str]]) -> dict[str, object]:
    """Compare some grammar–form pairs with those of a printed table."""
    printed = {(show(grammar), form) for grammar, form in _printed(table)}
    return {
        "pairs": len(pairs),
        "not_printed": sorted(pairs - printed),
        "only_printed": sorted(printed - pairs),
    }


def languages() -> dict[str, object]:
    """Compare the space's languages with Table 3.9.2."""
    space = _space()
    pairs = {(show(space.grammar(g)), form) for g in range(len(space)) for form in space.language(g)}
    return _against("table-3.9.2.csv", pairs)


def unique_forms() -> dict[str, object]:
    """Compare the forms that only one grammar generates with Table 3.9.4."""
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
    own &= matching(space, within)
    like = matching(space, pattern)
    return {
        "matching": int((own & like).sum()),
        "others": int((own & ~like).sum()),
        "forms": [space.forms[f] for f in np.flatnonzero(own & like)],
    }


def values_with(pattern: str, given: str | None = None) -> dict[str, object]:
    """The values of the grammars, among those given, that have a form that matches the pattern."""
    space = _space()
    grammars = generating(space, matching(space, pattern)) & space.select(given)
    found = [space.grammar(g) for g in np.flatnonzero(grammars)]
    return {
        "grammars": len(found),
        **{p: sorted({grammar[p] for grammar in found}) for p in space.parameters},
    }


def order_cues() -> dict[str, object]:
    """The values of `comp` that a verb before an object leaves open."""
    pattern = ".* V .* (O | O1 | O2) .*"
    return {"alone": values_with(pattern)["comp"], "without_v2": values_with(pattern, "v2=no")["comp"]}


def any_unique_form() -> dict[str, int]:
    """The targets that the forms of Table 3.9.4 learn, and those that they learn faster than (3.9.3)."""
    branches = [Branch(seen=literal(form), set=grammar) for grammar, form in _printed("table-3.9.4.csv")]
    designs = Design([Step("any unique form", branches)]), load_design(HERE / "eight-forms.toml")
    table, eight = (statistics(pose(_space(), design)) for design in designs)
    return {
        "learned": sum(math.isclose(target.success or 0, 1) for target in table),
        "quicker": sum((a.inputs or math.inf) < (b.inputs or 0) for a, b in zip(table, eight, strict=True)),
    }


def tree(design: str) -> dict[str, int]:
    """The size and depth of a design's cue tree."""
    space = _space()
    nodes = explore(space, load_design(HERE / design), np.arange(len(space))).nodes
    return {"nodes": len(nodes), "depth": max(len(node.route(int(node.targets[0]))) for node in nodes)}
