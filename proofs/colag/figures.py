"""Figures about the built-in CoLAG domain."""

from collections import Counter
from pathlib import Path

import numpy as np

from learnability.spaces import Space, load_space
from learnability.spaces.bits import Mask
from learnability.spaces.builtin.colag import LANGUAGES
from learnability.verify import markov, prove, triggers


def ids(space: Space, grammars: Mask) -> list[int]:
    """The CoLAG lab's numbers for some grammars, which are their values read as binary digits."""
    return [int("".join(space.grammar(g).values()), 2) for g in np.flatnonzero(grammars)]


def sizes() -> dict[str, int]:
    """How large the domain is, and its four named languages."""
    space = load_space("colag")
    pairs = sum(len(space.form_numbers(g)) for g in range(len(space)))
    return {
        "grammars": len(space),
        "forms": len(space.forms),
        "forms_per_grammar": round(pairs / len(space)),
        "grammars_per_form": round(pairs / len(space.forms)),
        **{name: len(space.language(space.index(name))) for name in LANGUAGES},
    }


def above(target: str) -> dict[str, list[int]]:
    """The other grammars that generate all of a target's forms, and those that generate no more."""
    space = load_space("colag")
    g, others = space.index(target), ~space.having(target)
    return {
        "supersets": ids(space, space.supersets(g) & others),
        "equivalents": ids(space, space.goals(g) & others),
    }


def local_maxima(accept_supersets: bool) -> dict[str, int | None]:
    """How many grammars trap the TLA, for each named language."""
    proofs = {
        name: prove("colag", "tla", target=name, accept_supersets=accept_supersets) for name in LANGUAGES
    }
    return {name: proof.targets[0].local_maxima for name, proof in proofs.items()}


def triggered() -> dict[str, list[str]]:
    """The parameters for whose value every grammar has a trigger."""
    space = load_space("colag")
    counts = Counter[str]()
    for each in triggers(space, cues=0).values:
        counts[each.parameter] += each.triggered
    return {"parameters": [parameter for parameter, grammars in counts.items() if grammars == len(space)]}


def defaults() -> dict[str, list[str] | int]:
    """The values that some grammar can only take by default, and how many parameters can be put in order."""
    found = triggers("colag", cues=0)
    return {"defaults": [each.name for each in found.values if each.default], "ordered": len(found.order)}


def design_inputs() -> dict[str, int]:
    """How the design beside this file fares with its own waits."""
    targets = markov("colag", design=Path(__file__).with_name("cues.toml")).targets
    success = np.array([target.success for target in targets], float)
    inputs = np.array([target.inputs for target in targets], float)
    return {
        "confident": bool(success.min() >= 0.999),
        "mean": round(inputs.mean()),
        "slowest": round(inputs.max()),
    }
