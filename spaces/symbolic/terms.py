"""The conditions that a symbolic rule is written in, as an and-inverter graph.

A rule is called once, on unknowns, and returns a `Term`: a circuit of *and* and *not* over atoms that say
"this variable has its value number k". That one circuit is then evaluated on values, on arrays and on
packed bits, and is written out for the solver, so these cannot differ. Whatever would make Python decide
an unknown (`if`, `and`, `in`, a dictionary look-up, `str`) raises an error.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, NoReturn, TypeAlias, TypeVar

from learnability.spaces.constant_tests import respellings
from learnability.spaces.errors import InputError, Undetermined, unknown_name
from learnability.spaces.grammars import tidy
from learnability.spaces.inspection import Symbol, is_watched

T = TypeVar("T")


class Variable(NamedTuple):
    """An unknown with `size` values. Its role tells one grammar or form from another."""

    role: str
    name: str
    size: int


Atom: TypeAlias = tuple[Variable, int]


class _Unknown(Symbol):
    """A symbolic value. Anything that would make Python decide it raises `Undetermined`."""

    __array_ufunc__ = None  # NumPy must not broadcast over it

    def _undecided(self, *_: object) -> NoReturn:
        raise Undetermined(
            "a rule runs once for all grammars and forms, so Python cannot decide its conditions: if, and, "
            "or, not, in, any, all, str and look-ups would pick one branch for them all. Write (a == 'x') & "
            "(b == 'y'), with & | ~, or use all_of, any_of, implies, when and .among."
        )

    __bool__ = __hash__ = __str__ = __format__ = __int__ = __index__ = _undecided


class Term(_Unknown):
    """A condition on grammars and forms. Combine conditions with `&`, `|`, `~`, `^` and `==`."""

    def __init__(self, atom: Atom | None = None, parts: Sequence[Term] = (), negates: bool = False):
        self.atom, self.parts, self.negates = atom, parts, negates  # an atom, a conjunction or a negation

    def __and__(self, other: Condition) -> Term:
        return all_of([self, other])

    def __or__(self, other: Condition) -> Term:
        return any_of([self, other])

    def __invert__(self) -> Term:
        if self.negates:
            return self.parts[0]
        return FALSE if self is TRUE else Term(None, (self,), True)

    def __xor__(self, other: Condition) -> Term:
        return (self & ~condition(other)) | (~self & other)

    def __eq__(self, other: Condition) -> Term:  # type: ignore[override]
        return ~(self ^ other)

    def __ne__(self, other: Condition) -> Term:  # type: ignore[override]
        return self ^ other

    __rand__, __ror__, __rxor__, __hash__ = __and__, __or__, __xor__, _Unknown._undecided

    def walk(self, known: Container[int] = ()) -> list[Term]:
        """Its subterms in topological order, inputs first, without entering those whose `id` is known."""
        order, seen, stack = [], set[int](), [(self, False)]
        while stack:
            term, ready = stack.pop()
            if ready:
                order.append(term)
            elif id(term) not in seen and id(term) not in known:
                seen.add(id(term))
                stack.append((term, True))
                for part in term.parts:
                    stack.append((part, False))
        return order

    @cached_property
    def steps(self) -> list[Term]:
        """Every gate of the circuit in topological order, inputs first."""
        return self.walk()

    @cached_property
    def variables(self) -> list[Variable]:
        """The variables that occur in the term."""
        return list(dict.fromkeys(term.atom[0] for term in self.steps if term.atom))

    def fold(
        self,
        atom: Callable[[Atom], T],
        both: Callable[[list[T]], T],
        negate: Callable[[T], T],
        known: dict[int, T] | None = None,
    ) -> T:
        """Evaluate the circuit bottom-up, with these meanings of atoms, conjunction and negation.

        `known` holds values by `id` from one call to the next, so the caller must keep those terms alive.
        """
        values = {} if known is None else known
        for term in self.steps if known is None else self.walk(known):
            if term.negates:
                values[id(term)] = negate(values[id(term.parts[0])])
            elif term.atom:
                values[id(term)] = atom(term.atom)
            else:
                values[id(term)] = both([values[id(part)] for part in term.parts])
        return values[id(self)]

    def evaluate(self, atom: Callable[[Atom], Any], true: Any = True) -> Any:
        """Evaluate the term on Booleans, on arrays of them, or bitwise on words. `true` is then all ones."""

        def both(parts: list[Any]) -> Any:
            value = parts[0] if parts else true
            for part in parts[1:]:
                value = value & part
            return value

        return self.fold(atom, both, lambda value: value ^ true)

    def substitute(self, choices: Mapping[Variable, Choice]) -> Term:
        """This condition with some variables replaced. The parts that mention none of them are shared."""
        new: dict[int, Term] = {}
        for term in self.steps:
            if term.atom and term.atom[0] in choices:
                new[id(term)] = choices[term.atom[0]].terms[term.atom[1]]
            elif not new.keys().isdisjoint(map(id, term.parts)):
                parts = [new.get(id(part), part) for part in term.parts]
                new[id(term)] = ~parts[0] if term.negates else _conjoined(parts)
        return new.get(id(self), self)


Condition: TypeAlias = Term | bool
TRUE = Term()
FALSE = Term(parts=(TRUE,), negates=True)


Gate: TypeAlias = tuple[Atom | None, list[int], bool]  # a term, with its parts as positions in a list


def flatten(terms: Sequence[Term], inputs: Sequence[Term]) -> tuple[list[Gate], list[int]]:
    """Write circuits as a list of gates, and the position of each circuit. Positions count `inputs` first."""
    positions = {id(term): position for position, term in enumerate(inputs)}
    gates: list[Gate] = []
    for term in chain.from_iterable(each.steps for each in terms):
        if id(term) not in positions:
            positions[id(term)] = len(inputs) + len(gates)
            gates.append((term.atom, [positions[id(part)] for part in term.parts], term.negates))
    return gates, [positions[id(term)] for term in terms]


def unflatten(gates: Sequence[Gate], outputs: Sequence[int], inputs: Sequence[Term]) -> list[Term]:
    """Build the circuits that `flatten` wrote, on these inputs."""
    terms = list(inputs)
    for atom, parts, negates in gates:
        terms.append(Term(atom, [terms[position] for position in parts], negates))
    return [terms[position] for position in outputs]


def condition(value: object) -> Term:
    """The term for a Boolean or a term. Anything else is an error."""
    if isinstance(value, Term):
        return value
    if isinstance(value, bool):
        return TRUE if value else FALSE
    found = "a parameter or feature" if isinstance(value, Choice) else repr(value)
    raise InputError(
        f"a condition is needed here, not {found}. Write comparisons in brackets, as in "
        "(a == 'x') & (b == 'y'), and negate a plain Boolean with not."
    )


def _conjoined(terms: list[Term]) -> Term:
    parts = []
    for term in terms:
        if term is FALSE:
            return FALSE
        if term is not TRUE:
            parts.append(term)
    if len(parts) > 1:
        return Term(parts=parts)
    return parts[0] if parts else TRUE


def all_of(conditions: Iterable[Condition]) -> Term:
    """The condition that all of these hold."""
    return _conjoined([condition(each) for each in conditions])


def any_of(conditions: Iterable[Condition]) -> Term:
    """The condition that at least one of these holds."""
    return ~_conjoined([~condition(each) for each in conditions])


def implies(premise: Condition, conclusion: Condition) -> Term:
    """The condition that the conclusion holds if the premise does."""
    return ~condition(premise) | conclusion


def unary_count(conditions: Iterable[Condition], most: int) -> list[Term]:
    """A sequential counter: for each k from 0 to `most`, the condition that at least k of these hold."""
    counts = [TRUE] + [FALSE] * most
    for each in conditions:
        counts = [TRUE] + [counts[k + 1] | (counts[k] & each) for k in range(most)]
    return counts


def at_least(number: int, conditions: Iterable[Condition]) -> Term:
    """The condition that at least `number` of these hold."""
    return unary_count(conditions, max(number, 0))[-1]


class Choice(_Unknown):
    """A parameter or feature. Compare it with a value, or with another choice, to get a condition."""

    def __init__(self, name: str, values: Sequence[str], terms: Sequence[Term], typed: Sequence[str] = ()):
        self.name, self.values, self.terms = name, tuple(values), terms  # exactly one term holds
        self.typed = typed  # the values that were typed into `when`, and so may be misspelled
        self.ordered = True  # whether `values` is a list that the space declares

    def __eq__(self, other: str | Choice) -> Term:  # type: ignore[override]
        if not isinstance(other, Choice):
            return self.terms[self._position(other)]
        for one, two in ((self, other), (other, self)):
            if not one.typed:  # its values are declared, so they show up a misspelling in the other
                for value in two.typed:
                    one._position(value)
        theirs = dict(zip(other.values, other.terms, strict=True))
        if theirs.keys().isdisjoint(self.values):
            raise InputError(f"{self.name} and {other.name} share no value. Compare each with a value.")
        if self.values != other.values:
            self._require_one_spelling(other)
        return any_of(t & theirs[v] for v, t in zip(self.values, self.terms, strict=True) if v in theirs)

    def _require_one_spelling(self, other: Choice) -> None:
        """Refuse a value that only this has, if it is spelt nearly like one that only the other has."""
        only_theirs = sorted(set(other.values) - set(self.values))
        for value in sorted(set(self.values) - set(other.values)):
            if near := respellings(only_theirs, value):
                raise InputError(
                    f"{self.name} has the value {value!r} where {other.name} has {near[0]!r}, so those are "
                    "never equal. Spell them alike or, if they do differ, compare each with a value."
                )

    def __ne__(self, other: str | Choice) -> Term:  # type: ignore[override]
        return ~(self == other)

    def __lt__(self, other: Choice) -> Term:
        """The condition that its value comes before the other's in the list that the two must share."""
        if not isinstance(other, Choice) or self.values != other.values:
            raise InputError(f"{self.name} can be ordered only against a choice with the same values.")
        if not (self.ordered or other.ordered):
            raise InputError("the values in when(…) have no order of their own. Compare them with ==.")
        earlier, cases = FALSE, []
        for mine, theirs in zip(self.terms, other.terms, strict=True):
            cases.append(earlier & theirs)
            earlier |= mine
        return any_of(cases)

    def among(self, *values: str) -> Term:
        """The condition that it has one of these values."""
        return any_of(self == value for value in values)

    def one_hot(self) -> Choice:
        """A copy in which exactly one value's term holds, even if several or none of this one's do.

        It has the first value whose term holds, or else the last value.
        """
        earlier, terms = FALSE, []
        for term in self.terms[:-1]:
            terms.append(~earlier & term)
            earlier |= term
        return Choice(self.name, self.values, [*terms, ~earlier])

    def _position(self, value: object) -> int:
        if not isinstance(value, str):
            raise InputError(
                f"the values of {self.name} are text, such as {self.values[0]!r}, not {value!r}."
            )
        if tidy(value) not in self.values:
            raise unknown_name(f"value of {self.name}", value, self.values)
        return self.values.index(tidy(value))

    def __getattr__(self, name: str) -> NoReturn:
        """Refuse the methods of text, whose absence `hasattr` would take for an answer."""
        if not name.startswith("_") and hasattr(str, name):
            self._undecided()
        raise AttributeError(f"a parameter or feature has no attribute {name!r}")

    def _no_condition(self, *_: object) -> Term:
        return condition(self)

    __and__ = __rand__ = __or__ = __ror__ = __invert__ = _no_condition
    __hash__ = __iter__ = _Unknown._undecided


