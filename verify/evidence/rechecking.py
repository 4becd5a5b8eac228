"""Whether the saved files bear out the saved verdict. Nothing here relies on a digest of a file."""

import json
from dataclasses import dataclass, replace
from typing import Any

from learnability.learners.runs import Learner
from learnability.spaces.catalog import load_space
from learnability.spaces.errors import InputError, LearnabilityError
from learnability.spaces.space import Space, Unlisted
from learnability.verify.core.problem import Problem, analysis, pose
from learnability.verify.core.results import count
from learnability.verify.evidence.manifest import CERTIFICATE, Answer, Question, Target, parameters_of
from learnability.verify.evidence.writing import query_files
from learnability.verify.smt.queries import Solver, solve_again


class Rejected(LearnabilityError):
    """The evidence does not hold."""


@dataclass(frozen=True)
class Rechecked:
    """What is true today, and the queries that it took."""

    answer: Answer
    queries: list[tuple[str, str]]
    certified: bool = False  # whether the verdicts on the targets came from the certificate


def recheck(
    question: Question, files: dict[str, str], space: Space | Unlisted, learner: Learner
) -> Rechecked:
    """Answer the question again: from the certificate if the learner has one, and otherwise with z3."""
    options, queries = question.options, list[tuple[str, str]]()
    solver = Solver(options.budget, saved=queries)
    means: dict[str, Any] = {"target": options.target, "accept_supersets": options.accept_supersets}
    if question.space_digest is None:
        from learnability.verify.engines.symbolic.verdicts import prove

        if isinstance(space, Space) or getattr(space, "name", None) != question.proof.space:
            raise Rejected("it belongs to another space.")
        return Rechecked(Answer.of(prove(space, learner, solver=solver, **means)), queries)
    if (listed := load_space(space)).fingerprint != question.space_digest:
        raise Rejected("it belongs to another space, or the space has changed since.")
    if parameters_of(listed) != question.parameters:
        raise Rejected("the space now lists its parameters or values in another order. Run prove again.")
    problem = pose(listed, learner, solver=solver, **means)
    if hasattr(analysis(learner), "recheck"):
        return Rechecked(_certified(problem, files.get(CERTIFICATE, "{}")), [], certified=True)
    return Rechecked(Answer.of(analysis(learner).prove(problem)), queries)


def _certified(problem: Problem[Any], certificate: str) -> Answer:
    """Only the counterexample, which is for the first failing target, is looked for again."""
    try:
        learnable = analysis(problem.learner).recheck(problem, json.loads(certificate))
    except (InputError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Rejected(f"its certificate does not hold: {error}") from None
    one = replace(problem, targets=problem.targets[[0 if all(learnable) else learnable.index(False)]])
    sample = Answer.of(analysis(problem.learner).prove(one))
    targets = [
        Target(target=problem.space.grammar(t), learnable=learned)
        for t, learned in zip(problem.targets, learnable, strict=True)
    ]
    scope = problem.scope() + sample.scope.removeprefix(one.scope())
    verdict = "proved" if all(learnable) else "refuted"
    return sample.model_copy(update={"verdict": verdict, "targets": targets, "scope": scope})


def unmatched(today: Rechecked, files: dict[str, str], abandoned: bool) -> dict[str, str] | None:
    """The saved queries that come before today's, or None if the files are not those of today.

    There can be some only if a symbolic attempt was `abandoned` before the space was listed.
    """
    saved = {name: text for name, text in files.items() if not (today.certified and name == CERTIFICATE)}
    early = list(saved.items())[: max(0, len(saved) - len(today.queries)) * abandoned]
    expected = list(query_files(early + today.queries).items())[len(early) :]
    return dict(early) if dict(early + expected) == saved else None


def solved(queries: dict[str, str], budget: float) -> str:
    """Reject any query that has another answer than it states. Returns a remark on those left open."""
    unknown = 0
    for name, script in queries.items():
        if (agrees := solve_again(script, budget)) is False:
            raise Rejected(f"{name} does not have the answer that it states.")
        unknown += agrees is None
    return f"no answer for {count(unknown, 'query', 'queries')} within the budget" * bool(unknown)
