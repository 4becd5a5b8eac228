"""The natural-class condition of section 6.2, as a query for z3.

A natural class is a set of open values. It is *stuck* for a target if it holds the target, and no form
of the target lies within a smaller natural class of it: for each open value, some legal grammar of the
class has that value and generates the form. A learner ends on the greatest stuck class, so it fails just
when some stuck class holds a grammar that is no goal. Weak equivalents are goals, and so may remain.

For the learners that parse, "some grammar has the value" becomes "some parse uses no rival of it", and a
form is excused if it has several parses and the learner needs one. Sets of grammars and of parses are
both decision diagrams, so the query grows with their structure, not with the number of grammars.
"""

from bisect import bisect_left
from functools import cache
from itertools import pairwise

from learnability.learners.observers import Observer
from learnability.learners.parsing import ParseObserver
from learnability.spaces.cubes import GrammarSet, ValueSet, singles
from learnability.spaces.supergrammars.tallies import NONE, ONE, Tallies, Tally
from learnability.verify.solver.queries import Query
from learnability.verify.solver.terms import FALSE, TRUE, all_of, any_of, exactly_one, implies, negated


class Encoding:
    """Asserts that the class `open` is stuck for the grammar `target`, and holds the grammar `other`."""

    def __init__(self, query: Query, observer: Observer) -> None:
        self.query, self.observer, self.cubes = query, observer, observer.cubes
        parsing = observer if isinstance(observer, ParseObserver) else None
        self.tallies = parsing.tallies if parsing else Tallies(self.cubes)
        self._names: dict[str, str] = {}
        self._diagram, self._some = cache(self._build), cache(self._path)
        self._keeping, self._several = cache(self._path_keeping), cache(self._two_paths)
        self._branches = cache(self._branches_of)
        self.values = list(singles(self.cubes.everything))
        query.declare(*(self.symbol(who, v) for who in ("open", "target", "other") for v in self.values))
        for who in ("target", "other"):
            query.require(
                *(exactly_one([self.symbol(who, v) for v in singles(r)]) for r in self.cubes.rivals)
            )
            query.require(*(implies(self.symbol(who, v), self.symbol("open", v)) for v in self.values))
            query.require(self.among(who, self.cubes.legal))
        query.require(self._keeps_all(self._diagram(0, 0, self.cubes.legal)))
        for kind, members in enumerate(observer.members):
            tally = parsing.parses[kind] if parsing else self._diagram(0, 0, members)
            excused = FALSE
            if parsing and parsing.rule != "olfo":
                excused = self._several(tally, parsing.rule == "upfs")
            query.require(implies(self.among("target", members), any_of([excused, self._keeps_all(tally)])))

    @staticmethod
    def symbol(who: str, value: ValueSet) -> str:
        """Whether `who` has a value."""
        return f"{who}{value.bit_length() - 1}"

    def among(self, who: str, grammars: GrammarSet) -> str:
        """The grammar `who` is one of these."""
        return self._some(self._diagram(0, 0, grammars), who)

    def no_goal(self, accept_supersets: bool) -> str:
        """`other` lacks a form of the target or, unless supersets are accepted, has one more."""
        pairs = [(self.among("target", m), self.among("other", m)) for m in set(self.observer.members)]
        pairs += [] if accept_supersets else [pair[::-1] for pair in pairs]
        return self._named(any_of(all_of([has, negated(lacks)]) for has, lacks in sorted(pairs)))

    def _keeps_all(self, tally: Tally) -> str:
        """These parses leave every open value open."""
        return all_of(
            implies(self.symbol("open", value), self._keeping(tally, parameter, value))
            for parameter, rivals in enumerate(self.cubes.rivals)
            for value in singles(rivals)
        )

    def _has(self, who: str, used: ValueSet) -> str:
        return all_of(self.symbol(who, value) for value in singles(used))

    def _path(self, tally: Tally, who: str) -> str:
        """Some parse uses only values of `who`."""
        if tally <= 0:
            return TRUE if tally else FALSE
        edges = self.tallies.nodes[tally][1]
        return self._named(any_of([all_of([self._has(who, u), self._some(rest, who)]) for u, rest in edges]))

    def _path_keeping(self, tally: Tally, parameter: int, value: ValueSet) -> str:
        """Given that `value` is open, some parse uses only open values, and no rival of it."""
        level, edges = self.tallies.nodes[max(tally, 0)]
        if level > parameter:
            return self._some(tally, "open")
        if level == parameter:
            return self._named(any_of([self._some(rest, "open") for u, rest in edges if u in (0, value)]))
        ways = [all_of([self._has("open", u), self._keeping(rest, parameter, value)]) for u, rest in edges]
        return self._named(any_of(ways))

    def _two_paths(self, tally: Tally, full: bool) -> str:
        """At least two parses use only open values or, with the `full` supergrammar, any values."""
        if tally <= 0:
            return TRUE if tally < ONE else FALSE
        earlier, ways = FALSE, []
        for used, rest in self.tallies.nodes[tally][1]:
            available = TRUE if full else self._has("open", used)
            one = TRUE if full else all_of([available, self._some(rest, "open")])
            ways += [all_of([available, self._several(rest, full)]), all_of([earlier, one])]
            earlier = any_of([earlier, one])
        return self._named(any_of(ways))

    def _named(self, term: str) -> str:
        if term.startswith("(") and term not in self._names:
            self._names[term] = self.query.define(f"n{len(self._names)}", term)
        return self._names.get(term, term)

    def _build(self, parameter: int, first: int, grammars: GrammarSet) -> Tally:
        """A set of grammars as a diagram. They agree on the earlier parameters, and count from `first`."""
        if not grammars or parameter == len(self.cubes.rivals):
            return ONE if grammars else NONE
        edges = {
            value: self._diagram(parameter + 1, start, grammars >> start - first & mask)
            for value, start, mask in self._branches(parameter, first)
        }
        if sum(edges) == self.cubes.rivals[parameter] and len(rests := set(edges.values())) == 1:
            return rests.pop()
        return self.tallies.node(parameter, edges)

    def _branches_of(self, parameter: int, first: int) -> list[tuple[ValueSet, int, GrammarSet]]:
        """Grammars are in order, so those that agree with `first` on the earlier parameters are adjacent."""
        settings, end = self.cubes.settings, len(self.cubes.settings)
        prefix, rivals = settings[first, :parameter].tolist(), self.cubes.rivals[parameter]

        def before(position: int) -> int:
            return bisect_left(range(end), [*prefix, position], first, key=lambda g: settings[g].tolist())

        bounds = pairwise(map(before, range(rivals.bit_count() + 1)))
        runs = zip(singles(rivals), bounds, strict=True)
        return [(value, start, (1 << stop - start) - 1) for value, (start, stop) in runs if start < stop]
