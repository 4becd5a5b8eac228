"""Cues as conditions on features, and which of them a target shows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from learnability.learners.designs.cues import Cue, CueFunction, FormCue, PairCue, TokenMerger
from learnability.spaces.grammars import Grammar
from learnability.spaces.patterns import ACCEPT, Pattern
from learnability.spaces.symbolic.features import Features
from learnability.spaces.symbolic.terms import TRUE, Choice, Choices, Term, Variable, all_of, any_of, implies
from learnability.verify.engines.symbolic.exists_forall import skolem_functions
from learnability.verify.engines.symbolic.question import Question, point_of, values_at
from learnability.verify.engines.symbolic.solving import Constraints, Point, Undecided, holds


def tokens(form: Choices) -> list[dict[str, Term]]:
    """For each position of a form and each token, the term that says that the token stands there."""
    return [{f"{f}={v}": form[f] == v for v in form[f].values} for f in form]


def matched(cue: FormCue | Pattern | Features | CueFunction, form: Choices) -> Term:
    """The term that says that the form shows the cue."""
    if isinstance(cue, FormCue):
        every = all_of(matched(part, form) for part in cue.wanted)
        return ~every if cue.negated else every
    if isinstance(cue, Features):
        return all_of(form[feature].among(*values) for feature, values in cue.wanted)
    if isinstance(cue, Pattern):
        return _accepted(cue, form)
    raise _opaque(cue)


def _opaque(cue: CueFunction) -> Undecided:
    return Undecided(f"the solver cannot read the Python cue {cue.text}; write it as a condition on features")


def _accepted(pattern: Pattern, form: Choices) -> Term:
    """The term that says that the form matches, by unrolling the pattern's automaton over its positions."""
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


def _alike(reading: TokenMerger | CueFunction, one: Choices, other: Choices) -> Term:
    """The term that says that two forms are the same under a reading that merges tokens."""
    if isinstance(reading, CueFunction):
        raise _opaque(reading)
    return all_of(
        any_of(left[a] & right[b] for a in left for b in right if reading.read(a) == reading.read(b))
        for left, right in zip(tokens(one), tokens(other), strict=True)
    )


@dataclass(frozen=True)
class CueRequirement:
    """What it takes for the unknown target to show a cue: one form, or two."""

    flag: Term  # stands for "there are such forms"
    forms: list[Choices]
    condition: Term


class SymbolicCueOccurrence:
    """Which cues occur in the unknown target's language, as a Boolean flag for each.

    A flag begins unconstrained. `corrections` gives the facts that tie it to the target, as they are needed.
    """

    def __init__(self, question: Question, cues: Iterable[Cue]):
        self.question, self._forms = question, [question.form("heard"), question.form("heard too")]
        self._cues = {cue: self._requirement(k, cue) for k, cue in enumerate(dict.fromkeys(cues))}
        self._heard = [question.generates(question.target, form) for form in self._forms]
        needed = max((len(requirement.forms) for requirement in self._cues.values()), default=0)
        self._found = Constraints(question.budget, "cues", *self._heard[:needed])

    def _requirement(self, number: int, cue: Cue) -> CueRequirement:
        flag = Term((Variable("cue", str(number), 2), 1))
        one, other = self._forms
        if not isinstance(cue, PairCue):
            return CueRequirement(flag, [one], matched(cue, one))
        contrast = _alike(cue.same, one, other) & ~_alike(cue.different, one, other)
        return CueRequirement(
            flag, [one, other], contrast & matched(cue.both, one) & matched(cue.both, other)
        )

    def flag(self, cue: Cue) -> Term:
        """The flag that stands for the cue's occurring in the target's language."""
        return self._cues[cue].flag

    def _shown(self, cue: Cue) -> Term:
        """The term that says that the unknown forms are the target's, and show the cue."""
        return all_of([*self._heard[: len(self._cues[cue].forms)], self._cues[cue].condition])

    def definition(self, cue: Cue) -> Term:
        """The fact that if the flag is true, the cue is shown by unknown forms that no other cue uses."""
        requirement, copies = self._cues[cue], dict[Variable, Choice]()
        for k, form in enumerate(requirement.forms):
            own = self.question.form(f"form {k} of cue {requirement.flag.variables[0].name}")
            copies |= own.substitution_for(form)
        return implies(requirement.flag, self._shown(cue).substitute(copies))

    def _example(self, cue: Cue, target: Grammar) -> Point | None:
        requirement = self._cues[cue]
        wanted = [variable for form in requirement.forms for variable in form.variables]
        return self._found.solve(wanted, requirement.condition, at=point_of(self.question.target, target))

    def example(self, cue: Cue, target: Grammar) -> list[dict[str, str]] | None:
        """Forms of a target that show the cue, if it has any."""
        point = self._example(cue, target)
        return None if point is None else [values_at(form, point) for form in self._cues[cue].forms]

    def corrections(self, cues: Sequence[Cue], point: Point) -> list[Term]:
        """For each of these flags that is wrong at a point, a true fact that rules the point out."""
        facts, target = [], values_at(self.question.target, point)
        for cue in dict.fromkeys(cues):
            requirement, example = self._cues[cue], self._example(cue, target)
            raised, shown = holds(requirement.flag, point), self._shown(cue)
            if raised and example is None:
                facts.append(self.definition(cue))
            elif example is not None and not raised:
                guesses = skolem_functions(shown, requirement.forms, example)
                facts.append(implies(shown.substitute(guesses), requirement.flag))
        return facts

    def absent(self, cue: Cue, target: Grammar) -> bool:
        """Whether no forms of this target show the cue, by a fresh query that is kept as evidence."""
        unknown = self.question.target
        shown = self._shown(cue).substitute(unknown.changed(target).substitution_for(unknown))
        return Constraints(self.question.budget, "design-cue-absent", shown).solve(evidence=True) is None
