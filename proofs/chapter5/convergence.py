"""Tables 5.5.1 to 5.5.4 on `stress-one-level`, averaged over the starts as the thesis averages them.

The thesis links each equivalent to the named target, so a run that ends on one takes an input more.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from math import isclose
from statistics import fmean
from typing import Any

import numpy as np

from learnability.learners.catalog import load_learner
from learnability.learners.search import SearchLearner
from learnability.spaces.bits import Floats, Mask
from learnability.spaces.catalog import load_space
from learnability.verify import markov
from learnability.verify.engines.markov.absorption import AbsorptionSolver
from learnability.verify.families.search.transitions import chain_for

SPACE = load_space("stress-one-level")
EPSILONS = ("1", "0.1", "0.01")
STATISTICS = ("best", "mean", "worst")


@dataclass(frozen=True)
class ByStart:
    """A learner's success and inputs for one target, with an entry for each start."""

    success: Floats
    inputs: Floats
    linked: Floats  # inputs, with the step from an equivalent
    goal: Mask
    maximum: Mask

    def statistics(self) -> dict[str, float]:
        """The inputs from the best start that is no goal, their mean, and those from the worst start."""
        return {"best": self.linked[~self.goal].min(), "mean": self.linked.mean(), "worst": self.linked.max()}


@cache
def by_start(name: str, epsilon: str | None = None) -> list[ByStart]:
    """A learner's figures for each target. Equivalents share a chain, and differ in which goal is named."""
    learner, found = load_learner(name, epsilon=epsilon), {}
    assert isinstance(learner, SearchLearner)
    moves = learner.moves(SPACE)
    for group in SPACE.by_language(range(len(SPACE))):
        chain = chain_for(moves, group[0], learner.starts(SPACE))
        solver = AbsorptionSolver(chain)
        success, inputs = solver.success.values, solver.inputs.values
        for target in group:
            equivalents = chain.goal & (np.arange(len(SPACE)) != target)
            link = np.zeros(len(SPACE))  # the chance of ending on an equivalent, which costs one more input
            if equivalents.any():
                link = AbsorptionSolver(replace(chain, goal=equivalents, end=chain.stopped)).success.values
            found[target] = ByStart(success, inputs, inputs + link, chain.goal, chain.stopped & ~chain.goal)
    return [found[target] for target in range(len(SPACE))]


def _rows() -> Iterator[tuple[int, dict[str, Any]]]:
    """Each target's number, and the columns that name it in the thesis's tables."""
    return enumerate(dict(zip(SPACE.parameters, row, strict=True)) for row in SPACE.settings.tolist())


def _percent(name: str, target: int) -> float:
    """A learner's mean success in percent, over the starts other than the target and its local maxima."""
    found = by_start(name)[target]
    return float(100 * found.success[~found.maximum & (np.arange(len(SPACE)) != target)].mean())


def success() -> list[dict[str, Any]]:
    """Table 5.5.1: success in percent, over the starts other than the named target and the local maxima."""
    return [row | {f"{name}_percent": _percent(name, t) for name in ("tla", "yoked")} for t, row in _rows()]


def inputs() -> list[dict[str, Any]]:
    """Table 5.5.2: the mean inputs over all the starts."""
    return [
        row | {f"{name}_inputs": by_start(name)[t].linked.mean() for name in ("tla", "yoked")}
        for t, row in _rows()
    ]


def outside_maxima(target: str) -> dict[str, Any]:
    """A cell of Table 5.5.2, over all the starts and over those that the text names."""
    found = by_start("tla")[number := SPACE.index(target)]
    named = ~found.maximum & (np.arange(len(SPACE)) != number)
    return {"all starts": found.linked.mean(), "other starts": found.linked[named].mean()}


def without_greed() -> list[dict[str, Any]]:
    """Table 5.5.3: the best, mean and worst inputs of the probabilistic TLA, for each target and epsilon."""
    return [
        row
        | {
            f"e{e}_{key}": value
            for e in EPSILONS
            for key, value in by_start("tla", e)[t].statistics().items()
        }
        for t, row in _rows()
    ]


def overall() -> dict[str, Any]:
    """Table 5.5.4: the means of Table 5.5.3 over the languages."""
    rows = without_greed()
    means = {
        f"epsilon {e}": [fmean(rows[t][f"e{e}_{key}"] for t in SPACE.language_grammar) for key in STATISTICS]
        for e in EPSILONS
    }
    high, middle, low = (best for best, _, _ in means.values())
    trend = "rises" if low < middle < high else "falls" if low > middle > high else "neither"
    return {**means, "best start as epsilon rises": trend}


