"""A question about one learner on one listed space, with the means to answer it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any, Generic, TypeVar, cast

import numpy as np

from learnability.learners.runs import Learner
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.grammars import Selection, alternatives
from learnability.spaces.space import Space
from learnability.verify.core.text import count
from learnability.verify.parallel.executor import Executor
from learnability.verify.smt.queries import Solver

L = TypeVar("L", bound=Learner, covariant=True)
Kind = TypeVar("Kind", bound=Learner)
Answer = TypeVar("Answer")

SUPERSETS_ACCEPTED = "supersets of the target count as goals"


@dataclass(frozen=True)
class Problem(Generic[L]):
    """A listed space, a learner and some targets, as a command hands them to the learner's `Analysis`."""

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

    def with_learner(self, learner: Kind) -> "Problem[Kind]":
        """The same question about another learner."""
        return replace(cast("Problem[Kind]", self), learner=learner)

    def equivalents(self, *, weighted: bool = False) -> list[list[int]]:
        """The targets, in groups that share a language, its gaps and, if `weighted`, its weights.

        A verdict is the same throughout a group, and a figure throughout a weighted group.
        """
        space, groups = self.space, dict[tuple[int, bytes], list[int]]()
        for target in self.targets.tolist():
            weights = space.form_weights(target).tobytes() if weighted and space.weights is not None else b""
            groups.setdefault((int(space.sample_of[target]), weights), []).append(target)
        return list(groups.values())

    def solve_once(
        self, solve: Callable[[list[int]], Iterable[Answer]], *, weighted: bool = False
    ) -> list[Answer]:
        """An answer for each target, where `solve` answers for just the first of each of `equivalents`."""
        groups = self.equivalents(weighted=weighted)
        answers = zip(groups, solve([group[0] for group in groups]), strict=True)
        by_target = {target: answer for group, answer in answers for target in group}
        return [by_target[target] for target in self.targets.tolist()]

    def scope(self, *more: str) -> str:
        """What an answer is limited to, followed by any further limits."""
        return scope_of(self.space, len(self.targets), self.accept_supersets, more)


def scope_of(space: Space, targets: int, accept_supersets: bool = False, more: Iterable[str] = ()) -> str:
    """What an answer about so many of a space's targets is limited to, followed by any further limits."""
    if targets == len(space):
        parts = [f"all {count(len(space), 'target')}"]
    else:
        parts = [f"{targets:,} of {len(space):,} targets"]
    combinations = prod(map(len, space.parameters.values()))
    if len(space) < combinations:
        parts.append(f"{len(space):,} of {combinations:,} combinations legal")
    if accept_supersets:
        parts.append(SUPERSETS_ACCEPTED)
    return "; ".join([*parts, *space.scope, *more])


def order_asked(space: Space, targets: Indices, selection: Selection | None) -> Indices:
    """The positions of some targets, sorted by the first alternative of the selection that each meets."""
    chosen = [space.having(values)[targets] for values in alternatives(selection)]
    if len(chosen) < 2:
        return np.arange(len(targets))
    return np.argsort(np.argmax(chosen, axis=0), kind="stable")


def pose(
    space: Space,
    learner: Kind,
    target: Selection | None = None,
    *,
    accept_supersets: bool = False,
    executor: Executor | None = None,
    solver: Solver | None = None,
    certificate: dict[str, Any] | None = None,
) -> Problem[Kind]:
    """The problem of learning the selected targets. The other arguments are the fields of `Problem`."""
    targets = np.flatnonzero(space.select(target))
    return Problem(
        space, learner, targets, accept_supersets, executor or Executor(), solver or Solver(), certificate
    )
