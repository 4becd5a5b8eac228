"""Giving planned steps frequent cues.

Each step first gets enough cues to be right. Then it gets more, for as long as they save more inputs than the
plan's price. The search for a cue weighs each form by what its targets would save if it fired the step.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from learnability.spaces.bits import Floats, Indices, Mask
from learnability.verify.synthesis.cues.budget import WORDS_PER_UNIT, SearchBudget
from learnability.verify.synthesis.cues.covering import FoundCue, PatternFinder, Separator
from learnability.verify.synthesis.cues.families import ANY_FORM, Cue
from learnability.verify.synthesis.cues.frequencies import CERTAINTY, Frequencies, step_inputs
from learnability.verify.synthesis.cues.planning import PlannedStep
from learnability.verify.synthesis.cues.task import Block, Task

FLOOR = 0.02  # until a target has cues, it is scored as if they gave it this share of its evidence
SHARPNESS = 8  # the power mean with this exponent stands in for the rarest rate, which few cues change
LENGTH_PRICE = 0.25  # what each further pattern in a cue costs, in cues
PATIENCE = 2  # cues that are tried beyond the last that paid
SEARCH_SHARE = 0.7  # of the budget, after which steps get only the whole forms that they must have
CALL_COST = 0.000_1  # the budget that it takes to weigh a cue, however small the step


@dataclass
class _Side:
    """The targets of one block of a step, their unambiguous forms, and the cues that the block has so far."""

    block: Block
    rows: Indices  # the targets' positions among the step's
    forms: Indices
    chances: "csr_array[np.float64]"  # rows × forms
    separator: Separator
    cues: list[tuple[tuple[str, ...], Mask]] = field(default_factory=list)  # patterns, and the forms matched

    def matched(self) -> Mask:
        """The forms that some cue matches."""
        masks = [forms for _, forms in self.cues]
        return np.asarray(np.logical_or.reduce([np.zeros(len(self.forms), np.bool_), *masks]))


class CuedStep:
    """A planned step, and the cues that have been chosen for it."""

    def __init__(
        self,
        step: PlannedStep,
        task: Task,
        settings: Indices,
        frequencies: Frequencies,
        finder: PatternFinder,
        budget: SearchBudget,
    ):
        self.step, self.task, self.budget = step, task, budget
        members = np.flatnonzero(task.meets(settings, step.when))
        value = settings[members, step.parameter]
        self.shares, self.default = frequencies.shares[members], np.isin(value, step.otherwise)
        self.rates, self.evidence = np.zeros((2, len(members)))
        self.sides: list[_Side] = []
        if len(step.blocks) == 1 or self.default.all():
            return
        rows = [np.flatnonzero(np.isin(value, block)) for block in step.blocks]
        heard = [frequencies.forms[members[own]] for own in rows]
        size = len(task.space.forms)
        budget.spend(sum(3 * CALL_COST + (2 * each.nnz + size) / WORDS_PER_UNIT for each in heard))
        generated = [np.bincount(each.indices, minlength=size) > 0 for each in heard]
        blocks_of_form = np.sum(generated, axis=0)
        for block, own, chances, has in zip(step.blocks, rows, heard, generated, strict=True):
            forms = np.flatnonzero(has & (blocks_of_form == 1))
            side = _Side(block, own, forms, chances[:, forms], Separator(finder, blocks_of_form > has))
            self.evidence[own] = side.chances.sum(axis=1)
            self.sides.append(side)

    @property
    def branches(self) -> list[tuple[Cue, Block]]:
        """The cue and the block of each `seen` branch."""
        if len(self.step.blocks) == 1 and not self.step.otherwise:
            return [(ANY_FORM, self.step.blocks[0])]
        return [(Cue(patterns), side.block) for side in self.sides for patterns, _ in side.cues]

    @property
    def inputs(self) -> float:
        """An estimate of the inputs that the step adds to the mean."""
        return step_inputs(self.rates, self.shares, self.default) if self.sides else 0.0

    @property
    def least_inputs(self) -> float:
        """What `inputs` would be if the cues matched every unambiguous form."""
        return (
            step_inputs(self.evidence, self.shares, self.default)
            if self.sides
            else float(not self.step.otherwise)
        )

    def make_right(self, price: float) -> bool:
        """Give a cue to every target that `otherwise` does not serve. Returns whether that could be done."""
        for side in self.sides:
            while (needy := (self.rates[side.rows] == 0) & ~self.default[side.rows]).any():
                evidence = self.evidence[side.rows]
                if not evidence[needy].all():
                    return False
                if not self._add_best(side, needy * self.shares[side.rows] / evidence, price, needy):
                    return False
        return True

    def speed_up(self, price: float) -> None:
        """Add the cues that pay, and drop those that do not."""
        for side in self.sides:
            best, failures = self._smooth_inputs(self.rates), 0
            while failures < PATIENCE and self.budget.used < SEARCH_SHARE and not self.task.one_per_value:
                ideal = self._with(side, self.evidence[side.rows])
                if self.inputs - step_inputs(ideal, self.shares, self.default) <= price:
                    break
                if not self._add_best(side, self._savings()[side.rows], price):
                    break
                inputs = self._smooth_inputs(self.rates)
                failures = 0 if inputs + price < best else failures + 1
                best = min(best, inputs)
        for side in self.sides:
            self._prune(side, price)

    def _with(self, side: _Side, rates: Floats) -> Floats:
        """The rates of all the step's targets, if those of one side were these."""
        changed = self.rates.copy()
        changed[side.rows] = rates
        return changed

    def _rates(self, side: _Side, matched: Mask) -> Floats:
        """The rates of all the step's targets, if one side's cues matched these forms."""
        self.budget.spend(CALL_COST + side.chances.nnz / 4 / WORDS_PER_UNIT)
        return self._with(side, side.chances @ matched.astype(float))

    def _smooth_inputs(self, rates: Floats) -> float:
        """Like `inputs` with these rates, but finite, and lower for any gain among the rarest cues."""
        rates = np.where((rates > 0) | self.default, rates, FLOOR * self.evidence)
        cued = rates[~self.default]
        if not cued.all():
            return np.inf
        rarest = cued.min() * float(np.sum((cued.min() / cued) ** SHARPNESS)) ** (-1 / SHARPNESS)
        return step_inputs(rates, self.shares, self.default, rarest)

    def _savings(self) -> Floats:
        """For each target, about what the step would save for each rise in its rate."""
        rarest = self.rates[~self.default].min()
        rates = np.maximum(self.rates, rarest / CERTAINTY)
        pressure = np.where(self.default, 0, (rarest / rates) ** 4)
        waiting = self.shares[self.default & (self.rates < rarest)].sum()
        return np.asarray(
            self.shares / rates**2 + waiting * CERTAINTY / rarest**2 * pressure / pressure.sum()
        )

    def _add_best(self, side: _Side, weights: Floats, price: float, needy: Mask | None = None) -> bool:
        """Add the best cue that is found for targets with these weights. It must serve one of the `needy`."""
        matched = side.matched()
        wanted = np.asarray(weights @ side.chances) * ~matched
        if not wanted.any():
            return False
        forms, searching = np.flatnonzero(wanted), self.budget.used < SEARCH_SHARE
        options: list[tuple[float, int, FoundCue, Floats]] = []
        for number, cue in enumerate(side.separator.candidates(side.forms[forms], wanted[forms], searching)):
            rates = self._rates(side, matched | cue.forms[side.forms])
            if needy is not None:
                served = rates[side.rows][needy] > 0
                if not (served.all() if self.task.one_per_value else served.any()):
                    continue
            cost = self._smooth_inputs(rates) + price * LENGTH_PRICE * len(cue.patterns)
            options.append((cost, number, cue, rates))
        if not options:
            return False
        _, _, cue, self.rates = min(options)
        side.cues.append((cue.patterns, cue.forms[side.forms]))
        return True

    def _prune(self, side: _Side, price: float) -> None:
        """Drop each cue of a side that saves no more than the price, the latest first."""
        times = np.sum([forms for _, forms in side.cues], axis=0)  # how many cues match each form
        for position in reversed(range(len(side.cues))):
            fewer = times - side.cues[position][1]
            rates = self._rates(side, fewer > 0)
            if step_inputs(rates, self.shares, self.default) <= self.inputs + price:
                del side.cues[position]
                times, self.rates = fewer, rates


def speed_up(steps: Sequence[CuedStep], price: float) -> None:
    """Give right steps more cues, the slowest step first."""
    for step in sorted(steps, key=lambda step: -step.inputs):
        step.speed_up(price)
