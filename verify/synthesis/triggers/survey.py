"""Puts together the evidence for every value of a space."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from learnability.spaces.bits import Indices, Mask
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Grammar
from learnability.spaces.space import Space
from learnability.verify.synthesis.cues.budget import SearchBudget
from learnability.verify.synthesis.triggers.conditions import (
    Condition,
    Given,
    has_trigger,
    needs,
    smallest_conditions,
    split,
)
from learnability.verify.synthesis.triggers.cues import Covering, find_cues
from learnability.verify.synthesis.triggers.ordering import Ordering, Setting, order_parameters
from learnability.verify.synthesis.triggers.rates import ClassRates
from learnability.verify.synthesis.triggers.result import (
    Blocked,
    OrderStep,
    SubsetPair,
    TriggerGroup,
    Triggers,
    ValueTriggers,
)


def survey(space: Space, targets: Mask, scope: str, most_cues: int, budget: SearchBudget) -> Triggers:
    """The triggers of each value among these targets, with at most `most_cues` cues for each group."""
    names, rates = list(space.parameters), ClassRates(space, np.flatnonzero(targets))
    ordering = order_parameters(space, targets)
    needing = [np.flatnonzero(needs(space, parameter) & targets) for parameter in range(len(names))]
    conditions = [
        condition
        for parameter, grammars in enumerate(needing)
        for condition in _conditions(space, parameter, _earlier(ordering, parameter), grammars, budget)
    ]
    coverings, classes = find_cues(space, conditions, rates, most_cues, budget) if most_cues else ({}, {})

    by_value: dict[tuple[int, int], list[int]] = defaultdict(list)
    for n, condition in enumerate(conditions):
        by_value[condition.parameter, space.settings[condition.grammars[0], condition.parameter]].append(n)
    values = []
    for parameter, name in enumerate(names):
        earlier = _earlier(ordering, parameter)
        for number, value in enumerate(space.parameters[name]):
            own = by_value[parameter, number]
            groups = [_group(space, conditions[n], earlier, rates, coverings.get(n)) for n in own]
            groups.sort(key=lambda group: (not group.earlier, len(group.when), -group.grammars))
            needed = needing[parameter][space.settings[needing[parameter], parameter] == number]
            left = np.setdiff1d(needed, np.concatenate([needed[:0], *(conditions[n].grammars for n in own)]))
            triggered = sum(group.grammars for group in groups if not group.when)
            conditioned = len(needed) - triggered - len(left)
            pair = _subset_pair(space, parameter, left) if len(left) else None
            values.append(
                ValueTriggers(name, value, len(needed), triggered, conditioned, len(left), groups, pair)
            )

    lacking = {each.parameter for each in values if each.triggered < each.needed}
    blocked = [Blocked(names[p], [space.grammar(g) for g in grammars]) for p, grammars in ordering.conflicts]
    return Triggers(
        space.name,
        scope,
        [name for name in names if name not in lacking],
        values,
        classes,
        [_step(space, setting) for setting in ordering.settings],
        blocked,
        list(_notes(space, conditions, len(conditions) - len(coverings) if most_cues else 0)),
    )


def _earlier(ordering: Ordering, parameter: int) -> Given:
    """The parameters that the order sets before this one, or all that it sets if this one is blocked."""
    order = tuple(setting.parameter for setting in ordering.settings)
    return order[: order.index(parameter)] if parameter in order else order


def _conditions(
    space: Space, parameter: int, earlier: Given, grammars: Indices, budget: SearchBudget
) -> Iterator[Condition]:
    """The grammars that have a trigger: under no settings, or else earlier ones, or else any others."""
    later = [p for p in range(len(space.parameters)) if p != parameter and p not in earlier]
    for pool in dict.fromkeys([(), earlier, (*earlier, *later)]):
        if not len(grammars):
            return
        served = has_trigger(space, parameter, pool, grammars)
        if pool:
            yield from smallest_conditions(space, parameter, pool, grammars[served], budget)
        else:
            yield from split(space, parameter, (), grammars[served])
        grammars = grammars[~served]


def _settings(space: Space, grammar: int, given: Given) -> Grammar:
    """A grammar's values of the given parameters."""
    return {name: value for p, (name, value) in enumerate(space.grammar(grammar).items()) if p in given}


def _group(
    space: Space, condition: Condition, earlier: Given, rates: ClassRates, covering: Covering | None
) -> TriggerGroup:
    grammars, ambiguous = condition.grammars, condition.ambiguous(space)
    shares = rates.share(grammars, ~ambiguous)
    worst = int(grammars[shares.argmin()])
    heard = space.heard_forms(worst)
    cues, served = covering or Covering([], np.zeros(0, np.bool_))
    return TriggerGroup(
        when=_settings(space, worst, condition.given),
        grammars=len(grammars),
        earlier=set(condition.given) <= set(earlier),
        smallest=condition.smallest,
        implied=not ambiguous.any(),
        example=space.forms[heard[~ambiguous[space.form_class[heard]]][0]],
        rarest=min(1.0, float(shares.min())) if space.complete else None,
        rarest_in=space.grammar(worst) if space.complete else None,
        cues=[cue[0] if len(cue) == 1 else list(cue) for cue in cues],
        served=int(served.sum()),
    )


def _subset_pair(space: Space, parameter: int, grammars: Indices) -> SubsetPair:
    """One of these grammars with a neighbour that is its superset, or else with all its neighbours."""
    pairs = space.neighbours
    chosen = (pairs.parameter == parameter) & np.isin(pairs.source, grammars)
    sources, others = pairs.source[chosen], pairs.destination[chosen]
    covers = ~(space.heard_classes[sources] & ~space.generated[others]).any(axis=1)
    subset = sources[covers.argmax()]
    supersets = others[covers][:1] if covers.any() else others[sources == subset]
    extra = space.generates(supersets[0]) & ~space.generates(subset)
    form = space.forms[space.class_form[extra.argmax()]] if extra.any() else None
    return SubsetPair(space.grammar(subset), [space.grammar(g) for g in supersets], form)


def _step(space: Space, setting: Setting) -> OrderStep:
    names = list(space.parameters)
    name = names[setting.parameter]
    defaults = {
        space.parameters[name][value]: [_settings(space, g, setting.given) for g in grammars.tolist()]
        for value, grammars in setting.defaults.items()
    }
    return OrderStep(name, [names[p] for p in setting.given], defaults)


def _notes(space: Space, conditions: Sequence[Condition], without_cues: int) -> Iterator[str]:
    if not all(condition.smallest for condition in conditions):
        yield "The budget ran out, so some triggers may need fewer settings than are given. Raise --budget."
    if without_cues:
        yield f"The search for patterns left out {without_cues:,} of the groups. Raise --budget."
    try:
        space.require_complete("To say how rare a trigger is takes the chance of each form")
    except InputError as error:
        yield error.message
