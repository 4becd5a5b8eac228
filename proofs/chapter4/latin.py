"""Latin, whose stress the parameters miss by one language-particular rule (section 4.4)."""

from itertools import product
from typing import Any

import numpy as np

from learnability.learners.search import tla
from learnability.spaces import load_space
from learnability.spaces.builtin import metrical
from learnability.spaces.grammars import show

LATIN = "qs=left,edge=RLR,icc=from-right,head=left,edge1=RRR,head1=right"


def latin_form(word: tuple[str, ...]) -> str:
    """(4.4.1): the settings for Latin, but no left bracket goes between the last two syllables."""
    bracketed = np.array([[syllable == "H"] for syllable in word])
    if len(word) > 1:
        bracketed[-1] = False
    stressed = metrical.project(bracketed, "left", "RLR", "from-right", "left")
    levels = metrical.levels(stressed, "RRR", "right", conflation=False)[:, 0]
    return " ".join(f"{syllable}{level or ''}" for syllable, level in zip(word, levels, strict=True))


def latin() -> dict[str, Any]:
    """Latin beside its parameter settings alone, and what the TLA does there on hearing Latin."""
    space = load_space("stress-two-level")
    settings, moves = space.index(LATIN), tla().moves(space)
    forms = [latin_form(word) for n in range(1, 7) for word in product("LH", repeat=n)]
    neighbours, chances = moves.options(settings, space.parsers(latin_form(("H", "H"))))
    plain = {form.replace("1", "").replace("2", ""): form for form in space.language(settings)}
    own = space.grammar(settings).items()
    return {
        "reprimuntur": latin_form(("L", "L", "H", "H")),
        "muntur": latin_form(("H", "H")),
        "without_the_rule": [plain[word] for word in ("L L H H", "H H")],
        "final_stress_in_longer_words": any(" " in form and form[-1] in "12" for form in forms),
        "grammars_that_generate_latin": np.logical_and.reduce([space.parsers(form) for form in forms]).sum(),
        "moves_on_muntur": [show(dict(space.grammar(g).items() - own)) for g in neighbours[chances > 0]],
    }
