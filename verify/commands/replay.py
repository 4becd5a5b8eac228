"""Does saved evidence still hold?"""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from learnability.learners.catalog import DesignLike, LearnerLike, load_learner
from learnability.learners.runs import Learner
from learnability.spaces.catalog import SpaceLike, open_space
from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import reading
from learnability.spaces.files.python import refusing_code
from learnability.spaces.space import Space, Unlisted
from learnability.verify.core.results import Result, count
from learnability.verify.evidence.manifest import (
    CERTIFICATE,
    MANIFEST,
    Manifest,
    Question,
    digest,
    read_manifest,
    versions,
)
from learnability.verify.evidence.rechecking import Rejected, recheck, solved, unmatched
from learnability.verify.smt.queries import DEFAULT_BUDGET, Solver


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


@dataclass(frozen=True)
class _Given:
    space: SpaceLike | None
    learner: LearnerLike | None
    design: DesignLike | None
    run_code: bool
    budget: float


def replay(
    folder: str | PathLike[str],
    *,
    space: SpaceLike | None = None,
    learner: LearnerLike | None = None,
    design: DesignLike | None = None,
    run_code: bool = False,
    budget: float = DEFAULT_BUDGET,
) -> Replay:
    """Recheck the evidence in a folder, or in the folders under it.

    The space, learner and design are those that the evidence names, unless they are given. Python code is
    run only if it is given here or `run_code` is set, so that replaying someone else's evidence runs none of
    theirs. `budget` is for queries that are solved apart from their question.
    """
    found = list(Path(folder).rglob(MANIFEST))
    if not found:
        raise InputError(f"there is no {MANIFEST} here. Save some with `prove --evidence`.", folder)
    found += [*Path(folder).glob("*/0001-*.smt2"), *Path(folder).glob(f"*/{CERTIFICATE}")]  # it may be lost
    given = _Given(space, learner, design, run_code, Solver(budget).budget)
    return Replay([_replayed(each, given) for each in sorted({path.parent for path in found})])


def _replayed(folder: Path, given: _Given) -> Replayed:
    try:
        manifest, files = _intact(folder)
        if manifest.question is None:
            return Replayed(folder, True, *_queries_alone(files, given))
        current = manifest.made_with == versions()
        return Replayed(folder, True, *_verdict(folder, manifest.question, files, given, current))
    except Rejected as rejection:
        return Replayed(folder, False, None, str(rejection))


def _intact(folder: Path) -> tuple[Manifest, dict[str, str]]:
    try:
        manifest = read_manifest(folder)
        contents = {name: reading(folder / name).read_bytes() for name in manifest.files}
    except InputError as error:
        raise Rejected(str(error)) from None
    altered = [name for name in contents if digest(contents[name]) != manifest.files[name]]
    for name in altered + [MANIFEST] * (manifest.sealed() != manifest):
        raise Rejected(f"{name} was altered after it was written.")
    return manifest, {
        name: text.decode(errors="replace").replace("\r\n", "\n") for name, text in contents.items()
    }


def _queries_alone(files: dict[str, str], given: _Given) -> tuple[str | None, str]:
    if not files:
        raise Rejected("it holds no question and no query.")
    if any(named is not None for named in (given.space, given.learner, given.design)):
        raise Rejected("it names no space or learner, so it is no evidence about yours.")
    if left_open := solved(files, given.budget):
        return "unknown", f"unknown: {left_open}."
    return (
        None,
        f"{count(len(files), 'query', 'queries')} solved again, as stated. No space or verdict is named.",
    )


def _verdict(
    folder: Path, question: Question, files: dict[str, str], given: _Given, current: bool
) -> tuple[str, str]:
    """The verdict, and how it was checked. Only the `current` version is held to the saved wording."""
    space, learner = _subjects(folder, question, given)
    stated = question.proof
    if given.design is None and learner.name != stated.learner:
        raise Rejected(f"it is about {stated.learner}, not {learner.name}.")
    today = recheck(question, files, space, learner)
    true = today.answer
    if (stated.verdict, stated.targets) != (true.verdict, true.targets):
        raise Rejected("it does not support the verdict that it states.")
    renamed = given.space is not None and question.space_digest is not None
    worded = ["counterexample"] if renamed else ["space", "scope", "counterexample"]
    differing = [part for part in worded if getattr(stated, part) != getattr(true, part)]
    abandoned = question.space_digest is not None and not getattr(space, "listable", True)
    if (others := unmatched(today, files, abandoned)) is None:
        others = {name: text for name, text in files.items() if name != CERTIFICATE}
        differing.append("queries")
    if differing and current:
        raise Rejected(f"this space and learner do not give the {' and '.join(differing)} that it states.")
    solved(others, given.budget)  # the verdict does not rest on these, so they may stay open
    how = (
        f"{count(len(today.queries), 'query', 'queries')} solved again" if today.queries else "decided again"
    )
    detail = f"{true.verdict}, {true.learner} on {true.space}; "
    detail += f"{'its certificate holds' if today.certified else how} for {true.scope}."
    if differing:
        detail += f" Another version made it, so its {' and '.join(differing)} could not be confirmed."
    return true.verdict, detail


def _subjects(folder: Path, question: Question, given: _Given) -> tuple[Space | Unlisted, Learner]:
    options, stored = question.options, given.learner is None and given.design is None
    named: tuple[Any, Any] = (question.learner, question.design) if stored else (given.learner, given.design)
    space = question.space if given.space is None else given.space
    if space is None or named == (None, None):
        raise InputError("this evidence is about a Python object. Pass that to replay().", folder)
    with refusing_code(given.space is None and not given.run_code):
        base = folder if given.space is None else Path()
        opened = open_space(
            space, base=base, encoding=options.encoding, format=options.format, parameters=options.parameters
        )
    with refusing_code(stored and not given.run_code):
        base, settings = folder if stored else Path(), options.model_extra or {}
        try:
            return opened, load_learner(*named, base=base, encoding=options.encoding, **settings)
        except (TypeError, AttributeError) as error:
            raise Rejected(f"its options are not a learner's ({error}).") from None
