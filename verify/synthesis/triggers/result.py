"""What `triggers` returns, and how it reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from learnability.learners.designs.files import toml_lines
from learnability.spaces.grammars import Grammar, label, show
from learnability.verify.core.corpus_use import CorpusUse
from learnability.verify.core.figures import Bars, Plot
from learnability.verify.core.results import HIDDEN, Result
from learnability.verify.core.tables import Part, Table, Value
from learnability.verify.core.text import Verbatim, count, folded
from learnability.verify.core.truncation import and_more

MAX_VALUES_SHOWN, MAX_GROUPS_SHOWN = 40, 3  # the groups are those of one value
SEE_ALL = "; --all shows them"


@dataclass(frozen=True)
class TriggerGroup:
    """Targets that need one value, and have a trigger for it under the same settings."""

    when: Grammar  # those settings; empty for a trigger that needs none
    grammars: int
    earlier: bool  # whether the order sets all the parameters of `when` before this one
    smallest: bool  # False if the budget ran out, so that fewer settings may do
    implied: bool  # no legal grammar has these settings and another value
    example: str  # a shortest trigger
    rarest: float | None  # the least share of a target's inputs that are triggers; None in an infinite space
    rarest_in: Grammar | None
    cues: list[str | list[str]]  # each as the value of `seen` in a design
    served: int  # how many of the grammars have a form for one of the cues


@dataclass(frozen=True)
class SubsetPair:
    """Why a value must be a default: a target's neighbours generate all that is heard from it."""

    subset: Grammar
    supersets: list[Grammar]  # one if one is enough, and otherwise several that do so between them
    form: str | None  # a form of the first of them that the target lacks


@dataclass(frozen=True)
class ValueTriggers:
    """The evidence for one value, with the targets that need it counted by the kind that they have."""

    parameter: str
    value: str
    needed: int
    triggered: int
    conditioned: int
    default: int
    groups: list[TriggerGroup]
    forced_by: SubsetPair | None

    @property
    def name(self) -> str:
        """The value as the command line takes it."""
        return show({self.parameter: self.value})

    @property
    def rarest(self) -> float | None:
        """The least share of inputs that are triggers, among the targets that have any."""
        return min((group.rarest for group in self.groups if group.rarest is not None), default=None)


@dataclass(frozen=True)
class OrderStep:
    """One parameter's place in the order."""

    parameter: str
    given: list[str]  # the earlier parameters on which its triggers and defaults depend
    defaults: dict[str, list[Grammar]]  # each default value, with the given settings under which it is one


@dataclass(frozen=True)
class Blocked:
    """A parameter that cannot be set next: these grammars agree so far, differ in it, and have no trigger."""

    parameter: str
    grammars: list[Grammar]


@dataclass(frozen=True)
class Triggers(Result):
    """The answer to: what evidence is there for each value, and in what order can the parameters be set?"""

    space: str
    scope: str
    unambiguous: list[str]  # the parameters for which each target that needs a value has a plain trigger
    values: list[ValueTriggers]
    classes: dict[str, list[str]]  # the token classes that the cues name
    order: list[OrderStep]
    blocked: list[Blocked]
    notes: list[str]
    corpus: CorpusUse | None = None
    everything: bool = field(default=False, metadata=HIDDEN)

    def figures(self) -> Iterator[Plot]:
        needed = [each for each in self.values if each.needed]
        series = {
            "has a trigger": {each.name: each.triggered / each.needed for each in needed},
            "has a conditioned one": {each.name: each.conditioned / each.needed for each in needed},
            "needs a default": {each.name: each.default / each.needed for each in needed},
        }
        yield Bars(
            "triggers",
            "The evidence for each value",
            "share of the grammars that need it",
            series,
            shares=True,
            stacked=True,
        )
        if rarest := {each.name: 1 / each.rarest for each in needed if each.rarest}:
            yield Bars("rarity", "The wait for a trigger", "inputs, in the worst language", {"": rarest})

    def contents(self) -> Iterator[Part]:
        share = f"{len(self.unambiguous):,} of {count(len(self.order) + len(self.blocked), 'parameter')}"
        headline = f"In {self.space}, triggers alone settle {share} for every target"
        names = f": {', '.join(self.unambiguous)}" if self.unambiguous else ""
        yield f"{headline}{names}.\nScope: {self.scope}."
        yield self._values_table()
        needed = [each for each in self.values if each.needed]
        shown = needed if self.everything else needed[:MAX_VALUES_SHOWN]
        ordered = {step.parameter for step in self.order}
        for each in shown:
            yield Verbatim("\n".join(_value_lines(each, each.parameter in ordered, self.everything)))
        yield from and_more(len(needed), len(shown), " values" + SEE_ALL)
        if self.classes:
            yield "The patterns name these classes of tokens:"
            yield Verbatim("\n".join(["[classes]", *toml_lines(self.classes)]))
        yield from self.notes
        if self.corpus and self.corpus.warning:
            yield self.corpus.warning
        yield from self._ending()

    def _values_table(self) -> Table:
        columns = ["parameter", "value", "needed", "triggered", "conditioned", "default", "rarest"]
        return Table(
            "values",
            columns,
            [[getattr(each, column) for column in columns] for each in self.values],
            title="The grammars that need each value, by whether they have a trigger, have one only given "
            "other settings, or must take it by default; and the least share of inputs that are triggers",
            main=True,
            shown=None if self.everything else MAX_VALUES_SHOWN,
            formats={"rarest": _share},
        )

    def appendices(self) -> Iterator[Table]:
        rows: list[list[Value]] = [
            [each.parameter, each.value, show(group.when), group.grammars, group.example, group.rarest]
            for each in self.values
            for group in each.groups
        ]
        columns = ["parameter", "value", "given", "grammars", "example", "rarest"]
        title = "The settings under which grammars have a trigger"
        yield Table("conditions", columns, rows, title=title, formats={"rarest": _share})

    def _ending(self) -> Iterator[Part]:
        rows = [[step.parameter, ", ".join(step.given) or None, _defaults(step)] for step in self.order]
        if self.blocked:
            title = "No order was found that sets every parameter. These can be set, in this order"
        else:
            title = "The parameters can be set in this order"
        yield Table("order", ["parameter", "given", "default"], rows, title=title, shown=None)
        if not self.blocked:
            return
        if self.order:
            lines = ["Each of the rest is blocked by grammars that agree so far and lack a trigger for it:"]
        else:
            lines = ["No parameter can be set first. Each is blocked by grammars that lack a trigger for it:"]
        lines += [f"  {each.parameter}: {' and '.join(map(label, each.grammars))}" for each in self.blocked]
        lines.append(
            "A design may still exist, with an order that depends on the settings or with cues that only "
            "rule values out. `learnability synthesize cues` searches for one."
        )
        yield "\n".join(lines)


