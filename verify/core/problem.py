"""A question about one learner on one listed space, with the means to answer it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from math import prod
from types import ModuleType
from typing import Any, Generic, TypeVar

import numpy as np

from learnability.learners.runs import Learner
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Selection
from learnability.spaces.space import Space
from learnability.verify.core.results import Counterexample, Proof, TargetVerdict, Verdict, count
from learnability.verify.parallel.executor import Executor
from learnability.verify.smt.queries import Solver

L = TypeVar("L", bound=Learner)
ANALYSES = {
    "search": "families.search.explicit",
    "maturational": "families.maturation.explicit",
    "enumeration": "families.enumeration.explicit",
    "deductive": "families.deduction.explicit",
    "design": "families.designs.explicit",
}


@dataclass(frozen=True)
class Problem(Generic[L]):
    """What `prove`, `markov` and `simulate` hand to the analysis for the learner's family."""

    space: Space
    learner: L
    targets: Indices
    accept_supersets: bool = False
    executor: Executor = field(default_factory=Executor)
    solver: Solver = field(default_factory=Solver)
    # JSON data that lets the verdict be checked without a search. None unless evidence was asked for.
    certificate: dict[str, Any] | None = None

    def goals(self, target: int | np.integer[Any]) -> Mask:
        """The grammars on which the learner may end."""
        return self.space.goals(target, self.accept_supersets)

    def scope(self, *more: str) -> str:
        """What an answer is limited to."""
        space, combinations = self.space, prod(map(len, self.space.parameters.values()))
        every = len(self.targets) == len(space)
        parts = [
            f"all {count(len(space), 'target')}"
            if every
            else f"{len(self.targets):,} of {len(space):,} targets"
        ]
        parts += [f"{len(space):,} of {combinations:,} combinations legal"] * (len(space) < combinations)
        parts += ["supersets of the target count as goals"] * self.accept_supersets
        return "; ".join([*parts, *space.scope, *more])

    def proof(
        self,
        targets: list[TargetVerdict],
        counterexample: Counterexample | None,
        method: str,
        scope: Sequence[str] = (),
        report: Any = None,
    ) -> Proof:
        """The verdict that follows from those on the targets."""
        learnable = {target.learnable for target in targets}
        verdict: Verdict = "refuted" if False in learnable else "proved" if learnable == {True} else "unknown"
        assert len(targets) == len(self.targets) and (verdict == "refuted") == (counterexample is not None)
        name = self.learner.name
        return Proof(
            verdict, self.space.name, name, self.scope(*scope), method, targets, counterexample, report
        )


def pose(space: Space, learner: L, target: Selection | None = None, **means: Any) -> Problem[L]:
    """The problem of learning the selected targets. `means` are the other fields of `Problem`."""
    return Problem(space, learner, np.flatnonzero(space.select(target)), **means)


def analysis(learner: Learner) -> ModuleType:
    """The module whose `prove` gives verdicts on this kind of learner."""
    if learner.family not in ANALYSES:
        raise InputError(
            f"{learner.name} has no finite set of states, so it can only be simulated. Use simulate."
        )
    return import_module(f"learnability.verify.{ANALYSES[learner.family]}")
