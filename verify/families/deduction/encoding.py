"""The natural-class condition of section 6.2, as terms for z3.

A natural class is a set of open values. It is *stuck* for a target if it holds the target, and no form
that is heard lies within a smaller natural class of it: for each open value, some legal grammar of the
class has that value and generates the form. A learner ends on the greatest stuck class, so it fails just
when some stuck class holds a grammar that is no goal. Weak equivalents are goals, and so may remain.

For the learners that parse, "some grammar has the value" becomes "some parse uses no rival of it", and a
form is excused if it has several parses and the learner needs one.

The whole condition is far longer than a check needs. A success is confirmed by refuting a *necessary*
condition, and a failure by satisfying a *sufficient* one. The learner's run only chooses which forms and
values these speak of. What they say of them comes from the space, so a wrong run cannot be confirmed.
"""

from collections.abc import Iterable
from functools import cache, reduce
from operator import or_

from learnability.learners.observers import Observer
from learnability.learners.parse_observer import ParseObserver
from learnability.spaces.cubes import GrammarSet, ValueSet, as_mask, singles
from learnability.spaces.supergrammars.parse_counts import NONE, ONE, ParseCountDiagram, ParseCounts
from learnability.verify.smt.abbreviations import Abbreviations
from learnability.verify.smt.diagrams import decision_diagram
from learnability.verify.smt.queries import Query
from learnability.verify.smt.terms import FALSE, TRUE, all_of, any_of, implies, negated

MAX_LISTED = 1024  # a set of more grammars is written as a decision diagram, which grows with its structure


