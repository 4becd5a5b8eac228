"""An order in which the parameters can be set, one step each, by triggers and defaults.

The parameters that are already set divide the grammars into cells. A further one can be set if, in each cell
that holds a target, the languages without a trigger for it can all take one value, which is that cell's
default. Where equivalent grammars differ in the parameter, the step chooses among them, and the rest are no
longer *candidates* for what a learner ends on.

Unless such a choice is made, setting a parameter never keeps another from being set. So the search is greedy,
and puts off choices for as long as it can.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from learnability.spaces.bits import Indices, Mask
from learnability.spaces.space import Space
from learnability.verify.synthesis.triggers.conditions import Given, cells, has_trigger


class Setting(NamedTuple):
    """A step that sets one parameter."""

    parameter: int
    given: Given  # the earlier parameters on which its triggers and defaults depend
    defaults: dict[int, Indices]  # for a value, a grammar of each cell whose default it is
    dropped: Indices  # the targets' candidates that it gives up for their equivalents


class Conflict(NamedTuple):
    """Grammars of one cell that have no trigger for a parameter, and no value of it in common."""

    parameter: int
    grammars: list[int]


@dataclass(frozen=True)
class Ordering:
    """The parameters that can be set, in order, and a conflict for each of the rest."""

    settings: list[Setting]
    conflicts: list[Conflict]


def order_parameters(space: Space, targets: Mask) -> Ordering:
    """Set next whichever parameter needs no choice among equivalents, no default and no earlier setting."""
    candidates, settings = np.ones(len(space), np.bool_), list[Setting]()
    left = list(range(len(space.parameters)))
    while left:
        earlier = tuple(setting.parameter for setting in settings)
        outcomes = [_try(space, parameter, earlier, candidates, targets) for parameter in left]
        possible = [outcome for outcome in outcomes if isinstance(outcome, Setting)]
        if not possible:
            return Ordering(settings, [outcome for outcome in outcomes if isinstance(outcome, Conflict)])
        best = min(possible, key=lambda setting: (len(setting.dropped) > 0, len(setting.defaults)))
        settings.append(_with_fewer_given(space, best, candidates, targets))
        candidates[best.dropped] = False
        left.remove(best.parameter)
    return Ordering(settings, [])


def _with_fewer_given(space: Space, setting: Setting, candidates: Mask, targets: Mask) -> Setting:
    """The step without each given parameter that it does not need, the latest first."""
    for parameter in reversed(setting.given):
        fewer = tuple(p for p in setting.given if p != parameter)
        other = _try(space, setting.parameter, fewer, candidates, targets)
        if isinstance(other, Setting) and _same_outcome(other, setting):
            setting = other
    return setting


def _same_outcome(one: Setting, other: Setting) -> bool:
    return one.defaults.keys() == other.defaults.keys() and np.array_equal(one.dropped, other.dropped)


def _try(space: Space, parameter: int, given: Given, candidates: Mask, targets: Mask) -> Setting | Conflict:
    """The step that sets a parameter after the given ones, or the conflict that prevents it."""
    cell, language, values = cells(space, given), space.language_of, space.settings[:, parameter]
    sought = candidates & np.isin(language, language[targets])
    asked = np.flatnonzero(candidates & np.isin(cell, cell[sought]))
    lacking = asked[~has_trigger(space, parameter, given, asked)]
    # Where a target has no trigger, its default must suit the other languages of its cell too.
    lacking = lacking[np.isin(cell[lacking], cell[lacking[sought[lacking]]])]
    if not len(lacking):
        return Setting(parameter, given, {}, lacking)

    _, firsts, place = np.unique(cell[lacking], return_index=True, return_inverse=True)
    size = len(list(space.parameters.values())[parameter])
    languages, own = np.unique(place * len(space) + language[lacking], return_inverse=True)
    allows = np.zeros((len(languages), size), np.bool_)  # for each language in each cell
    allows[own, values[lacking]] = True
    common = np.ones((place.max() + 1, size), np.bool_)
    np.logical_and.at(common, place, allows[own])
    if not common.any(axis=1).all():
        within = np.flatnonzero(place == common.any(axis=1).argmin())
        return Conflict(parameter, lacking[within[_clashing(allows[own[within]])]].tolist())

    preferred = np.argsort(-common.sum(axis=0), kind="stable")  # so that few values are defaults
    default = preferred[common[:, preferred].argmax(axis=1)]
    dropped = lacking[sought[lacking] & (values[lacking] != default[place])]
    defaults = {value: lacking[firsts[default == value]] for value in np.unique(default).tolist()}
    return Setting(parameter, given, defaults, dropped)


def _clashing(allows: Mask) -> list[int]:
    """A few rows that have no marked column in common, given that all the rows have none."""
    rows, common = [], np.ones(allows.shape[1], np.bool_)
    while common.any():
        rows.append(int((allows & common).sum(axis=1).argmin()))
        common &= allows[rows[-1]]
    return rows
