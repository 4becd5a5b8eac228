"""The `replay` command, which checks that saved evidence still holds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

from learnability.learners.catalog import DesignLike, LearnerLike, load_learner
from learnability.learners.runs import Learner
from learnability.spaces.arguments import command
from learnability.spaces.catalog import SpaceLike, open_space
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.files.python import refusing_code
from learnability.spaces.files.tables.roles import declaration
from learnability.spaces.space import Space, Unlisted
from learnability.verify.commands.hearing import Hearing
from learnability.verify.core.results import Result
from learnability.verify.core.tables import Part, Table, Value
from learnability.verify.core.text import count, fold
from learnability.verify.evidence.manifest import (
    CERTIFICATE,
    MANIFEST,
    SavedQuestion,
    versions,
)
from learnability.verify.evidence.rechecking import Evidence, recheck
from learnability.verify.evidence.saved_files import read_intact, solve_saved
from learnability.verify.families.rechecking import Rejected
from learnability.verify.smt.queries import DEFAULT_BUDGET, Solver


@dataclass(frozen=True)
class Replayed:
    """Whether one folder of evidence was accepted, and how it was checked or why it was rejected."""

    folder: Path
    accepted: bool
    verdict: str | None  # the verdict that it supports
    detail: str


@dataclass(frozen=True)
class Replay(Result):
    """The result of `replay`, for every folder of evidence that was found."""

    evidence: list[Replayed]

    @property
    def exit_code(self) -> int:
        """0 if all holds, whether it proves or refutes; 1 if some is rejected; 3 if some is `unknown`."""
        if not all(one.accepted for one in self.evidence):
            return 1
        return 3 if any(one.verdict == "unknown" for one in self.evidence) else 0

    def contents(self) -> Iterator[Part]:
        lines = (f"{'accepted' if e.accepted else 'rejected'}: {e.folder}: {e.detail}" for e in self.evidence)
        yield "\n".join(part for line in lines for part in fold(line, indent="  "))

    @property
    def headline(self) -> str:
        accepted = sum(one.accepted for one in self.evidence)
        return f"The evidence in {accepted:,} of {count(len(self.evidence), 'folder')} is accepted."

    def appendices(self) -> Iterator[Table]:
        rows: list[list[Value]] = [[str(e.folder), e.accepted, e.verdict, e.detail] for e in self.evidence]
        yield Table("evidence", ["folder", "accepted", "verdict", "detail"], rows)


@dataclass(frozen=True)
class _Overrides:
    """The options of `replay`. None stands for whatever the evidence names."""

    space: SpaceLike | None
    learner: LearnerLike | None
    design: DesignLike | None
    run_code: bool
    budget: float


@command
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
    theirs. `budget` is for the saved queries, and is the least for evidence that another version made.
    """
    found = list(Path(folder).rglob(MANIFEST))
    if not found:
        raise InputError(f"there is no {MANIFEST} here. Save some with `prove --evidence`.", folder)
    for pattern in ("*/0001-*.smt2", f"*/{CERTIFICATE}"):  # a folder that has lost its manifest is rejected
        found += Path(folder).glob(pattern)
    overrides = _Overrides(space, learner, design, run_code, Solver(budget).budget)
    return Replay([_replay_folder(each, overrides) for each in sorted({path.parent for path in found})])


def _replay_folder(folder: Path, overrides: _Overrides) -> Replayed:
    try:
        manifest, files = read_intact(folder)
        if manifest.question is None:
            verdict, detail = _replay_queries(files, overrides)
        else:
            space, learner = _open_subjects(folder, manifest.question, overrides)
            evidence = Evidence(
                manifest.question,
                files,
                same_source=manifest.made_with == versions(),
                space_replaced=overrides.space is not None,
                design_replaced=overrides.design is not None,
            )
            verdict = manifest.question.proof.verdict
            detail = recheck(evidence, space, learner, overrides.budget)
    except Rejected as rejection:
        return Replayed(folder, False, None, str(rejection))
    return Replayed(folder, True, verdict, detail)


def _replay_queries(files: dict[str, str], overrides: _Overrides) -> tuple[str | None, str]:
    """The verdict and the detail for the evidence of a theorem or a search, which is only queries."""
    if not files:
        raise Rejected("it holds no question and no query.")
    if any(given is not None for given in (overrides.space, overrides.learner, overrides.design)):
        raise Rejected("it names no space or learner, so it is no evidence about yours.")
    if unanswered := solve_saved(files, overrides.budget):
        return "unknown", f"unknown: no answer for {count(unanswered, 'query', 'queries')} within the budget."
    solved = count(len(files), "query", "queries")
    return None, f"{solved} solved again, as stated. No space or verdict is named."


def _open_space(space: SpaceLike, base: Path, question: SavedQuestion) -> Space | Unlisted:
    """Open the evidence's space. If a table is in doubt, the parameters that the evidence lists settle it."""
    options = question.options
    opening = partial(open_space, space, base=base, encoding=options.encoding, format=options.format)
    try:
        return opening(parameters=options.parameters)
    except InputError as error:
        if "--parameters" not in error.message or options.parameters or not question.parameters:
            raise
    listed = [declaration(name, values) for name, values in question.parameters]
    return opening(parameters=[*listed, "form"])  # the digest vouches for the forms


def _open_subjects(
    folder: Path, question: SavedQuestion, overrides: _Overrides
) -> tuple[Space | Unlisted, Learner]:
    """The space and learner that the evidence is about: those that the user gave, or else those it names."""
    options, space_is_named = question.options, overrides.space is None
    learner_is_named = overrides.learner is None and overrides.design is None
    space = question.space if overrides.space is None else overrides.space
    learner = question.learner if learner_is_named else overrides.learner
    design = question.design if learner_is_named else overrides.design
    if space is None or (learner is None and design is None):
        raise InputError("this evidence is about a Python object. Pass that to replay().", folder)
    with refusing_code(space_is_named and not overrides.run_code):
        opened = _open_space(space, folder if space_is_named else Path(), question)
    if isinstance(opened, Space) and opened.float_sums is not None:
        as_first_released = replace(opened, weights=opened.float_sums)  # 0.1.0 added repeats as floats
        if as_first_released.fingerprint == question.space_digest:
            opened = as_first_released
    if hearing := Hearing(options.unheard, options.weights, options.missing_weight, folder, options.encoding):
        try:
            opened, _ = hearing.applied(opened, options.target)
        except InputError as error:
            if error.file or isinstance(error, LimitError):
                raise
            raise Rejected(f"its question cannot be asked: {error}") from None
    with refusing_code(learner_is_named and not overrides.run_code):
        base, learner_options = folder if learner_is_named else Path(), options.model_extra or {}
        try:
            return opened, load_learner(
                learner, design, base=base, encoding=options.encoding, **learner_options
            )
        except (InputError, TypeError, AttributeError) as error:
            if isinstance(error, InputError) and (error.file or not learner_options):
                raise
            raise Rejected(f"its options are not this learner's: {error}") from None
