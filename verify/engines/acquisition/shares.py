"""The shares of grammars and values in a generation, as results give them."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from learnability.spaces.bits import Floats, Indices
from learnability.spaces.space import Space
from learnability.verify.core.tables import Interval
from learnability.verify.engines.acquisition.results import GrammarShare, ValueShare
from learnability.verify.engines.simulation.results import Plan, clopper_pearson


class Shares:
    """Turns amounts into shares. With a `plan` they are counts of its runs, and have intervals."""

    def __init__(self, space: Space, plan: Plan | None = None):
        self.space, self.plan, self.total = space, plan, plan.runs if plan else 1
        self._grammar = cache(space.grammar)

    def of_grammars(self, amounts: Floats) -> list[GrammarShare]:
        """The grammars that have a share, in the order of `ranked`."""
        order = ranked(amounts)
        grammars = map(self._grammar, order.tolist())
        return list(
            map(GrammarShare, grammars, self._shares(amounts[order]), self._intervals(amounts[order]))
        )

    def of_values(self, amounts: Floats) -> list[ValueShare]:
        """Every value of every parameter."""
        found = []
        for column, (parameter, values) in zip(
            self.space.settings.T, self.space.parameters.items(), strict=True
        ):
            sums = np.asarray(np.bincount(column, amounts, len(values)), np.float64)
            rows = zip(values, self._shares(sums), self._intervals(sums), strict=True)
            found += [ValueShare(parameter, *row) for row in rows]
        return found

    def _shares(self, amounts: Floats) -> list[float]:
        shares: list[float] = np.minimum(amounts / self.total, 1).tolist()
        return shares

    def _intervals(self, counts: Floats) -> Sequence[Interval | None]:
        plan = self.plan
        if plan is None:
            return [None] * len(counts)
        return [Interval(*clopper_pearson(int(each), plan.runs, plan.confidence)) for each in counts.tolist()]


def ranked(amounts: Floats) -> Indices:
    """The grammars with a positive amount, the largest first. Near ties keep the space's order."""
    mantissas, exponents = np.frexp(amounts)
    order = np.argsort(-np.ldexp(mantissas.round(12), exponents), kind="stable")
    return np.asarray(order[amounts[order] > 0])
