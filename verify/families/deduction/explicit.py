"""Verdicts on deductive learners. The learner's own rule and z3 each decide, and must agree."""

from collections import Counter
from functools import partial
from typing import TypeAlias

import numpy as np

from learnability.learners.deductive import Deductive
from learnability.spaces.cubes import as_set
from learnability.spaces.errors import Disagreement
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Proof, TargetVerdict
from learnability.verify.core.text import count
from learnability.verify.families.analysis import IN_THE_LIMIT
from learnability.verify.families.deduction import counterexamples as stalls
from learnability.verify.families.deduction.encoding import Encoding
from learnability.verify.families.deduction.fixed_point import Limit, limit
from learnability.verify.smt.queries import Status
from learnability.verify.smt.terms import all_of, any_of

Language: TypeAlias = tuple[list[int], Limit]  # its targets, and where they end
LANGUAGES_PER_QUERY = 1024  # each check takes longer in a larger query
# A run shows each failure. z3 confirms them too, until its checks come to this many lines and kinds of form.
MAX_CONFIRMING_WORK = 25_000
# The learners that can still reach a goal after they stall, and how that is decided.
SEARCHES: dict[str | None, str] = {
    "gibson": "a search of every order of votes",
    "walk": "a search of the walk's moves",
}


def prove(problem: Problem[Deductive]) -> Proof:
    """Decide for each target whether the learner ends among goals, in every order of inputs."""
    space, learner = problem.space, problem.learner
    observer, groups = learner.observer(space), problem.equivalents()
    limits = problem.executor.map(partial(limit, problem), [group[0] for group in groups], label="languages")
    languages = list(zip(groups, limits, strict=True))
    confirmed = _confirm_successes(problem, [pair for pair in languages if pair[1].learned])
    failures = [pair for pair in languages if pair[1].learned is False]
    stuck = _confirm_failures(problem, failures)
    verdicts: dict[int, TargetVerdict] = {}
    for group, end in languages:
        remaining = np.flatnonzero(observer.cubes.mask(end.values))
        learnable = None if end.learned and not confirmed else end.learned
        verdicts |= {t: TargetVerdict(space.grammar(t), learnable, ends=remaining) for t in group}
    return Proof.of(
        problem,
        [verdicts[target] for target in problem.targets.tolist()],
        stalls.counterexample(problem, failures[0][0][0], failures[0][1]) if failures else None,
        _method(problem, limits, confirmed, stuck),
        [IN_THE_LIMIT] if learner.stalled else [],
        stalls.report(problem, failures) if failures else None,
    )


def _method(problem: Problem[Deductive], limits: list[Limit], confirmed: bool, stuck: int) -> str:
    """Say in words what decided the verdict, and how much of it z3 confirmed."""
    outcomes, search = Counter(end.learned for end in limits), SEARCHES.get(problem.learner.stalled)
    parts = ["one run of the learner for each language"]
    checked = stuck + (outcomes[True] if confirmed else 0)
    if checked:
        share = "each" if checked == len(limits) else f"{checked:,} of the {len(limits):,}"
        parts.append(f"z3 confirms by the natural-class condition where {share} can stall")
    if search:
        parts.append(f"{search}, without z3, decides what follows a stall")
    if not confirmed:
        parts.append("z3 ran out of budget on the languages that are learned")
    if outcomes[None]:
        parts.append(f"too many orders of votes for {count(outcomes[None], 'language')}")
    return "; ".join(parts)


def _confirm_successes(problem: Problem[Deductive], learned: list[Language]) -> bool:
    """Have z3 confirm that no stuck class of these targets holds a wrong grammar. False if it cannot tell.

    z3 refutes one language at a time by propagation alone, and would have to search if given them together.
    The evidence has them together, which says the same.
    """
    for first in range(0, len(learned), LANGUAGES_PER_QUERY):
        query = problem.solver.query("no-stuck-class")
        encoding = Encoding(query, problem.learner.observer(problem.space))
        failing = [
            query.define(f"fails{group[0]}", _may_fail(problem, encoding, group, end))
            for group, end in learned[first : first + LANGUAGES_PER_QUERY]
        ]
        confirmed = all(_agreed(problem, query.check(each, keep=False), "unsat") for each in failing)
        problem.solver.keep(query, "unsat" if confirmed else "unknown", any_of(failing))
        if not confirmed:
            return False
    return True


def _may_fail(problem: Problem[Deductive], encoding: Encoding, group: list[int], end: Limit) -> str:
    """A necessary condition for a stuck class of one of these equivalent targets to hold a wrong grammar.

    It has only the forms and values that the run used. A learner that goes on after it stalls may leave wrong
    grammars, and then the claim is that no stuck class goes beyond the one where it stalls.
    """
    goes_on = problem.learner.stalled in SEARCHES
    allowed = encoding.cubes.grammars(end.values) if goes_on else as_set(problem.goals(group[0]))
    targets = sum(1 << target for target in group)
    steps = [encoding.may_keep(kind, dropped, targets) for kind, dropped in end.drops]
    return all_of([*steps, encoding.may_exceed(allowed)])


def _confirm_failures(problem: Problem[Deductive], failures: list[Language]) -> int:
    """Count the runs for which z3 confirms that their last class is stuck, and holds a wrong grammar."""
    if not failures:
        return 0
    observer, work, confirmed = problem.learner.observer(problem.space), 0, 0
    encoding = Encoding(problem.solver.query("stuck-class"), observer)
    for (target, *_), end in failures:
        kinds = observer.kinds_of(target)
        wrong = observer.cubes.grammars(end.values) & ~as_set(problem.goals(target))
        status = encoding.query.check(
            encoding.is_exactly(end.values),
            encoding.holds_one_of(1 << target),
            encoding.holds_one_of(wrong & -wrong),
            encoding.surely_keeps(kinds, end.values),
            keep=not work,
        )
        confirmed += _agreed(problem, status, "sat")
        if (work := work + len(encoding.query.lines) + len(kinds)) > MAX_CONFIRMING_WORK:
            break
    return confirmed


def _agreed(problem: Problem[Deductive], status: Status, expected: Status) -> bool:
    """Whether z3 gave the expected answer rather than `unknown`. The opposite answer is a `Disagreement`."""
    if status not in (expected, "unknown"):
        raise Disagreement(f"z3 and the runs of {problem.learner.name} disagree on {problem.space.name}.")
    return status == expected
