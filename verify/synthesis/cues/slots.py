"""Deciding whether there is a design with at most n cues, by counterexample-guided inductive synthesis.

z3 fills n slots, each with one branch or none. A slot opens a step, or joins the step of the slot before and
shares its `when`, parameter and `otherwise`. Its cue is a row of Booleans, one for each target, which a
decision diagram keeps to the rows that the family has. The query starts with a few targets, and gains those
on which its answer fails. A design for all targets is one for a few, so "no" for a few is final.

Two symmetries are broken: steps without `when` come first, in the order of their parameters, and the
branches of a step come in the order of their blocks. Moving such a step forward only makes more known.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np

from learnability.verify.smt.cardinality import at_most_one
from learnability.verify.smt.diagrams import decision_diagram
from learnability.verify.smt.terms import FALSE, TRUE, all_of, any_of, iff, implies, negated
from learnability.verify.synthesis.cues.budget import SearchBudget
from learnability.verify.synthesis.cues.goal_choice import GoalQuery
from learnability.verify.synthesis.cues.task import Block, NumberedStep, Task

FIRST_TARGETS = 8  # that the query starts with
MORE_TARGETS = 4  # the most that it gains from one failed candidate
ACCEPT, REJECT = -2, -1  # the leaves of a decision diagram


def design_within(
    task: Task, budget: SearchBudget, cues: int, targets: list[int]
) -> list[NumberedStep] | None:
    """A design with at most this many cues, or None if there is none. `targets` gains those that mattered."""
    if not targets:
        targets += np.unique(np.linspace(0, len(task.targets) - 1, FIRST_TARGETS).astype(int)).tolist()
    while (steps := _Slots(task, budget, cues, targets).solve()) is not None:
        failing = sorted(set(range(len(task.targets))).difference(task.chosen(steps)))
        if not failing:
            return steps
        assert not set(failing) & set(targets)
        targets += failing[:: ceil(len(failing) / MORE_TARGETS)]  # evenly spread
    return None


def _same(one: Sequence[str], other: Sequence[str]) -> str:
    return all_of(map(iff, one, other))


def _overlap(one: Sequence[str], other: Sequence[str]) -> str:
    return any_of(map(all_of, zip(one, other, strict=True)))


class _Slots:
    """The query for a design with a number of slots, which must work for some of the targets.

    Each table of symbols has a row for each slot. A slot is called `b`, for its branch.
    """

    def __init__(self, task: Task, budget: SearchBudget, slots: int, targets: list[int]):
        self.task, self.targets, self.slots = task, list(targets), range(slots)
        self.goals = GoalQuery.start(task, budget, f"at most {slots} cues")
        self.query, places = self.goals.query, len(task.everything)
        self.keeps = self._table("keeps", places)  # the branch's block
        self.otherwise = self._table("otherwise", places, not task.positive)  # the block of `otherwise`
        self.bars = self._table("bars", places, not task.independent)  # the values that `when` excludes
        self.about = self._table("about", len(task.spans))  # the parameter; none if the slot is empty
        self.holds = self._table("holds", len(targets))  # the targets of which the cue is true
        # Whether a slot opens a step. The first does, and so does the end, which closes the last step.
        self.opens = [TRUE, *(row[0] for row in self._table("opens", 1)[1:]), TRUE]
        self.rows: dict[bytes, int] = {}  # the simplest cue for each row of `holds`
        for cue, row in enumerate(task.holds()[:, self.targets]):
            self.rows.setdefault(row.tobytes(), cue)
        taken = [FALSE] * places
        for b in self.slots:
            taken = self._shape(b, taken)
            self._order(b)
        self._restrict_to_family()
        if task.one_per_value:
            self._one_per_value()
        self.ruled_out = [self._run(position) for position in range(len(targets))]

    def _table(self, name: str, columns: int, free: bool = True) -> list[list[str]]:
        """Declare a row of symbols for each slot. A table that is not `free` is false throughout."""
        if not free:
            return [[FALSE] * columns for _ in self.slots]
        table = [[f"{name}_{b}_{i}" for i in range(columns)] for b in self.slots]
        self.query.declare(*(symbol for row in table for symbol in row))
        return table

    def _shape(self, b: int, taken: list[str]) -> list[str]:
        """Require that a step is about one parameter, and that its blocks are the same or disjoint.

        `taken` says which values the blocks of the step have so far, and is returned for the next slot.
        """
        require, keeps, opens = self.query.require, self.keeps[b], self.opens[b]
        require(at_most_one(self.about[b]))
        for about, span in zip(self.about[b], self.task.spans, strict=True):
            require(iff(about, any_of(keeps[i] for i in span)))
            require(negated(all_of(self.bars[b][i] for i in span)))
            require(implies(any_of(self.otherwise[b][i] for i in span), about))
        require(negated(_overlap(keeps, self.otherwise[b])))
        if b:
            of_the_step = (self.about, self.bars, self.otherwise)
            shared = all_of(_same(table[b - 1], table[b]) for table in of_the_step)
            require(any_of([opens, shared]))
            require(any_of([opens, _same(self.keeps[b - 1], keeps), negated(_overlap(keeps, taken))]))
        terms = (any_of([now, all_of([negated(opens), was])]) for now, was in zip(keeps, taken, strict=True))
        return [self.query.define(f"taken_{b}_{i}", term) for i, term in enumerate(terms)]

    def _order(self, b: int) -> None:
        """Require that empty slots come last, and break the two symmetries."""
        if not b:
            return
        used, free = any_of(self.about[b]), negated(any_of(self.bars[b]))
        self.query.require(implies(used, any_of(self.about[b - 1])))
        self.query.require(implies(all_of([used, free]), negated(any_of(self.bars[b - 1]))))
        for p, about in enumerate(self.about[b]):
            self.query.require(implies(all_of([about, free]), any_of(self.about[b - 1][: p + 1])))
        for i, keeps in enumerate(self.keeps[b]):
            self.query.require(implies(keeps, any_of([self.opens[b], *self.keeps[b - 1][: i + 1]])))

    def _one_per_value(self) -> None:
        """Require that each block is one value, and that no two blocks are the same."""
        self.query.require(*map(at_most_one, self.keeps + self.otherwise))
        for i in range(len(self.task.everything)):
            defaults = [all_of([self.opens[b], self.otherwise[b][i]]) for b in self.slots]
            self.query.require(at_most_one([row[i] for row in self.keeps] + defaults))

    def _restrict_to_family(self) -> None:
        """Require each slot's row of `holds` to be that of some cue, by a copy of one decision diagram."""
        nodes: list[tuple[int, int, int]] = []  # (position of a target, node if false, node if true)

        def branch(position: int, children: list[int]) -> int:
            nodes.append((position, children[0], children[1]))
            return len(nodes) - 1

        rows = np.frombuffer(b"".join(sorted(self.rows)), np.uint8).reshape(len(self.rows), -1)
        root = decision_diagram(rows, [2] * len(self.targets), [ACCEPT] * len(rows), REJECT, branch)
        numbers: dict[int, int] = {}

        def number_in_postorder(node: int) -> None:
            if node not in (ACCEPT, REJECT) and node not in numbers:
                for child in nodes[node][1:]:
                    number_in_postorder(child)
                numbers[node] = len(numbers)

        number_in_postorder(root)
        for b, holds in enumerate(self.holds):
            names = {node: f"node_{b}_{number}" for node, number in numbers.items()}
            self.query.declare(*names.values())
            names |= {ACCEPT: TRUE, REJECT: FALSE}
            for node in numbers:
                position, low, high = nodes[node]
                self.query.require(any_of([negated(names[node]), holds[position], names[low]]))
                self.query.require(any_of([negated(names[node]), negated(holds[position]), names[high]]))
            self.query.require(names[root])

    def _run(self, position: int) -> list[str]:
        """Require that every step is right for one target.

        Returns, for each value, the term that says that it ends up ruled out.
        """
        query, target = self.query, self.targets[position]
        has = self.goals.has(target)
        out, fired = [FALSE] * len(has), FALSE
        for b in self.slots:
            at, holds = f"{b}_{target}", self.holds[b][position]
            used, barred = any_of(self.about[b]), _overlap(self.bars[b], has)
            meets = query.define(f"meets_{at}", all_of([used, negated(barred)]))
            fired = query.define(f"fired_{at}", any_of([holds, all_of([negated(self.opens[b]), fired])]))
            falls = query.define(f"falls_{at}", all_of([self.opens[b + 1], negated(fired)]))
            reached = query.define(f"reached_{at}", all_of([meets, *map(implies, self.bars[b], out)]))
            branches = [(holds, self.keeps[b]), (falls, self.otherwise[b])]
            for fires, block in branches:
                query.require(implies(all_of([meets, fires]), _overlap(block, has)))
            for about, span in zip(self.about[b], self.task.spans, strict=True):
                for i in span:
                    dropped = any_of(all_of([fires, negated(block[i])]) for fires, block in branches)
                    newly = all_of([reached, about, dropped])
                    out[i] = query.define(f"out_{at}_{i}", any_of([out[i], newly]))
                    query.require(negated(all_of([out[i], has[i]])))  # this follows, but it prunes the search
        return out

    def solve(self) -> list[NumberedStep] | None:
        """Steps that work for the query's targets. Obstacles are added as the answers run into them."""
        regions = np.tile(self.task.everything, (len(self.targets), 1))
        steps: list[NumberedStep] | None = None
        while True:
            clauses = [
                any_of(out[place] for place in obstacle)
                for target, out, region in zip(self.targets, self.ruled_out, regions, strict=True)
                for obstacle in self.task.obstacles(target, region)
            ]
            if steps is not None and not clauses:
                return steps
            self.query.require(*clauses)
            if not self.goals.satisfiable():
                return None
            steps = self._steps()
            chosen = self.goals.chosen_settings(self.task.space.settings[self.task.targets])
            regions = self.task.regions_after(steps, chosen[self.targets])

    def _steps(self) -> list[NumberedStep]:
        """The design in the last solution."""
        true = self.goals.model
        steps: list[NumberedStep] = []

        def block(terms: Sequence[str], parameter: int) -> Block:
            return tuple(np.flatnonzero(true([terms[i] for i in self.task.spans[parameter]])).tolist())

        for b, opens in zip(self.slots, true(self.opens), strict=False):
            for p in np.flatnonzero(true(self.about[b])).tolist():
                if opens:
                    when = self.task.when(~true(self.bars[b]))
                    steps.append(NumberedStep(when, p, (), block(self.otherwise[b], p)))
                branch = (self.rows[true(self.holds[b]).tobytes()], block(self.keeps[b], p))
                steps[-1] = steps[-1]._replace(branches=(*steps[-1].branches, branch))
        return steps