class Encoding:
    """Terms about an unknown natural class, which has one Boolean constant for each value.

    Each method that returns a string returns the term that says what its docstring states.
    """

    def __init__(self, query: Query, observer: Observer) -> None:
        self.query, self.observer, self.cubes = query, observer, observer.cubes
        self.diagram = (
            observer.diagram if isinstance(observer, ParseObserver) else ParseCountDiagram(self.cubes)
        )
        self._abbreviate = Abbreviations(query)
        self.holds_one_of = cache(self._encode_holds_one_of)
        self._holds = cache(self._encode_holds)
        self._speakers = cache(observer.speakers)
        self._some = cache(self._encode_some)
        self._keeping = cache(self._encode_keeping)
        self._several = cache(self._encode_several)
        query.declare(*map(self._open, singles(self.cubes.everything)))
        if isinstance(observer, ParseObserver):  # a parse may use a value that no remaining grammar has
            query.require(self._keeps(self._build_diagram(self.cubes.legal), self.cubes.everything))

    def is_exactly(self, values: ValueSet) -> str:
        """These values are open, and no others."""
        return all_of([self._all_open(values), negated(self._any_open(self.cubes.everything & ~values))])

    def may_exceed(self, grammars: GrammarSet) -> str:
        """A necessary condition for the class to hold a legal grammar other than these.

        Such a grammar has a value that none of these has, or else lies in their smallest natural class.
        That class is found without `Cubes.grammars`, so that z3 would notice if the learner's use of it lost
        a grammar. Any other set of values in place of the hull would give a necessary condition too.
        """
        outside = self.cubes.everything & ~self.cubes.hull(grammars)
        between = self.cubes.legal & ~self._having(outside) & ~grammars
        return any_of([self._any_open(outside), self.holds_one_of(between)])

    def may_keep(self, kind: int, values: ValueSet, targets: GrammarSet) -> str:
        """A necessary condition for the class to be stuck for one of these targets.

        If all of them can utter this kind of form, it drops none of these values. So if one of the values
        is open, the class holds a grammar that has one of them and generates the form.
        """
        if targets & ~self._speakers(kind):
            return TRUE
        if isinstance(self.observer, ParseObserver):
            return self._parses_keep(self.observer, kind, values)
        keepers = self.observer.members[kind] & self._having(values)
        return implies(self._any_open(values), self.holds_one_of(keepers))

    def surely_keeps(self, kinds: Iterable[int], values: ValueSet) -> str:
        """A sufficient condition for these kinds of form to drop none of these values.

        A few *witnesses* among the grammars that generate a form are enough to keep every value open. They
        serve for each other form that they all generate.
        """
        if isinstance(self.observer, ParseObserver):
            return all_of(self._parses_keep(self.observer, kind, values) for kind in kinds)
        remaining, found = self.cubes.grammars(values), list[GrammarSet]()
        for members in map(self.observer.members.__getitem__, kinds):
            if all(witnesses & ~members for witnesses in found):
                found.append(self._witnesses(members & remaining, values))
        return all_of(self._grammars_keep(witnesses, values) for witnesses in found)

    def _having(self, values: ValueSet) -> GrammarSet:
        """The grammars that have at least one of these values."""
        return reduce(or_, [self.cubes.having[value] for value in singles(values)], 0)

    def _witnesses(self, grammars: GrammarSet, values: ValueSet) -> GrammarSet:
        """A few of these grammars, which between them have as many of these values as they all do."""
        chosen = 0
        for value in singles(values):
            having = grammars & self.cubes.having[value]
            if not having & chosen:
                chosen |= having & -having
        return chosen

    def _grammars_keep(self, grammars: GrammarSet, values: ValueSet) -> str:
        """Each of these values, if it is open, belongs to one of these grammars that is in the class."""
        having = self.cubes.having
        kept = [implies(self._open(v), self.holds_one_of(grammars & having[v])) for v in singles(values)]
        return self._abbreviate(all_of(kept))

    def _parses_keep(self, observer: ParseObserver, kind: int, values: ValueSet) -> str:
        """This kind of form drops none of these values, for a learner that parses it."""
        parses, rule = observer.parses[kind], observer.rule
        excused = FALSE if rule == "olfo" else self._several(parses, rule == "upfs")
        return self._abbreviate(any_of([excused, self._keeps(parses, values)]))

    @staticmethod
    def _open(value: ValueSet) -> str:
        return f"open{value.bit_length() - 1}"

    def _all_open(self, values: ValueSet) -> str:
        return all_of(map(self._open, singles(values)))

    def _any_open(self, values: ValueSet) -> str:
        return any_of(map(self._open, singles(values)))

    def _encode_holds_one_of(self, grammars: GrammarSet) -> str:
        """The class holds one of these grammars, given that each parameter has an open value."""
        if grammars.bit_count() > MAX_LISTED:
            return self._some(self._build_diagram(grammars))
        return any_of([self._holds(grammar.bit_length() - 1) for grammar in singles(grammars)])

    def _encode_holds(self, grammar: int) -> str:
        """The class holds the grammar with this number."""
        setting = self.cubes.settings[grammar].tolist()
        values = [(rivals & -rivals) << v for rivals, v in zip(self.cubes.rivals, setting, strict=True)]
        return self._abbreviate(all_of(map(self._open, values)))

    def _keeps(self, parses: ParseCounts, values: ValueSet) -> str:
        """These parses leave each of these values open, if it is open."""
        return all_of(
            implies(self._open(value), self._keeping(parses, parameter, value))
            for parameter, rivals in enumerate(self.cubes.rivals)
            for value in singles(rivals & values)
        )

    def _encode_some(self, parses: ParseCounts) -> str:
        """Some parse uses only open values."""
        if parses <= 0:  # a leaf
            return FALSE if parses == NONE else TRUE
        edges = self.diagram.nodes[parses][1]
        return self._abbreviate(any_of([all_of([self._all_open(u), self._some(rest)]) for u, rest in edges]))

    def _encode_keeping(self, parses: ParseCounts, parameter: int, value: ValueSet) -> str:
        """Given that `value` is open, some parse uses only open values, and no rival of it."""
        level, edges = self.diagram.nodes[max(parses, 0)]
        if level > parameter:
            return self._some(parses)
        if level == parameter:
            return self._abbreviate(any_of([self._some(rest) for u, rest in edges if u in (0, value)]))
        ways = [all_of([self._all_open(u), self._keeping(rest, parameter, value)]) for u, rest in edges]
        return self._abbreviate(any_of(ways))

    def _encode_several(self, parses: ParseCounts, full: bool) -> str:
        """At least two parses use only open values or, with the `full` supergrammar, any values."""
        if parses <= 0:  # a leaf: −n stands for n parses
            return TRUE if parses < ONE else FALSE
        earlier, ways = FALSE, []
        for used, rest in self.diagram.nodes[parses][1]:
            available = TRUE if full else self._all_open(used)
            one = TRUE if full else all_of([available, self._some(rest)])
            ways += [all_of([available, self._several(rest, full)]), all_of([earlier, one])]
            earlier = any_of([earlier, one])
        return self._abbreviate(any_of(ways))

    def _build_diagram(self, grammars: GrammarSet) -> ParseCounts:
        """A set of grammars as a diagram of parses, which use only the parameters that make a difference."""
        values = [list(singles(rivals)) for rivals in self.cubes.rivals]

        def branch(parameter: int, children: list[ParseCounts]) -> ParseCounts:
            return self.diagram.node(parameter, dict(zip(values[parameter], children, strict=True)))

        rows = self.cubes.settings[as_mask(grammars, len(self.cubes.settings))]
        return decision_diagram(rows, list(map(len, values)), [ONE] * len(rows), NONE, branch)
