"""Find a cue design or a maturation schedule that works, or prove that there is none."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

from learnability.learners.catalog import DesignLike, LearnerLike, load_learner
from learnability.learners.designs import Design
from learnability.learners.options import LearnerOptions
from learnability.spaces.arguments import command, require_flag
from learnability.spaces.catalog import SpaceLike, load_space
from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files.guard import guarding, write_text
from learnability.spaces.grammars import Selection
from learnability.spaces.space import Space
from learnability.verify.core.problem import pose
from learnability.verify.parallel.executor import Executor
from learnability.verify.smt.queries import DEFAULT_BUDGET, Solver

if TYPE_CHECKING:
    from learnability.verify.synthesis.barriers.schedules import Schedule
    from learnability.verify.synthesis.cues.result import Synthesis


class _Shared(TypedDict, total=False):
    target: Selection | None
    accept_supersets: bool
    evidence: str | PathLike[str] | None
    budget: float
    encoding: str | None
    format: str | None
    parameters: str | Sequence[str] | None
    base: Path


class CueOptions(_Shared, total=False):
    """The options of `synthesize("cues", ...)`."""

    minimize: Literal["inputs", "cues"] | None  # by default inputs, unless the languages are infinite
    family: str | Sequence[str]  # properties, windows, forms, conjunctions; by default all
    classes: Mapping[str, Sequence[str]] | None  # token classes that cues may use
    positive: bool
    one_per_value: bool
    independent: bool
    competition: int | None  # allow a closing competition among at most this many grammars
    start_from: DesignLike | None  # repair this design
    output: str | PathLike[str] | None


class BarrierOptions(_Shared, LearnerOptions, total=False):
    """The options of `synthesize("barriers", ...)`."""

    learner: LearnerLike
    stages: int  # the most stages before maturity
    jobs: int | None
    scheduler: str | None


@overload
def synthesize(what: Literal["cues"], space: SpaceLike, **options: Unpack[CueOptions]) -> "Synthesis": ...
@overload
def synthesize(
    what: Literal["barriers"], space: SpaceLike, **options: Unpack[BarrierOptions]
) -> "Schedule": ...
@guarding()
@command
def synthesize(
    what: str,
    space: SpaceLike,
    *,
    evidence: str | PathLike[str] | None = None,
    budget: float = DEFAULT_BUDGET,
    encoding: str | None = None,
    format: str | None = None,
    parameters: str | Sequence[str] | None = None,
    base: Path = Path(),
    **options: Any,
) -> "Synthesis | Schedule":
    """Find a cue design (`"cues"`) or a maturation schedule (`"barriers"`), or prove that there is none.

    Whatever is found has been proved. Input paths are relative to `base`.

    >>> found = synthesize("cues", "gibson-wexler", minimize="cues")
    >>> found.verdict, found.cues, found.smallest
    ('found', 3, True)
    >>> synthesize("cues", "gibson-wexler", family="forms", positive=True, one_per_value=True).verdict
    'none'
    """
    kinds = {"cues": CueOptions, "barriers": BarrierOptions}
    if what not in kinds:
        raise unknown_name("thing to synthesize", str(what), kinds)
    known = kinds[what].__annotations__
    if unknown := [option for option in options if option not in known]:
        choices = ", ".join(known)
        raise InputError(f"synthesize {what} does not take the option {unknown[0]}. It takes: {choices}.")
    for name in options:
        if known[name] is bool:
            require_flag(name, options[name])
    solver = Solver(budget, saved=None if evidence is None else [])
    listed = load_space(space, base=base, encoding=encoding, format=format, parameters=parameters)
    result: Synthesis | Schedule
    if what == "cues":
        result = _cues(listed, solver, base, encoding, **options)
    else:
        result = _barriers(listed, solver, base, **options)
    if evidence is not None:
        from learnability.verify.evidence.writing import save_queries

        save_queries(Path(evidence), solver.saved or [])
    return result


def _cues(
    space: Space,
    solver: Solver,
    base: Path,
    encoding: str | None,
    output: str | PathLike[str] | None = None,
    start_from: DesignLike | None = None,
    **options: Any,
) -> "Synthesis":
    from learnability.verify.synthesis.cues.search import synthesize_cues

    if space.has_gaps:
        raise InputError("the search supposes that every form can be heard. Give a space with no gaps.")
    if start_from is None:
        result = synthesize_cues(space, solver, **options)
    else:
        result = _repair(space, solver, start_from, base, encoding, **options)
    if output is not None and result.toml is not None:
        write_text(output, result.toml)
    return result


def _repair(
    space: Space,
    solver: Solver,
    given: DesignLike,
    base: Path,
    encoding: str | None,
    family: str | Sequence[str] = (),
    classes: Mapping[str, Sequence[str]] | None = None,
    target: Selection | None = None,
    accept_supersets: bool = False,
    **others: object,
) -> "Synthesis":
    from learnability.learners.designs.files import load_design, read_design, to_toml
    from learnability.spaces.files.toml import parse_toml
    from learnability.verify.synthesis.cues.families import named_families
    from learnability.verify.synthesis.cues.repair.search import repair

    if refused := [option for option, value in others.items() if value]:
        flag = "--" + refused[0].replace("_", "-")
        raise InputError(
            f"a repair keeps the shape of your design, so --from cannot go with {flag}. Keep one."
        )
    space.require_complete("a repair needs every form")
    design = load_design(given, base, encoding)
    document = design.source
    if document is None or isinstance(given, Design):  # a `Design` may have been changed since it was read
        document = parse_toml(to_toml(design), document.path if document else base / "design.toml")
        design = read_design(document)
    problem = pose(space, design, target, accept_supersets=accept_supersets, solver=solver)
    return repair(problem, document, named_families(family), classes or {})


def _barriers(
    space: Space,
    solver: Solver,
    base: Path,
    learner: LearnerLike = "tla",
    target: Selection | None = None,
    accept_supersets: bool = False,
    stages: int = 2,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Unpack[LearnerOptions],
) -> "Schedule":
    from learnability.verify.synthesis.barriers.schedules import synthesize_barriers

    searcher, executor = load_learner(learner, base=base, **options), Executor(jobs, scheduler)
    problem = pose(
        space, searcher, target, accept_supersets=accept_supersets, executor=executor, solver=solver
    )
    return synthesize_barriers(problem, stages=stages)
