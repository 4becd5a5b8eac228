"""Any learner with finitely many states, written as three functions: `initial`, `step` and `holds`.

The learner is a probabilistic automaton over inputs. Runs, verdicts, Markov chains and simulations all call
the three functions through the methods of `StateLearner`, which check what they return.
"""

import sys
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from fractions import Fraction
from functools import cached_property
from itertools import chain
from numbers import Integral, Number
from typing import Any, NoReturn

import numpy as np

from learnability.learners.distributions import Chance, Distribution, distribution
from learnability.learners.runs import Step, require_no_mask
from learnability.spaces.accents import other_spellings, refuse_spelling
from learnability.spaces.arguments import require_flag
from learnability.spaces.bits import Indices
from learnability.spaces.errors import InputError, Undetermined
from learnability.spaces.grammars import show, tidy
from learnability.spaces.inspection import Uncalled
from learnability.spaces.space import Space
from learnability.spaces.user_code import require_no_labels, running, wrong_value

WHOLE_INPUT = -1  # in `Heard.consulted`: the learner has looked at the input as a whole


def _question(generates: bytes, consulted: bytearray) -> Uncalled[bool]:
    """`Heard.parsed_by` for one input. It is a closure because a learner may ask millions of questions."""

    def parsed_by(grammar: int) -> bool:
        try:
            if grammar >= 0 and grammar is not True and grammar is not False:
                answer = generates[grammar] == 1
                consulted[grammar] = 1
                return answer
        except (TypeError, IndexError):
            pass
        last = len(generates) - 1
        raise InputError(f"parsed_by takes one grammar's number, from 0 to {last}, and not {grammar!r}.")

    parsed_by.__name__ = "heard.parsed_by"  # for messages
    return Uncalled(parsed_by)


class Heard:
    """One input, as `step` is told of it. `parsed_by(grammar)` says whether that grammar generates it.

    It only answers questions. To compare it, look it up, keep it in a state or take it as text is an error,
    since code that mistook it for the words would otherwise run, and be another learner than was meant.

    `consulted` records the grammars that `step` has asked about, so that one call can stand for every
    input that would have given the same answers.
    """

    __slots__ = ("_form", "_generates", "consulted", "parsed_by")

    def __init__(self, generates: bytes, form: str | None):
        self._generates = generates  # for each grammar, 1 if it generates the input and 0 if not
        self._form = form
        self.consulted = bytearray(len(generates) + 1)  # a flag for each grammar, and `WHOLE_INPUT`
        self.parsed_by = _question(generates, self.consulted)

    @property
    def parsers(self) -> frozenset[int]:
        """The numbers of all the grammars that generate the input."""
        self.consulted[WHOLE_INPUT] = 1
        return frozenset(np.frombuffer(self._generates, np.bool_).nonzero()[0].tolist())

    @property
    def form(self) -> str:
        """The words of the input, for a learner that has `reads_forms=True`."""
        self.consulted[WHOLE_INPUT] = 1
        if self._form is None:
            raise Undetermined("it reads heard.form. To allow that, give StateLearner reads_forms=True.")
        return self._form

    def _no_value(self, *_: object) -> NoReturn:
        raise Undetermined(
            "heard is not the words of the input, and cannot be tested, compared or kept in a state. "
            "Use heard.parsed_by(grammar), heard.parsers or heard.form."
        )

    __bool__ = __eq__ = __hash__ = __str__ = __format__ = __iter__ = __len__ = __getitem__ = _no_value

    def __deepcopy__(self, memo: object) -> "Heard":
        return self  # a copy would not record what it is asked

    def __repr__(self) -> str:
        return f"Heard({sorted(self.parsers) if self._form is None else self.form!r})"


@dataclass(frozen=True)
class StateStep(Step):
    """A step of a `StateLearner`, with the state that the learner is then in."""

    state: Hashable = None


