"""Does this learner learn every target?"""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from learnability.learners.catalog import DesignLike, LearnerLike, given_options, load_learner
from learnability.learners.options import LearnerOptions
from learnability.spaces.arguments import command
from learnability.spaces.catalog import SpaceLike, load_space, open_space
from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import guarding, write_text
from learnability.spaces.grammars import Selection
from learnability.verify.commands.hearing import Hearing, Weights
from learnability.verify.core.problem import order_asked, pose
from learnability.verify.core.results import Proof
from learnability.verify.families import proving
from learnability.verify.families.proof_figures import proof_figures
from learnability.verify.families.registry import analysis_of
from learnability.verify.parallel.executor import Executor
from learnability.verify.smt.queries import DEFAULT_BUDGET, Solver


@guarding()
@command
def prove(
    space: SpaceLike,
    learner: LearnerLike | None = None,
    *,
    design: DesignLike | None = None,
    target: Selection | None = None,
    accept_supersets: bool = False,
    unheard: str | Sequence[str] | None = None,
    weights: Weights | None = None,
    missing_weight: float | None = None,
    symbolic: bool = False,
    evidence: str | PathLike[str] | None = None,
    as_design: str | PathLike[str] | None = None,
    verbose: bool = False,
    budget: float = DEFAULT_BUDGET,
    jobs: int | None = None,
    scheduler: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    parameters: str | Sequence[str] | None = None,
    base: Path = Path(),
    **options: Unpack[LearnerOptions],
) -> Proof:
    """Prove or refute that a learner, or a cue design, learns every target of a space.

    `evidence` is a folder for what the verdict rests on. Input paths are relative to `base`. With
    `verbose`, the text on a design has the properties of each cue.

    >>> proof = prove("gibson-wexler", "tla")
    >>> proof.verdict, len(proof.failing)
    ('refuted', 3)
    >>> prove("gibson-wexler", "olfo").verdict
    'proved'
    """
    runner = load_learner(learner, design, base=base, encoding=encoding, **options)
    opened = open_space(space, base=base, encoding=encoding, format=format, parameters=parameters)
    corpus = None
    if hearing := Hearing(unheard, weights, missing_weight, base, encoding):
        if symbolic:
            raise InputError("--unheard and --weights need the space to be listed. Leave out --symbolic.")
        opened, corpus = hearing.applied(opened, target)
    solver = Solver(budget, saved=None if evidence is None else [])
    executor = Executor(jobs, scheduler)
    design_file = ""
    if as_design is not None:
        if symbolic:
            raise InputError("only the OLFO on a listed space can be written out as a design.")
        opened = load_space(opened)
        problem = pose(opened, runner, target, accept_supersets=accept_supersets, executor=executor)
        design_file = analysis_of(runner).design_file(problem)
    proof = proving.prove(
        opened,
        runner,
        target,
        accept_supersets=accept_supersets,
        symbolic=symbolic,
        solver=solver,
        executor=executor,
    )
    proof = replace(proof, corpus=corpus)
    if evidence is not None:
        from learnability.verify.evidence.writing import save_evidence

        question: dict[str, Any] = {
            "target": target,
            "accept_supersets": bool(accept_supersets),
            "symbolic": proof.problem is None,
        }
        question |= {"encoding": encoding, "format": format, "parameters": parameters}
        question |= {"unheard": unheard, "weights": weights, "missing_weight": missing_weight}
        question |= {"budget": budget, **given_options(options)}
        named = {"space": space, "learner": learner, "design": design}
        save_evidence(Path(evidence), proof, solver.saved or [], named, question, base)
    if as_design is not None:  # only now, so that a command that fails leaves any older file as it was
        write_text(as_design, design_file)
    if (posed := proof.problem) is not None:
        order = order_asked(posed.space, posed.targets, target)
        posed = replace(posed, targets=posed.targets[order])
        proof = replace(proof, targets=[proof.targets[n] for n in order], problem=posed)
    return replace(proof, draw=proof_figures, verbose=verbose)
