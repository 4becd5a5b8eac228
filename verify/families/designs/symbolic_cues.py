"""Cues as conditions on features, and which of them a target shows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from learnability.learners.designs.cues import Cue, FormCue, Function, Merger, PairCue
from learnability.spaces.grammars import Grammar
from learnability.spaces.patterns import ACCEPT, Pattern
from learnability.spaces.symbolic.features import Features
from learnability.spaces.symbolic.terms import TRUE, Choice, Choices, Term, Variable, all_of, any_of, implies
from learnability.verify.engines.symbolic.exists_forall import witness
from learnability.verify.engines.symbolic.question import Question, placed, read
from learnability.verify.engines.symbolic.solving import Constraints, Point, Undecided, holds


def tokens(form: Choices) -> list[dict[str, Term]]:
    """For each position of a form, when it holds each token."""
    return [{f"{f}={v}": form[f] == v for v in form[f].values} for f in form]


def matched(cue: FormCue | Pattern | Features | Function, form: Choices) -> Term:
    """The form shows the cue."""
    if isinstance(cue, FormCue):
        every = all_of(matched(part, form) for part in cue.wanted)
        return ~every if cue.negated else every
    if isinstance(cue, Features):
        return all_of(form[feature].among(*values) for feature, values in cue.wanted)
    if isinstance(cue, Pattern):
        return _accepted(cue, form)
    raise _opaque(cue)


def _opaque(cue: Function) -> Undecided:
    return Undecided(f"the solver cannot read the Python cue {cue.text}; write it as a condition on features")


def _accepted(pattern: Pattern, form: Choices) -> Term:
    """The pattern's automaton, unrolled over the positions of the form."""
    reached = dict.fromkeys(sorted(pattern.automaton.start), TRUE)
    for position in tokens(form):
        ways: dict[int, list[Term]] = defaultdict(list)
        for state, here in reached.items():
            after = {token: pattern.automaton.after(frozenset([state]), token) for token in position}
            for following in sorted(set[int]().union(*after.values())):
                leading = [position[token] for token in position if following in after[token]]
                ways[following].append(here if len(leading) == len(position) else here & any_of(leading))
        reached = {state: any_of(terms) for state, terms in ways.items()}
    return any_of(term for state, term in reached.items() if state == ACCEPT)


def _alike(reading: Merger | Function, one: Choices, other: Choices) -> Term:
    if isinstance(reading, Function):
        raise _opaque(reading)
    return all_of(
        any_of(left[a] & right[b] for a in left for b in right if reading.read(a) == reading.read(b))
        for left, right in zip(tokens(one), tokens(other), strict=True)
    )


@dataclass(frozen=True)
class Sighting:
    """What it takes for the unknown target to show a cue: one form, or two."""

    flag: Term  # stands for "there are such forms"
    forms: list[Choices]
    condition: Term


class Sightings:
    """A flag for each cue, and the means to bring it into line with the target."""

    def __init__(self, question: Question, cues: Iterable[Cue]):
        self.question, self._forms = question, [question.form("heard"), question.form("heard too")]
        self._cues = {cue: self._sighting(k, cue) for k, cue in enumerate(dict.fromkeys(cues))}
        self._heard = [question.generates(question.target, form) for form in self._forms]
        self._found = Constraints(question.effort, "cues", *self._heard[: self._most()])

    def _most(self) -> int:
        return max((len(sighting.forms) for sighting in self._cues.values()), default=0)

    def _sighting(self, number: int, cue: Cue) -> Sighting:
        flag, (one, other) = Term((Variable("cue", str(number), 2), 1)), self._forms
        if not isinstance(cue, PairCue):
            return Sighting(flag, [one], matched(cue, one))
        contrast = _alike(cue.same, one, other) & ~_alike(cue.different, one, other)
        return Sighting(flag, [one, other], contrast & matched(cue.both, one) & matched(cue.both, other))

    def flag(self, cue: Cue) -> Term:
        """Stands for: the target shows the cue."""
        return self._cues[cue].flag

    def _shown(self, cue: Cue) -> Term:
        return all_of([*self._heard[: len(self._cues[cue].forms)], self._cues[cue].condition])

    def definition(self, cue: Cue) -> Term:
        """If the flag is up, some forms of its own show the cue."""
        sighting, copies = self._cues[cue], dict[Variable, Choice]()
        for k, form in enumerate(sighting.forms):
            copies |= self.question.form(
                f"form {k} of cue {sighting.flag.variables[0].name}"
            ).substitution_for(form)
        return implies(sighting.flag, self._shown(cue).substitute(copies))

    def _example(self, cue: Cue, target: Grammar) -> Point | None:
        sighting = self._cues[cue]
        wanted = [variable for form in sighting.forms for variable in form.variables]
        return self._found.solve(wanted, sighting.condition, at=placed(self.question.target, target))

    def example(self, cue: Cue, target: Grammar) -> list[dict[str, str]] | None:
        """Forms of a target that show the cue, if it has any."""
        point = self._example(cue, target)
        return None if point is None else [read(form, point) for form in self._cues[cue].forms]

    def corrections(self, cues: Sequence[Cue], point: Point) -> list[Term]:
        """For each of these flags that is wrong at a point, a true fact that rules the point out."""
        facts, target = [], read(self.question.target, point)
        for cue in dict.fromkeys(cues):
            sighting, example = self._cues[cue], self._example(cue, target)
            raised, shown = holds(sighting.flag, point), self._shown(cue)
            if raised and example is None:
                facts.append(self.definition(cue))
            elif example is not None and not raised:
                facts.append(
                    implies(shown.substitute(witness(shown, sighting.forms, example)), sighting.flag)
                )
        return facts

    def absent(self, cue: Cue, target: Grammar) -> bool:
        """In a fresh query with the target filled in, that no forms of it show the cue."""
        unknown = self.question.target
        shown = self._shown(cue).substitute(unknown.changed(target).substitution_for(unknown))
        return Constraints(self.question.effort, "design-cue-absent", shown).solve(evidence=True) is None
