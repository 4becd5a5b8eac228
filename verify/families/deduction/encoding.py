"""The natural-class condition of section 6.2, as a query for z3.

A natural class is a set of open values. It is *stuck* for a target if it holds the target, and no form
that is heard lies within a smaller natural class of it: for each open value, some legal grammar of the
class has that value and generates the form. A learner ends on the greatest stuck class, so it fails just
when some stuck class holds a grammar that is no goal. Weak equivalents are goals, and so may remain.

For the learners that parse, "some grammar has the value" becomes "some parse uses no rival of it", and a
form is excused if it has several parses and the learner needs one. Sets of grammars and of parses are
both decision diagrams, so the query grows with their structure, not with the number of grammars. A small set
without structure is listed instead, which z3 settles far sooner.
"""

from functools import cache

from learnability.learners.observers import Observer
from learnability.learners.parse_observer import ParseObserver
from learnability.spaces.cubes import GrammarSet, ValueSet, as_mask, singles
from learnability.spaces.supergrammars.parse_counts import NONE, ONE, ParseCountDiagram, ParseCounts
from learnability.verify.smt.abbreviations import Abbreviations
from learnability.verify.smt.cardinality import exactly_one
from learnability.verify.smt.diagrams import decision_diagram
from learnability.verify.smt.queries import Query
from learnability.verify.smt.terms import FALSE, TRUE, all_of, any_of, implies

MAX_LISTED = 256  # the most grammars in a set that is written as a list


def _is_scattered(grammars: GrammarSet) -> bool:
    """Whether a set is small, with few consecutive members, so that a diagram would not make it shorter."""
    members, consecutive = grammars.bit_count(), (grammars & (grammars >> 1)).bit_count()
    return members <= MAX_LISTED and 4 * consecutive <= members


class Encoding:
    """A query about an unknown natural class, `open`, that holds two legal grammars, `target` and `other`.

    `require_stuck` adds the condition that the class is stuck, for one kind of form at a time. Each method
    that returns a string returns the term that says what its docstring states.
    """

    def __init__(self, query: Query, observer: Observer) -> None:
        self.query, self.observer, self.cubes = query, observer, observer.cubes
        self.diagram = (
            observer.diagram if isinstance(observer, ParseObserver) else ParseCountDiagram(self.cubes)
        )
        self._required: dict[int, ValueSet] = {}
        self._abbreviate = Abbreviations(query)
        self._diagram = cache(self._build_diagram)
        self._having_all = cache(self._encode_having_all)
        self._some = cache(self._encode_some)
        self._keeping = cache(self._encode_keeping)
        self._several = cache(self._encode_several)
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
        """Require that this kind of form drops none of these values, if it is heard from the target."""
        observer, members, excused = self.observer, self.observer.members[kind], FALSE
        required = self._required.get(kind, 0)
        values &= ~required
        if not values:
            return
        self._required[kind] = required | values
        if not isinstance(observer, ParseObserver):
            keeps = self._grammars_keep(members, values)
        else:
            keeps = self._keeps(observer.parses[kind], values)
            if observer.rule != "olfo":
                excused = self._several(observer.parses[kind], observer.rule == "upfs")
        self.query.require(implies(self.among("target", observer.speakers(kind)), any_of([excused, keeps])))

    @staticmethod
    def symbol(who: str, value: ValueSet) -> str:
        """The grammar or class `who` has this value."""
        return f"{who}{value.bit_length() - 1}"

    def among(self, who: str, grammars: GrammarSet) -> str:
        """The grammar `who` is one of these."""
        if not _is_scattered(grammars):
            return self._some(self._diagram(grammars), who)
        return self._listed(who, grammars)

    def _listed(self, who: str, grammars: GrammarSet) -> str:
        """`who` has every value of one of these grammars."""
        return any_of([self._having_all(who, grammar.bit_length() - 1) for grammar in singles(grammars)])

    def _grammars_keep(self, grammars: GrammarSet, values: ValueSet) -> str:
        """Each of these values, if it is open, belongs to one of these grammars that is in the class."""
        if not _is_scattered(grammars):
            return self._keeps(self._diagram(grammars), values)
        return all_of(
            implies(self.symbol("open", value), self._listed("open", grammars & self.cubes.having[value]))
            for value in singles(values)
        )

    def _encode_having_all(self, who: str, grammar: int) -> str:
        """`who` has every value of the grammar with this number."""
        setting = self.cubes.settings[grammar].tolist()
        values = [(rivals & -rivals) << v for rivals, v in zip(self.cubes.rivals, setting, strict=True)]
        return self._abbreviate(all_of([self.symbol(who, value) for value in values]))

    def _keeps(self, parses: ParseCounts, values: ValueSet) -> str:
        """These parses leave each of these values open, if it is open."""
        return all_of(
            implies(self.symbol("open", value), self._keeping(parses, parameter, value))
            for parameter, rivals in enumerate(self.cubes.rivals)
            for value in singles(rivals & values)
        )

    def _has(self, who: str, used: ValueSet) -> str:
        return all_of(self.symbol(who, value) for value in singles(used))

    def _encode_some(self, parses: ParseCounts, who: str) -> str:
        """Some parse uses only values of `who`."""
        if parses <= 0:  # a leaf
            return FALSE if parses == NONE else TRUE
        edges = self.diagram.nodes[parses][1]
        return self._abbreviate(
            any_of([all_of([self._has(who, u), self._some(rest, who)]) for u, rest in edges])
        )

    def _encode_keeping(self, parses: ParseCounts, parameter: int, value: ValueSet) -> str:
        """Given that `value` is open, some parse uses only open values, and no rival of it."""
        level, edges = self.diagram.nodes[max(parses, 0)]
        if level > parameter:
            return self._some(parses, "open")
        if level == parameter:
            return self._abbreviate(
                any_of([self._some(rest, "open") for u, rest in edges if u in (0, value)])
            )
        ways = [all_of([self._has("open", u), self._keeping(rest, parameter, value)]) for u, rest in edges]
        return self._abbreviate(any_of(ways))

    def _encode_several(self, parses: ParseCounts, full: bool) -> str:
        """At least two parses use only open values or, with the `full` supergrammar, any values."""
        if parses <= 0:  # a leaf: −n stands for n parses
            return TRUE if parses < ONE else FALSE
        earlier, ways = FALSE, []
        for used, rest in self.diagram.nodes[parses][1]:
            available = TRUE if full else self._has("open", used)
            one = TRUE if full else all_of([available, self._some(rest, "open")])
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