@dataclass(frozen=True)
class StateLearner:
    """A learner with finitely many states, each of which is any hashable value.

    - `initial(space)` gives the starts: states, which are equally likely, or `{state: chance}`.
    - `step(space, state, heard)` gives `{next state: chance}` after one input. See `Heard`.
    - `holds(space, state)` gives the number of the grammar that is held in a state, or several, or none.

    With `reads_forms`, `step` may also read the words of the input, as `heard.form`.

    >>> def step(space, grammar, heard):
    ...     return {grammar if heard.parsed_by(grammar) else (grammar + 1) % len(space): 1}
    >>> cyclic = StateLearner("cyclic", lambda space: [0], step, lambda space, grammar: grammar)
    """

    name: str
    initial: Callable[[Space], Iterable[Any] | Mapping[Any, Chance]]
    step: Callable[[Space, Any, Heard], Mapping[Any, Chance]]
    holds: Callable[[Space, Any], int | Iterable[int]]
    reads_forms: bool = False

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and all(map(callable, (self.initial, self.step, self.holds)))):
            raise InputError("StateLearner takes a name, and then the functions initial, step and holds.")
        require_flag("reads_forms", self.reads_forms)

    def starts(self, space: Space) -> Distribution:
        """The chance of starting in each state."""
        with running(self.initial):
            given = self.initial(space)
            require_no_labels(given, "Return a list of states, or {state: chance}")
            if isinstance(given, Mapping):
                return distribution(given)
            states = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []
            if not states:
                raise wrong_value(given, "Return a list of one or more states, or {state: chance}")
            firsts: dict[Hashable, Hashable] = {}
            require_same_types([firsts.setdefault(state, state) for state in states], states)
            return {state: Fraction(times, len(states)) for state, times in Counter(states).items()}

    def hear(self, space: Space, form: str) -> Heard:
        """What `step` is told of a form."""
        return Heard(space.parsers(form).tobytes(), form if self.reads_forms else None)

    def successors(self, space: Space, state: Hashable, heard: Heard) -> Distribution:
        """The chance of each state that can follow this one on an input."""
        chances = self._successors(space, state, heard)
        if heard._form is not None and not heard._form.isascii():
            for form, other in other_spellings([heard._form], self.step, space.decomposed).items():
                others = self._successors(space, state, Heard(heard._generates, other))
                if _by_name(others) != _by_name(chances):
                    refuse_spelling(self.step, form)
        return chances

    def _successors(self, space: Space, state: Hashable, heard: Heard) -> Distribution:
        with running(self.step):
            given = self.step(space, state, heard)
            if not isinstance(given, dict | Mapping):
                raise wrong_value(given, "Return {next state: chance}, or {state: 1} to stay")
            try:
                return distribution(given)
            except InputError as error:
                raise InputError(f"in state {brief(state_name(state))}, {error.message}") from None

    def held(self, space: Space, state: Hashable) -> Indices:
        """The numbers of the grammars that are held in a state, in increasing order."""
        with running(self.holds):
            given = self.holds(space, state)
            require_no_labels(given, "Return a list of grammars' numbers")
            if isinstance(given, str | Mapping):  # the keys of {grammar: weight} would all count as held
                raise wrong_value(given, "Return only the numbers of the grammars that are held, in a list")
            grammars = list(given) if isinstance(given, Iterable) else [given]
            whole = all(
                issubclass(kind, Integral) and not issubclass(kind, bool) for kind in set(map(type, grammars))
            )
            if not whole or (grammars and not 0 <= min(grammars) <= max(grammars) < len(space)):
                advice = (
                    f"Return a grammar's number, from 0 to {len(space) - 1}, a list of them, or [] for none"
                )
                raise wrong_value(given, advice)
            require_no_mask(grammars, len(space))
            if _is_whole_state(given, state):
                advice = "That is the whole state. Return its grammar, or the set of its grammars"
                raise wrong_value(given, advice)
            return np.array(sorted(set(grammars)), np.intp)

    def run(
        self, space: Space, forms: Iterable[str], *, rng: np.random.Generator, target: int | None = None
    ) -> Iterator[StateStep]:
        """See `Learner.run`."""

        def draw(chances: Distribution) -> Hashable:
            if len(chances) == 1:
                return next(iter(chances))
            states = sorted(chances, key=state_name)  # the order of a set can differ between processes
            return states[rng.choice(len(states), p=[float(chances[state]) for state in states])]

        return self.walk(space, forms, draw)

    def walk(
        self, space: Space, forms: Iterable[str], choose: Callable[[Distribution], Hashable]
    ) -> Iterator[StateStep]:
        """The run in which `choose` picks the start and each next state from those that are possible."""
        with running(self.initial):  # to compare or name a state may run a user's code too
            state = choose(self.starts(space))
            held = self.held(space, state)
            event = f"starts in {_described(space, state, held)}"
        yield StateStep(None, held, event, state)
        for form in forms:
            heard = self.hear(space, form)
            with running(self.step):
                before, state = state, choose(self.successors(space, state, heard))
                if state == before:
                    event = ""
                else:
                    held = self.held(space, state)
                    event = f"moves to {_described(space, state, held)}"
            yield StateStep(form, held, event, state)


def _is_whole_state(held: object, state: Hashable) -> bool:
    """Whether `holds` gave a state of several parts, which are unlikely all to be grammars.

    A list of the parts may be meant, unless it has one twice, as the positions of values soon do.
    """
    if not (isinstance(state, tuple) and len(state) > 1):
        return False
    return held is state or (isinstance(held, list) and len(set(held)) < len(held) and held == list(state))


