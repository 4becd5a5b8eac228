"""Planning a fast design: which question each step asks, and of whom, before it has any cues.

The plan supposes that a step could use every form that is unambiguous among its targets. It grows a layer at
a time. Targets that know the same make a *group*, and each group prefers the question that takes the fewest
inputs for each bit that it gains. The parameter that suits most groups makes the next layer. A decision tree
over the earlier settings then shares steps among those groups: it divides them only where that saves more
inputs than a further step is worth.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from learnability.spaces import bits
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.verify.synthesis.cues.budget import WORDS_PER_UNIT, SearchBudget
from learnability.verify.synthesis.cues.frequencies import Frequencies, step_inputs
from learnability.verify.synthesis.cues.task import Block, Task, When

PRICE = 0.003  # a step or a cue must save this share of the inputs of the plan that shares no step,
LEAST_PRICE = 0.1  # and this many more
HURRY = 0.3  # the share of the budget after which the first way that works is taken
TOLERANCE = 4  # a group joins a layer unless it has a question that is this many times as good
MAX_BLOCKS = 8  # of each kind, that are tried for a parameter with more than two values
MAX_PARTS = 8  # a parameter whose settings make more parts than this divides the groups in halves
CALL_COST = 0.000_1  # the budget that a look at some targets takes however few they are


class Division(NamedTuple):
    """A way for one step to sort some targets by their values of a parameter."""

    blocks: tuple[Block, ...]
    otherwise: Block  # one of the blocks, or empty
    inputs: float  # summed over the targets, by their shares
    gain: float  # in bits, summed likewise


class PlannedStep(NamedTuple):
    """A step without its cues."""

    when: When
    parameter: int
    blocks: tuple[Block, ...]
    otherwise: Block


class Plan(NamedTuple):
    """Some steps, and the inputs that each cue must save to be worth its place."""

    steps: list[PlannedStep]
    price: float
    inputs: float  # if the cues were all the unambiguous forms, with the price of each step


def plan(task: Task, frequencies: Frequencies, settings: Indices, budget: SearchBudget) -> Plan | None:
    """Plan steps for these chosen grammars. None if no `seen` cues and `otherwise` can divide some group."""
    evidence = Evidence(task, frequencies, settings, budget)
    if (unshared := _Planner(evidence, None).layers()) is None:
        return None
    price = LEAST_PRICE + PRICE * sum(division.inputs for _, _, division in unshared)
    steps = unshared
    if len(task.spans) > 1:  # or else groups have no value in common, and so no question
        steps = _Planner(evidence, price).layers() or unshared
    inputs = sum(division.inputs + price * len(division.blocks) for _, _, division in steps)
    return Plan([PlannedStep(when, p, d.blocks, d.otherwise) for when, p, d in steps], price, inputs)


class Evidence:
    """Finds how unambiguous forms can divide any set of targets, and at what cost."""

    def __init__(self, task: Task, frequencies: Frequencies, settings: Indices, budget: SearchBudget):
        self.task, self.settings, self.budget = task, settings, budget
        self.shares, self._classes = frequencies.shares, frequencies.classes
        self._heard = lru_cache(32)(self._heard_by)
        self._divisions = lru_cache(2**17)(self._divisions_of)

    def divisions(self, members: Indices, parameter: int) -> list[Division]:
        """Ways to divide these targets by a parameter. The first leaves them all in one block."""
        return self._divisions(members.tobytes(), parameter)[0]

    def clarity(self, members: Indices, parameter: int) -> float:
        """The chance that an input shows its target's value among these targets, summed by their shares."""
        return self._divisions(members.tobytes(), parameter)[1]

    def _heard_by(self, members: bytes) -> "csr_array[np.float64]":
        return self._classes[np.frombuffer(members, np.intp)]

    def _divisions_of(self, key: bytes, parameter: int) -> tuple[list[Division], float]:
        members = np.frombuffer(key, np.intp)
        values, value = np.unique(self.settings[members, parameter], return_inverse=True)
        shares, whole = self.shares[members], tuple(values.tolist())
        found = [Division((whole,), (), float(shares.sum()), 0)]
        if not self.task.positive:
            found = [Division((whole,), whole, 0, 0)]
        if len(values) == 1:
            self.budget.spend(CALL_COST / 4)
            return found, float(shares.sum())
        heard = self._heard(key)
        touches = np.zeros((len(values), heard.shape[1]), np.bool_)  # which values generate which classes
        touches[np.repeat(value, np.diff(heard.indptr)), heard.indices] = True
        size = heard.nnz + touches.size / 8

        def rates(labels: Indices) -> Floats:
            """For each member, the chance of a form that only members with its label generate."""
            self.budget.spend(CALL_COST + size / 2 / WORDS_PER_UNIT)
            order = np.argsort(labels, kind="stable")
            starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
            if len(starts) == len(values):
                return np.asarray(heard @ (touches.sum(axis=0) == 1).astype(float))
            sides = [touches[block].any(axis=0) for block in np.split(order, starts[1:])]
            return np.asarray(heard @ (np.sum(sides, axis=0) == 1).astype(float))

        singly = rates(np.arange(len(values)))
        partitions = [np.arange(len(values))]
        if len(values) > 2:
            alone = np.bincount(value, singly == 0) == 0  # every target with such a value can show it
            partitions.append(np.where(alone, partitions[0], len(values)))
            if not alone.all():
                sides = (side.astype(np.intp) for side in self._sides(heard, touches, value, shares))
                partitions += islice(
                    sides, 1 if self.budget.used > HURRY and not self.task.positive else None
                )
        tried = set[bytes]()
        for number, partition in enumerate(partitions):
            labels = bits.distinct(partition[:, None])[1]
            if labels.any() and labels.tobytes() not in tried:
                tried.add(labels.tobytes())
                own = rates(labels) if number else singly
                found += self._division(values, labels, labels[value], own, shares)
        return found, float(shares @ singly)

    def _sides(
        self, heard: "csr_array[np.float64]", touches: Mask, value: Indices, shares: Floats
    ) -> Iterator[Mask]:
        """Some sets of values whose targets all have a form that no other target has."""
        used = np.flatnonzero(touches.any(axis=0) & ~touches.all(axis=0))
        firsts, kinds = bits.distinct(np.packbits(touches[:, used].T, axis=1))
        seeds, weight = touches[:, used[firsts]].T, np.bincount(value, shares)
        mass = np.bincount(kinds, np.asarray(shares @ heard)[used], len(seeds))
        inside = seeds @ weight / weight.sum()
        promising = np.argsort(-mass * (1 - inside), kind="stable")[:MAX_BLOCKS]
        balanced = np.argsort(abs(inside - 0.5), kind="stable")[: MAX_BLOCKS // 2]
        all_but_one = np.arange(len(weight)) != np.arange(min(len(weight), MAX_BLOCKS))[:, None]
        for side in (*seeds[list(dict.fromkeys([*balanced, *promising]))], *all_but_one):
            while side.any():  # shrink it to its greatest cued part
                self.budget.spend(CALL_COST / 4 + (heard.nnz + touches.size / 8) / 8 / WORDS_PER_UNIT)
                shown = heard @ (~touches[~side].any(axis=0)).astype(float) > 0
                cued = side & (np.bincount(value, ~shown) == 0)
                if (cued == side).all():
                    yield side
                    break
                side = cued

    def _division(
        self, values: Indices, labels: Indices, label: Indices, rates: Floats, shares: Floats
    ) -> list[Division]:
        """The division of values with these labels, if there is one. `label` has that of each member."""
        silent = np.unique(label[rates == 0]).tolist()
        if len(silent) > (0 if self.task.positive else 1):
            return []
        defaults = silent or [-1]  # −1 is no `otherwise`
        if not silent and not self.task.positive:
            defaults.append(int(label[rates.argmin()]))
        inputs, default = min((step_inputs(rates, shares, label == each), each) for each in defaults)
        blocks = tuple(tuple(values[labels == each].tolist()) for each in range(labels.max() + 1))
        weight = np.bincount(label, shares)
        gain = float(weight @ np.log2(weight.sum() / weight))
        return [Division(blocks, blocks[default] if default >= 0 else (), inputs, gain)]


_Leaf = tuple[When, int, Division]  # a step's `when`, its parameter, and how it divides its targets


class _Planner:
    """The state of a plan that is being made. With no `price`, each group gets steps of its own."""

    def __init__(self, evidence: Evidence, price: float | None):
        self.evidence, self.price = evidence, price
        self.task, self.settings = evidence.task, evidence.settings
        self.known = self.task.regions_after([], self.settings)
        self._preferences = lru_cache(2**16)(self._preferences_of)

    def layers(self) -> list[_Leaf] | None:
        """All the steps of the plan, or None if some group is stuck."""
        leaves: list[_Leaf] = []
        while True:
            kinds = bits.distinct(self.known)[1]
            groups = np.split(np.argsort(kinds, kind="stable"), np.cumsum(np.bincount(kinds))[:-1])
            self.evidence.budget.spend(len(groups) * CALL_COST / 10)
            support = np.zeros(len(self.task.spans))
            wishes: list[list[tuple[Indices, Division]]] = [[] for _ in support]
            for group in groups:
                preferences = self._preferences(group.tobytes(), self.known[group[0]].tobytes())
                if preferences is None:
                    return None
                for parameter, division, merit in preferences:
                    support[parameter] += merit * self.evidence.shares[group].sum()
                    wishes[parameter].append((group, division))
            if not support.any():
                return leaves
            parameter = int(support.argmax())
            for when, members, division in self._layer(parameter, wishes[parameter]):
                leaves.append((when, parameter, division))
                self.known[members, self._span(parameter)] &= self._kept(members, parameter, division)

    def _span(self, parameter: int) -> slice:
        span = self.task.spans[parameter]
        return slice(span.start, span.stop)

    def _kept(self, members: Indices, parameter: int, division: Division) -> Mask:
        """For each member, the values in its block."""
        labels = np.full(len(self.task.spans[parameter]), -1)
        for label, block in enumerate(division.blocks):
            labels[list(block)] = label
        return np.asarray(labels == labels[self.settings[members, parameter], None])

    def _preferences_of(self, key: bytes, known: bytes) -> list[tuple[int, Division, float]] | None:
        """The questions that a group would take next, each with a merit up to 1. None if it is stuck."""
        group, region = np.frombuffer(key, np.intp), np.frombuffer(known, np.bool_)
        self.evidence.budget.spend(CALL_COST + len(group) * len(self.task.space) / 8 / WORDS_PER_UNIT)
        if self.task.ends_well(group, region):
            return []
        weight = float(self.evidence.shares[group].sum())
        asking, narrowing, constant = [], [], []
        for parameter in range(len(self.task.spans)):
            if (open_values := np.count_nonzero(region[self._span(parameter)])) == 1:
                continue
            whole, *divisions = self.evidence.divisions(group, parameter)
            if divisions:
                worth, best = max((d.gain / (d.inputs + weight), d) for d in divisions)
                asking.append((parameter, best, worth))
            elif len(whole.blocks[0]) == 1:
                constant.append((parameter, whole, 1 / TOLERANCE))
            elif len(whole.blocks[0]) < open_values:
                narrowing.append((parameter, whole, 1 / TOLERANCE))
        if not asking:
            return constant or narrowing or None
        most = max(worth for _, _, worth in asking)
        return [(p, best, worth / most) for p, best, worth in asking if worth * TOLERANCE >= most] + constant

    def _layer(
        self, parameter: int, wishes: Sequence[tuple[Indices, Division]]
    ) -> list[tuple[When, Indices, Division]]:
        """Steps about one parameter that tell each group at least what the division that it wishes would."""
        if self.price is None:
            return [(self.task.when(self.known[group[0]]), group, division) for group, division in wishes]
        price, evidence, shares = self.price, self.evidence, self.evidence.shares
        everyone = np.arange(len(self.settings))
        unwanted = np.zeros((len(everyone), len(self.task.spans[parameter])), np.bool_)  # values to rule out
        least = np.zeros(len(everyone))  # each target's part of the inputs of its group's own step
        for group, division in wishes:
            unwanted[group] = self.known[group, self._span(parameter)] & ~self._kept(
                group, parameter, division
            )
            least[group] = division.inputs * shares[group] / shares[group].sum()
        wishing = np.asarray(unwanted.any(axis=1))

        def leaf(members: Indices) -> tuple[float, Division | None]:
            """The cheapest single step for these targets, with its cost. It needs none if none wishes."""
            if not len(served := members[wishing[members]]):
                return 0, None
            divisions = evidence.divisions(members, parameter)
            costs = sorted((d.inputs + price * len(d.blocks), d) for d in divisions)
            for cost, division in costs:
                evidence.budget.spend(CALL_COST / 4 + unwanted.shape[1] * len(served) / WORDS_PER_UNIT)
                if not (self._kept(served, parameter, division) & unwanted[served]).any():
                    return cost, division
            return np.inf, None

        def promise(parts: list[tuple[When, Indices]]) -> tuple[float, float]:
            """How far some parts are from each having a step, and then the cost of those steps."""
            lacking = total = 0.0
            for _, members in parts:
                if (cost := leaf(members)[0]) < np.inf:
                    total += cost
                else:
                    lacking += 2 * shares[members].sum() - evidence.clarity(members, parameter)
            return lacking, total

        def tree(
            when: When, members: Indices, patient: bool
        ) -> tuple[float, list[tuple[When, Indices, Division]]]:
            """The cheapest steps that are found. If `patient`, one split need not pay at once."""
            cost, division = leaf(members)
            whole = cost, [(when, members, division)] if division else []
            if cost <= least[members].sum() + 3 * price or (cost < np.inf and evidence.budget.used > HURRY):
                return whole
            ranked = [(promise(parts), parts) for parts in self._splits(when, members)]
            if not ranked:
                return whole
            (lacking, total), parts = min(ranked, key=lambda pair: pair[0])
            pays = cost == np.inf or (not lacking and total < cost)
            if not pays and not patient:
                return whole
            below = [tree(*part, patient=pays) for part in parts]
            if (total := sum(each for each, _ in below)) >= cost:
                return whole
            return total, [step for _, steps in below for step in steps]

        return tree((), everyone, patient=True)[1]

    def _splits(self, when: When, members: Indices) -> Iterator[list[tuple[When, Indices]]]:
        """The ways to divide some targets in two by a setting that each has made, with each part's `when`."""
        known = self.known[members]
        self.evidence.budget.spend(CALL_COST * len(self.task.spans) / 2 + known.size / WORDS_PER_UNIT)
        for parameter in range(len(self.task.spans)):
            rows = known[:, self._span(parameter)]
            if rows.all(axis=0).any():  # all have some value open, so no setting tells them apart
                continue
            parts = _components(rows[bits.distinct(rows)[0]])
            if len(parts) > MAX_PARTS:
                sides = [np.asarray(parts[: len(parts) // 2].any(axis=0))]
            else:
                sides = list(parts if len(parts) > 2 else parts[1:])
            others = [condition for condition in when if condition[0] != parameter]
            for side in sides:
                yield [
                    (
                        tuple(sorted([*others, (parameter, tuple(np.flatnonzero(values).tolist()))])),
                        members[values[self.settings[members, parameter]]],
                    )
                    for values in (np.asarray(parts.any(axis=0)) & ~side, side)
                ]


def _components(sets: Mask) -> Mask:
    """The disjoint sets that are left when those that overlap are joined.

    >>> _components(np.array([[0, 0, 1], [1, 1, 0], [1, 0, 0]], bool)).astype(int).tolist()
    [[1, 1, 0], [0, 0, 1]]
    """
    labels = np.arange(sets.shape[1])
    for row in sets:
        joined = np.isin(labels, labels[row]) if np.count_nonzero(row) > 1 else row
        labels[joined] = labels[joined].min()
    return np.asarray(labels == np.unique(labels[sets.any(axis=0)])[:, None])
