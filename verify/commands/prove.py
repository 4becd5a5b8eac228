"""Does this learner learn every target?"""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Unpack

from learnability.learners.catalog import DesignLike, LearnerLike, LearnerOptions, load_learner
from learnability.spaces.catalog import SpaceLike, load_space, open_space
from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import guarding
from learnability.spaces.grammars import Selection
from learnability.spaces.space import Space
from learnability.verify.core.problem import analysis, pose
from learnability.verify.core.results import Proof
from learnability.verify.parallel.executor import Executor
from learnability.verify.smt.queries import DEFAULT_BUDGET, Solver


@guarding()
def prove(
    space: SpaceLike,
    learner: LearnerLike | None = None,
    *,
    design: DesignLike | None = None,
    target: Selection | None = None,
    accept_supersets: bool = False,
    symbolic: bool = False,
    evidence: str | PathLike[str] | None = None,
    as_design: str | PathLike[str] | None = None,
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

    `evidence` is a folder for what the verdict rests on. Input paths are relative to `base`.

    >>> proof = prove("gibson-wexler", "tla")
    >>> proof.verdict, len(proof.failing)
    ('refuted', 3)
    >>> prove("gibson-wexler", "olfo").verdict
    'proved'
    """
    runner = load_learner(learner, design, base=base, encoding=encoding, **options)
    opened = open_space(space, base=base, encoding=encoding, format=format, parameters=parameters)
    solver = Solver(budget, saved=None if evidence is None else [])
    if as_design is not None and (runner.family != "deductive" or symbolic):
        raise InputError(
            "only the OLFO on a listed space can be written out as a design. Use --learner olfo."
        )
    if isinstance(opened, Space) and symbolic:
        raise InputError(f"{opened.name} is a listed space, not a symbolic one. Leave out --symbolic.")
    executor = Executor(jobs, scheduler)
    means: dict[str, Any] = {"accept_supersets": accept_supersets, "solver": solver, "executor": executor}
    if isinstance(opened, Space) or (opened.listable and not symbolic) or as_design is not None:
        certificate: dict[str, Any] | None = None if evidence is None else {}
        problem = pose(load_space(opened), runner, target, certificate=certificate, **means)
        proof: Proof = replace(analysis(runner).prove(problem), problem=problem)
        if as_design is not None:
            resolve_name("learnability.verify.families.deduction.as_design:write_design")(
                problem, Path(as_design)
            )
    else:
        unlisted = resolve_name("learnability.verify.engines.symbolic.verdicts:prove")
        proof = unlisted(opened, runner, target=target, **means)
    if evidence is not None:
        from learnability.verify.evidence.writing import save_evidence

        question: dict[str, Any] = {
            "target": target,
            "accept_supersets": accept_supersets,
            "symbolic": proof.problem is None,
        }
        question |= {"encoding": encoding, "format": format, "parameters": parameters}
        question |= {"budget": budget, **options}
        named = {"space": space, "learner": learner, "design": design}
        save_evidence(Path(evidence), proof, solver.saved or [], named, question, base)
    return proof
