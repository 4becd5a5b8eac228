"""The 20 groups of Table 6.4.1, and how their languages are related."""

from collections import Counter
from itertools import permutations, product

import numpy as np

from learnability.spaces.bits import Mask
from learnability.spaces.catalog import load_space
from learnability.spaces.space import Space

MOVEMENTS = [
    "v2=yes,c_final=yes",
    "v2=no,v_fronting=no,v_to_agr=yes",
    "v2=no,v_fronting=yes",
    "v2=no,v_fronting=no,v_to_agr=no",
    "v2=yes,c_final=no",
]
GROUPS = {
    number: f"spec_final={spec},comp_final={comp},{movement}"
    for number, (spec, comp, movement) in enumerate(product(["yes", "no"], ["yes", "no"], MOVEMENTS), 1)
}
GROUPS[12], GROUPS[13] = GROUPS[13], GROUPS[12]  # as the table has them


def groups_among(space: Space, grammars: Mask) -> list[int]:
    """The groups that have one of these grammars."""
    return [number for number, values in GROUPS.items() if grammars[space.having(values)].any()]


def generating_groups(space: Space) -> dict[str, list[int]]:
    """For each form, the groups that generate it."""
    by_class = [groups_among(space, grammars) for grammars in space.generators()]
    return {form: by_class[number] for form, number in zip(space.forms, space.form_class, strict=True)}


def table(space: str) -> list[dict[str, str]]:
    """Table 6.4.1, with a row for every form."""
    groups = generating_groups(load_space(space))
    return [{"form": form, "group": " ".join(map(str, numbers))} for form, numbers in groups.items()]


def relations(space: str) -> dict[str, object]:
    """The sizes of a space, and the equivalents, subsets and unique forms among its groups."""
    listed = load_space(space)
    members = {number: listed.having(values) for number, values in GROUPS.items()}
    languages = {number: set(listed.language_of[grammars]) for number, grammars in members.items()}
    forms = {number: set(listed.language(grammars.argmax())) for number, grammars in members.items()}
    unique = Counter(numbers[0] for numbers in generating_groups(listed).values() if len(numbers) == 1)
    return {
        "grammars": len(listed),
        "languages": len(listed.language_grammar),
        "forms": len(listed.forms),
        "pairs": int(np.sum(listed.generates() @ listed.class_size)),
        "most_languages_in_a_group": max(map(len, languages.values())),
        "equivalent_groups": [[a, b] for a, b in permutations(GROUPS, 2) if a < b and forms[a] == forms[b]],
        "subset_groups": [[a, b] for a, b in permutations(GROUPS, 2) if forms[a] < forms[b]],
        "unique_forms": unique.total(),
        "unique_forms_by_group": [unique[number] for number in GROUPS],
        "groups_without_unique_forms": [number for number in GROUPS if not unique[number]],
    }
