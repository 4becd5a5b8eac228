"""Checks that saved evidence of `prove` is true of its space and learner. Nothing here relies on a digest.

The question is decided again, from the certificate if the learner's family has one, and otherwise with z3.
Every part of the saved proof is then held against the result by its meaning, whatever version the manifest
names: another release may word things otherwise, ask z3 other queries, or choose another counterexample.
Evidence that claims to come from this very source must also be, word for word, what this source writes.
"""

from dataclasses import dataclass, replace

from learnability.learners.runs import Learner
from learnability.spaces.catalog import load_space
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.space import Space, Unlisted
from learnability.spaces.symbolic.products import Product
from learnability.spaces.symbolic.space import SymbolicSpace
from learnability.verify.core.problem import Problem, pose
from learnability.verify.core.text import count
from learnability.verify.evidence.counterexamples import recheck_counterexample
from learnability.verify.evidence.manifest import (
    CERTIFICATE,
    SavedProof,
    SavedQuestion,
    SavedTarget,
    parameters_of,
    parse_json,
)
from learnability.verify.evidence.saved_files import queries_among, solve_saved
from learnability.verify.evidence.scopes import same_scope
from learnability.verify.evidence.writing import Queries, query_files
from learnability.verify.families import proving
from learnability.verify.families.freeing import explained
from learnability.verify.families.rechecking import Rejected
from learnability.verify.families.registry import analysis_of
from learnability.verify.smt.queries import Solver


@dataclass(frozen=True)
class Evidence:
    """The contents of a folder of evidence, and how closely they must match what `prove` would write now."""

    question: SavedQuestion
    files: dict[str, str]  # the text of each
    same_source: bool  # whether it claims to come from this source and this z3
    space_replaced: bool = False  # whether the user gave the space, which may then have another name
    design_replaced: bool = False  # likewise for the design


@dataclass(frozen=True)
class Decision:
    """The result of deciding the saved question again."""

    proof: SavedProof
    queries: Queries
    certified: bool = False  # whether the verdicts on the targets came from the certificate


def recheck(evidence: Evidence, space: Space | Unlisted, learner: Learner, budget: float) -> str:
    """Raise `Rejected` unless the evidence holds. Returns sentences that say what was shown, and how."""
    options, stated = evidence.question.options, evidence.question.proof
    if learner.name != stated.learner and not evidence.design_replaced:
        raise Rejected(f"it is about {stated.learner}, not {learner.name}.")
    subject = _identified(evidence, space)
    if isinstance(subject, Space):
        subject = analysis_of(learner).reduced(subject)
    # Another release's queries may have been cheaper than today's, so its budget need not be enough.
    keeps_budget = evidence.same_source or stated.verdict == "unknown"
    solver = Solver(options.budget if keeps_budget else max(options.budget, budget))
    try:
        decision = _decide(evidence, subject, learner, replace(solver, saved=[]))
    except InputError as error:
        if error.file or isinstance(error, LimitError):
            raise
        raise Rejected(f"its question cannot be asked: {error}") from None
    true, renamed = decision.proof, evidence.space_replaced and isinstance(subject, Space)
    _check_verdict(evidence, decision)
    if not same_scope(stated.scope, true.scope, compare_space_clauses=not renamed):
        raise Rejected(f"it states another scope than the true one, which is: {true.scope}.")
    differing = []
    if stated.scope != true.scope and not renamed:
        differing.append("scope")
    if stated.counterexample is not None and stated.counterexample != true.counterexample:
        counterexample = stated.counterexample.restored()
        recheck_counterexample(
            counterexample, subject, learner, options.target, options.accept_supersets, solver
        )
        differing.append("counterexample")
    may_have_abandoned = isinstance(subject, Space) and not isinstance(space, Space) and not space.listable
    if not _check_files(evidence, decision, may_have_abandoned, budget):
        differing.append("queries")
    if differing and evidence.same_source:
        raise Rejected(f"this space and learner do not give the {' and '.join(differing)} that it states.")
    return _account(stated, decision, differing)


def _identified(evidence: Evidence, space: Space | Unlisted) -> Space | SymbolicSpace | Product:
    """The space, listed if the verdict was reached by listing it, provided that it is the evidence's own."""
    question = evidence.question
    if not question.options.symbolic == (question.space_digest is None) == (question.parameters is None):
        raise Rejected("it says both that its space was listed and that it was not.")
    if question.options.symbolic:
        if not isinstance(space, SymbolicSpace | Product) or space.name != question.proof.space:
            raise Rejected("it belongs to another space.")
        return space
    listed = load_space(space)
    if listed.fingerprint != question.space_digest:
        raise Rejected("it belongs to another space, or the space has changed since.")
    if parameters_of(listed) != question.parameters:
        raise Rejected("the space now lists its parameters or values in another order. Run prove again.")
    if listed.name != question.proof.space and not evidence.space_replaced:
        raise Rejected(f"it calls its space {question.proof.space}, which is {listed.name}.")
    return listed


