"""All the runs of a design as a propositional formula, given a term for whether each cue occurs.

The solver picks the branch that fires at each step, among those that are enabled. That choice stands for
the order of inputs.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import count

from learnability.learners.designs.cues import Cue
from learnability.learners.designs.stages import Case, Region, Rule, Stage
from learnability.spaces.grammars import Parameters
from learnability.verify.smt.queries import Query
from learnability.verify.smt.terms import FALSE, TRUE, all_of, any_of, implies, negated

Values = Mapping[str, Mapping[str, str]]  # a term for each value of each parameter


class Names:
    """Gives each distinct term of a query one symbol."""

    def __init__(self, query: Query, prefix: str = "n"):
        self.query, self._symbols = query, (f"{prefix}{n}" for n in count())
        self._known: dict[str, str] = {}

    def __call__(self, term: str) -> str:
        if term.startswith("(") and term not in self._known:
            self._known[term] = self.query.define(next(self._symbols), term)
        return self._known.get(term, term)

    def at_most_one(self, symbols: Sequence[str]) -> str:
        """Declare symbols of which at most one is true, and return the term that says that one is."""
        self.query.declare(*symbols)
        earlier = FALSE
        for symbol in symbols:
            self.query.require(implies(symbol, negated(earlier)))
            earlier = self(any_of([earlier, symbol]))
        return earlier


class Steps:
    """What the learner knows at the end of a run.

    `open` says which values are still open, `fired` which branches fired, and `competed` whether the run
    ended in a competition.
    """

    def __init__(
        self, name: Names, parameters: Parameters, stages: Sequence[Stage], occurs: Callable[[Cue], str]
    ):
        self.name, self.occurs = name, occurs
        self.open = {p: dict.fromkeys(values, TRUE) for p, values in parameters.items()}
        self.narrowed = dict.fromkeys(parameters, FALSE)
        self.fired: dict[Rule, str] = {}
        self.running, self.competed = TRUE, FALSE
        for stage in stages:
            self._take(stage)

    def _knows(self, region: Region) -> str:
        outside = (term for p in region for value, term in self.open[p].items() if value not in region[p])
        return all_of([*(self.narrowed[p] for p in region), *map(negated, outside)])

    def _take(self, stage: Stage) -> None:
        taken = self.name(all_of([self.running, any_of(map(self._knows, stage.when))]))
        unmatched, fires = taken, []
        for case in stage.cases:
            known = self.name(self._knows(case.when))
            fires.append(self._choose(case, self.name(all_of([unmatched, known]))))
            unmatched = self.name(all_of([unmatched, negated(known)]))
        for rule in (rule for case in stage.cases for rule in case.rules):
            self._narrow(rule.keeps, self.fired[rule])
        self.competed = self.name(any_of([self.competed, taken])) if stage.compete else self.competed
        self.running = self.name(all_of([self.running, implies(taken, any_of(fires))]))

    def _choose(self, case: Case, applies: str) -> str:
        """Let exactly one enabled branch fire, if there is one. Returns whether one does."""
        occurs = {rule: self.occurs(rule.cue) for rule in case.rules if rule.cue}
        cued = {rule: term if rule.kind == "seen" else negated(term) for rule, term in occurs.items()}
        enabled = {rule: cued.get(rule) or negated(any_of(cued.values())) for rule in case.rules}
        self.fired |= {rule: f"fires{n}" for n, rule in enumerate(case.rules, len(self.fired))}
        fires = self.name.at_most_one([self.fired[rule] for rule in case.rules])
        self.name.query.require(
            *(implies(self.fired[rule], all_of([applies, enabled[rule]])) for rule in case.rules),
            implies(all_of([applies, any_of(enabled.values())]), fires),
        )
        return fires

    def _narrow(self, keeps: Region, fired: str) -> None:
        for p, kept in keeps.items():
            self.narrowed[p] = self.name(any_of([self.narrowed[p], fired]))
            for value in [value for value in self.open[p] if value not in kept]:
                self.open[p][value] = self.name(all_of([self.open[p][value], negated(fired)]))

    def remains(self, grammar: Values) -> str:
        """Whether no branch removed this grammar. A competition is not counted."""
        opened = (implies(grammar[p][v], term) for p in self.open for v, term in self.open[p].items())
        spared = (
            implies(
                fired, any_of(term for p in region for v, term in grammar[p].items() if v not in region[p])
            )
            for rule, fired in self.fired.items()
            for region in rule.removes
        )
        return self.name(all_of([*opened, *spared]))