def _defaults(step: OrderStep) -> str | None:
    """A step's default or, if it has several, each with its settings."""
    if len(step.defaults) <= 1:
        return next(iter(step.defaults), None)
    return "; ".join(f"{value} if {' or '.join(map(show, cells))}" for value, cells in step.defaults.items())


def _value_lines(each: ValueTriggers, ordered: bool, everything: bool) -> Iterator[str]:
    """The paragraph on one value. Its cues are never folded, so that they can be pasted."""
    yield f"{each.name} is needed by {count(each.needed, 'grammar')}."
    groups: Sequence[TriggerGroup] = each.groups if everything else each.groups[:MAX_GROUPS_SHOWN]
    for group in groups:
        late = " The order below does not make these settings first." if ordered and not group.earlier else ""
        yield folded(f"  {_group_text(group)}{late}")
        if not group.implied:
            yield from (f"      {line}" for line in _branches(each, group))
        if group.cues and group.served < group.grammars:
            yield f"    These cues serve only {group.served:,} of them. Raise --cues for more."
    yield from (f"  {line}" for line in and_more(len(each.groups), len(groups), " groups" + SEE_ALL))
    if pair := each.forced_by:
        yield folded(f"  For {each.default:,} it must be a default. {_pair_text(pair, each.parameter)}")


def _branches(each: ValueTriggers, group: TriggerGroup) -> Iterator[str]:
    """A group's cues as the lines of a design, with a step of their own if they depend on settings."""
    if group.cues and group.when:
        yield from ["[[step]]", *toml_lines({"when": group.when})]
    for cue in group.cues:
        yield from ["[[step.branch]]", *toml_lines({"seen": cue, "set": {each.parameter: each.value}})]


def _share(share: float) -> str:
    """A share as a percentage, with two digits however small it is."""
    return f"{share:.1%}" if share >= 0.01 else f"{100 * share:.2g}%"


def _group_text(group: TriggerGroup) -> str:
    if group.implied and not group.when:
        return "No other value is legal."
    if group.implied:
        return (
            f"For {group.grammars:,} it follows from {show(group.when)}, with which no other value is legal."
        )
    opening = f"Given {show(group.when)}, " if group.when else ""
    have = "has" if group.grammars == 1 else "have"
    text = f"{opening}{group.grammars:,} {have} a trigger, such as “{group.example}”."
    if group.rarest is not None:
        text += f" Triggers are {_share(group.rarest)} of the inputs at worst."
    return text


def _pair_text(pair: SubsetPair, parameter: str) -> str:
    others = " or ".join(show({parameter: grammar[parameter]}) for grammar in pair.supersets)
    text = f"All that is heard from {label(pair.subset)} is also generated with {others}"
    return f"{text}, which adds “{pair.form}”." if pair.form and len(pair.supersets) == 1 else f"{text}."