def _decide(evidence: Evidence, space: Space | Unlisted, learner: Learner, solver: Solver) -> Decision:
    """Decide the saved question again."""
    target, accept_supersets = evidence.question.options.target, evidence.question.options.accept_supersets
    if isinstance(space, Space):
        problem = pose(space, learner, target, accept_supersets=accept_supersets, solver=solver)
        if analysis_of(learner).has_certificate:
            return Decision(_certified(problem, evidence.files.get(CERTIFICATE, "{}")), [], certified=True)
        proof = explained(problem, analysis_of(learner).prove(problem))
    else:
        proof = proving.prove(
            space, learner, target, accept_supersets=accept_supersets, symbolic=True, solver=solver
        )
    return Decision(SavedProof.of(proof), solver.saved or [])


def _certified(problem: Problem[Learner], certificate: str) -> SavedProof:
    """The proof that a certificate supports. Only the counterexample is searched for again."""
    try:
        learnable = analysis_of(problem.learner).recheck_certificate(problem, parse_json(certificate))
    except (InputError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        if isinstance(error, InputError) and error.function:  # the user's own code has failed
            raise
        raise Rejected(f"its certificate does not hold: {error}") from None
    # `prove` shows the first target that fails or, with gaps, the first that they cause to fail.
    shown = [row for row, learned in enumerate(learnable) if not learned] or [0]
    some = replace(problem, targets=problem.targets[shown if problem.space.has_gaps else shown[:1]])
    sample = SavedProof.of(explained(some, analysis_of(problem.learner).prove(some)))
    targets = [
        SavedTarget(target=problem.space.grammar(t), learnable=bool(learned))
        for t, learned in zip(problem.targets, learnable, strict=True)
    ]
    scope = problem.scope() + sample.scope.removeprefix(some.scope())
    verdict = "proved" if all(learnable) else "refuted"
    return sample.model_copy(update={"verdict": verdict, "targets": targets, "scope": scope})


def _check_verdict(evidence: Evidence, decision: Decision) -> None:
    """Reject a verdict, on the whole or on a target, that is not the true one.

    Another release may have run out of budget where this one does not. Its `unknown` then stands.
    """
    stated, true, symbolic = evidence.question.proof, decision.proof, evidence.question.options.symbolic
    ran_out = symbolic or any("(set-info :status unknown)" in text for text in evidence.files.values())
    may_be_open = ran_out and not evidence.same_source and not decision.certified
    true_targets = [] if symbolic else true.targets
    holds = [t.target for t in stated.targets] == [t.target for t in true_targets] and all(
        saved.learnable == found.learnable or (saved.learnable is None and may_be_open)
        for saved, found in zip(stated.targets, true_targets, strict=True)
    )
    if symbolic:
        holds &= stated.verdict == true.verdict or (stated.verdict == "unknown" and may_be_open)
    else:
        learnable = {target.learnable for target in stated.targets}
        implied = "refuted" if False in learnable else "unknown" if None in learnable else "proved"
        holds &= stated.verdict == implied
    if not holds:
        advice = " Today's queries run out of budget, so try a larger --budget."
        unsettled = true.verdict == "unknown" and not evidence.same_source
        raise Rejected("it does not support the verdict that it states." + (advice if unsettled else ""))
    if (stated.verdict == "refuted") != (stated.counterexample is not None):
        raise Rejected("a refutation must have a counterexample, and no other verdict may.")


def _check_files(evidence: Evidence, decision: Decision, may_have_abandoned: bool, budget: float) -> bool:
    """Solve the saved queries that today's decision did not ask, and return whether it asked all the others.

    If `prove` may have abandoned a symbolic attempt before it listed the space, that attempt's queries come
    first. The verdict does not rest on the queries solved here, so they may stay unanswered.
    """
    saved = queries_among(evidence.files)
    if CERTIFICATE in evidence.files and not decision.certified:
        raise Rejected("it holds a certificate, and this learner has none.")
    if saved and decision.certified and not may_have_abandoned:
        raise Rejected("it holds queries, and this learner needs none.")
    if decision.queries and not saved and evidence.question.proof.verdict != "unknown":
        raise Rejected("it holds no query, and its verdict needs some.")
    abandoned = (
        list(saved.items())[: max(0, len(saved) - len(decision.queries))] if may_have_abandoned else []
    )
    expected = list(query_files([*abandoned, *decision.queries]).items())[len(abandoned) :]
    same = dict(abandoned + expected) == saved
    solve_saved(dict(abandoned) if same else saved, budget)
    return same


def _account(stated: SavedProof, decision: Decision, differing: list[str]) -> str:
    """What accepted evidence shows, with the scope in today's words, and how it was checked."""
    true = decision.proof
    if decision.certified:
        how = "its certificate holds"
    elif decision.queries:
        how = f"{count(len(decision.queries), 'query', 'queries')} solved again"
    else:
        how = "decided again"
    sentences = [f"{stated.verdict}, {true.learner} on {true.space}; {how} for {true.scope}."]
    if stated.verdict != true.verdict:
        sentences.append(f"This version settles it as {true.verdict}.")
    if differing:
        parts = ", ".join(differing)
        sentences.append(f"Another version made it, so these were checked but not word for word: {parts}.")
    return " ".join(sentences)
