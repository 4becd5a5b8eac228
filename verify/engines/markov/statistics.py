"""What `markov` is asked for, and what it finds for one target."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Grammar, label
from learnability.verify.core.results import HIDDEN
from learnability.verify.core.tables import Value
from learnability.verify.engines.markov.absorption import AbsorptionSolver, Number, deviation
from learnability.verify.engines.markov.balls import on_goal_in_balls
from learnability.verify.engines.markov.chain import UNIT_ROUNDOFF, Chain
from learnability.verify.engines.markov.export import write_chain
from learnability.verify.engines.markov.linear_system import Uncertified
from learnability.verify.engines.markov.transient import Chance, TransientSolver, quantile_error

CURVE_POINTS = 50
POINTS_PER_DECADE = 8
MAX_MOMENT_ERROR = 1e-7  # relative; a fast solver leaves a larger one to the general solver
Curve: TypeAlias = list[tuple[int, float]]  # (inputs, the chance of being on a goal)


@dataclass(frozen=True)
class MarkovOptions:
    """The measures that are asked for beyond success and inputs. Each is an option of `markov`."""

    exact: bool = False
    per_start: bool = False
    sd: bool = False
    conditional: bool = False
    quantile: float | None = None
    inputs: int | None = None  # the chance of being on a goal after so many inputs
    curve: bool = False  # the same chance on the way there
    noise: Fraction | None = None
    maxima: bool = False
    bias: bool = False
    export: Path | None = None
    start_curves: bool = False  # with `per_start` and `curve`, a curve for each start, which figures ask for

    def refuse(self, learner: str, but: Iterable[str] = ()) -> None:
        """Raise `InputError` if anything is asked for but these."""
        for name in (f.name for f in fields(self) if f.name not in set(but)):
            if getattr(self, name) is not None and getattr(self, name) is not False:
                raise InputError(f"--{name.replace('_', '-')} does not apply to {learner}. Leave it out.")

    @property
    def suits_batches(self) -> bool:
        """Whether the solver that takes chains side by side can give all that is asked of a chain."""
        return not (self.exact or self.per_start or self.export)

    @property
    def only_moments(self) -> bool:
        """Whether nothing is asked of a chain but means and second moments over the starts, in floats."""
        return self.suits_batches and self.quantile is None and self.inputs is None

    @property
    def even_times(self) -> list[int]:
        """The numbers of inputs at which the result gives the chance of being on a goal."""
        if self.inputs is None:
            return []
        if not self.curve:
            return [self.inputs]
        return sorted({self.inputs * k // CURVE_POINTS for k in range(CURVE_POINTS + 1)})

    @property
    def times(self) -> list[int]:
        """The `even_times`, and for a curve some early times too, so that a plot shows its first rise."""
        if self.inputs is None or not self.curve:
            return self.even_times
        early = (
            round(10 ** (k / POINTS_PER_DECADE)) for k in range(POINTS_PER_DECADE * len(str(self.inputs)))
        )
        return sorted({*self.even_times, *(time for time in early if time < self.inputs / 10)})


PLAIN = MarkovOptions()


@dataclass(frozen=True)
class StartStatistics:
    """Success and inputs from one start. The target's `error_bound` covers them."""

    start: Grammar
    success: Number
    inputs: Number
    curve: Curve | None = field(default=None, metadata=HIDDEN, kw_only=True)

    def cells(self) -> dict[str, Value]:
        """What tells this start from the others, by the heading of its column."""
        return {"start": self.start}

    def label(self) -> str:
        """The start as text."""
        return label(self.start)


@dataclass(frozen=True)
class Maximum:
    """A local maximum. It is `attracting` if the learner can come to it from outside the maxima."""

    grammar: Grammar
    attracting: bool
    absorbing: bool  # the learner never leaves it, even for another maximum
    error_rate: Number  # the share of inputs that it cannot parse


@dataclass(frozen=True)
class Bias:
    """What one input does to the mean grammar that differs from the target in `distance` parameters."""

    distance: int
    grammars: int
    stay: Number
    sideways: Number
    forward: Number
    backward: Number