def as_choice(name: str, values: Sequence[str], value: str | Choice) -> Choice:
    """Widen a single value, or a choice among some of `values`, to a choice among all of them."""
    result = Choice(name, values, ())
    cases = zip(value.values, value.terms, strict=True) if isinstance(value, Choice) else [(value, TRUE)]
    terms = {result._position(text): term for text, term in cases}
    result.terms = [terms.get(k, FALSE) for k in range(len(values))]
    return result


def when(test: Condition, then: Any, otherwise: Any) -> Any:
    """`then if test else otherwise`, for two conditions or for two values or choices."""
    test, cases = condition(test), (then, otherwise)
    if not all(isinstance(case, str | Choice) for case in cases):
        return (test & then) | (~test & otherwise)
    name = next((case.name for case in cases if isinstance(case, Choice)), "when(…)")
    orders = dict.fromkeys(case.values for case in cases if isinstance(case, Choice) and case.ordered)
    possible = [case.values if isinstance(case, Choice) else (tidy(case),) for case in cases]
    values = tuple(dict.fromkeys(chain(*orders, *possible)))  # a declared order comes first
    pairs = zip(*(as_choice(name, values, case).terms for case in cases), strict=True)
    typed = [value for case in cases for value in (case.typed if isinstance(case, Choice) else [case])]
    result = Choice(name, values, [a if a is b else (test & a) | (~test & b) for a, b in pairs], typed)
    result.ordered = list(orders) == [values]
    return result


