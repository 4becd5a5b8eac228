"""Compiles a design as written into its stages, with an error that names the place of each mistake."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from learnability.learners.designs.cues import (
    Condition,
    Cue,
    CueFunction,
    FormCue,
    PairCue,
    RelationCue,
    TokenMerger,
)
from learnability.learners.designs.stages import Case, Kind, Region, Rule, Stage, implies, meet, show_region
from learnability.learners.designs.syntax import Branch, Step, WrittenDesign
from learnability.spaces.errors import InputError, LimitError, unknown_name
from learnability.spaces.files.python import load_object
from learnability.spaces.grammars import Parameters, spelled, tidy
from learnability.spaces.limits import within
from learnability.spaces.pattern_syntax import BARE, Tokens, Tree, known_token, words
from learnability.spaces.patterns import Pattern, are_disjoint, parse

END = "end of the design"  # where a run goes wrong if it takes every step and leaves wrong grammars
LONGEST_WAIT = 10**12
MAX_THRESHOLD = 10_000
MAX_CASES = 1024  # the ways in which one step's meta-cues may combine


def checked_wait(wait: object) -> int:
    """Return a wait, after checking that it is a whole number in range."""
    if isinstance(wait, bool) or not isinstance(wait, int) or not 1 <= wait <= LONGEST_WAIT:
        raise InputError(
            f"a wait is a whole number of inputs from 1 to 10^12, not {wait!r}. Write wait = 100."
        )
    return wait


def checked_table(table: object, keys: Collection[str], example: str) -> Mapping[str, object]:
    """Return a table, after checking that it has no other keys than these."""
    if not isinstance(table, Mapping):
        raise InputError(f"a table is needed here, not {table!r}. Write it like {example}.")
    for key in table:
        if key not in keys:
            raise unknown_name("key", str(key), keys)
    return table


def step_names(steps: Sequence[Step]) -> list[str]:
    """A distinct name for each step. One that has none, or one that is taken, gets its position."""
    names: list[str] = []
    taken = {END}
    for number, step in enumerate(steps, 1):
        name = str(step.name) or f"step {number}"
        while name in taken:
            name += f" (step {number})"
        taken.add(name)
        names.append(name)
    return names


def listed(value: Any) -> Sequence[Any]:
    """The value itself if it is a list or tuple, and otherwise a list that holds just the value."""
    return value if isinstance(value, list | tuple) else [value]


class Checker:
    """Checks one design against one space's parameters and tokens, and compiles it into stages."""

    def __init__(self, design: WrittenDesign, parameters: Parameters, tokens: Collection[str] | None):
        self.design, self.parameters, self.tokens = design, parameters, tokens
        self.classes: dict[str, Tokens] = {}
        self.meta: dict[str, list[tuple[Region, Tree]]] = {}

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        """Give an error its line in the file or, for a design built in Python, its step and branch."""
        try:
            yield
        except InputError as error:
            if source := self.design.source:
                raise error.at(source.path, source.line(place)) from None
            where = " ".join(str(part + 1 if isinstance(part, int) else part) for part in place)
            raise error.at(f"{self.design.name}, {where}") from None

    def stages(self) -> tuple[Stage, ...]:
        """Check the whole design, and compile each step into a stage."""
        with self.at("wait"):
            checked_wait(self.design.wait)
        for name, members in self.design.classes.items():
            with self.at("classes", name):
                self.classes[self.new_name(name)] = self.token_class(members)
        for name, cases in self.design.meta.items():
            with self.at("meta", name):
                self.meta[self.new_name(name)] = self.meta_cases(name, listed(cases))
        with self.at("step"):
            if not self.design.steps:
                raise InputError("this design has no steps. Start each with [[step]].")
        named = zip(step_names(self.design.steps), self.design.steps, strict=True)
        return tuple(self.stage(name, step, "step", number) for number, (name, step) in enumerate(named))

    # Names

    def new_name(self, name: str) -> str:
        """Return the name of a class or meta-cue, after checking that a pattern could not mistake it."""
        if not BARE.fullmatch(name := tidy(name)):
            raise InputError(f"a pattern cannot use the name {name!r}. Use one word of letters and digits.")
        if name in self.classes or name in (self.tokens or ()):
            raise InputError(f"{name!r} is already a token or a class. Choose another name.")
        return name

    def token_class(self, members: object) -> Tokens:
        """The tokens that a class lists, itself or through earlier classes."""
        if not (members and isinstance(members, list | tuple) and all(isinstance(m, str) for m in members)):
            raise InputError('a class is a list of tokens. Write it like finite = ["V", "Aux"].')
        tokens: set[str] = set()
        for member in map(tidy, members):
            if member in self.classes:
                tokens |= self.classes[member].tokens
            else:
                tokens.add(known_token(member, self.tokens, self.classes))
        return Tokens(frozenset(tokens))

    def meta_cases(self, name: str, cases: Sequence[object]) -> list[tuple[Region, Tree]]:
        """The settings and the pattern of each case of a meta-cue."""
        example = f'[[meta.{name}]], then when = {{ … }} and pattern = "…"'
        checked: list[tuple[Region, Tree]] = []
        for number, case in enumerate(cases or [None]):  # a meta-cue with no case is refused as no table
            with self.at("meta", name, number):
                table = checked_table(case, ["when", "pattern"], example)
                if not isinstance(pattern := table.get("pattern"), str):
                    raise InputError(f"this case needs a pattern. Write it like {example}.")
            with self.at("meta", name, number, "when"):
                when = self.region(table.get("when", {}))
            with self.at("meta", name, number, "pattern"):
                tree = parse(pattern, self.tokens, self.classes).tree
            with self.at("meta", name, number):
                _check_not_shadowed(when, tree, checked)
            checked.append((when, tree))
        return checked

    # Steps

    def stage(self, name: str, step: Step, *place: str | int) -> Stage:
        """Compile one step, with a case for each way to fill in its meta-cues."""
        with self.at(*place, "when"):
            if not (when := tuple(map(self.region, listed(step.when)))):
                raise InputError(
                    "an empty list would always skip the step. Name some settings, or remove it."
                )
        with self.at(*place, "wait"):
            wait = checked_wait(self.design.wait if step.wait is None else step.wait)
        with self.at(*place, "compete"):
            if not isinstance(step.compete, bool) or step.compete == bool(step.branches):
                raise InputError(
                    "a step needs either branches or compete = true. Start each with [[step.branch]]."
                )
        mentioned: set[str] = set()
        for number, branch in enumerate(step.branches):
            for key in ("seen", "unseen"):
                with self.at(*place, "branch", number, key):
                    mentioned |= _words(getattr(branch, key))
        with self.at(*place):
            used = {name: cases for name, cases in self.meta.items() if name in mentioned}
            if prod(map(len, used.values())) > MAX_CASES:
                raise LimitError(f"this step's meta-cues combine in over {MAX_CASES:,} ways. Split the step.")
        cases, variants = [], []
        for chosen in product(*used.values()):
            names = {**self.classes, **{name: tree for name, (_, tree) in zip(used, chosen, strict=True)}}
            settings: Region = reduce(meet, [region for region, _ in chosen] or [{}])
            rules = self.rules(step.branches, names, *place)
            self.check_reachable(rules, wait, *place)
            variants.append(rules)
            consistent = all(settings.values())
            if consistent and not step.compete:
                cases.append(Case(settings, rules))
        for number, rules in enumerate(zip(*variants, strict=True)):
            with self.at(*place, "branch", number, rules[0].kind):
                _check_satisfiable([rule.cue for rule in rules])
        return Stage(name, when, tuple(cases), wait, step.compete)

    def check_reachable(self, rules: Sequence[Rule], wait: int, *place: str | int) -> None:
        """Refuse a threshold that is above the wait, in a step that can end when its wait is over."""
        if all(rule.kind == "seen" for rule in rules):
            return
        for number, rule in enumerate(rules):
            if rule.at_least > wait:
                with self.at(*place, "branch", number, "at_least"):
                    raise InputError(
                        f"a cue cannot show {rule.at_least:,} times within a wait of {wait:,}. "
                        "Raise the wait, or lower at_least."
                    )

    def rules(
        self, branches: Sequence[Branch], names: Mapping[str, Tree], *place: str | int
    ) -> tuple[Rule, ...]:
        """Compile the branches of one step, given what each name in a pattern stands for."""
        rules: list[Rule] = []
        for number, branch in enumerate(branches):
            rules.append(self.rule(branch, names, *place, "branch", number))
            with self.at(*place, "branch", number):
                if rules[-1].cue is None and not all(rule.cue for rule in rules[:-1]):
                    raise InputError(
                        "a step has at most one otherwise. Remove this one, or start a [[step]]."
                    )
        cues = {rule.cue for rule in rules if rule.cue}
        with self.at(*place):
            if len(cues) > 1 and any(isinstance(cue, PairCue) for cue in cues):
                raise InputError("a step with a pair cue watches no other cue. Split it into two steps.")
        return tuple(rules)

    def rule(self, branch: Branch, names: Mapping[str, Tree], *place: str | int) -> Rule:
        """Compile one branch."""
        given: dict[Kind, object] = {
            "seen": branch.seen,
            "unseen": branch.unseen,
            "otherwise": branch.otherwise,
        }
        kinds = [kind for kind, value in given.items() if value is not None and value is not False]
        with self.at(*place):
            if len(kinds) != 1 or not isinstance(branch.otherwise, bool):
                raise InputError(
                    'a branch needs exactly one of seen = "…", unseen = "…" and otherwise = true.'
                )
        with self.at(*place, kinds[0]):
            cue = None if branch.otherwise else self.cue(given[kinds[0]], names)
        with self.at(*place, "at_least"):
            at_least = _checked_threshold(branch.at_least, cue)
        with self.at(*place, "set"):
            keeps = self.region(branch.set)
        with self.at(*place, "rule_out"):
            removed = [self.region(table) for table in listed(branch.rule_out)]
            if not all(removed):
                raise InputError(
                    "an empty table would rule out every grammar. Name some values, or remove it."
                )
        effects = [f"sets {show_region(keeps)}"] if keeps else []
        effects += [f"rules out {show_region(region)}" for region in removed]
        for region in removed:
            if len(region) == 1:  # to rule out values of one parameter is to keep its others
                keeps = meet(keeps, {p: frozenset(self.parameters[p]) - out for p, out in region.items()})
        combinations = tuple(region for region in removed if len(region) > 1)
        return Rule(kinds[0], cue, keeps, combinations, " and ".join(effects) or "goes on", at_least)

    def region(self, table: object) -> Region:
        """Compile a table of settings, which gives a value or a list of values for some parameters."""
        if not isinstance(table, Mapping):
            parameter, values = next(iter(self.parameters.items()))
            example = f'{{ "{parameter}" = "{values[0]}" }}'
            raise InputError(f"settings are a table, not {table!r}. Write {example}.")
        region: dict[str, frozenset[str]] = {}
        for name, values in table.items():
            parameter = spelled("parameter", str(name), self.parameters)
            if parameter in region or not listed(values):
                raise InputError(f"name {parameter} once, with a value or a list of values.")
            known = self.parameters[parameter]
            region[parameter] = frozenset(
                spelled(f"value of {parameter}", str(v), known) for v in listed(values)
            )
        return region

    # Cues

    def cue(self, cue: object, names: Mapping[str, Tree]) -> Cue:
        """Compile a cue over one form or over two."""
        if not (isinstance(cue, Mapping) and cue.keys() & {"same", "different", "both", "pair"}):
            return self.form_cue(cue, names)
        example = '{ same = ["."], different = ["stressed", "unstressed"] }'
        checked_table(cue, ["pair", "both"] if "pair" in cue else ["same", "different", "both"], example)
        both = self.form_cue(cue["both"], names) if "both" in cue else FormCue(())
        if "pair" in cue:
            if not (relation := self.function(cue["pair"])):
                raise InputError('pair is a function of two forms. Write pair = { python = "cues.py:name" }.')
            return RelationCue(relation, TokenMerger((), "[]"), both)
        if "same" not in cue:
            raise InputError(f"a pair cue needs the key 'same'. Write it like {example}.")
        return PairCue(self.reading(cue["same"], names), self.reading(cue.get("different", []), names), both)

    def form_cue(self, cue: object, names: Mapping[str, Tree]) -> FormCue:
        """Compile a cue over one form."""
        if isinstance(cue, str):
            return FormCue((parse(cue, self.tokens, names),))
        if isinstance(cue, list | tuple) and cue:
            conditions: list[Condition] = []
            for part in cue:
                inner = self.form_cue(part, names)
                conditions += [inner] if inner.negated else inner.wanted
            return FormCue(tuple(conditions))
        if isinstance(cue, Mapping) and list(cue) == ["not"]:
            inner = self.form_cue(cue["not"], names)
            return FormCue(inner.wanted, not inner.negated)
        if isinstance(cue, Mapping) and list(cue) == ["features"] and isinstance(cue["features"], Mapping):
            from learnability.spaces.symbolic.features import Features

            features = Features.read(cue["features"])
            for token in sorted(features.tokens):
                known_token(token, self.tokens)
            return FormCue((features,))
        if function := self.function(cue):
            return FormCue((function,))
        raise InputError(
            f"{cue!r} is not a cue over one form. Write a pattern in quotes, a list of them, "
            '{ not = "…" }, { features = { H1 = "before" } } or { python = "cues.py:name" }. '
            "A pair cue has the keys same and different, or pair, and stands alone."
        )

    def reading(self, groups: object, names: Mapping[str, Tree]) -> TokenMerger | CueFunction:
        """Compile `same` or `different`, which are the two ways in which a pair cue reads forms."""
        if function := self.function(groups):
            return function
        merged: list[Tokens] = []
        for text in listed(groups):
            tree = parse(text, self.tokens, names).tree if isinstance(text, str) else None
            if not isinstance(tree, Tokens):
                raise InputError(f'{text!r} is not a group of tokens. Write a class, "." or "X | Y".')
            if shared := [t for t in self.tokens or () if t in tree and any(t in group for group in merged)]:
                raise InputError(f"the token {min(shared)!r} is in two groups of a pair cue. Keep it in one.")
            merged.append(tree)
        return TokenMerger(tuple(merged), f"[{', '.join(listed(groups))}]")

    def function(self, value: object) -> CueFunction | None:
        """The Python function that `value` is or names, if it is or names one."""
        if callable(value):
            return CueFunction(value, getattr(value, "__name__", "a function"))
        if not (isinstance(value, Mapping) and list(value) == ["python"]):
            return None
        name = str(value["python"])
        base = self.design.source.path.parent if self.design.source else Path()
        if not callable(function := load_object(name, base)):
            raise InputError(f"{name} is not a function. Define one that takes a form.")
        return CueFunction(function, name)