@dataclass(frozen=True)
class TargetStatistics:
    """The statistics of one target. One that is None was not asked for, or is unknown."""

    target: Grammar
    success: Number | None
    inputs: Number | None
    error_bound: float | None  # relative, for success and inputs
    sd: float | None = None
    inputs_if_success: Number | None = None
    quantile: int | str | None = None  # a number of inputs, or "never"
    on_goal: float | None = None
    curve: Curve | None = None
    starts: list[StartStatistics] | None = None
    maxima: list[Maximum] | None = None
    bias: list[Bias] | None = None
    # Relative for `sd` and `inputs_if_success`; absolute for `quantile`, and for `on_goal` with its curve.
    bounds: dict[str, float] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)  # extras that were asked for and could not be found
    more: dict[str, Any] = field(default_factory=dict)  # measures particular to a kind of learner

    def for_target(self, target: Grammar) -> "TargetStatistics":
        """The same figures for another target. This is many times as quick as `dataclasses.replace`."""
        copy = object.__new__(TargetStatistics)
        vars(copy).update(vars(self), target=target)
        return copy

    def with_moments(
        self, moments: list[float], bounds: list[float], options: MarkovOptions
    ) -> "TargetStatistics":
        """These statistics with the sd and the inputs if success. It may raise `Uncertified`.

        For runs of T inputs, `moments` has the mean of T, counting 0 for a failure, and that of
        T (T + 1) / 2. `bounds` has their relative errors.
        """
        assert self.success is not None and self.inputs is not None and self.error_bound is not None
        success, inputs, bound = float(self.success), float(self.inputs), self.error_bound
        errors, sd, conditional = {}, None, None
        if options.sd:
            # T² is twice T (T + 1) / 2, less T. Neither of those two exceeds T², so their errors just add.
            second, second_bound = 2 * moments[1] - inputs, 2 * bounds[1] + bound
            sd, errors["sd"] = deviation(inputs, bound, second, second_bound) if inputs else (0.0, 0.0)
        if options.conditional and success:
            conditional = moments[0] / success if inputs else 0.0
            errors["inputs_if_success"] = (bounds[0] + bound) * 1.001 if inputs else 0.0
        if not all(error <= MAX_MOMENT_ERROR for error in errors.values()):
            raise Uncertified
        return replace(self, sd=sd, inputs_if_success=conditional, bounds=errors)

    def with_chances(self, chances: list[Chance] | None, options: MarkovOptions) -> "TargetStatistics":
        """These statistics with the chances of being on a goal at `options.times`, or None if unknown."""
        if chances is None:
            return replace(self, unknown=[*self.unknown, "on_goal"])
        values, errors = zip(*chances, strict=True)
        curve = list(zip(options.times, values, strict=True)) if options.curve else None
        return replace(self, on_goal=values[-1], curve=curve, bounds=self.bounds | {"on_goal": max(errors)})


def statistics_of(
    chain: Chain | AbsorptionSolver, target: Grammar, options: MarkovOptions
) -> TargetStatistics:
    """Everything that follows from a chain alone."""
    solver = chain if isinstance(chain, AbsorptionSolver) else AbsorptionSolver(chain, options.exact)
    if options.export is not None:
        write_chain(solver.chain, options.export, options.exact)
    solution = solver.solution
    found = TargetStatistics(target, solution.success, solution.inputs, solution.error_bound)
    if options.sd:
        found = _with_measure(found, "sd", AbsorptionSolver.deviation, solver)
    if options.conditional and solution.success != 0:
        found = _with_measure(found, "inputs_if_success", AbsorptionSolver.inputs_if_success, solver)
    if options.quantile is not None:
        found = _with_measure(found, "quantile", partial(_quantile, Fraction(str(options.quantile))), solver)
    if options.inputs is None:
        return found
    chances = None
    with suppress(Uncertified, OverflowError):
        chances = _on_goal(solver.chain, options.times)
    return found.with_chances(chances, options)


def _on_goal(chain: Chain, times: list[int]) -> list[Chance]:
    """The chance of being on a goal at these times: in floats if they have a bound, or else in balls."""
    try:
        return list(TransientSolver(chain, chain.running).on_goal(times))
    except Uncertified:
        return on_goal_in_balls(chain, [int(time) for time in times])


def _with_measure(
    found: TargetStatistics,
    name: str,
    measure: Callable[[AbsorptionSolver], tuple[Any, float]],
    solver: AbsorptionSolver,
) -> TargetStatistics:
    """The statistics with one more measure and its bound, by way of fractions if need be, or as `unknown`."""
    for method in filter(None, [solver, solver.exactly]):
        with suppress(Uncertified, OverflowError):
            value, bound = measure(method)
            if isinstance(value, Fraction) and not solver.exact:  # fractions were only the fallback
                if 0 < value < 1e-300:
                    raise Uncertified
                value, bound = float(value), UNIT_ROUNDOFF
            return replace(found, **{name: value}, bounds=found.bounds | {name: bound})
    return replace(found, unknown=[*found.unknown, name])


def _quantile(share: Fraction, solver: AbsorptionSolver) -> tuple[int | str, int]:
    """The fewest inputs after which `share` of the learners are on a goal, and by how many it may be off."""
    chain, success, bound = solver.chain, solver.solution.success, solver.solution.error_bound
    if success is None or bound is None:
        raise Uncertified
    if solver.exact and success == share:  # the share is the limit, and may be only approached
        return _longest_success(chain), 0
    if not is_reached(share, success, bound):
        return "never", 0
    transient = TransientSolver(chain, chain.running)
    quantile = transient.quantile(float(share))
    try:
        return quantile, quantile_error(transient.on_goal, quantile, float(share))
    except Uncertified:
        return quantile, quantile_error(partial(on_goal_in_balls, chain), quantile, float(share))


def is_reached(share: Fraction, success: Number, bound: float) -> bool:
    """Whether more than this share succeeds, or less. It raises `Uncertified` if the bound cannot tell."""
    margin = 2 * Fraction(bound)
    if success * (1 - margin) <= share <= success * (1 + margin):
        raise Uncertified
    return success > share


def _longest_success(chain: Chain) -> int | str:
    """The most inputs that a run which succeeds can take, or "never" if there is no most."""
    source, destination = chain.source[chain.running], chain.destination[chain.running]
    leaving = np.zeros(len(chain), object)
    np.add.at(leaving, source, chain.probability[chain.running])
    hopeful = chain.reaching(chain.goal, chain.running) & ~chain.stopped
    held = hopeful & (chain.start > 0)
    for inputs in range(len(chain) + 1):
        if not held.any():
            return inputs
        entered = np.bincount(destination[held[source]], minlength=len(chain)) > 0
        held = hopeful & (entered | (held & (leaving < 1)))
    return "never"
