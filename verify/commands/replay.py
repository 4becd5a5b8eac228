"""Does saved evidence still hold?"""

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from learnability.learners.catalog import DesignLike, LearnerLike, LearnerOptions, load_learner
from learnability.spaces.catalog import SpaceLike, load_space, open_space
from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import reading
from learnability.spaces.files.python import refusing_code
from learnability.verify.evidence.manifest import (
    CERTIFICATE,
    MANIFEST,
    Manifest,
    Question,
    digest,
    read_manifest,
    versions,
)
from learnability.verify.evidence.writing import query_files
from learnability.verify.problem import analysis, pose
from learnability.verify.results import Proof, Result, count
from learnability.verify.solver.queries import DEFAULT_BUDGET, Solver, solve_again


class _Rejected(Exception):
    """The evidence does not hold."""


@dataclass(frozen=True)
class Replayed:
    """One folder of evidence."""

    folder: Path
    accepted: bool
    verdict: str | None  # the verdict that it supports
    detail: str


@dataclass(frozen=True)
class Replay(Result):
    """Every folder of evidence that was found."""

    evidence: list[Replayed]

    @property
    def exit_code(self) -> int:
        """0 if all holds, whether it proves or refutes; 1 if some is rejected; 3 if some is `unknown`."""
        if not all(one.accepted for one in self.evidence):
            return 1
        return 3 if any(one.verdict == "unknown" for one in self.evidence) else 0

    def __str__(self) -> str:
        return "\n".join(
            f"{'accepted' if e.accepted else 'rejected'}: {e.folder}: {e.detail}" for e in self.evidence
        )


def replay(
    folder: str | PathLike[str],
    *,
    space: SpaceLike | None = None,
    learner: LearnerLike | None = None,
    design: DesignLike | None = None,
) -> Replay:
    """Recheck the evidence in a folder, or in the folders under it.

    The space, learner and design are those that the evidence names, unless they are given. Python code is
    run only if it is given here, so that replaying someone else's evidence runs none of theirs.
    """
    manifests = sorted(Path(folder).rglob(MANIFEST))
    if not manifests:
        raise InputError(f"there is no {MANIFEST} here. Save some with `prove --evidence`.", folder)
    return Replay([_replayed(path.parent, space, learner, design) for path in manifests])


def _replayed(folder: Path, *given: Any) -> Replayed:
    try:
        manifest, files = _intact(folder)
        if manifest.question is None:
            _solve_again(files, DEFAULT_BUDGET)
            return Replayed(
                folder,
                True,
                None,
                f"{count(len(files), 'query', 'queries')} solved again, with the same answers.",
            )
        how, proof = _recheck(folder, manifest, manifest.question, files, *given), manifest.question.proof
        return Replayed(
            folder,
            True,
            proof["verdict"],
            f"{proof['verdict']}, {proof['learner']} on {proof['space']}; {how}.",
        )
    except _Rejected as rejection:
        return Replayed(folder, False, None, str(rejection))


def _intact(folder: Path) -> tuple[Manifest, dict[str, str]]:
    try:
        manifest = read_manifest(folder)
        contents = {name: reading(folder / name).read_bytes() for name in manifest.files}
    except InputError as error:
        raise _Rejected(str(error)) from None
    altered = [name for name in contents if digest(contents[name]) != manifest.files[name]]
    for name in altered + [MANIFEST] * (manifest.sealed() != manifest):
        raise _Rejected(f"{name} was altered after it was written.")
    return manifest, {
        name: text.decode(errors="replace").replace("\r\n", "\n") for name, text in contents.items()
    }


def _recheck(
    folder: Path,
    manifest: Manifest,
    question: Question,
    files: dict[str, str],
    space: Any,
    learner: Any,
    design: Any,
) -> str:
    options = dict(question.options)
    reader = {key: options.get(key) for key in ("encoding", "format")}
    asked = {"target": options.get("target"), "accept_supersets": bool(options.get("accept_supersets"))}
    settings: Any = {key: options[key] for key in LearnerOptions.__annotations__ if key in options}
    if (space is None and question.space is None) or not (
        learner or design or question.learner or question.design
    ):
        raise InputError("this evidence is about a Python object. Pass that to replay().", folder)
    with refusing_code(space is None):
        opened = (
            open_space(question.space or "", base=folder, **reader)
            if space is None
            else open_space(space, **reader)
        )
    with refusing_code(stored := learner is None and design is None):
        named = (question.learner, question.design) if stored else (learner, design)
        runner = load_learner(
            *named, base=folder if stored else Path(), encoding=reader["encoding"], **settings
        )
    if runner.name != question.proof.get("learner"):
        raise _Rejected(f"it is about {question.proof.get('learner')}, not {runner.name}.")
    solver = Solver(options.get("budget", DEFAULT_BUDGET), saved=[])
    proof: Proof
    if question.space_digest is None:
        from learnability.verify.symbolic.verdicts import prove

        if not hasattr(opened, "listable"):
            raise _Rejected("it belongs to another space.")
        proof = prove(opened, runner, solver=solver, **asked)
    else:
        listed = load_space(opened)
        if listed.fingerprint != question.space_digest:
            raise _Rejected("it belongs to another space, or the space has changed since.")
        problem = pose(listed, runner, solver=solver, **asked)
        if hasattr(analysis(runner), "recheck"):
            try:
                learnable = analysis(runner).recheck(problem, json.loads(files.get(CERTIFICATE, "{}")))
            except (InputError, ValueError, KeyError, TypeError, IndexError) as error:
                raise _Rejected(f"its certificate does not hold: {error}") from None
            targets = [listed.grammar(t) for t in problem.targets]
            _same_verdict(
                question,
                "proved" if all(learnable) else "refuted",
                list(zip(targets, learnable, strict=True)),
            )
            return f"its certificate holds for {problem.scope()}"
        proof = analysis(runner).prove(problem)
    _same_verdict(question, proof.verdict, [(target.target, target.learnable) for target in proof.targets])
    if query_files(solver.saved or []) != files:
        if manifest.made_with == versions():
            raise _Rejected("its queries are not those of this space and learner.")
        _solve_again(files, solver.budget)
    return f"{count(len(files), 'query', 'queries')} solved again for {proof.scope}"


def _same_verdict(
    question: Question, verdict: str, targets: list[tuple[dict[str, str], bool | None]]
) -> None:
    stated = [(target["target"], target["learnable"]) for target in question.proof.get("targets", [])]
    if question.proof.get("verdict") != verdict or stated != targets:
        raise _Rejected("it does not support the verdict that it states.")


def _solve_again(files: dict[str, str], budget: float) -> None:
    for name, script in files.items():
        if not solve_again(script, budget):
            raise _Rejected(f"{name} does not have the answer that it states.")
