"""What sections 3.2, 3.4 and 3.8 argue of cue designs in general, each shown on a small space."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from learnability.learners.designs import Branch, Design, Step, load_design
from learnability.proofs.chapter3.altered import with_marked_questions
from learnability.spaces import load_space
from learnability.spaces.patterns import literal
from learnability.verify import prove
from learnability.verify.core.problem import pose
from learnability.verify.families.designs.chain import statistics
from learnability.verify.families.designs.costs import costs
from learnability.verify.families.designs.paths import explore

HERE = Path(__file__).parent


def waiting(design: str, waits: list[int]) -> dict[str, object]:
    """For each wait, the least success over Gibson and Wexler's targets."""
    space, cues = load_space("gibson-wexler"), load_design(HERE / design)
    found = [statistics(pose(space, cues.waiting(wait))) for wait in waits]
    return {"success": [min(target.success or 0 for target in targets) for targets in found]}


def _names(parameters: int) -> list[tuple[str, dict[str, str]]]:
    """Each grammar of (6.1.1), paired with a pattern for its name, which is the one form that it lacks."""
    space = load_space(f"all-but-self:n={parameters}")
    lacked = [set(space.forms).difference(space.language(g)).pop() for g in range(len(space))]
    return [(literal(form), dict(space.grammar(g))) for g, form in enumerate(lacked)]


def _on_names(parameters: int, steps: list[Step]) -> dict[str, object]:
    """The verdict and the costs of a design with these steps, on the space of (6.1.1)."""
    space, design = load_space(f"all-but-self:n={parameters}"), Design(steps)
    cost = costs(explore(space, design, np.arange(len(space))))
    return {"verdict": prove(space, design=design, jobs=1).verdict, "depth": cost.depth, "cues": cost.cues}


def eliminating(parameters: int) -> dict[str, object]:
    """The verdict and costs of enumeration as a design for (6.1.1).

    It drops each grammar in turn, or keeps the one that never errs.
    """
    steps = [
        Step(name, [Branch(seen=name, rule_out=grammar), Branch(otherwise=True, set=grammar)])
        for name, grammar in _names(parameters)
    ]
    return _on_names(parameters, steps)


def parametric(parameters: int) -> dict[str, object]:
    """The verdict and costs of footnote 18's design for (6.1.1).

    Each step sets one parameter, by watching for every name.
    """
    names = _names(parameters)
    steps = [Step(p, [Branch(unseen=name, set={p: g[p]}) for name, g in names]) for p in names[0][1]]
    return _on_names(parameters, steps)


def least_share(space: str) -> dict[str, object]:
    """The most values that a parameter has, and the least share of the grammars that go with one value."""
    listed = load_space(space)
    counts = [listed.having({p: v}).sum() for p, values in listed.parameters.items() for v in values]
    return {"v": max(map(len, listed.parameters.values())), "share": Fraction(int(min(counts)), len(listed))}


def under_a_new_root() -> dict[str, object]:
    """Footnote 22: the old and new targets that the V2-first design learns below a new parameter's cue."""
    space, old = with_marked_questions(), load_design(HERE / "v2-first.toml")
    branches = [
        Branch(seen=".* Q", set={"questions": "yes"}),
        Branch(otherwise=True, set={"questions": "no"}),
    ]
    extended = replace(old, steps=[Step("questions", branches), *old.steps], source=None)
    proof = prove(space, design=extended, jobs=1)
    learned = [t.target["questions"] for t in proof.targets if t.learnable]
    return {"old": learned.count("no"), "new": learned.count("yes")}