def _by_name(chances: Distribution) -> set[tuple[str, Chance]]:
    """A distribution, apart from the spelling of any forms that its states hold."""
    return {(tidy(state_name(state)), chance) for state, chance in chances.items()}


def state_name(state: object) -> str:
    """A state as text. Unlike `repr`, it is the same in every process.

    >>> state_name((np.int64(3), frozenset({"b", "a"})))
    "(3, {'a', 'b'})"
    """
    if isinstance(state, np.generic):
        state = state.item()
    if isinstance(state, int):
        return repr(state) if state.bit_length() < 256 else hex(state)
    if isinstance(state, frozenset):
        return "{" + ", ".join(sorted(map(state_name, state), key=lambda name: (len(name), name))) + "}"
    if is_dataclass(state):
        parts = {f.name: getattr(state, f.name) for f in fields(state)}
    elif isinstance(state, tuple) and hasattr(state, "_fields"):
        parts = dict(zip(state._fields, state, strict=True))
    elif isinstance(state, tuple):
        return "(" + ", ".join(map(state_name, state)) + ")"
    elif type(state).__repr__ is object.__repr__:  # which would give an address
        parts = _attributes(state)
    else:
        return repr(state)
    return f"{type(state).__name__}({', '.join(f'{key}={state_name(part)}' for key, part in parts.items())})"


def is_plain(states: Collection[Any]) -> bool:
    """Whether these states are built only of types that `require_same_types` cannot find mixed up.

    >>> is_plain([(1, "a"), (2, "b")]), is_plain([(1, "a"), (True, "b")])
    (True, False)
    """
    kinds = set(map(type, states))
    if kinds == {tuple}:
        return is_plain(list(chain.from_iterable(states)))
    return kinds <= {int, str, frozenset}


def require_same_types(ones: Sequence[object], others: Sequence[object]) -> None:
    """Refuse two equal states that a learner could tell apart, such as 1 and True, since they are merged.

    Each of `ones` is equal to the state in the same place in `others`.
    """
    if not _same_types(ones, others):
        pairs = zip(ones, others, strict=True)
        one, other = next((one, other) for one, other in pairs if not _same_types([one], [other]))
        raise InputError(
            f"it has the states {brief(state_name(one))} and {brief(state_name(other))}, which Python takes "
            'as equal. If they are, write them alike. If not, add a label, as in ("settled", 1).'
        )


def _same_types(ones: Sequence[Any], others: Sequence[Any]) -> bool:
    """Whether equal values are built of the same types, where all numbers but Booleans count as one.

    >>> _same_types([(1, 0.5)], [(np.int64(1), Fraction(1, 2))]), _same_types([(1, 0)], [(1, False)])
    (True, False)
    """
    types, other_types = list(map(type, ones)), list(map(type, others))
    if types != other_types and list(map(_kind, ones)) != list(map(_kind, others)):
        return False
    kinds = set(types)
    if kinds == {tuple}:  # the usual case, in which all the parts are compared at once
        return _same_types(list(chain.from_iterable(ones)), list(chain.from_iterable(others)))
    if kinds <= {int, bool, str, frozenset}:
        return True
    pairs = zip(ones, others, strict=True)
    parts = ((_parts(one), _parts(other)) for one, other in pairs if one is not other)
    return all(mine == theirs and _same_types(mine, theirs) for mine, theirs in parts)


def _parts(value: object) -> Sequence[object]:
    """All that a value holds, including what its equality leaves out."""
    if is_dataclass(value):
        return [getattr(value, f.name) for f in fields(value)]
    if isinstance(value, tuple):
        return value
    if type(value).__module__.partition(".")[0] in sys.stdlib_module_names:
        return []  # such as a `Fraction`, whose equality leaves out nothing that matters
    return [part for _, part in sorted(_attributes(value).items())]


def _attributes(value: object) -> dict[str, object]:
    """An object's attributes, in its dictionary or its slots, without the values of cached properties."""
    kept: Any = object.__getstate__(value)
    in_dictionary, in_slots = kept if isinstance(kept, tuple) else (kept, {})
    return {
        name: part
        for name, part in ((in_dictionary or {}) | in_slots).items()
        if not isinstance(getattr(type(value), name, None), cached_property)
    }


def _kind(value: object) -> type:
    kind = type(value.item() if isinstance(value, np.generic) else value)
    return Number if issubclass(kind, Number) and not issubclass(kind, bool | Enum) else kind


def brief(name: str) -> str:
    """The name of a state, cut to fit in a line."""
    return name if len(name) <= 80 else name[:79] + "…"


def _described(space: Space, state: Hashable, held: Indices) -> str:
    grammars = show(space.grammar(held[0])) if len(held) == 1 else f"{len(held):,} grammars"
    return f"state {brief(state_name(state))}, holding {grammars}"
