"""All the runs of a design as a propositional formula, given a term for whether each cue can be seen.

The solver picks the branch that fires at each step, among those that are enabled. That choice stands for
the order of inputs.
"""

from collections.abc import Callable, Mapping, Sequence

from learnability.learners.designs.stages import Case, Region, Rule, Stage
from learnability.spaces.grammars import Parameters
from learnability.verify.smt.abbreviations import Abbreviations
from learnability.verify.smt.cardinality import declare_exclusive
from learnability.verify.smt.terms import FALSE, TRUE, all_of, any_of, implies, negated

Values = Mapping[str, Mapping[str, str]]  # a term for each value of each parameter


class RunEncoding:
    """Terms for what a design's learner knows at the end of an unknown run.

    `open` says which values are still open, `fired` which branches fired, and `competed` whether the run
    ended in a competition. `occurs` gives the term that says that a branch's cue can meet its threshold.
    """

    def __init__(
        self,
        abbreviate: Abbreviations,
        parameters: Parameters,
        stages: Sequence[Stage],
        occurs: Callable[[Case, Rule], str],
    ):
        self.abbreviate, self.occurs = abbreviate, occurs
        self.open = {p: dict.fromkeys(values, TRUE) for p, values in parameters.items()}
        self.narrowed = dict.fromkeys(parameters, FALSE)
        self.fired: dict[Rule, str] = {}
        self.running, self.competed = TRUE, FALSE
        for stage in stages:
            self._take(stage)

    def _knows(self, region: Region) -> str:
        """The learner has narrowed each of the region's parameters to values within it."""
        outside = (term for p in region for value, term in self.open[p].items() if value not in region[p])
        return all_of([*(self.narrowed[p] for p in region), *map(negated, outside)])

    def _take(self, stage: Stage) -> None:
        """Extend the run by one stage. It stops there if the stage is taken and no branch fires."""
        taken = self.abbreviate(all_of([self.running, any_of(map(self._knows, stage.when))]))
        unmatched, fires = taken, []
        for case in stage.cases:
            known = self.abbreviate(self._knows(case.when))
            fires.append(self._choose(case, self.abbreviate(all_of([unmatched, known]))))
            unmatched = self.abbreviate(all_of([unmatched, negated(known)]))
        self._narrow([rule for case in stage.cases for rule in case.rules])
        if stage.compete:
            self.competed = self.abbreviate(any_of([self.competed, taken]))
        self.running = self.abbreviate(all_of([self.running, implies(taken, any_of(fires))]))

    def _choose(self, case: Case, applies: str) -> str:
        """Let exactly one enabled branch fire, if there is one. Returns whether one does."""
        occurs = {rule: self.occurs(case, rule) for rule in case.rules if rule.cue}
        cued = {rule: term if rule.kind == "seen" else negated(term) for rule, term in occurs.items()}
        enabled = {rule: cued.get(rule) or negated(any_of(cued.values())) for rule in case.rules}
        self.fired |= {rule: f"fires{n}" for n, rule in enumerate(case.rules, len(self.fired))}
        fires = declare_exclusive(self.abbreviate, [self.fired[rule] for rule in case.rules])
        self.abbreviate.query.require(
            *(implies(self.fired[rule], all_of([applies, enabled[rule]])) for rule in case.rules),
            implies(all_of([applies, any_of(enabled.values())]), fires),
        )
        return fires

    def _narrow(self, rules: Sequence[Rule]) -> None:
        """Close the values that the branch which fired does not keep. At most one of these rules fires."""
        for p in dict.fromkeys(p for rule in rules for p in rule.keeps):
            setting = [rule for rule in rules if p in rule.keeps]
            some_fired = self.abbreviate(any_of(self.fired[rule] for rule in setting))
            self.narrowed[p] = self.abbreviate(any_of([self.narrowed[p], some_fired]))
            keeping: dict[str, list[str]] = {value: [] for value in self.open[p]}
            for rule in setting:
                for value in keeping.keys() & rule.keeps[p]:
                    keeping[value].append(self.fired[rule])
            for value, fired in keeping.items():
                if len(fired) < len(setting):
                    kept = any_of([negated(some_fired), *fired])
                    self.open[p][value] = self.abbreviate(all_of([self.open[p][value], kept]))

    def remains(self, grammar: Values) -> str:
        """The term that says that no branch removed this grammar. A competition is not counted."""
        opened = (implies(grammar[p][v], term) for p in self.open for v, term in self.open[p].items())
        spared = (
            implies(
                fired, any_of(term for p in region for v, term in grammar[p].items() if v not in region[p])
            )
            for rule, fired in self.fired.items()
            for region in rule.removes
        )
        return self.abbreviate(all_of([*opened, *spared]))