def against_random_walk() -> dict[str, Any]:
    """The text around Table 5.5.4: where an epsilon of 0.01 wins on the mean, and the worst of all starts."""
    rows = without_greed()
    return {
        "targets won": sum(int(row["e0.01_mean"] < row["e1_mean"]) for row in rows),
        "worst inputs": [round(max(row[f"e{e}_worst"] for row in rows)) for e in EPSILONS],
    }


def greed_against_yoke() -> dict[str, Any]:
    """The text around Tables 5.5.1 and 5.5.2, which leave out the stressless targets."""
    stressless = SPACE.having("qs=none,edge=none,icc=none")
    rows = [a | b for a, b, out in zip(success(), inputs(), stressless, strict=True) if not out]
    ratios = sorted(row["yoked_inputs"] / row["tla_inputs"] for row in rows)
    return {
        "targets with more yoked success": sum(
            row["yoked_percent"] > row["tla_percent"] + 1e-6 for row in rows
        ),
        "targets on which the TLA is slower": sum(int(ratio < 1) for ratio in ratios),
        "times as fast on the rest": [round(min(r for r in ratios if r >= 1)), round(ratios[-1])],
    }


def among_equivalents() -> dict[str, Any]:
    """The most that the TLA's figures in Tables 5.5.1 and 5.5.2 differ between equivalent targets."""
    groups = SPACE.by_language(range(len(SPACE)))
    return {
        "success": max(np.ptp([_percent("tla", t) for t in group]) for group in groups),
        "inputs within one": max(np.ptp([by_start("tla")[t].linked.mean() for t in g]) for g in groups) <= 1,
    }


def against_yoke() -> dict[str, Any]:
    """The end of 5.5: the mean inputs over the languages, with epsilon 0.01 and for the yoked walk."""
    learners = {"epsilon 0.01": by_start("tla", "0.01"), "yoked": by_start("yoked")}
    return {k: fmean(found[t].inputs.mean() for t in SPACE.language_grammar) for k, found in learners.items()}


def deviations(epsilons: list[str]) -> dict[str, Any]:
    """Footnote 36: the least and greatest standard deviation over the languages, as multiples of the mean."""
    targets, found = [SPACE.grammar(g) for g in SPACE.language_grammar], {}
    for epsilon in epsilons:
        figures = markov(SPACE, "tla", epsilon=epsilon, target=targets, sd=True, jobs=1).targets
        ratios = [float(target.sd or 0) / float(target.inputs or 0) for target in figures]
        found[f"epsilon {epsilon}"] = [min(ratios), max(ratios)]
    return found


def stressless() -> dict[str, Any]:
    """Footnote 40: the two targets whose figures the thesis could not compute."""
    found = markov(SPACE, ["tla", "yoked"], target="qs=none,edge=none,icc=none", maxima=True)
    return {"verdict": found.verdict} | {
        each.learner: {"success": t.success, "inputs": t.inputs, "local maxima": len(t.maxima or [])}
        for each in found.comparison
        for t in each.targets[:1]
    }


def super_greedy() -> dict[str, Any]:
    """The guess at the end of 5.5: super-greedy with epsilon 1 against the random walk, by language."""
    pairs = {
        t: (by_start("super-greedy", "1")[t].inputs, by_start("tla", "1")[t].inputs)
        for t in SPACE.language_grammar
    }
    losses = {t: a.max() - b.max() for t, (a, b) in pairs.items() if a.max() > b.max()}
    worst = max(losses, key=losses.__getitem__)
    return {
        "languages won on the mean": sum(int(a.mean() < b.mean()) for a, b in pairs.values()),
        "mean inputs": [round(fmean(pair[k].mean() for pair in pairs.values()), 1) for k in (0, 1)],
        "languages lost from the worst start": len(losses),
        "lost by most": sorted(
            " ".join(map(str, SPACE.settings[t])) for t in losses if isclose(losses[t], losses[worst])
        ),  # mirror images tie, up to rounding
        "its worst inputs": [round(found.max()) for found in pairs[worst]],
    }


def clauses(sizes: list[int]) -> dict[str, Any]:
    """Footnote 45: the TLA's inputs from its worst start. All targets of `clauses` are alike by symmetry."""
    found = {}
    for n in sizes:
        space = load_space(f"clauses:n={n}")
        (target,) = markov(space, "tla", target=space.grammar(0), per_start=True).targets
        found[f"n={n}"] = {
            "certain": target.success == 1,
            "worst": max(s.inputs for s in target.starts or []),
        }
    return found