def _check_not_shadowed(when: Region, tree: Tree, earlier: Sequence[tuple[Region, Tree]]) -> None:
    """Refuse a case of a meta-cue if an earlier one, with another pattern, holds whenever it does."""
    holding = [number for number, (region, _) in enumerate(earlier) if implies(when, region)]
    if holding and earlier[holding[0]][1] != tree:
        raise InputError(
            f"this case is never used, since case {holding[0] + 1} holds whenever it does, and the first "
            "that holds is taken. Move it above that case, or remove it."
        )


def _check_satisfiable(variants: Sequence[Cue | None]) -> None:
    """Refuse a cue with a list of patterns that no string matches, however its meta-cues are filled in."""
    for lists in zip(*map(_pattern_lists, variants), strict=True):
        if len(lists[0]) > 1 and all(map(are_disjoint, lists)):
            texts = [pattern.text for pattern in lists[0]]
            raise InputError(
                "a list asks for one form that meets all its cues, and no form could match all of these "
                f'patterns. For any one of them, write "{" | ".join(texts)}". For one after another, '
                "join them with spaces."
            )


def _pattern_lists(cue: Cue | None) -> Iterator[list[Pattern]]:
    """The patterns of each conjunction within a cue."""
    if isinstance(cue, PairCue):
        cue = cue.both
    if cue is not None:
        yield [part for part in cue.wanted if isinstance(part, Pattern)]
        for part in cue.wanted:
            if isinstance(part, FormCue):
                yield from _pattern_lists(part)


def _checked_threshold(at_least: object, cue: Cue | None) -> int:
    """Return a threshold, after checking that it is in range and that its cue can be counted."""
    if isinstance(at_least, bool) or not isinstance(at_least, int) or not 1 <= at_least <= MAX_THRESHOLD:
        raise InputError(
            f"at_least is a whole number of inputs from 1 to {MAX_THRESHOLD:,}, not {at_least!r}. "
            "Write at_least = 3."
        )
    if at_least > 1 and cue is None:
        raise InputError("otherwise has no cue to count. Move at_least to a branch with seen or unseen.")
    if at_least > 1 and isinstance(cue, PairCue):
        raise InputError(
            "a pair cue is not counted, since one stray form can make any number of pairs. Remove at_least."
        )
    return at_least


def _words(cue: object, depth: int = 0) -> set[str]:
    """The words in the patterns of a cue as written."""
    within("levels of nesting", depth, "Simplify the cue.")
    if isinstance(cue, str):
        return set(words(cue))
    if isinstance(cue, Mapping):
        cue = list(cue.values())
    if not isinstance(cue, list | tuple):
        return set()
    return set().union(*(_words(part, depth + 1) for part in cue))
