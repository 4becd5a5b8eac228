"""The natural-class condition of section 6.2, as a query for z3.

A natural class is a set of open values. It is *stuck* for a target if it holds the target, and no form
of the target lies within a smaller natural class of it: for each open value, some legal grammar of the
class has that value and generates the form. A learner ends on the greatest stuck class, so it fails just
when some stuck class holds a grammar that is no goal. Weak equivalents are goals, and so may remain.

For the learners that parse, "some grammar has the value" becomes "some parse uses no rival of it", and a
form is excused if it has several parses and the learner needs one. Sets of grammars and of parses are
both decision diagrams, so the query grows with their structure, not with the number of grammars.
"""

from functools import cache
from itertools import pairwise

from learnability.learners.observers import Observer
from learnability.learners.parsing import ParseObserver
from learnability.spaces.cubes import GrammarSet, ValueSet, singles
from learnability.spaces.supergrammars.parse_counts import NONE, ONE, ParseCountDiagram, ParseCounts
from learnability.verify.smt.queries import Query
from learnability.verify.smt.terms import FALSE, TRUE, all_of, any_of, exactly_one, implies


class Encoding:
    """The class `open` holds the legal grammars `target` and `other`. `require_stuck` adds the condition."""

    def __init__(self, query: Query, observer: Observer) -> None:
        self.query, self.observer, self.cubes = query, observer, observer.cubes
        self.diagram = (
            observer.diagram if isinstance(observer, ParseObserver) else ParseCountDiagram(self.cubes)
        )
        self._required: dict[int, ValueSet] = {}
        self._names: dict[str, str] = {}
        self._part, self._some = cache(self._build_part), cache(self._path)
        self._keeping, self._several = cache(self._path_keeping), cache(self._two_paths)
        self._ranges = cache(self._find_ranges)
        values = list(singles(self.cubes.everything))
        query.declare(*(self.symbol(who, v) for who in ("open", "target", "other") for v in values))
        for who in ("target", "other"):
            query.require(
                *(exactly_one([self.symbol(who, v) for v in singles(r)]) for r in self.cubes.rivals)
            )
            query.require(*(implies(self.symbol(who, v), self.symbol("open", v)) for v in values))
            query.require(self.among(who, self.cubes.legal))
        query.require(self._keeps(self._diagram(self.cubes.legal), self.cubes.everything))

    def require_stuck(self, kind: int, values: ValueSet) -> None:
        """If the target generates this kind of form, it drops none of these values."""
        observer, members, excused = self.observer, self.observer.members[kind], FALSE
        if not (values := values & ~self._required.get(kind, 0)):
            return
        self._required[kind] = self._required.get(kind, 0) | values
        tally = observer.parses[kind] if isinstance(observer, ParseObserver) else self._diagram(members)
        if isinstance(observer, ParseObserver) and observer.rule != "olfo":
            excused = self._several(tally, observer.rule == "upfs")
        self.query.require(
            implies(self.among("target", members), any_of([excused, self._keeps(tally, values)]))
        )

    @staticmethod
    def symbol(who: str, value: ValueSet) -> str:
        """Whether `who` has a value."""
        return f"{who}{value.bit_length() - 1}"

    def among(self, who: str, grammars: GrammarSet) -> str:
        """The grammar `who` is one of these."""
        return self._some(self._diagram(grammars), who)

    def _keeps(self, tally: ParseCounts, values: ValueSet) -> str:
        """These parses leave each of these values open, if it is open."""
        return all_of(
            implies(self.symbol("open", value), self._keeping(tally, parameter, value))
            for parameter, rivals in enumerate(self.cubes.rivals)
            for value in singles(rivals & values)
        )

    def _has(self, who: str, used: ValueSet) -> str:
        return all_of(self.symbol(who, value) for value in singles(used))

    def _path(self, tally: ParseCounts, who: str) -> str:
        """Some parse uses only values of `who`."""
        if tally <= 0:
            return TRUE if tally else FALSE
        edges = self.diagram.nodes[tally][1]
        return self._named(any_of([all_of([self._has(who, u), self._some(rest, who)]) for u, rest in edges]))

    def _path_keeping(self, tally: ParseCounts, parameter: int, value: ValueSet) -> str:
        """Given that `value` is open, some parse uses only open values, and no rival of it."""
        level, edges = self.diagram.nodes[max(tally, 0)]
        if level > parameter:
            return self._some(tally, "open")
        if level == parameter:
            return self._named(any_of([self._some(rest, "open") for u, rest in edges if u in (0, value)]))
        ways = [all_of([self._has("open", u), self._keeping(rest, parameter, value)]) for u, rest in edges]
        return self._named(any_of(ways))

    def _two_paths(self, tally: ParseCounts, full: bool) -> str:
        """At least two parses use only open values or, with the `full` supergrammar, any values."""
        if tally <= 0:
            return TRUE if tally < ONE else FALSE
        earlier, ways = FALSE, []
        for used, rest in self.diagram.nodes[tally][1]:
            available = TRUE if full else self._has("open", used)
            one = TRUE if full else all_of([available, self._some(rest, "open")])
            ways += [all_of([available, self._several(rest, full)]), all_of([earlier, one])]
            earlier = any_of([earlier, one])
        return self._named(any_of(ways))

    def _named(self, term: str) -> str:
        if term.startswith("(") and term not in self._names:
            self._names[term] = self.query.define(f"n{len(self._names)}", term)
        return self._names.get(term, term)

    def _diagram(self, grammars: GrammarSet) -> ParseCounts:
        """A set of grammars as a tally, in which a parameter that makes no difference is not used."""
        return self._part(0, 0, len(self.cubes.settings), grammars)

    def _build_part(self, parameter: int, start: int, stop: int, grammars: GrammarSet) -> ParseCounts:
        """The grammars from `start` to `stop` are those that agree on the parameters before this one."""
        if not grammars or parameter == len(self.cubes.rivals):
            return ONE if grammars else NONE
        edges = {
            value: self._part(parameter + 1, low, high, grammars >> low - start & (1 << high - low) - 1)
            for value, (low, high) in self._ranges(parameter, start, stop)
        }
        if len(rests := set(edges.values())) == 1:
            return rests.pop()
        return self.diagram.node(parameter, edges)

    def _find_ranges(self, parameter: int, start: int, stop: int) -> list[tuple[ValueSet, tuple[int, int]]]:
        """Grammars are in order of their values, so those with one value of the parameter are adjacent."""
        values, column = (
            list(singles(self.cubes.rivals[parameter])),
            self.cubes.settings[start:stop, parameter],
        )
        bounds = (start + column.searchsorted(range(len(values) + 1))).tolist()
        return list(zip(values, pairwise(bounds), strict=True))
