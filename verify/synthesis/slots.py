"""Is there a design with at most n cues? z3 fills n slots, each with one branch or none.

A slot opens a step, or joins the step of the slot before and shares its `when`, parameter and `otherwise`.
Its cue is a row of Booleans, one for each target, which a decision diagram keeps to the rows that the family
has. The query starts with a few targets, and gains those on which its answer fails. A design for all targets
is one for a few, so "no" for a few is final.

Two symmetries are broken: steps without `when` come first, in the order of their parameters, and the
branches of a step come in the order of their values. Moving such a step forward only makes more known.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np

from learnability.spaces.bits import Indices
from learnability.verify.solver.terms import FALSE, TRUE, all_of, any_of, iff, implies, negated
from learnability.verify.synthesis.choosing import Budget, Choosing
from learnability.verify.synthesis.task import OPEN, Step, Task, outcome

FIRST_TARGETS, MORE_TARGETS = 8, 4


def design_within(task: Task, budget: Budget, cues: int, targets: list[int]) -> list[Step] | None:
    """A design with at most this many cues, or None if there is none. `targets` gains those that mattered."""
    if not targets:
        targets += np.unique(np.linspace(0, len(task.targets) - 1, FIRST_TARGETS).astype(int)).tolist()
    while (steps := _Slots(task, budget, cues, targets).solve()) is not None:
        failing = np.flatnonzero(task.chosen(steps) == OPEN)
        if not len(failing):
            return steps
        assert not set(failing.tolist()) & set(targets)
        targets += failing[:: -(-len(failing) // MORE_TARGETS)].tolist()
    return None


def _at_most_one(terms: Sequence[str]) -> str:
    return all_of(negated(all_of(pair)) for pair in combinations(terms, 2))


class _Slots:
    def __init__(self, task: Task, budget: Budget, slots: int, targets: list[int]):
        self.task, self.targets, self.slots = task, list(targets), range(slots)
        self.choosing = Choosing.start(task, budget, f"at most {slots} cues")
        self.query = self.choosing.query
        self.values = [(p, v) for p, size in enumerate(task.sizes) for v in range(size)]
        self.parameters = range(len(task.sizes))
        self.sets = self._table("sets", len(self.values))
        self.when = self._table("when", len(self.values), not task.independent)
        self.otherwise = self._table("otherwise", len(self.values), not task.positive)
        self.holds = self._table("holds", len(targets))
        self.opens = [row[0] if b else TRUE for b, row in enumerate(self._table("opens", 1))] + [TRUE]
        self.about = [self._by_parameter(f"about_{b}", self.sets[b]) for b in self.slots]
        self.needs = [self._by_parameter(f"needs_{b}", self.when[b]) for b in self.slots]
        self.rows = {
            row.tobytes(): cue for cue, row in reversed(list(enumerate(task.holds()[:, self.targets])))
        }
        for b in self.slots:
            self._shape(b)
            self._order(b)
        self._restrict_to_family()
        for i in range(len(self.values) * task.one_per_value):
            defaults = [all_of([self.opens[b], self.otherwise[b][i]]) for b in self.slots]
            self.query.require(_at_most_one([row[i] for row in self.sets] + defaults))
        self.known = [self._run(position) for position in range(len(targets))]

    def _table(self, name: str, columns: int, free: bool = True) -> list[list[str]]:
        table = [[f"{name}_{b}_{i}" if free else FALSE for i in range(columns)] for b in self.slots]
        self.query.declare(*(symbol for row in table for symbol in row if free))
        return table

    def _of(self, row: Sequence[str], parameter: int) -> list[str]:
        return [term for term, (p, _) in zip(row, self.values, strict=True) if p == parameter]

    def _by_parameter(self, name: str, row: Sequence[str]) -> list[str]:
        return [self.query.define(f"{name}_{p}", any_of(self._of(row, p))) for p in self.parameters]

    def _shape(self, b: int) -> None:
        """A slot sets at most one value. Its `otherwise` is about the same parameter, and its `when` is not."""
        require = self.query.require
        require(_at_most_one(self.sets[b]), _at_most_one(self.otherwise[b]))
        for p, about in enumerate(self.about[b]):
            require(implies(any_of(self._of(self.otherwise[b], p)), about))
            require(_at_most_one([about, *self._of(self.when[b], p)]))
        if b:
            tables = (self.about, self.when, self.otherwise)
            shared = [iff(x, y) for table in tables for x, y in zip(table[b - 1], table[b], strict=True)]
            require(any_of([self.opens[b], all_of(shared)]))

    def _order(self, b: int) -> None:
        """Empty slots come last, and the symmetries are broken."""
        if not b:
            return
        used, free = any_of(self.about[b]), negated(any_of(self.needs[b]))
        self.query.require(implies(used, any_of(self.about[b - 1])))
        self.query.require(implies(all_of([used, free]), negated(any_of(self.needs[b - 1]))))
        for p, about in enumerate(self.about[b]):
            self.query.require(implies(all_of([about, free, self.opens[b]]), any_of(self.about[b - 1][:p])))
        for i, sets in enumerate(self.sets[b]):
            self.query.require(implies(sets, any_of([self.opens[b], *self.sets[b - 1][: i + 1]])))

    def _restrict_to_family(self) -> None:
        """A reduced decision diagram of the family's rows, once for each slot."""
        nodes: list[tuple[int, int, int]] = []  # (target, if false, if true); -1 rejects and -2 accepts

        @cache
        def node(position: int, rests: frozenset[bytes]) -> int:
            if not rests or position == len(self.targets):
                return -2 if rests else -1
            low, high = (node(position + 1, frozenset(r[1:] for r in rests if r[0] == x)) for x in (0, 1))
            if low == high:
                return low
            nodes.append((position, low, high))
            return len(nodes) - 1

        root = node(0, frozenset(self.rows))
        for b, holds in enumerate(self.holds):
            names = [*(f"node_{b}_{n}" for n in range(len(nodes))), TRUE, FALSE]
            self.query.declare(*names[:-2])
            for name, (position, low, high) in zip(names, nodes, strict=False):
                self.query.require(any_of([negated(name), holds[position], names[low]]))
                self.query.require(any_of([negated(name), negated(holds[position]), names[high]]))
            self.query.require(names[root])

    def _run(self, position: int) -> list[str]:
        """Every step is right for this target. Returns the terms that say which parameters end up set."""
        query, target = self.query, self.targets[position]
        has = [term for terms in self.choosing.values(target) for term in terms]
        known, fired = [FALSE for _ in self.parameters], FALSE
        for b in self.slots:
            at, holds, used = f"{b}_{target}", self.holds[b][position], any_of(self.about[b])
            meets = query.define(f"meets_{at}", all_of([used, *map(implies, self.when[b], has)]))
            query.require(implies(all_of([meets, holds]), all_of(map(implies, self.sets[b], has))))
            fired = query.define(f"fired_{at}", any_of([holds, all_of([negated(self.opens[b]), fired])]))
            default = any_of(map(all_of, zip(self.otherwise[b], has, strict=True)))
            query.require(implies(all_of([meets, self.opens[b + 1], negated(fired)]), default))
            reached = query.define(f"reached_{at}", all_of([meets, *map(implies, self.needs[b], known)]))
            known = [
                query.define(f"known_{at}_{p}", any_of([known[p], all_of([reached, self.about[b][p]])]))
                for p in self.parameters
            ]
        return known

    def solve(self) -> list[Step] | None:
        """Steps that work for the query's targets. Obstacles are added as the answers run into them."""
        cubes: Indices = np.full((len(self.targets), len(self.parameters)), OPEN)
        steps: list[Step] | None = None
        while True:
            clauses = [
                self.choosing.clears(target, known, obstacle)
                for target, known, cube in zip(self.targets, self.known, cubes, strict=True)
                for obstacle in self.task.obstacles(target, cube)
            ]
            if steps is not None and not clauses:
                return steps
            self.query.require(*clauses)
            if not self.choosing.possible():
                return None
            steps = self._steps()
            chosen = self.choosing.settings(self.task.space.settings[self.task.targets])
            cubes = outcome(steps, chosen[self.targets])

    def _steps(self) -> list[Step]:
        which, value = self.choosing.which, self.query.value
        steps: list[Step] = []
        for b in self.slots:
            if (sets := which(self.sets[b])) is None:
                break
            (parameter, given), default = self.values[sets], which(self.otherwise[b])
            if not b or value(self.opens[b]):
                when = tuple(
                    pair for pair, t in zip(self.values, self.when[b], strict=True) if which([t]) == 0
                )
                steps.append(Step(when, parameter, (), None if default is None else self.values[default][1]))
            cue = self.rows[bytes(map(value, self.holds[b]))]
            steps[-1] = steps[-1]._replace(branches=(*steps[-1].branches, (cue, given)))
        return steps
