"""Random cue designs for Hypothesis, with every construct of the format."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from hypothesis import strategies as st

from learnability.learners.designs import Branch, Design, Step
from learnability.learners.designs.checking import listed
from learnability.learners.designs.stages import implies
from learnability.spaces.pattern_syntax import unquoted_token
from learnability.spaces.patterns import literal, quote, tokens_of
from learnability.spaces.space import Space

T = TypeVar("T")


@st.composite
def designs(
    draw: st.DrawFn,
    space: Space,
    *,
    max_steps: int = 4,
    max_branches: int = 3,
    max_wait: int = 3,
    max_threshold: int = 3,
    python: bool = True,
) -> Design:
    """A design for the space. Without `python` no cue is a function, so it can be written to a file."""
    return _DesignDrawer(draw, space, python, max_threshold).design(max_steps, max_branches, max_wait)


@st.composite
def patterns(draw: st.DrawFn, words: Sequence[str], depth: int = 3) -> str:
    """A pattern over these words, each of which stands for one token."""
    a, b = (words[draw(st.integers(0, len(words) - 1))] for _ in range(2))
    leaves = [a, ".", f"!{a}", f"!({a}|{b})", f".* {a} .*"]
    compounds = ["series", "choice", "repeat"] * 2 if depth > 0 else []
    choice = draw(st.integers(0, len(leaves) + len(compounds) - 1))
    if choice < len(leaves):
        return leaves[choice]
    shape, part = compounds[choice - len(leaves)], patterns(words, depth - 1)
    if shape == "repeat":
        return f"({draw(part)}){draw(st.sampled_from(['*', '+', '?', '{2}', '{0,2}', '{2,}']))}"
    return f"{draw(part)} {draw(part)}" if shape == "series" else f"({draw(part)} | {draw(part)})"


def _reachable(cases: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The cases of a meta-cue, without those that an earlier one would always be taken for."""
    whens = [{p: frozenset(listed(values)) for p, values in case["when"].items()} for case in cases]
    return [case for n, case in enumerate(cases) if not any(implies(whens[n], w) for w in whens[:n])]