def _refusing_tokens(method: Callable[..., Any]) -> Any:
    """A method of `str` that refuses an argument that is sought in a token: an equals sign, or a value."""

    def checked(name: _FeatureName, /, *arguments: object, **options: object) -> Any:
        texts = chain.from_iterable(each if isinstance(each, tuple) else [each] for each in arguments)
        if any(type(text) is str and ("=" in text or text in name.values) for text in texts):
            raise Undetermined(
                "a loop over a form gives the names of its features, and not tokens. Look up one feature "
                "and compare it, as in form[name] == 'value'."
            )
        return method(name, *arguments, **options)

    return checked


class _FeatureName(str):
    """The name of a feature, as a rule's loop over a form gives it. It cannot pass for `feature=value`."""

    values: Container[str] = ()  # those of the feature that are no part of any feature's name

    __eq__ = _refusing_tokens(str.__eq__)
    __ne__ = _refusing_tokens(str.__ne__)
    __contains__ = _refusing_tokens(str.__contains__)
    startswith = _refusing_tokens(str.startswith)
    endswith = _refusing_tokens(str.endswith)
    split = _refusing_tokens(str.split)
    partition = _refusing_tokens(str.partition)
    __hash__ = str.__hash__


class Choices(Symbol, Mapping[str, Choice]):
    """A grammar or a form, as a rule sees it: a choice for each parameter or feature."""

    def __init__(self, kind: str, choices: Mapping[str, Choice], variables: Sequence[Variable] = ()):
        self.kind, self._choices, self.variables = kind, dict(choices), list(variables)

    @staticmethod
    def unknown(kind: str, role: str, domains: Mapping[str, Sequence[str]]) -> Choices:
        """An unknown grammar or form: a variable for each name. `kind` is "parameter" or "feature"."""
        variables = [Variable(role, name, len(values)) for name, values in domains.items()]
        atoms = {v.name: [Term((v, k)) for k in range(v.size)] for v in variables}
        return Choices(kind, {name: Choice(name, domains[name], atoms[name]) for name in domains}, variables)

    def changed(self, values: Mapping[str, str | Choice]) -> Choices:
        """A copy with other values for some names."""
        new = {self[n].name: as_choice(n, self[n].values, value) for n, value in values.items()}
        return Choices(self.kind, self._choices | new)

    def substitution_for(self, unknown: Choices) -> dict[Variable, Choice]:
        """The argument for `Term.substitute` that puts these choices in the place of `unknown`."""
        return {variable: self._choices[variable.name] for variable in unknown.variables}

    def __getitem__(self, name: str) -> Choice:
        key = name if name in self._choices else tidy(str(name))
        if key not in self._choices:
            raise unknown_name(self.kind, str(name), self._choices)
        return self._choices[key]

    def __contains__(self, name: object) -> bool:
        """Whether there is such a name. To ask after a value in this way is an error."""
        if not isinstance(name, str):
            self._no_text()
        if name in self._choices or tidy(name) in self._choices:
            return True
        if "=" in name or any(tidy(name) in choice.values for choice in self._choices.values()):
            self._no_text()
        return False

    def _no_text(self) -> NoReturn:
        raise Undetermined(
            f"a rule is not given text, so in cannot find a value. Look up one {self.kind} and "
            "compare it, as in x['name'] == 'value'."
        )

    def __iter__(self) -> Iterator[str]:
        if self.kind == "feature" and is_watched():
            return map(self._feature_name, self._choices)
        return iter(self._choices)

    def _feature_name(self, text: str) -> _FeatureName:
        name, names = _FeatureName(text), " ".join(self._choices)
        name.values = [value for value in self._choices[text].values if value not in names]
        return name

    def __len__(self) -> int:
        return len(self._choices)

    def __bool__(self) -> bool:
        return True  # as is the dictionary of every known grammar or form

    def __eq__(self, other: object) -> NoReturn:
        raise InputError(f"compare one {self.kind} at a time, and join the conditions with all_of.")