class _DesignDrawer:
    """Draws each part of a design. Earlier options are the simpler ones, to which Hypothesis shrinks."""

    def __init__(self, draw: st.DrawFn, space: Space, python: bool, max_threshold: int):
        self.max_threshold = max_threshold
        self.draw, self.space, self.python, self.tokens = draw, space, python, tokens_of(space)
        # The names of the class and the meta-cue are longer than any token, so as to differ from all.
        self.group, self.meta = (
            name.ljust(max(map(len, self.tokens)) + 1, "_") for name in ("group", "meta")
        )
        self.patterns = patterns([*map(quote, self.tokens), self.group], 2).filter(
            lambda text: not unquoted_token(text, self.tokens)
        )
        self.concluded: list[dict[str, Any]] = []  # the settings that the branches so far make

    def pick(self, options: Sequence[T]) -> T:
        return options[self.draw(st.integers(0, len(options) - 1))]

    def one_in(self, number: int) -> bool:
        """True about once in that many draws. It shrinks to False."""
        return self.pick(range(number)) == number - 1

    def one_of(self, *parts: Callable[[], Any]) -> Any:
        """Draw with one of these functions. Naming one twice makes it likelier."""
        return self.pick(parts)()

    def some(self, part: Callable[[], T], least: int, most: int) -> list[T]:
        return [part() for _ in range(self.pick(range(least, most + 1)))]

    def design(self, steps: int, branches: int, wait: int) -> Design:
        waits, made = range(1, wait + 1), list[Step]()
        for number in range(self.pick(range(1, steps + 1))):
            when, compete = self.when(), self.one_in(8)
            drawn = [] if compete else self.branches(branches)
            own_wait = self.pick(waits)
            if self.one_in(2):
                drawn = [self.counted(branch, own_wait) for branch in drawn]
            made.append(Step(f"s{number}", drawn, when, own_wait, compete))
        made += self.some(lambda: Step("last", wait=self.pick(waits), compete=True), 0, 1)
        cases = self.some(
            lambda: {"when": self.earlier_settings(), "pattern": self.draw(self.patterns)}, 1, 3
        )
        cases = _reachable(cases)
        return Design(made, {self.group: self.some(lambda: self.pick(self.tokens), 1, 2)}, {self.meta: cases})

    def settings(self) -> dict[str, Any]:
        table: dict[str, Any] = {}
        for parameter in self.some(lambda: self.pick(list(self.space.parameters)), 1, 2):
            first, second = (self.pick(self.space.parameters[parameter]) for _ in range(2))
            table[parameter] = self.pick([first, first, [first, second]])
        return table

    def earlier_settings(self) -> Any:
        """Settings that an earlier step is likely to have made."""
        return self.one_of(dict, lambda: self.pick(self.concluded or [{}]), self.settings)

    def when(self) -> Any:
        if not self.concluded:
            return {}
        return self.one_of(dict, dict, self.earlier_settings, lambda: self.some(self.earlier_settings, 1, 2))

    def simple_cue(self) -> Any:
        options: list[Callable[[], Any]] = [
            lambda: literal(self.pick(self.space.forms)),
            lambda: self.draw(self.patterns),
            lambda: self.pick([self.meta, f".* {self.meta}"]),
        ]
        if self.python:
            options.append(
                lambda: frozenset(self.some(lambda: self.pick(self.space.forms), 0, 3)).__contains__
            )
        return self.one_of(*options)

    def form_cue(self) -> Any:
        return self.one_of(
            self.simple_cue,
            self.simple_cue,
            self.list_cue,
            lambda: {"not": self.simple_cue()},
        )

    def list_cue(self) -> list[Any]:
        """One or two cues. A list is refused if its patterns have no string in common, so they get one."""
        cues = self.some(self.simple_cue, 1, 2)
        if [type(cue) for cue in cues] != [str, str]:
            return cues
        shared = literal(self.pick(self.space.forms))
        return [f"{cue}|{shared}" for cue in cues]

    def pair_cue(self) -> dict[str, Any]:
        groups: list[object] = [["."], [self.group], [self.group, f"!{self.group}"], []]
        if self.python:
            groups += [len, min]
        cue = {"same": self.pick(groups), "different": self.pick(groups[::-1])}
        return cue | {"both": self.simple_cue()} if self.one_in(3) else cue

    def branch(self, **condition: Any) -> Branch:
        kept, removed = self.one_of(dict, self.settings, self.settings), self.pick([0, 0, 1, 2])
        self.concluded.append(kept)
        return Branch(**condition, set=kept, rule_out=[self.settings() for _ in range(removed)])

    def cued_branch(self, cue: Any) -> Branch:
        return self.branch(**{self.pick(["seen", "unseen"]): cue})

    def counted(self, branch: Branch, wait: int) -> Branch:
        """The branch with a threshold that fits within the wait, if its cue is over one form."""
        cue = branch.unseen if branch.seen is None else branch.seen
        if branch.otherwise or (isinstance(cue, dict) and "same" in cue):
            return branch
        return replace(branch, at_least=self.pick(range(1, min(self.max_threshold, wait) + 1)))

    def sound_branch(self) -> Branch:
        """A branch that keeps the values of a form's grammars. It is never wrong, so runs go deep."""
        form = self.pick(self.space.forms)
        grammars = [self.space.grammar(g) for g in self.space.parsers(form).nonzero()[0]]
        self.concluded.append({p: sorted({grammar[p] for grammar in grammars}) for p in grammars[0]})
        return Branch(seen=literal(form), set=self.concluded[-1])

    def branches(self, most: int) -> list[Branch]:
        if self.one_in(4):
            cue = self.pair_cue()
            cued = self.some(lambda: self.cued_branch(cue), 1, min(2, most))
        else:
            cued = self.some(
                lambda: self.one_of(self.sound_branch, lambda: self.cued_branch(self.form_cue())), 0, most
            )
        return cued + self.some(lambda: self.branch(otherwise=True), 0 if cued else 1, 1)
